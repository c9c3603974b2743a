//! How far each row lies from the boundary, and how long w is in feature space.

use std::collections::BTreeMap;
use std::fmt;

use super::{Head, Model};
use crate::gram::{self, Precision, Rows};
use crate::kernel::indicated_columns;
use crate::threads::in_pool;
use crate::{Error, Kernel, Label, Labels, Matrix, Result, Samples, Target, cancel, memory};

/// The margins of some rows under a model. Each list has an entry for each row.
///
/// With more than two classes, a row's margin is its smallest under the decision functions that
/// were trained on its class.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Margins {
    /// y f(x), where y is ±1.
    pub functional: Vec<f64>,
    /// y f(x) / ‖w‖: the distance from the boundary in feature space, negative on the wrong side.
    pub geometric: Vec<f64>,
    /// ξ = max(0, 1 − y f(x))
    pub slack: Vec<f64>,
    /// Where the row lies. An SVM's training rows that are `Outside` are not support vectors.
    pub sides: Vec<Side>,
    /// ‖w‖ for each decision function. It is NaN where an invalid kernel makes ‖w‖² negative, and
    /// with a precomputed kernel unless the rows are the training rows.
    pub weight_norms: Vec<f64>,
}

/// Where a row lies, to within the `tol` of the fit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Side {
    /// Beyond the margin, with no slack.
    Outside,
    /// On the margin.
    On,
    /// Inside the margin, and on the right side of the boundary.
    Inside,
    /// On the wrong side of the boundary.
    Wrong,
}

/// `outside`, `on`, `inside` or `wrong`.
impl fmt::Display for Side {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(["outside", "on", "inside", "wrong"][*self as usize])
    }
}

impl Margins {
    /// The data set's functional margin: the smallest of any row.
    pub fn smallest_functional(&self) -> f64 {
        self.functional.iter().copied().fold(f64::NAN, f64::min)
    }

    /// The data set's geometric margin: the smallest of any row.
    pub fn smallest_geometric(&self) -> f64 {
        self.geometric.iter().copied().fold(f64::NAN, f64::min)
    }

    fn push(&mut self, row: &[(usize, f64, bool)], edge: f64, tolerance: f64) {
        let least = row.iter().map(|entry| entry.1).fold(f64::INFINITY, f64::min);
        let distance = |&(function, margin, _): &(usize, f64, bool)| {
            if margin == 0.0 { 0.0 } else { margin / self.weight_norms[function] }
        };
        self.geometric.push(row.iter().map(distance).fold(f64::NAN, f64::min));
        self.functional.push(least);
        self.slack.push((edge - least).max(0.0));
        self.sides.push(match least - edge {
            beyond if beyond > tolerance => Side::Outside,
            beyond if beyond >= -tolerance => Side::On,
            _ if row.iter().any(|entry| entry.2) => Side::Wrong,
            _ => Side::Inside,
        });
    }
}

impl Model {
    /// A classifier's margins on the rows `x`, whose classes are `y`.
    pub fn margins(&self, x: impl Into<Samples>, y: impl Into<Labels>) -> Result<Margins> {
        self.margins_for(&x.into(), &Target::Classes(y.into()))
    }

