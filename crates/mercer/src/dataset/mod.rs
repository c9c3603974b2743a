//! Raw rows with their target, from which any part can be prepared, learned or evaluated.

mod builder;
mod columns;
mod features;
mod molecules;
mod order;
mod prepared;
mod target;

use std::borrow::Cow;
use std::fmt;
use std::sync::{Arc, OnceLock};

pub use builder::DatasetBuilder;
use features::Features;
pub use molecules::SkippedRows;
pub use order::is_timeline;
pub(crate) use prepared::Prepared;
use target::Goal;

use crate::data::{Findings, all_rows, pick};
use crate::evaluation::Splitting;
use crate::learner::KernelSource;
use crate::threads::get_or_build;
use crate::words::counted;
use crate::{Error, Evaluation, Folds, Kernel, Learner, LearnerKind, Model, Preparation, Result};
use crate::{Samples, Table, Target};

/// The raw rows of a table, and what is to be learned from them. A clone shares the rows.
///
/// Scales, categories and the values that fill empty cells are always learned from the rows that
/// are trained on, so nothing leaks from a test set or a fold into the model that it tests.
///
/// ```
/// use mercer::{Dataset, Metric, Svc, Table, TableColumn};
///
/// let grams = (0..40).map(|row| f64::from(if row < 20 { 5 + row % 7 } else { 140 + row % 9 }));
/// let fruit = (0..40).map(|row| Some(if row < 20 { "cherry" } else { "apple" }));
/// let table = Table::new(vec![
///     TableColumn::numbers("grams", grams.collect()),
///     TableColumn::text("fruit", fruit),
/// ])?;
///
/// let (train, test) = Dataset::builder(table).target("fruit").build()?.hold_out(0.25, 0)?;
/// let model = train.fit(Svc::new(train.kernel().clone()))?;
/// assert_eq!(test.evaluate(&model)?.score(Metric::Accuracy), Some(1.0));
/// # Ok::<(), mercer::Error>(())
/// ```
#[derive(Clone)]
pub struct Dataset {
    source: Arc<Source>,
    features: Arc<Features>,
    /// Which of the source's rows these are. They rise, except within a caller's own folds.
    rows: Arc<[u32]>,
    /// Made when it is first needed.
    prepared: Arc<OnceLock<Prepared>>,
}

/// What all the parts of one table share, apart from the features. It covers the rows that have a
/// target.
struct Source {
    name: String,
    goal: Goal,
    weights: Option<Vec<f64>>,
    splitting: Splitting,
    /// The column of times that the rows follow, if they are shuffled all the same.
    timeline: Option<String>,
    /// The position of each row in the caller's table.
    table_rows: Vec<u32>,
    notices: Vec<String>,
    warnings: Vec<String>,
}

impl Dataset {
    /// Starts to describe the columns of `table`.
    pub fn builder(table: Table) -> DatasetBuilder {
        DatasetBuilder::new(table)
    }

    /// The number of rows, without those that were left out for having no target.
    pub fn rows(&self) -> usize {
        self.rows.len()
    }

    /// The position of each row in the table that the data set was built from, counted from 0.
    pub fn table_rows(&self) -> Vec<u32> {
        pick(&self.source.table_rows, &self.rows)
    }

    /// The target of each row, in the table's own units.
    pub fn target(&self) -> Target {
        self.source.goal.target.select(&self.rows)
    }

    /// The kernel that the builder was given, or else one that suits the columns: RBF on the
    /// numbers and categories, plus a string kernel on each column of text.
    pub fn kernel(&self) -> &Kernel {
        self.features.kernel()
    }

    /// The learner that the builder was given, or else the usual one for the target.
    pub fn learner(&self) -> LearnerKind {
        self.source.goal.learner
    }

    /// Why [`Dataset::learner`] was chosen, such as "the target is text", unless it was given.
    #[doc(hidden)]
    pub fn learner_reason(&self) -> Option<&str> {
        self.source.goal.reason
    }

    /// The guesses that were made about the table, and the rows and columns that were left out.
    pub fn notices(&self) -> &[String] {
        &self.source.notices
    }

    /// What looks like a mistake in the table, such as two classes that differ only in case.
    pub fn warnings(&self) -> &[String] {
        &self.source.warnings
    }

    /// Why a score from [`Dataset::folds`] or [`Dataset::hold_out`] may be too good, if the rows
    /// follow a date and were not said to be [`ordered`](DatasetBuilder::ordered) or in groups.
    pub fn shuffling_warning(&self) -> Option<String> {
        self.source.timeline.as_ref().map(|name| {
            format!(
                "the rows are in the order of {name:?}, and a model that is trained on shuffled \
                 rows sees the future, so its score may be too good; `ordered` {name:?} tests on \
                 later rows only"
            )
        })
    }

    /// The missing values and new categories that the preparation of these rows meets in the whole
    /// table, held-out rows included.
    pub fn preparation_notices(&self) -> Result<Vec<String>> {
        let prepared = self.prepared()?;
        let mut findings = prepared.findings.clone();
        let mut others = all_rows(self.source.table_rows.len());
        others.retain(|row| self.rows.binary_search(row).is_err());
        if !others.is_empty() {
            self.features.prepare(&prepared.preparation, &others, &mut findings)?;
        }
        Ok(findings.notices())
    }

