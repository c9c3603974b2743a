//! The rows that a kernel compares: numbers, strings or both.

use std::ops::Range;
use std::sync::Arc;

use super::{Input, Matrix, Strings};
use crate::{Error, Result};

/// Rows of numbers, of strings or of both. A [`Matrix`] or [`Strings`] converts into it.
#[derive(Clone, Debug, PartialEq)]
pub struct Samples {
    numbers: Matrix,
    texts: Vec<Strings>,
    fields: Option<Arc<[Field]>>,
    /// The preparation that made the rows, which must not be applied to them again.
    pub(super) prepared_by: Option<Arc<Input>>,
}

/// A column as the user knows it, and where its values are.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Field {
    /// The name that `on(...)`, notices and explanations use.
    pub name: String,
    /// Where the values are.
    pub place: Place,
}

/// Where in the samples a user's column is.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Place {
    /// Columns of the matrix: one for a number, several for a category, none if left out.
    Numbers(Range<usize>),
    /// One of the text columns.
    Text(usize),
}

impl Samples {
    /// Numbers beside columns of text. By position, the numbers come first.
    pub fn mixed(numbers: Matrix, texts: Vec<Strings>) -> Result<Self> {
        if let Some(odd) = texts.iter().position(|text| text.rows() != numbers.rows()) {
            return Err(Error::Data(format!(
                "text column {odd} has {} rows and the numbers have {}; give both for every row",
                texts[odd].rows(),
                numbers.rows()
            )));
        }
        Ok(Self { numbers, texts, fields: None, prepared_by: None })
    }

    /// Names the columns: first those of the numbers, then the texts.
    pub fn with_names<S: Into<String>>(self, names: impl IntoIterator<Item = S>) -> Result<Self> {
        let names: Vec<String> = names.into_iter().map(S::into).collect();
        let width = self.numbers.columns();
        if names.len() != width + self.texts.len() {
            let (given, columns) = (names.len(), width + self.texts.len());
            return Err(Error::Data(format!("{given} names were given for {columns} columns")));
        }
        let places = (0..width).map(|j| Place::Numbers(j..j + 1)).chain((0..).map(Place::Text));
        let fields = names.into_iter().zip(places).map(|(name, place)| Field { name, place });
        self.with_fields(fields.collect())
    }

    /// Says which of the user's columns lies where, in the user's order.
    #[doc(hidden)]
    pub fn with_fields(mut self, fields: Arc<[Field]>) -> Result<Self> {
        let exists = |field: &&Field| match &field.place {
            Place::Numbers(span) => span.start <= span.end && span.end <= self.numbers.columns(),
            Place::Text(index) => *index < self.texts.len(),
        };
        if let Some(field) = fields.iter().find(|field| !exists(field)) {
            return Err(Error::Data(format!("column {:?} lies outside the samples", field.name)));
        }
        self.fields = Some(fields);
        Ok(self)
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.numbers.rows()
    }

    /// The numbers, which have no columns where the rows are strings alone.
    pub fn numbers(&self) -> &Matrix {
        &self.numbers
    }

    /// The columns of text.
    pub fn texts(&self) -> &[Strings] {
        &self.texts
    }

    /// How many columns of numbers there are, and how many of text.
    pub(crate) fn shape(&self) -> (usize, usize) {
        (self.numbers.columns(), self.texts.len())
    }

    /// The user's columns, if they have names.
    #[doc(hidden)]
    pub fn fields(&self) -> Option<&Arc<[Field]>> {
        self.fields.as_ref()
    }

    /// A copy of the given rows, counted from 0, in that order.
    ///
    /// # Panics
    /// If there is no such row.
    pub fn select(&self, rows: &[u32]) -> Self {
        Self {
            numbers: self.numbers.select(rows),
            texts: self.texts.iter().map(|text| text.select(rows)).collect(),
            fields: self.fields.clone(),
            prepared_by: self.prepared_by.clone(),
        }
    }

    /// A name for each column of the numbers: the user's, or else x1, x2 and so on.
    pub(crate) fn number_names(&self) -> Vec<String> {
        let mut names: Vec<_> = (1..=self.numbers.columns()).map(|j| format!("x{j}")).collect();
        for Field { name, place } in self.fields.iter().flat_map(|fields| fields.iter()) {
            let Place::Numbers(span) = place else { continue };
            for (level, slot) in (1..).zip(&mut names[span.clone()]) {
                *slot = if span.len() > 1 { format!("{name}[{level}]") } else { name.clone() };
            }
        }
        names
    }

    /// How a message refers to column `index` of the numbers.
    pub(crate) fn describe_column(&self, index: usize) -> String {
        let holds =
            |field: &&Field| matches!(&field.place, Place::Numbers(s) if s.contains(&index));
        match self.fields.iter().flat_map(|fields| fields.iter()).find(holds) {
            Some(field) => format!("column {:?}", field.name),
            None => format!("column {index} (counting from 0)"),
        }
    }
}

impl From<Matrix> for Samples {
    fn from(numbers: Matrix) -> Self {
        Self { numbers, texts: Vec::new(), fields: None, prepared_by: None }
    }
}

impl From<Strings> for Samples {
    fn from(text: Strings) -> Self {
        let numbers = Matrix::from_finite(text.rows(), 0, Vec::new());
        Self { numbers, texts: vec![text], fields: None, prepared_by: None }
    }
}

impl From<&Matrix> for Samples {
    fn from(numbers: &Matrix) -> Self {
        numbers.clone().into()
    }
}

impl From<&Strings> for Samples {
    fn from(text: &Strings) -> Self {
        text.clone().into()
    }
}

impl From<&Samples> for Samples {
    fn from(samples: &Samples) -> Self {
        samples.clone()
    }
}
