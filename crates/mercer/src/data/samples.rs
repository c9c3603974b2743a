//! The rows that a kernel compares: a matrix of numbers, and beside it a list of typed blocks.
//!
//! The matrix is always there, if only with no columns, and is not boxed because solvers read it
//! row by row. So having no text does not make rows numeric: ask [`Samples::is_numeric`].

use std::ops::Range;
use std::sync::Arc;

use super::{AnyBlock, Block, Input, Matrix, Shape, Strings};
use crate::random::mix;
use crate::sorting::sort_entries;
use crate::{Error, Result};

/// Rows of numbers, of another kind of data, or of several. A [`Matrix`] converts into it, and so
/// does a column such as [`Strings`].
#[derive(Clone, Debug, PartialEq)]
pub struct Samples {
    numbers: Matrix,
    blocks: Vec<Arc<dyn Block>>,
    /// The blocks that are text, again, since [`Samples::texts`] lends a slice of them.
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
    /// One of the columns that are not numbers.
    Block(usize),
}

impl Samples {
    /// Numbers beside columns of text. By position, the numbers come first.
    pub fn mixed(numbers: Matrix, texts: Vec<Strings>) -> Result<Self> {
        Self::from_blocks(numbers, texts.into_iter().map(|text| Arc::new(text) as _).collect())
    }

    /// These rows with more columns that are not numbers, such as [`Strings`], after their own.
    /// The columns then have no names.
    pub fn beside(&self, columns: impl Into<Self>) -> Result<Self> {
        let columns = columns.into();
        if columns.numbers.columns() > 0 {
            let advice =
                "the numbers come first; put them all in one matrix, and the rest beside it";
            return Err(Error::Data(advice.into()));
        }
        Self::from_blocks(self.numbers.clone(), [&self.blocks[..], &columns.blocks].concat())
    }

    /// One column, and no numbers.
    pub(crate) fn of_block(block: Arc<dyn Block>) -> Self {
        Self::assemble(Matrix::from_finite(block.rows(), 0, Vec::new()), vec![block])
    }

    /// Numbers beside columns of any kinds.
    pub(crate) fn from_blocks(numbers: Matrix, blocks: Vec<Arc<dyn Block>>) -> Result<Self> {
        if let Some(odd) = blocks.iter().position(|block| block.rows() != numbers.rows()) {
            return Err(Error::Data(format!(
                "{} column {odd} has {} rows and the numbers have {}; give both for every row",
                blocks[odd].kind().name,
                blocks[odd].rows(),
                numbers.rows()
            )));
        }
        Ok(Self::assemble(numbers, blocks))
    }

    fn assemble(numbers: Matrix, blocks: Vec<Arc<dyn Block>>) -> Self {
        let texts = blocks.iter().filter_map(|block| block.get().cloned()).collect();
        Self { numbers, blocks, texts, fields: None, prepared_by: None }
    }

    /// Other values in the same columns, which keep their names.
    pub(crate) fn with_values(&self, numbers: Matrix, blocks: Vec<Arc<dyn Block>>) -> Result<Self> {
        Ok(Self { fields: self.fields.clone(), ..Self::from_blocks(numbers, blocks)? })
    }

    /// These rows with each column of text replaced by `change` of it.
    #[doc(hidden)]
    pub fn map_texts(&self, change: impl Fn(&Strings) -> Strings) -> Result<Self> {
        let changed = |block: &Arc<dyn Block>| match block.get() {
            Some(text) => Arc::new(change(text)),
            None => Arc::clone(block),
        };
        self.with_values(self.numbers.clone(), self.blocks.iter().map(changed).collect())
    }

    /// These rows with the values at `places` taken from `donors`, which are as many and like them.
    #[doc(hidden)]
    pub fn with_columns_of(&self, donors: &Self, places: &[Place]) -> Result<Self> {
        let (mut blocks, mut spans) = (self.blocks.clone(), Vec::new());
        for place in places {
            match place {
                Place::Block(index) => blocks[*index] = Arc::clone(&donors.blocks[*index]),
                Place::Numbers(span) => spans.push(span.clone()),
            }
        }
        let (rows, width) = (self.rows(), self.numbers.columns());
        let numbers = if self.numbers.is_sparse() {
            let is_taken = |column: u32| spans.iter().any(|span| span.contains(&(column as usize)));
            let mixed = |row| {
                let mut entries = self.numbers.row(row).non_zeros();
                entries.retain(|entry| !is_taken(entry.0));
                entries
                    .extend(donors.numbers.row(row).non_zeros().iter().filter(|e| is_taken(e.0)));
                sort_entries(&mut entries);
                entries
            };
            Matrix::from_entries(width, (0..rows).map(mixed))
        } else {
            let mut values = self.numbers.to_vec();
            for (row, own) in values.chunks_mut(width.max(1)).enumerate() {
                spans
                    .iter()
                    .cloned()
                    .flatten()
                    .for_each(|j| own[j] = donors.numbers.row(row).get(j));
            }
            Matrix::from_finite(rows, width, values)
        };
        self.with_values(numbers, blocks)
    }

