//! Making samples of a table.

use std::borrow::Cow;
use std::sync::Arc;

use super::findings::Tally;
use super::{Added, Findings, Input, Preparation, Scaler, Step, Vocabulary};
use crate::data::{Block, Values, numbers_of};
use crate::parallel::*;
use crate::threads::in_pool;
use crate::{Error, Matrix, Result, Samples, Strings, Table, TableColumn, memory};

/// Samples are sparse where they have this many columns for each value that can differ from 0.
const SPARSE_FROM: usize = 8;
const ROWS_PER_TASK: usize = 256;
const NO_LEVEL: u32 = u32::MAX;

/// Where the values that one raw column makes come from.
enum Source<'a> {
    Number {
        values: Cow<'a, [f64]>,
        fill: f64,
        scaler: &'a Scaler,
        added: &'a [Added],
    },
    /// For each row, its level or [`NO_LEVEL`].
    Category(Vec<u32>),
}

impl Source<'_> {
    /// Gives `put` each of a row's values, with its offset among the source's own columns.
    #[inline]
    fn for_each_entry(&self, row: usize, mut put: impl FnMut(usize, f64)) {
        match self {
            Self::Number { values, fill, scaler, added } => {
                let raw = values[row];
                put(0, scaler.apply(if raw.is_nan() { *fill } else { raw }));
                (1..).zip(*added).for_each(|(offset, added)| put(offset, added.apply(raw)));
            }
            Self::Category(levels) if levels[row] == NO_LEVEL => {}
            Self::Category(levels) => put(levels[row] as usize, 1.0),
        }
    }

    fn most_entries(&self) -> usize {
        match self {
            Self::Number { added, .. } => 1 + added.len(),
            Self::Category(_) => 1,
        }
    }
}

impl Preparation {
    /// The rows of `table` as the kernel sees them. Columns are matched by name, in any order.
    pub fn prepare(&self, table: &Table) -> Result<Samples> {
        self.apply(table, &mut Findings::default())
    }

    /// As [`Preparation::prepare`], adding missing values and new categories to `findings`.
    #[doc(hidden)]
    pub fn apply(&self, table: &Table, findings: &mut Findings) -> Result<Samples> {
        if let Input::Indexed(indexed) = self.input() {
            return self.apply_to_rows(&all_numbers(table, indexed.width)?);
        }
        let (mut sources, mut blocks, mut width) = (Vec::new(), Vec::<Arc<dyn Block>>::new(), 0);
        let places = self.locate(table, findings)?;
        for (at, (input, place)) in self.columns().iter().zip(places).enumerate() {
            let Some(column) = place.map(|place| &table.columns()[place]) else { continue };
            let column = self.as_in_training(column);
            require_kind(table, column, &input.step)?;
            let tally = findings.column(at, &input.name);
            match &input.step {
                Step::Number { fill, scaler, is_date, added } => {
                    let values = numbers_of(table, column, *is_date)?;
                    // Codes do not apply to dates: 18 May 1997 is day 9999, and is not missing.
                    let values = if *is_date { values } else { self.with_codes_as_missing(values) };
                    // A model that marks missing values has learned what they mean.
                    if !added.contains(&Added::Missing) {
                        tally.filled += values.iter().filter(|value| value.is_nan()).count();
                    }
                    let fill = fill.map_or_else(|| refuse_missing(table, column), Ok)?;
                    sources.push((width, Source::Number { values, fill, scaler, added }));
                }
                Step::Category(levels) => {
                    sources.push((width, Source::Category(levels_of(column, levels, tally))));
                }
                Step::Text => {
                    tally.blank += (0..table.rows()).filter(|&row| column.is_missing(row)).count();
                    let cells =
                        (0..table.rows()).map(|row| column.spelled(row).unwrap_or_default());
                    blocks.push(Arc::new(Strings::new(cells)));
                }
                Step::Block(_) => {
                    let Values::Block(block) = column.values() else {
                        unreachable!("it has a kind")
                    };
                    blocks.push(Arc::clone(&block.0));
                }
                Step::LeftOut(_) => {}
            }
            width += input.step.width();
        }
        self.mark(Samples::from_blocks(assemble(&sources, table.rows(), width)?, blocks)?)
    }

    /// The numbers, such as −999, that stood for a missing value in training.
    #[doc(hidden)]
    pub fn missing_codes(&self) -> Vec<f64> {
        let numbers = self.missing.missing.iter().filter_map(|spelling| spelling.parse().ok());
        numbers.filter(|code: &f64| !code.is_nan()).collect()
    }

