//! The spellings of a missing value.

use super::ReadOptions;

/// A missing value in any column.
const ALWAYS: [&str; 13] =
    ["", "NA", "N/A", "n/a", "NaN", "nan", "NaT", "NULL", "null", "?", "#N/A", "<NA>", "\\N"];

/// A missing value among numbers or dates, in any letter case. Among text, these can be real
/// categories.
const AMONG_NUMBERS: [&str; 28] = [
    "na", "n/a", "n.a.", "nan", "-nan", "null", "(null)", "none", "nil", "missing", "unknown", "-",
    "--", "---", "–", "—", ".", "..", "#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!",
    "#nv", "#n/d", "#n/a n/a", "(blank)",
];

/// The usual spellings of a missing value, with the user's changes.
#[derive(Clone)]
pub(super) struct MissingValues {
    added: Vec<String>,
    removed: Vec<String>,
}

impl MissingValues {
    pub fn new(options: &ReadOptions) -> Self {
        Self { added: options.missing.clone(), removed: options.not_missing.clone() }
    }

    /// These spellings without those among `values`, if there are any.
    pub fn with_values(&self, values: &[String]) -> Option<Self> {
        let mut changed = self.clone();
        let clashes = values.iter().filter(|value| !value.is_empty() && self.in_text(value));
        changed.removed.extend(clashes.cloned());
        (changed.removed.len() > self.removed.len()).then_some(changed)
    }

    /// Whether the user named `cell` as a missing value.
    #[inline]
    pub fn is_added(&self, cell: &str) -> bool {
        self.added.iter().any(|added| added == cell)
    }

    /// Makes a missing value of each number that the user named as one, such as −999, however it is
    /// written.
    pub fn mark_numbers(&self, values: &mut [f64]) {
        for code in self.added.iter().filter_map(|added| added.parse::<f64>().ok()) {
            values.iter_mut().filter(|value| **value == code).for_each(|value| *value = f64::NAN);
        }
    }

    #[inline]
    pub fn in_text(&self, cell: &str) -> bool {
        self.is_added(cell) || (cell.len() <= 4 && ALWAYS.contains(&cell) && !self.is_removed(cell))
    }

    pub fn in_numbers(&self, cell: &str) -> bool {
        let is_usual = || AMONG_NUMBERS.iter().any(|code| code.eq_ignore_ascii_case(cell));
        self.in_text(cell) || (is_usual() && !self.is_removed(cell))
    }

    fn is_removed(&self, cell: &str) -> bool {
        self.removed.iter().any(|removed| removed == cell)
    }
}
