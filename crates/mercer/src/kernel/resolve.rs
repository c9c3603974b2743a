//! Checks a kernel against its training data, and fixes what it takes from them.

use super::sigma::median_rule;
use super::{Gamma, Kernel, Leaf, Node, Projection, Reads};
use crate::data::{Kind, all_rows};
use crate::error::require_non_negative;
use crate::{Error, Matrix, Result, Samples};

/// How deep a kernel's tree may be. It bounds every recursion over one.
pub(super) const MOST_LEVELS: usize = 64;

impl Kernel {
    /// Checks every parameter, as far as that can be done without data.
    #[doc(hidden)]
    pub fn check_parameters(&self) -> Result<()> {
        self.check_depth()?;
        self.check_tree()
    }

    pub(super) fn check_depth(&self) -> Result<()> {
        if self.is_deeper_than(MOST_LEVELS) { Err(Error::Kernel(too_deep())) } else { Ok(()) }
    }

    pub(super) fn is_deeper_than(&self, levels: usize) -> bool {
        levels == 0 || self.children().iter().any(|child| child.is_deeper_than(levels - 1))
    }

    fn check_tree(&self) -> Result<()> {
        self.check_root()?;
        self.children().iter().try_for_each(Self::check_tree)
    }

    /// Checks the parameters of the top node alone.
    pub(super) fn check_root(&self) -> Result<()> {
        if self.children().iter().any(|child| child.0 == Node::Precomputed) {
            return Err(Error::Kernel(
                "a precomputed kernel cannot be part of another; combine the matrices instead"
                    .into(),
            ));
        }
        match &self.0 {
            Node::Leaf(leaf) => leaf.check(),
            Node::Constant(value) => require_non_negative("a constant in a kernel", *value),
            Node::Scaled(factor, _) => require_non_negative("a kernel's factor", *factor),
            Node::Power(_, 0) => {
                Err(Error::parameter("a kernel's power", "a whole number, 1 or more", 0))
            }
            Node::On(_, columns) if columns.is_empty() => {
                Err(Error::Kernel("on(...) needs one or more columns after its kernel".into()))
            }
            Node::Transformed(_, transform) => transform.check(),
            _ => Ok(()),
        }
    }

    /// As [`Kernel::resolve`], for one term of a sum, which may leave some columns to the others.
    pub(crate) fn resolve_term(mut self, samples: &Samples) -> Result<Self> {
        self.bind(samples, None).map(|()| self)
    }

    /// This kernel with every parameter checked and every γ and σ a number. Rows count by `weights`.
    pub(crate) fn resolve(&self, samples: &Samples, weights: Option<&[f64]>) -> Result<Self> {
        self.check_parameters()?;
        let mut resolved = self.clone();
        resolved.bind(samples, weights)?;
        self.require_blocks_are_read(samples)?;
        Ok(resolved)
    }

    /// The value that `samples` suggest for the parameter `name`, if this kernel leaves one of that
    /// name to the data.
    pub(crate) fn open_value(
        &self,
        name: &str,
        samples: &Samples,
        weights: Option<&[f64]>,
    ) -> Result<Option<f64>> {
        fn find(name: &str, open: &Kernel, resolved: &Kernel) -> Option<f64> {
            match open.0.leaf().zip(resolved.0.leaf()) {
                Some((open, resolved)) => (open.arguments.open_parameter() == Some(name))
                    .then(|| resolved.arguments.number(name)),
                None => {
                    let mut pairs = open.children().iter().zip(resolved.children());
                    pairs.find_map(|(open, resolved)| find(name, open, resolved))
                }
            }
        }
        Ok(find(name, self, &self.resolve(samples, weights)?))
    }

    /// This kernel with `value` for every parameter `name` that it leaves to the data.
    pub(crate) fn with_open_value(&self, name: &str, value: f64) -> Self {
        let mut changed = self.clone();
        if let Node::Leaf(leaf) = &mut changed.0
            && leaf.arguments.open_parameter() == Some(name)
        {
            leaf.arguments.close(value);
        }
        for child in changed.children_mut() {
            *child = child.with_open_value(name, value);
        }
        changed
    }

