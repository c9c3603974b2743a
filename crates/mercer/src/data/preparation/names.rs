//! What the user calls the columns of prepared rows.

use super::{Input, Preparation, Step};
use crate::Samples;
use crate::data::Place;

impl Preparation {
    /// A name for each column of the numbers of `prepared`, such as `age` or `island=Dream`.
    #[doc(hidden)]
    pub fn number_names(&self, prepared: &Samples) -> Vec<String> {
        if let Input::Indexed(indexed) = self.input() {
            let indices = (indexed.base as usize..).take(prepared.numbers().columns());
            return indices.map(|index| format!("x{index}")).collect();
        }
        let mut names = prepared.number_names();
        for (column, field) in self.columns().iter().zip(self.fields()) {
            if let (Step::Category(levels), Place::Numbers(span)) = (&column.step, field.place) {
                let named = levels.iter().map(|level| format!("{}={level}", column.name));
                names[span].iter_mut().zip(named).for_each(|(slot, name)| *slot = name);
            }
        }
        names
    }
}
