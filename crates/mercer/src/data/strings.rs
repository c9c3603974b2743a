//! A column of texts or sequences.

use std::sync::Arc;

/// One string for each row: texts, DNA or proteins. A clone shares them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Strings {
    text: Arc<String>,
    ends: Arc<[usize]>,
}

impl Strings {
    /// Copies `strings`, one for each row.
    pub fn new<S: AsRef<str>>(strings: impl IntoIterator<Item = S>) -> Self {
        let mut text = String::new();
        let push = |string: S| {
            text.push_str(string.as_ref());
            text.len()
        };
        let ends = strings.into_iter().map(push).collect();
        Self { text: Arc::new(text), ends }
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.ends.len()
    }

    /// The string of row `index`, counted from 0.
    ///
    /// # Panics
    /// If there is no such row.
    pub fn row(&self, index: usize) -> &str {
        let start = index.checked_sub(1).map_or(0, |before| self.ends[before]);
        &self.text[start..self.ends[index]]
    }

    /// The strings, in order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &str> + Clone {
        (0..self.rows()).map(|index| self.row(index))
    }

    pub(crate) fn select(&self, rows: &[u32]) -> Self {
        Self::new(rows.iter().map(|&index| self.row(index as usize)))
    }
}
