//! From a table as people have it to the samples that a kernel compares.
//!
//! This module applies a [`Preparation`]. `planning` learns one, since that depends on the kernel.

mod added;
mod apply;
mod curve;
mod findings;
mod indexed;
mod matching;
mod names;
mod raw_rows;
mod reading;
mod scaling;
mod steps;

use std::sync::Arc;

pub use added::{Added, Cycle, Wave};
pub use curve::Curve;
pub(crate) use curve::distinct_ranks;
pub use findings::Findings;
pub use matching::Vocabulary;
pub use reading::Reading;
pub use scaling::{Affine, Scaler, Scaling};
pub(crate) use scaling::{Spread, weighted};
pub use steps::{Indexed, Input, InputColumn, Reason, Step};

use super::{Field, Place, Samples, Shape};
use crate::{Error, Result};

/// What is done to a model's rows before its kernel sees them: scaling, indicator columns for
/// categories, and the filling of missing values.
///
/// ```
/// use mercer::{Kernel, Preparation, Svc, Table, TableColumn};
///
/// let table = Table::new(vec![
///     TableColumn::numbers("grams", vec![150.0, 170.0, 9.0, f64::NAN]),
///     TableColumn::text("skin", ["green", "green", "red", "red"].map(Some)),
///     TableColumn::text("fruit", ["apple", "apple", "cherry", "cherry"].map(Some)),
/// ])?;
/// let preparation = Preparation::learn(&table, &["fruit"], &Kernel::default())?;
/// let (x, y) = (preparation.prepare(&table)?, table.labels("fruit")?);
/// let model = Svc::new(Kernel::default()).fit(x, y)?.with_preparation(&preparation)?;
///
/// assert_eq!(model.predict(model.prepare(&table)?)?, ["apple", "apple", "cherry", "cherry"]);
/// # Ok::<(), mercer::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Preparation {
    input: Arc<Input>,
    scaling: Scaling,
    targets: Vec<Affine>,
    missing: MissingSpellings,
    reading: Reading,
    has_string_labels: bool,
}

/// What the user said about missing values in the training table, which holds for later ones too.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct MissingSpellings {
    /// Cells that are missing values, such as `-999`.
    pub missing: Vec<String>,
    /// Usual spellings of a missing value that are values, such as `NA` for Namibia.
    pub not_missing: Vec<String>,
}

impl Preparation {
    /// The names of the columns that the model needs, in order. A LIBSVM file has none.
    pub fn column_names(&self) -> Vec<&str> {
        let used = self.columns().iter().filter(|column| column.step.is_used());
        used.map(|column| column.name.as_str()).collect()
    }

    /// A preparation of rows alone.
    #[doc(hidden)]
    pub fn new(input: Input, scaling: Scaling) -> Self {
        Self {
            input: Arc::new(input),
            scaling,
            targets: Vec::new(),
            missing: MissingSpellings::default(),
            reading: Reading::Either,
            has_string_labels: false,
        }
    }

    /// Records how the regression targets were scaled for the fit.
    #[doc(hidden)]
    pub fn with_targets(self, targets: Vec<Affine>) -> Self {
        Self { targets, ..self }
    }

    /// Records how the training table spelled its missing values.
    pub(crate) fn with_missing(self, missing: MissingSpellings) -> Self {
        Self { missing, ..self }
    }

    /// How the training table spelled its missing values.
    #[doc(hidden)]
    pub fn missing(&self) -> &MissingSpellings {
        &self.missing
    }

    /// The steps themselves.
    #[doc(hidden)]
    pub fn input(&self) -> &Input {
        &self.input
    }

    /// The rule by which the numbers were scaled.
    #[doc(hidden)]
    pub fn scaling(&self) -> Scaling {
        self.scaling
    }

    /// Whether the training table named its columns.
    #[doc(hidden)]
    pub fn has_header(&self) -> bool {
        matches!(self.input(), Input::Table { has_header: true, .. })
    }