    /// Makes a missing value of each number that stood for one in training, however the table was
    /// read.
    fn with_codes_as_missing<'a>(&self, mut values: Cow<'a, [f64]>) -> Cow<'a, [f64]> {
        for code in self.missing_codes() {
            if values.contains(&code) {
                values.to_mut().iter_mut().filter(|v| **v == code).for_each(|v| *v = f64::NAN);
            }
        }
        values
    }
}

/// The matrix whose values come from `sources`, each with its first column.
fn assemble(sources: &[(usize, Source)], rows: usize, width: usize) -> Result<Matrix> {
    let entries: usize = sources.iter().map(|source| source.1.most_entries()).sum();
    let is_sparse = width > SPARSE_FROM * entries;
    let bytes = rows as f64 * if is_sparse { 12 * entries } else { 8 * width } as f64;
    memory::reserve(bytes, "the prepared table", "use fewer rows, or drop some columns")?;
    if is_sparse {
        let (mut offsets, mut stored) = (vec![0], (Vec::new(), Vec::new()));
        for row in 0..rows {
            for (start, source) in sources {
                source
                    .for_each_entry(row, |at, value| stored.extend([((start + at) as u32, value)]));
            }
            offsets.push(stored.0.len());
        }
        return Matrix::sparse(width, offsets, stored.0, stored.1);
    }
    let mut values = vec![0.0; rows * width];
    let fill = |(row, out): (usize, &mut [f64])| {
        for (start, source) in sources {
            source.for_each_entry(row, |at, value| out[start + at] = value);
        }
    };
    if rows <= ROWS_PER_TASK {
        values.chunks_mut(width.max(1)).enumerate().for_each(fill);
    } else {
        let out = values.par_chunks_mut(width.max(1)).with_min_len(ROWS_PER_TASK);
        in_pool(|| out.enumerate().for_each(fill));
    }
    Matrix::dense(rows, width, values)
}

/// Numbers, dates and text can stand in for each other, and structured data only for its own kind.
fn require_kind(table: &Table, column: &TableColumn, step: &Step) -> Result<()> {
    let wanted = step.kind().filter(|_| *step != Step::Text);
    if !step.is_used() || column.kind() == wanted {
        return Ok(());
    }
    let [given, wanted] =
        [column.kind(), wanted].map(|kind| kind.map_or("numbers or text", |kind| kind.values));
    Err(Error::Data(format!(
        "column {:?} of {} holds {given}, and the model was trained on {wanted} there; give it \
         data like that of training",
        column.name(),
        table.source()
    )))
}

fn refuse_missing(table: &Table, column: &TableColumn) -> Result<f64> {
    match column.first_missing() {
        None => Ok(0.0),
        Some(row) => Err(Error::Data(format!(
            "{}, column {:?} has a missing value, which this model cannot fill; fill it in or drop \
             the row",
            table.locate(row),
            column.name()
        ))),
    }
}

fn levels_of(column: &TableColumn, levels: &[String], tally: &mut Tally) -> Vec<u32> {
    let (distinct, codes) = column.categories();
    let known = Vocabulary::new(levels.iter().map(String::as_str));
    let found: Vec<_> = distinct.iter().map(|category| known.find(category)).collect();
    let level_of = |&code: &u32| match found.get(code as usize) {
        Some(Some(level)) => *level as u32,
        Some(None) => {
            tally.new_rows += 1;
            tally.meet(distinct.row(code as usize));
            NO_LEVEL
        }
        None => {
            tally.blank += 1;
            NO_LEVEL
        }
    };
    codes.iter().map(level_of).collect()
}

/// A table that stands in for a LIBSVM file: `width` columns of numbers, with no missing values.
fn all_numbers(table: &Table, width: usize) -> Result<Samples> {
    if table.columns().len() != width {
        return Err(Error::Data(format!(
            "{} has {} columns, and the model was trained on a LIBSVM file with {width} features; \
             give it those features in order",
            table.source(),
            table.columns().len()
        )));
    }
    let scaler = &Scaler::IDENTITY;
    let source = |(at, column)| {
        let (values, fill) = (numbers_of(table, column, false)?, refuse_missing(table, column)?);
        Ok((at, Source::Number { values, fill, scaler, added: &[] }))
    };
    let sources = table.columns().iter().enumerate().map(source).collect::<Result<Vec<_>>>()?;
    Ok(assemble(&sources, table.rows(), width)?.into())
}