    /// As [`Model::margins`], for any task. A one-class model's functional margin is f(x), and an
    /// ε-SVR's is ε − |y − f(x)|. Both have slack, and are on the wrong side, below 0.
    #[doc(hidden)]
    pub fn margins_for(&self, x: &Samples, y: &Target) -> Result<Margins> {
        let lone = |margin: f64| vec![(0, margin, margin < 0.0)];
        match (self.head(), y, self.tube()) {
            (Head::Vote(vote), Target::Classes(y), _) => {
                require_one_each(y.indices().len(), x)?;
                let own = positions(y, &vote.classes)?;
                self.measure(x, 1.0, |row, values| {
                    let signed = |(function, positive): (usize, bool)| {
                        let value = values[function];
                        let margin = if positive { value } else { -value };
                        (function, margin, (value >= 0.0) != positive)
                    };
                    vote.functions_of(own[row]).into_iter().map(signed).collect()
                })
            }
            (Head::Detect(_), ..) => self.measure(x, 0.0, |_, values| lone(values[0])),
            (Head::Regress(_), Target::Values(y), Some(epsilon)) if y.columns() == 1 => {
                require_one_each(y.rows(), x)?;
                self.measure(x, 0.0, |row, values| {
                    lone(epsilon - (y.row(row).get(0) - values[0]).abs())
                })
            }
            (Head::Vote(_), ..) => Err(Error::Data("margins need each row's class".into())),
            (Head::Embed(_), ..) => {
                Err(Error::Unsupported("this model gives components, which have no margins".into()))
            }
            (Head::Regress(_), ..) => Err(Error::Unsupported(
                "a regression model has margins only if it has an ε-tube, and they need a target \
                 for each row"
                    .into(),
            )),
        }
    }

    /// `of_row` gives the (function, margin, whether wrong) of a row from its number and its
    /// decision values, of which only a batch is held at a time. Slack begins at `edge`.
    fn measure(
        &self,
        x: &Samples,
        edge: f64,
        of_row: impl Fn(usize, &[f64]) -> Vec<(usize, f64, bool)>,
    ) -> Result<Margins> {
        let tolerance = self.record().number("tol").unwrap_or(1e-3).clamp(1e-9, 0.1);
        let target = self.preparation().and_then(|preparation| preparation.targets().first());
        let tolerance = tolerance * target.map_or(1.0, |target| target.scale);
        let (functional, geometric, slack, sides) = Default::default();
        let weight_norms = self.norms_given(x)?;
        let mut margins = Margins { functional, geometric, slack, sides, weight_norms };
        self.without_posterior().for_each_batch(x, |batch| {
            for values in batch.chunks(self.intercepts().len()) {
                margins.push(&of_row(margins.sides.len(), values), edge, tolerance);
            }
        })?;
        Ok(margins)
    }

    /// w = Σ βᵢ xᵢ for a linear kernel: a row for each decision function.
    ///
    /// With a [preparation](Model::preparation), its columns are the prepared ones. For weights in
    /// the user's own units, see [`Explainer::monomial_weights`](crate::Explainer::monomial_weights).
    pub fn weights(&self) -> Result<Matrix> {
        if *self.kernel() != Kernel::linear() {
            return Err(Error::Unsupported(format!(
                "w is a vector over the columns only for the linear kernel, not for {}",
                self.kernel()
            )));
        }
        let (basis, beta) = (self.parts.expansion.basis.numbers(), self.coefficients());
        if basis.is_sparse() {
            let rows = (0..beta.rows()).map(|function| {
                cancel::check()?;
                let mut w = BTreeMap::new();
                beta.row(function).for_each(|i, c| {
                    basis.row(i).for_each(|j, x| *w.entry(j as u32).or_insert(0.0) += c * x);
                });
                Ok(Vec::from_iter(w))
            });
            return Ok(Matrix::from_entries(basis.columns(), rows.collect::<Result<Vec<_>>>()?));
        }
        let bytes = 8.0 * beta.rows() as f64 * basis.columns() as f64;
        memory::reserve(bytes, "a w for each decision function", "use fewer classes or columns")?;
        let mut weights = vec![0.0; beta.rows() * basis.columns()];
        for (function, w) in weights.chunks_mut(basis.columns().max(1)).enumerate() {
            cancel::check()?;
            beta.row(function).for_each(|i, c| basis.row(i).for_each(|j, x| w[j] += c * x));
        }
        Matrix::dense(beta.rows(), basis.columns(), weights)
    }

