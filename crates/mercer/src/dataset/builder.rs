//! What the caller says about a table's columns.

use std::sync::Arc;

use super::columns::Columns;
use super::features::Features;
use super::molecules::SkippedRows;
use super::target::{Goal, is_label_of, needs_target};
use super::{Dataset, Source};
use crate::data::{MissingSpellings, all_rows, numbers_of, pick};
use crate::evaluation::Splitting;
use crate::learner::KernelSource;
use crate::planning::{ColumnRole, Recipe, Role};
use crate::words::{counted, quoted};
use crate::{Error, Kernel, Label, LearnerKind, Matrix, Result, Scaling, Table, TableColumn};

/// Describes a table for a [`Dataset`]. What is not said is guessed.
///
/// Columns are named as for [`Table::position`], and [`DatasetBuilder::build`] checks them.
#[derive(Clone, Debug)]
#[must_use]
pub struct DatasetBuilder {
    table: Table,
    targets: Vec<String>,
    weights: Option<String>,
    groups: Option<String>,
    ordered: Option<String>,
    dropped: Vec<String>,
    roles: Vec<(String, ColumnRole)>,
    positive: Option<Label>,
    learner: Option<LearnerKind>,
    kernel: Option<Kernel>,
    scaling: Option<Scaling>,
    missing: MissingSpellings,
    features: Option<Matrix>,
    zero_based: bool,
    skip_invalid: bool,
}

impl DatasetBuilder {
    pub(super) fn new(table: Table) -> Self {
        Self {
            table,
            targets: Vec::new(),
            weights: None,
            groups: None,
            ordered: None,
            dropped: Vec::new(),
            roles: Vec::new(),
            positive: None,
            learner: None,
            kernel: None,
            scaling: None,
            missing: MissingSpellings::default(),
            features: None,
            zero_based: false,
            skip_invalid: false,
        }
    }

    /// The column to predict, by default the last. Rows with no value in it are left out.
    ///
    /// Text, or up to 30 different whole numbers, are taken for classes, unless
    /// [`learner`](Self::learner) or [`treat_as`](Self::treat_as) says otherwise. Call this once
    /// for each of several targets, which a model predicts in the table's order.
    pub fn target(mut self, column: impl Into<String>) -> Self {
        self.targets.push(column.into());
        self
    }

    /// The column that says how many times each row counts in a fit.
    pub fn weights(mut self, column: impl Into<String>) -> Self {
        self.weights = Some(column.into());
        self
    }

    /// The column that says which rows belong together, such as a patient's. Test sets and
    /// folds keep each group on one side. The column is no feature, unless it is given a
    /// [role](Self::treat_as).
    pub fn groups(mut self, column: impl Into<String>) -> Self {
        self.groups = Some(column.into());
        self
    }

    /// The column of dates or numbers that says when each row happened. Test sets and folds
    /// then test only on rows that come after the training rows. The column stays a feature, unless
    /// it is [dropped](Self::drop).
    pub fn ordered(mut self, column: impl Into<String>) -> Self {
        self.ordered = Some(column.into());
        self
    }

    /// Leaves out a column. Identifiers and constants are left out without being named.
    pub fn drop(mut self, column: impl Into<String>) -> Self {
        self.dropped.push(column.into());
        self
    }

    /// Overrules the guess about a column, as for postcodes that look like numbers.
    pub fn treat_as(mut self, column: impl Into<String>, role: ColumnRole) -> Self {
        self.roles.push((column.into(), role));
        self
    }

    /// The class that high scores mean, by default the last in order.
    pub fn positive(mut self, class: impl Into<Label>) -> Self {
        self.positive = Some(class.into());
        self
    }

    /// The kind of learner that will be trained, which settles whether the target holds classes or
    /// numbers. [`LearnerKind::OneClass`] needs no target, and only ridge takes several.
    pub fn learner(mut self, learner: LearnerKind) -> Self {
        self.learner = Some(learner);
        self
    }

    /// The kernel that will be used, so that [`Dataset::notices`] names the columns that it leaves
    /// out. A learner with another kernel can still be trained.
    pub fn kernel(mut self, kernel: Kernel) -> Self {
        self.kernel = Some(kernel);
        self
    }

