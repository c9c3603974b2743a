//! What the user calls the columns of prepared rows.

use super::{Input, Preparation, Scaler, Step};
use crate::Samples;

impl Step {
    /// The name of the column of numbers at `offset` among those that it makes of `column`, such
    /// as `age`, `age (missing)` or `island=Dream`.
    pub fn number_name(&self, column: &str, offset: usize) -> String {
        match self {
            Self::Category(levels) => format!("{column}={}", levels[offset]),
            Self::Number { added, .. } if offset > 0 => added[offset - 1].name(column),
            _ => column.into(),
        }
    }
}

impl Samples {
    /// Whether a preparation has scaled column `index` of the numbers.
    pub(crate) fn was_scaled(&self, index: usize) -> bool {
        self.prepared_by.as_ref().is_some_and(|input| input.scaler(index) != Scaler::IDENTITY)
    }

    /// Whether the user's column at `position` was one of categories, and now is their indicators.
    pub(crate) fn holds_categories(&self, position: usize) -> bool {
        let Some(Input::Table { columns, .. }) = self.prepared_by.as_deref() else { return false };
        columns.get(position).is_some_and(|column| matches!(column.step, Step::Category(_)))
    }
}

impl Preparation {
    /// A name for each column of the numbers of `prepared`.
    #[doc(hidden)]
    pub fn number_names(&self, prepared: &Samples) -> Vec<String> {
        if let Input::Indexed(indexed) = self.input() {
            let indices = (indexed.base as usize..).take(prepared.numbers().columns());
            return indices.map(|index| format!("x{index}")).collect();
        }
        let names = self.columns().iter().flat_map(|column| {
            (0..column.step.width()).map(|offset| column.step.number_name(&column.name, offset))
        });
        names.collect()
    }
}