    /// One row in the same columns, of zeros and empty values.
    pub(crate) fn blank_row(&self) -> Self {
        let blocks = self.blocks.iter().map(|block| (block.kind().blank)()).collect();
        Self::assemble(Matrix::from_entries(self.numbers.columns(), [[]]), blocks)
    }

    /// Names the columns: first those of the numbers, then the others.
    pub fn with_names<S: Into<String>>(self, names: impl IntoIterator<Item = S>) -> Result<Self> {
        let names: Vec<String> = names.into_iter().map(S::into).collect();
        let width = self.numbers.columns();
        if names.len() != width + self.blocks.len() {
            let (given, columns) = (names.len(), width + self.blocks.len());
            return Err(Error::Data(format!("{given} names were given for {columns} columns")));
        }
        let places = (0..width).map(|j| Place::Numbers(j..j + 1)).chain((0..).map(Place::Block));
        let fields = names.into_iter().zip(places).map(|(name, place)| Field { name, place });
        self.with_fields(fields.collect())
    }

    /// Says which of the user's columns lies where, in the user's order.
    #[doc(hidden)]
    pub fn with_fields(mut self, fields: Arc<[Field]>) -> Result<Self> {
        let exists = |field: &&Field| match &field.place {
            Place::Numbers(span) => span.start <= span.end && span.end <= self.numbers.columns(),
            Place::Block(index) => *index < self.blocks.len(),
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

    /// The columns that are not numbers.
    pub(crate) fn blocks(&self) -> &[Arc<dyn Block>] {
        &self.blocks
    }

    /// As [`Samples::blocks`], for mercer's other crates.
    #[doc(hidden)]
    pub fn any_blocks(&self) -> Vec<AnyBlock> {
        self.blocks.iter().cloned().map(AnyBlock).collect()
    }

    /// Whether [`Samples::numbers`] is all that the rows hold.
    #[doc(hidden)]
    pub fn is_numeric(&self) -> bool {
        self.blocks.is_empty()
    }

    /// How many columns there are of each kind.
    #[doc(hidden)]
    pub fn shape(&self) -> Shape {
        let kinds = self.blocks.iter().map(|block| block.kind()).collect();
        Shape { numbers: self.numbers.columns(), kinds }
    }

    /// A hash of what a row holds. It is the same however the row is stored, and in every release.
    #[doc(hidden)]
    pub fn hash_row(&self, row: usize, seed: u64) -> u64 {
        let state = self.numbers.hash_row(row, mix(seed, 1));
        self.blocks.iter().fold(state, |state, block| block.hash_row(row, state))
    }

    /// Whether two rows hold the same values in every column.
    pub(crate) fn rows_are_equal(&self, first: usize, second: usize) -> bool {
        self.numbers.row_equals(first, &self.numbers, second)
            && self.blocks.iter().all(|block| block.row_equals(first, &**block, second))
    }

    /// The user's columns, if they have names.
    #[doc(hidden)]
    pub fn fields(&self) -> Option<&Arc<[Field]>> {
        self.fields.as_ref()
    }

    /// As [`Samples::fields`], and empty if the columns have no names.
    pub(crate) fn named_columns(&self) -> &[Field] {
        self.fields.as_deref().unwrap_or_default()
    }

    /// The user's name for one of the blocks.
    pub(crate) fn block_name(&self, block: usize) -> Option<&str> {
        let field = self.named_columns().iter().find(|field| field.place == Place::Block(block));
        field.map(|field| field.name.as_str())
    }

    /// A copy of the given rows, counted from 0, in that order.
    ///
    /// # Panics
    /// If there is no such row.
    pub fn select(&self, rows: &[u32]) -> Self {
        let blocks = self.blocks.iter().map(|block| block.select(rows)).collect();
        Self {
            fields: self.fields.clone(),
            prepared_by: self.prepared_by.clone(),
            ..Self::assemble(self.numbers.select(rows), blocks)
        }
    }

    /// A name for each column of the numbers: the user's, or else x1, x2 and so on.
    pub(crate) fn number_names(&self) -> Vec<String> {
        let mut names: Vec<_> = (1..=self.numbers.columns()).map(|j| format!("x{j}")).collect();
        for Field { name, place } in self.named_columns() {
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
        match self.named_columns().iter().find(holds) {
            Some(field) => format!("column {:?}", field.name),
            None => format!("column {index} (counting from 0)"),
        }
    }
}

impl From<Matrix> for Samples {
    fn from(numbers: Matrix) -> Self {
        Self::assemble(numbers, Vec::new())
    }
}

impl From<Strings> for Samples {
    fn from(text: Strings) -> Self {
        Self::of_block(Arc::new(text))
    }
}

impl From<AnyBlock> for Samples {
    fn from(block: AnyBlock) -> Self {
        Self::of_block(block.0)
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