    fn bind(&mut self, samples: &Samples, weights: Option<&[f64]>) -> Result<()> {
        match &mut self.0 {
            Node::Leaf(leaf) => {
                bind_leaf(leaf, samples, weights)?;
                self.require_valid_smiles(samples)
            }
            Node::Precomputed => require_square(samples),
            Node::On(inner, columns) => {
                let rows = inner.rows_to_bind(samples);
                let chosen = Projection::new(columns, samples)?.apply(samples, &rows);
                inner.bind(&chosen, weights)?;
                inner.require_blocks_are_read(&chosen)?;
                match inner.unread_numbers(&chosen) {
                    Some((kind, column)) => Err(Error::Kernel(format!(
                        "{inner} compares {}, and {column} holds numbers or categories; \
                         take it out of on(...), or give it a kernel such as rbf()",
                        kind.values
                    ))),
                    None => Ok(()),
                }
            }
            Node::Transformed(inner, transform) => {
                transform.check_columns(samples)?;
                let rows = inner.rows_to_bind(samples);
                inner.bind(&transform.apply(samples, &rows)?, weights)
            }
            _ => self.children_mut().iter_mut().try_for_each(|child| child.bind(samples, weights)),
        }
    }

    /// Every row if binding this kernel reads their values, and otherwise none.
    fn rows_to_bind(&self, samples: &Samples) -> Vec<u32> {
        let reads_values = self.any(&|node| {
            node.reads_molecules()
                || matches!(node, Node::Leaf(leaf)
                if leaf.reads() == Reads::Histograms || leaf.arguments.open_gamma() == Some(Gamma::Scale) || leaf.arguments.has_open_sigma())
        });
        all_rows(if reads_values { samples.rows() } else { 0 })
    }

    /// A column would otherwise be left out in silence. A kernel with `on` means to leave some out.
    fn require_blocks_are_read(&self, samples: &Samples) -> Result<()> {
        let is_read = |kind| {
            self.any(&|node| node.reads_kind(kind) || node.is_user() || node.chooses_columns())
        };
        let Some(unread) = samples.shape().kinds.into_iter().find(|&kind| !is_read(kind)) else {
            return Ok(());
        };
        let Kind { name, kernels, usual_kernel, .. } = unread;
        let compared = self.kind_read(samples).map_or("numbers", |kind| kind.values);
        Err(Error::Kernel(format!(
            "{self} compares {compared}, and the rows also hold {name}; add {kernels}, \
             as in `{self} + {usual_kernel}`, or choose the columns with on(...)"
        )))
    }

    /// What this kernel reads, and a column of numbers that it passes over, if it reads no numbers.
    pub(crate) fn unread_numbers(&self, samples: &Samples) -> Option<(&'static Kind, String)> {
        let may_read =
            |node: &Node| node.reads_numbers() || node.is_user() || node.chooses_columns();
        let is_unread = samples.numbers().columns() > 0 && !self.any(&may_read);
        self.kind_read(samples).filter(|_| is_unread).map(|kind| (kind, samples.describe_column(0)))
    }

    /// The first kind of data in `samples`, other than numbers, that some leaf compares.
    fn kind_read(&self, samples: &Samples) -> Option<&'static Kind> {
        samples.shape().kinds.into_iter().find(|kind| self.any(&|node| node.reads_kind(kind)))
    }
}

pub(super) fn too_deep() -> String {
    format!("the kernel is nested more than {MOST_LEVELS} levels deep; simplify it")
}

fn bind_leaf(leaf: &mut Leaf, samples: &Samples, weights: Option<&[f64]>) -> Result<()> {
    match leaf.reads() {
        Reads::Numbers | Reads::Fingerprints => require_numbers(leaf, samples)?,
        Reads::Histograms => {
            require_numbers(leaf, samples)?;
            require_histograms(leaf.name(), samples, &all_rows(samples.rows()))?;
        }
        Reads::One(kind) => require_one(kind, leaf, samples)?,
    }
    if let Some(rule) = leaf.arguments.open_gamma() {
        leaf.arguments.close(rule.resolve(samples.numbers(), weights)?);
    }
    if leaf.arguments.has_open_sigma() {
        let series = samples.blocks().iter().find_map(|block| block.get());
        leaf.arguments
            .close(median_rule(series.expect("only a kernel on series has such a σ"), weights)?);
    }
    Ok(())
}