    /// Splits the rows at random into those to train on and a `share` of them to test on.
    ///
    /// Each class gives its own share, and keeps at least one row to train on. One seed gives the
    /// same split in every release. [Groups](DatasetBuilder::groups) are held out whole, and
    /// [ordered](DatasetBuilder::ordered) rows from the end.
    pub fn hold_out(&self, share: f64, seed: u64) -> Result<(Self, Self)> {
        let refuse = |problem| Err(Error::Parameter { name: "share", problem });
        if !(share > 0.0 && share < 1.0) {
            return Err(Error::parameter("share", "between 0 and 1, such as 0.2", share));
        }
        if *self.kernel() == Kernel::precomputed() {
            return refuse(format!(
                "{share} holds out rows, and a precomputed kernel has a column for each row, so \
                 none can be held out; test on a file of other rows"
            ));
        }
        let split = self.splitting().hold_out(&self.target(), self.rows(), share, seed)?;
        if split.test.is_empty() {
            let rows = counted(self.rows(), "row");
            let why = match self.source.splitting {
                Splitting::Shuffled => "; give a larger share",
                Splitting::Grouped(_) => ", since training cannot spare any of their `groups`",
                Splitting::Ordered(_) => ", since `ordered` gives them all one time",
            };
            return refuse(format!("{share} holds out none of the {rows}{why}"));
        }
        Ok((self.part(&split.train), self.part(&split.test)))
    }

    /// Splits the rows at random into `count` folds, with each class spread evenly over them.
    ///
    /// [Groups](DatasetBuilder::groups) stay whole, and [ordered](DatasetBuilder::ordered) rows are
    /// split as by [`Folds::ordered`].
    pub fn folds(&self, count: usize, seed: u64) -> Result<Folds> {
        if self.source.goal.target == Target::None {
            let problem = format!(
                "{} has no target to score its folds by; train it without `folds`",
                self.learner()
            );
            return Err(Error::Parameter { name: "learner", problem });
        }
        if !(2..=self.rows()).contains(&count) {
            let expected = format!("2 or more and at most the {}", counted(self.rows(), "row"));
            return Err(Error::parameter("folds", &expected, count));
        }
        self.splitting().folds(&self.target(), self.rows(), count, seed)
    }

    /// Prepares the rows for `learner`'s kernel, and trains it on them.
    ///
    /// The model keeps the preparation, so it takes raw rows. Unless the columns are left unscaled,
    /// a regression target is standardised for the fit and predicted in its own units.
    /// [`Model::support`] gives positions in the table that the data set was built from.
    pub fn fit(&self, learner: impl Into<Learner>) -> Result<Model> {
        let learner = learner.into().with_splitting(self.splitting());
        let dataset = self.for_learner(&learner)?;
        let Prepared { preparation, samples, target, weights, .. } = dataset.prepared()?;
        let model = learner.fit(samples, target, weights.as_deref())?;
        let mut parts = model.in_raw_units(preparation.clone())?.parts().clone();
        parts.record.support = parts.record.support.map(|rows| pick(&self.table_rows(), &rows));
        Model::from_parts(parts)
    }

    /// How well `model` predicts these rows, which it prepares in its own way.
    pub fn evaluate(&self, model: &Model) -> Result<Evaluation> {
        Evaluation::of(model, self.features.for_model(model, &self.rows)?, &self.target())
    }

    /// How many folds a search makes unless it is told: five, or as many as there can be.
    #[doc(hidden)]
    pub fn usual_folds(&self) -> usize {
        self.splitting().usual_folds(self.rows())
    }

    pub(crate) fn splitting(&self) -> Splitting {
        self.source.splitting.select(&self.rows)
    }

    /// The rows at these `positions` among those of this data set.
    pub(crate) fn part(&self, positions: &[u32]) -> Self {
        Self { rows: pick(&self.rows, positions).into(), prepared: Arc::default(), ..self.clone() }
    }

    /// These rows, with their columns chosen and scaled for `learner`'s kernel.
    pub(crate) fn for_learner(&self, learner: &Learner) -> Result<Cow<'_, Self>> {
        self.source.goal.check(learner)?;
        let replanned = match learner.about().kernel {
            KernelSource::Learned => self.features.replanned_for_learning()?,
            _ => self.features.replanned_for(learner.kernel().clone())?,
        };
        Ok(match replanned {
            None => Cow::Borrowed(self),
            Some(features) => Cow::Owned(Self {
                features: Arc::new(features),
                prepared: Arc::default(),
                ..self.clone()
            }),
        })
    }

    /// The rows as a learner takes them, under a preparation that was learned from them.
    pub(crate) fn prepared(&self) -> Result<&Prepared> {
        get_or_build(&self.prepared, || {
            let weights = self.source.weights.as_ref().map(|all| pick(all, &self.rows));
            Prepared::learn(&self.features, &self.rows, self.target(), weights)
        })
    }

    /// The rows under a `preparation` that was learned from others.
    pub(crate) fn prepared_by(&self, preparation: &Preparation) -> Result<Samples> {
        self.features.prepare(preparation, &self.rows, &mut Findings::default())
    }
}

impl fmt::Debug for Dataset {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Dataset")
            .field("source", &self.source.name)
            .field("rows", &self.rows())
            .field("learner", &self.learner())
            .field("kernel", self.kernel())
            .finish_non_exhaustive()
    }
}