    /// How numbers are scaled. By default they are standardised, unless the kernel compares
    /// histograms or is precomputed, or under a fifth of the [`features`](Self::features) are stored.
    pub fn scaling(mut self, scaling: Scaling) -> Self {
        self.scaling = Some(scaling);
        self
    }

    /// Takes the features from a matrix with a row for each of the table's, as a LIBSVM file has
    /// them. The table then gives only the target and the weights.
    pub fn features(mut self, features: Matrix) -> Self {
        self.features = Some(features);
        self
    }

    /// Whether the LIBSVM file of the [`features`](Self::features) counts them from 0 and not 1.
    /// The model keeps this, so that later files are read in the same way.
    pub fn zero_based(mut self, zero_based: bool) -> Self {
        self.zero_based = zero_based;
        self
    }

    /// Whether to leave out the rows whose SMILES are invalid or missing, and not to refuse them.
    pub fn skip_invalid(mut self, skip: bool) -> Self {
        self.skip_invalid = skip;
        self
    }

    /// How the table's file spelled its missing values, for the model to keep.
    #[doc(hidden)]
    pub fn missing(mut self, missing: MissingSpellings) -> Self {
        self.missing = missing;
        self
    }

    /// Reads the target and the weights, and decides what each other column is.
    pub fn build(mut self) -> Result<Dataset> {
        self.check_features()?;
        let (mut columns, mut notices) = (self.columns()?, Vec::new());
        if self.learner.is_some_and(|learner| learner.abouts()[0].kernel == KernelSource::Linear) {
            self.kernel = Some(Kernel::linear());
        }
        let mut table_rows = all_rows(self.table.rows());
        if self.learner.is_none_or(needs_target) {
            if columns.targets.is_empty() {
                self.choose_target(&mut columns, &mut notices)?;
            }
            table_rows = self.keep_rows_with_a_target(&columns.targets, &mut notices)?;
        }
        let recipe = Recipe {
            roles: columns.recipe_roles(),
            scaling: self.scaling,
            kernel: self.kernel.clone(),
            missing: self.missing,
            adds_columns: self.learner == Some(LearnerKind::Auto),
        };
        let mut skipped = SkippedRows::default();
        if self.features.is_none()
            && let Some(kept) = skipped.sift_raw(&self.table, &recipe, self.skip_invalid)?
        {
            table_rows = pick(&table_rows, &kept);
            self.table = self.table.select(&kept);
            notices.extend(skipped.notice());
        }

        let table = self.table;
        let role = columns.targets.first().and_then(|&at| columns.role_of(at));
        let mut goal = Goal::new(&table, &columns.targets, role, self.learner)?;
        if let Some(class) = &self.positive {
            goal.set_positive(&class.to_string())?;
        }
        let weights =
            columns.weights.map(|at| weights(&table, &table.columns()[at])).transpose()?;

        let splitting = columns.splitting(&table)?;
        let timeline =
            (splitting == Splitting::Shuffled).then(|| columns.timeline(&table)).flatten();

        let (name, scaling) = (table.source().into(), self.scaling);
        let features = match self.features {
            Some(matrix) => Features::Matrix {
                matrix,
                first_index: u32::from(!self.zero_based),
                scaling,
                kernel: self.kernel.unwrap_or_default(),
            },
            None => Features::of_table(Arc::new(table), recipe)?,
        };
        notices.extend(features.notices());
        let warnings = goal.lookalike_warning().into_iter().collect();
        Ok(Dataset {
            rows: all_rows(table_rows.len()).into(),
            source: Arc::new(Source {
                name,
                goal,
                weights,
                splitting,
                timeline,
                table_rows,
                notices,
                warnings,
            }),
            features: Arc::new(features),
            prepared: Arc::default(),
        })
    }

    fn check_features(&self) -> Result<()> {
        match self.features.as_ref().map(Matrix::rows) {
            Some(rows) if rows != self.table.rows() => Err(Error::Data(format!(
                "the features have {}, and {} has {}; give a row of features for each",
                counted(rows, "row"),
                self.table.source(),
                self.table.rows()
            ))),
            _ => Ok(()),
        }
    }