fn require_numbers(leaf: &Leaf, samples: &Samples) -> Result<()> {
    let Some(block) = samples.blocks().first().filter(|_| samples.numbers().columns() == 0) else {
        return Ok(());
    };
    let Kind { values, kernels, usual_kernel, .. } = block.kind();
    Err(Error::Kernel(format!(
        "{} compares numbers, and was given {values}; use {kernels}, such as {usual_kernel}",
        leaf.name()
    )))
}

/// Refuses a negative value in `rows`, which the kernel `name` cannot take.
pub(crate) fn require_histograms(name: &str, samples: &Samples, rows: &[u32]) -> Result<()> {
    for &row in rows {
        let mut negative = None;
        samples.numbers().row(row as usize).for_each(|column, value| {
            if value < 0.0 && negative.is_none() {
                negative = Some((column, value));
            }
        });
        if let Some((column, _)) = negative.filter(|found| samples.was_scaled(found.0)) {
            return Err(Error::Data(format!(
                "{name} compares histograms, which have no negative values, and {} has some after \
                 scaling; set `scaling` none, or use another kernel",
                samples.describe_column(column)
            )));
        }
        if let Some((column, value)) = negative {
            return Err(Error::Data(format!(
                "{name} compares histograms, which have no negative values, and row {row} \
                 (counting from 0) has {value} in {}; leave the counts unscaled, or use another \
                 kernel",
                samples.describe_column(column)
            )));
        }
    }
    Ok(())
}

fn require_one(kind: &Kind, leaf: &Leaf, samples: &Samples) -> Result<()> {
    let Kind { name, values, .. } = kind;
    let (given, suited) = match samples.blocks().first().map(|block| block.kind()) {
        Some(other) => (other.values, other.usual_kernel),
        None => ("numbers", "rbf()"),
    };
    match samples.shape().count(kind) {
        1 => Ok(()),
        0 => Err(Error::Kernel(format!(
            "{leaf} compares {values}, and was given {given}; give it a column of {name}, or use a \
             kernel such as {suited}"
        ))),
        many => Err(Error::Kernel(format!(
            "{leaf} compares one column of {name}, and there are {many}; choose one with \
             on({leaf}, COLUMN), and add a kernel for each"
        ))),
    }
}

/// The column of each row's lone 1, if `x` is the basis of a model with a precomputed kernel.
pub(crate) fn indicated_columns(x: &Matrix) -> Option<Vec<u32>> {
    let lone_one = |row| match x.row(row).non_zeros()[..] {
        [(column, 1.0)] => Some(column),
        _ => None,
    };
    (x.is_sparse() || x.rows() == 0).then(|| (0..x.rows()).map(lone_one).collect())?
}

fn require_square(samples: &Samples) -> Result<()> {
    let x = samples.numbers();
    if let Some(block) = samples.blocks().first() {
        let values = block.kind().values;
        return Err(Error::Data(format!("a precomputed kernel takes numbers, not {values}")));
    }
    if x.rows() == x.columns() || indicated_columns(x).is_some() {
        return Ok(());
    }
    Err(Error::Data(format!(
        "a precomputed kernel must be a square matrix, with a column for each training row, and \
         this one is {} × {}",
        x.rows(),
        x.columns()
    )))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_gamma_left_to_the_data_is_open() {
        let x = Matrix::from_rows(&[[0.0], [4.0]]).unwrap().into();
        let mixed = Kernel::rbf(7.0) + Kernel::default();
        assert_eq!(mixed.open_value("gamma", &x, None).unwrap(), Some(0.25));
        assert_eq!(mixed.with_open_value("gamma", 2.0), Kernel::rbf(7.0) + Kernel::rbf(2.0));
        assert_eq!(Kernel::rbf(7.0).open_value("gamma", &x, None).unwrap(), None);
    }
}