    /// ‖w‖ = √(βᵀKβ) in feature space, for each decision function. It is NaN where an invalid
    /// kernel makes βᵀKβ negative.
    pub fn weight_norms(&self) -> Result<Vec<f64>> {
        if *self.kernel() == Kernel::precomputed() {
            let advice = "‖w‖ needs the precomputed training matrix; pass that to margins";
            return Err(Error::Unsupported(advice.into()));
        }
        if *self.kernel() == Kernel::linear() {
            let w = self.weights()?;
            let square = |f| w.row(f).non_zeros().iter().map(|e| e.1 * e.1).sum::<f64>() + 0.0;
            return Ok((0..w.rows()).map(|function| square(function).sqrt()).collect());
        }
        // The feature spaces of summands are at right angles to one another.
        let mut norms = vec![0.0f64; self.intercepts().len()];
        for (_, summand) in self.summands() {
            let own = summand.norms_over(summand.support_vectors(), |vector| vector)?;
            norms.iter_mut().zip(own).for_each(|(norm, own)| *norm = norm.hypot(own));
        }
        Ok(norms)
    }

    fn norms_given(&self, x: &Samples) -> Result<Vec<f64>> {
        if *self.kernel() != Kernel::precomputed() {
            return self.weight_norms();
        }
        let k = x.numbers();
        let rows = indicated_columns(self.parts.expansion.basis.numbers()).unwrap_or_default();
        let mirrored = |pair: &[u32]| {
            let (i, j) = (pair[0] as usize, pair[1] as usize);
            (k.row(i).get(j) - k.row(j).get(i)).abs() <= 1e-5 * k.row(i).get(i).abs()
        };
        let is_training_matrix = k.rows() == self.parts.expansion.basis.numbers().columns()
            && rows.len() == self.parts.expansion.basis.rows()
            && rows.windows(2).all(mirrored);
        if !is_training_matrix {
            return Ok(vec![f64::NAN; self.intercepts().len()]);
        }
        self.norms_over(x, |vector| rows[vector as usize])
    }

    /// The norms, where `row_of` finds each support vector among `samples`.
    fn norms_over(
        &self,
        samples: &Samples,
        row_of: impl Fn(u32) -> u32 + Sync,
    ) -> Result<Vec<f64>> {
        in_pool(|| {
            let gram = gram::build(self.kernel(), samples)?;
            let norm = |function| {
                let terms = self.coefficients().row(function).non_zeros().into_iter();
                let (rows, beta): (Vec<_>, Vec<_>) = terms.map(|(i, c)| (row_of(i), c)).unzip();
                if rows.is_empty() {
                    return Ok(0.0);
                }
                let mut sums = vec![0.0; rows.len()];
                gram.columns(&rows, Precision::Double)?.times(
                    Rows::Own(&rows),
                    &beta,
                    &mut sums,
                )?;
                let square: f64 = beta.iter().zip(&sums).map(|(c, sum)| c * sum).sum();
                let rounded = square < 0.0 && self.kernel().is_valid_on(self.support_vectors());
                Ok(if rounded { 0.0 } else { square.sqrt() })
            };
            (0..self.intercepts().len()).map(norm).collect()
        })
    }
}

fn positions(y: &Labels, classes: &[Label]) -> Result<Vec<usize>> {
    let found: Vec<_> = y.classes().iter().map(|label| label.position_in(classes)).collect();
    let position = |(row, &class): (usize, &u32)| {
        found[class as usize].ok_or_else(|| {
            Error::Data(format!(
                "row {row} (counting from 0) has the class {:?}, which the model was not trained on",
                y.classes()[class as usize].to_string()
            ))
        })
    };
    y.indices().iter().enumerate().map(position).collect()
}

fn require_one_each(targets: usize, x: &Samples) -> Result<()> {
    let problem =
        || format!("there are {targets} targets for {} rows; give one for each", x.rows());
    (targets == x.rows()).then_some(()).ok_or_else(|| Error::Data(problem()))
}