    /// Every column of the training table. A LIBSVM file has none.
    #[doc(hidden)]
    pub fn columns(&self) -> &[InputColumn] {
        match self.input() {
            Input::Table { columns, .. } => columns,
            Input::Indexed(_) => &[],
        }
    }

    /// How each regression target was scaled for the fit; empty if none was.
    ///
    /// The model's coefficients and intercepts already undo this, so its values are in the target's
    /// own units. Only its `parameters` and `report` are in the scaled ones.
    #[doc(hidden)]
    pub fn targets(&self) -> &[Affine] {
        &self.targets
    }

    /// Where each of [`Preparation::columns`] lies in the prepared samples.
    #[doc(hidden)]
    pub fn fields(&self) -> Vec<Field> {
        let (mut numbers, mut blocks) = (0, 0);
        let field = |column: &InputColumn| {
            let (start, block) = (numbers, blocks);
            numbers += column.step.width();
            blocks += usize::from(column.step.kind().is_some());
            let place =
                if blocks > block { Place::Block(block) } else { Place::Numbers(start..numbers) };
            Field { name: column.name.clone(), place }
        };
        self.columns().iter().map(field).collect()
    }

    /// The scaling of column `index` of the prepared numbers, which takes it back to the user's
    /// units.
    #[doc(hidden)]
    pub fn scaler(&self, index: usize) -> Scaler {
        self.input().scaler(index)
    }

    /// Whether prepared rows have the very values of the raw ones.
    #[doc(hidden)]
    pub fn leaves_values_alone(&self) -> bool {
        let plain = |column: &InputColumn| match &column.step {
            Step::Number { scaler, added, .. } => *scaler == Scaler::IDENTITY && added.is_empty(),
            Step::Category(_) => false,
            Step::Text | Step::Block(_) | Step::LeftOut(_) => true,
        };
        match self.input() {
            Input::Table { columns, .. } => columns.iter().all(plain),
            Input::Indexed(indexed) => indexed.scales.is_none(),
        }
    }

    /// The columns that prepared samples have.
    fn shape(&self) -> Shape {
        let numbers = match self.input() {
            Input::Indexed(indexed) => indexed.width,
            Input::Table { columns, .. } => columns.iter().map(|column| column.step.width()).sum(),
        };
        let kinds = self.columns().iter().filter_map(|column| column.step.kind());
        Shape { numbers, kinds: kinds.collect() }
    }

    /// Whether `samples` could have come from this preparation. A linear learner's weights do not
    /// record theirs, so only their shape is checked.
    pub(crate) fn may_have_made(&self, samples: &Samples) -> bool {
        self.shape() == samples.shape()
            && samples.prepared_by.as_ref().is_none_or(|maker| *maker == self.input)
    }

    /// Whether all its numbers are ones that training could have given.
    pub(crate) fn is_sound(&self) -> bool {
        let sound = |column: &InputColumn| match &column.step {
            Step::Number { fill, scaler, .. } => {
                scaler.is_sound() && fill.is_none_or(f64::is_finite)
            }
            _ => true,
        };
        self.columns().iter().all(sound)
            && self.targets.iter().all(|affine| affine.is_sound())
            && !matches!(self.input(), Input::Indexed(indexed) if !indexed.is_sound())
    }

    /// Checks a preparation that may have come from a file, and marks `basis` as made by it.
    pub(crate) fn adopt(&self, basis: Samples, functions: usize) -> Result<Samples> {
        let fits = self.shape() == basis.shape()
            && self.is_sound()
            && [0, functions].contains(&self.targets.len());
        if !fits {
            let problem = "the model's preparation does not fit its support vectors";
            return Err(Error::ModelFile(problem.into()));
        }
        self.mark(basis)
    }

    /// Names the columns of `samples`, and records that they need no more preparing.
    fn mark(&self, mut samples: Samples) -> Result<Samples> {
        samples.prepared_by = Some(Arc::clone(&self.input));
        match self.input() {
            Input::Table { .. } => samples.with_fields(self.fields().into()),
            Input::Indexed(_) => Ok(samples),
        }
    }
}
