//! Which reading of a typed file a model was trained on.
//!
//! Release 0.1.0 guessed at the columns of Parquet files, ARFF files and workbooks as it does at
//! CSV: it took a duration for its count of ticks, and the string "NA" for a missing value. A column
//! of such a file therefore carries both readings, and a model takes the one that it learned from.

use super::{InputColumn, Preparation, Reason, Step};
use crate::data::{Table, TableColumn};

/// How the columns of the training table were read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reading {
    /// By release 0.1.0. Later tables are guessed at too.
    Guessed,
    /// As declared, which made no difference to the model.
    Either,
    /// As declared, and release 0.1.0 would read the same table differently.
    Declared,
}

impl Preparation {
    /// How the columns of the training table were read.
    #[doc(hidden)]
    pub fn reading(&self) -> Reading {
        self.reading
    }

    /// Whether the training table declared its labels to be strings, though they look like numbers
    /// or booleans.
    #[doc(hidden)]
    pub fn has_string_labels(&self) -> bool {
        self.has_string_labels
    }

    /// `column` as it would have been read for training.
    #[doc(hidden)]
    pub fn as_in_training<'a>(&self, column: &'a TableColumn) -> &'a TableColumn {
        column.guessed().filter(|_| self.reading == Reading::Guessed).unwrap_or(column)
    }

    /// Records that the labels were given as strings, whatever they look like.
    #[doc(hidden)]
    pub fn with_string_labels(self, has_string_labels: bool) -> Self {
        Self { has_string_labels, ..self }
    }

    pub(crate) fn with_reading(self, reading: Reading, has_string_labels: bool) -> Self {
        Self { reading, has_string_labels, ..self }
    }

    /// Records how `table`, which this preparation was learned from, was read.
    pub(crate) fn with_reading_of(self, table: &Table) -> Self {
        let columns = || self.columns().iter().zip(table.columns());
        let differs = columns().any(|(input, column)| depends_on_reading(input, column));
        let has_string_labels = columns().any(|(input, column)| {
            input.step == Step::LeftOut(Reason::Target) && looks_unlike_strings(column)
        });
        let is_declared = differs || has_string_labels;
        self.with_reading(
            if is_declared { Reading::Declared } else { Reading::Either },
            has_string_labels,
        )
    }
}

fn depends_on_reading(input: &InputColumn, column: &TableColumn) -> bool {
    column.guessed().is_some_and(|guessed| match input.step {
        Step::Category(_) | Step::Text => !column.to_text().has_values_of(&guessed.to_text()),
        Step::Number { .. } | Step::LeftOut(Reason::Target) => !column.has_values_of(guessed),
        Step::Block(_) | Step::LeftOut(_) => false,
    })
}

/// Whether `column` is declared as strings, all of which spell numbers or booleans.
fn looks_unlike_strings(column: &TableColumn) -> bool {
    let is_value = |cell: &str| {
        cell.trim().parse::<f64>().is_ok() || ["true", "false"].contains(&&*cell.to_lowercase())
    };
    column.declared().is_string
        && (0..column.rows()).filter_map(|row| column.spelled(row)).all(|cell| is_value(&cell))
}