    fn columns(&self) -> Result<Columns> {
        let find = |name: &String| self.table.position(name);
        let list = |names: &[String]| -> Result<Vec<usize>> {
            let mut all = names.iter().map(find).collect::<Result<Vec<_>>>()?;
            all.sort_unstable();
            all.dedup();
            Ok(all)
        };
        let roles = self.roles.iter().map(|(name, role)| Ok((find(name)?, role.in_recipe())));
        let mut columns = Columns {
            targets: list(&self.targets)?,
            weights: self.weights.as_ref().map(find).transpose()?,
            groups: self.groups.as_ref().map(find).transpose()?,
            ordered: self.ordered.as_ref().map(find).transpose()?,
            dropped: list(&self.dropped)?,
            roles: roles.collect::<Result<_>>()?,
        };
        columns.check_splitting()?;
        if let Some(at) = columns.groups.filter(|&at| columns.role_of(at).is_none())
            && columns.left_out().all(|other| other.0 != at)
        {
            columns.dropped.push(at);
        }
        let mut taken: Vec<_> = columns.left_out().map(|(at, _)| at).collect();
        taken.sort_unstable();
        match taken.windows(2).find(|pair| pair[0] == pair[1]) {
            None => Ok(columns),
            Some(twice) => Err(Error::Parameter {
                name: "column",
                problem: format!(
                    "{:?} is named by more than one of `target`, `weights` and `drop`",
                    self.table.columns()[twice[0]].name()
                ),
            }),
        }
    }

    /// Takes the last column that has no other use, unless that is the text beside a label.
    fn choose_target(&self, columns: &mut Columns, notices: &mut Vec<String>) -> Result<()> {
        let column = |at: usize| &self.table.columns()[at];
        let is_taken = |at: usize| {
            columns.dropped.contains(&at)
                || [columns.weights, columns.groups, columns.ordered].contains(&Some(at))
        };
        let is_free = |&at: &usize| !is_taken(at) && !column(at).declared().is_index;
        let free: Vec<_> = (0..self.table.columns().len()).filter(is_free).collect();
        let target = match free[..] {
            [.., last] if self.features.is_some() => last,
            [label, text]
                if matches!(columns.role_of(text), None | Some(Role::Text))
                    && is_label_of(column(label), column(text)) =>
            {
                notices.push(format!(
                    "the last column holds text or sequences, so the target is {:?}; `target` \
                     names another",
                    column(label).name()
                ));
                // Few or short texts might otherwise be taken for categories.
                columns.roles.extend(self.kernel.is_none().then_some((text, Role::Text)));
                label
            }
            [_, .., last] => last,
            [only] if columns.ordered.is_some() => only,
            _ => {
                return Err(Error::Data(format!(
                    "{} has only {}, and training needs a target and another; check `separator` \
                     and `drop`",
                    self.table.source(),
                    counted(free.len(), "column")
                )));
            }
        };
        columns.targets.push(target);
        Ok(())
    }

    /// Removes the rows that lack a target, and gives the former positions of the others.
    fn keep_rows_with_a_target(
        &mut self,
        targets: &[usize],
        notices: &mut Vec<String>,
    ) -> Result<Vec<u32>> {
        let table = &self.table;
        let targets = || targets.iter().map(|&at| &table.columns()[at]);
        let lacks = |row: &u32| targets().any(|column| column.is_missing(*row as usize));
        let (lost, kept): (Vec<u32>, Vec<u32>) = (0..table.rows() as u32).partition(lacks);
        if lost.is_empty() {
            return Ok(kept);
        }
        if kept.is_empty() {
            let names = quoted(targets().map(TableColumn::name));
            return Err(Error::Data(format!(
                "no row of {} has a value for {names}; name the target with `target`",
                table.source()
            )));
        }
        notices.push(format!(
            "left out {} without a target, the first at {}",
            counted(lost.len(), "row"),
            table.locate(lost[0] as usize)
        ));
        self.table = table.select(&kept);
        self.features = self.features.as_ref().map(|features| features.select(&kept));
        Ok(kept)
    }
}

fn weights(table: &Table, column: &TableColumn) -> Result<Vec<f64>> {
    let weights = numbers_of(table, column, false)?;
    match weights.iter().position(|weight| weight.is_nan() || *weight < 0.0) {
        None => Ok(weights.into_owned()),
        Some(row) => Err(Error::Data(format!(
            "{}, column {:?}: the weight is {}; give a number, 0 or more",
            table.locate(row),
            column.name(),
            column.spelled(row).unwrap_or("missing".into())
        ))),
    }
}
