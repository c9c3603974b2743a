//! Data files in: the format is found from the content, and rows come whole or in batches.
//!
//! Bytes pass through `source` (decompression) and `encoding` (to UTF-8). Every kind of table
//! then yields `cells`. What a file says about their types is believed, in `declared`; otherwise
//! `typing` guesses what is a number, a date or a missing value.

#[cfg(feature = "excel")]
mod archive;
mod arff;
mod cells;
mod convention;
mod date;
mod date_pattern;
mod declared;
mod delimited;
mod detect;
mod encoding;
#[cfg(feature = "excel")]
mod excel;
pub mod fuzz;
mod gather;
mod layout;
mod libsvm;
mod limits;
mod lines;
mod missing;
mod npy;
mod number;
mod options;
#[cfg(feature = "parquet")]
mod parquet;
mod sequences;
mod series;
#[cfg(feature = "excel")]
mod sheet;
mod source;
mod table;
mod tu;
mod typing;
mod whole;

use std::io::Read;
use std::path::Path;

use mercer::internal::{Declared, choose_column};
use mercer::{ColumnType, Error, Result, Table};

pub use libsvm::LibsvmData;
pub use options::{Format, ReadOptions};
pub use sequences::Sequences;

use detect::Rows;
use source::Source;

/// The rows of a file, or one batch of them.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Data {
    /// Named, typed columns.
    Table(Table),
    /// Labels and sparse rows.
    Libsvm(LibsvmData),
    /// FASTA or FASTQ records.
    Sequences(Sequences),
}

impl Data {
    /// The number of rows or records.
    pub fn rows(&self) -> usize {
        match self {
            Self::Table(table) => table.rows(),
            Self::Libsvm(data) => data.features.rows(),
            Self::Sequences(records) => records.sequences.rows(),
        }
    }
}

/// Reads a whole table from a file of any format, such as CSV, Parquet or Excel.
///
/// A [`Reader`] also takes options, reads in batches, and says what it had to guess.
pub fn read_table(path: impl AsRef<Path>) -> Result<Table> {
    let mut reader = Reader::open(path, &ReadOptions::default())?;
    match reader.read_all()? {
        Data::Table(table) => Ok(table),
        _ => Err(Error::Data(format!(
            "{} is in the {} format, which is not a table; read it with a `Reader`",
            reader.name, reader.format
        ))),
    }
}

/// An open data file of any format, plain or compressed.
///
/// ```
/// use mercer_io::{Data, ReadOptions, Reader};
///
/// let file = "size;kind\n1,5;small\n12,25;large\n".as_bytes();
/// let mut reader = Reader::new("sizes.csv", file, &ReadOptions::default())?;
/// let Data::Table(table) = reader.read_all()? else { panic!("not a table") };
/// assert_eq!(table.columns()[0].as_numbers(), Some(&[1.5, 12.25][..]));
/// # Ok::<(), mercer::Error>(())
/// ```
pub struct Reader {
    name: String,
    format: Format,
    rows: Rows,
    notices: Vec<String>,
}

impl Reader {
    /// Opens the file at `path`, or standard input if that is `-`, and reads as far as its header.
    ///
    /// A folder is read as a set of graphs in the TU format.
    pub fn open(path: impl AsRef<Path>, options: &ReadOptions) -> Result<Self> {
        if let Some(files) = tu::in_folder(path.as_ref(), options)? {
            let (name, mut notices) = (path.as_ref().display().to_string(), Vec::new());
            let rows = Rows::Whole(whole::WholeTable::new(tu::read(files, &mut notices)?));
            return Self { name, format: Format::Tu, rows, notices }.with_types(options);
        }
        Self::start(Source::open(path.as_ref())?, options)
    }

    /// As [`Reader::open`], over any stream of bytes. Messages call it `name`.
    pub fn new(
        name: &str,
        bytes: impl Read + Send + 'static,
        options: &ReadOptions,
    ) -> Result<Self> {
        Self::start(Source::new(name, Box::new(bytes))?, options)
    }

    fn start(source: Source, options: &ReadOptions) -> Result<Self> {
        let (name, mut notices) = (source.name.clone(), Vec::new());
        let (format, rows) = detect::open(source, options, &mut notices)?;
        Self { name, format, rows, notices }.with_types(options)
    }

    fn with_types(mut self, options: &ReadOptions) -> Result<Self> {
        if self.format.is_table() {
            for (column, column_type) in &options.types {
                self.set_type(choose_column(self.names(), column, &self.name)?, *column_type);
            }
        }
        Ok(self)
    }

    /// What messages call the file.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The kind of file.
    pub fn format(&self) -> Format {
        self.format
    }

    /// The names of a table's columns, all different. Other formats have none.
    pub fn names(&self) -> &[String] {
        match &self.rows {
            Rows::Table(table) => table.names(),
            Rows::Whole(table) => table.names(),
            _ => &[],
        }
    }

    /// Whether [`Reader::names`] are the file's own, not `column 1`, `column 2` and so on.
    pub fn has_header(&self) -> bool {
        match &self.rows {
            Rows::Table(table) => table.has_header(),
            other => matches!(other, Rows::Whole(_)),
        }
    }

    /// Fixes the type of the table's column `index`, from 0. A cell of another type is an error.
    ///
    /// Any cell can be [`ColumnType::Text`], so that suits a column which will not be used.
    /// Only the file's format says whether a column is [`ColumnType::Structured`].
    pub fn set_type(&mut self, index: usize, column_type: ColumnType) {
        match &mut self.rows {
            Rows::Table(table) if column_type != ColumnType::Structured => {
                table.set_type(index, column_type);
            }
            Rows::Whole(table) => table.set_type(index, column_type),
            _ => {}
        }
    }

    /// What the file declares about each of a table's columns, before any row is read.
    #[doc(hidden)]
    pub fn declared(&self) -> &[Declared] {
        match &self.rows {
            Rows::Table(table) => table.declared(),
            Rows::Whole(table) => table.declared(),
            _ => &[],
        }
    }

    /// Names the categories of column `index`, so that one such as `NA` is not a missing value.
    #[doc(hidden)]
    pub fn expect_values(&mut self, index: usize, values: &[String]) {
        if let Rows::Table(table) = &mut self.rows {
            table.expect_values(index, values);
        }
    }

    /// Lines a LIBSVM file up with the one that a model was trained on, which had `columns`
    /// columns and was [`zero_based`](LibsvmData::zero_based) or not.
    ///
    /// Rows then have at least `columns` columns. Features that the training file lacked lie in
    /// further ones.
    pub fn align(&mut self, zero_based: bool, columns: usize) {
        if let Rows::Libsvm(libsvm) = &mut self.rows {
            libsvm.align(zero_based, columns);
        }
    }

    /// Reads all the rows, and finds each column's type from all its cells. A file without rows
    /// is an error.
    pub fn read_all(&mut self) -> Result<Data> {
        let all = self.read(cells::Quota::ALL)?;
        all.ok_or_else(|| Error::Data(format!("{} has no rows of data", self.name)))
    }

    /// Reads the next rows: at most `rows`, and fewer if they are long. `None` is the end.
    ///
    /// A table's columns are text unless their type has been set, so all batches are alike.
    pub fn next_batch(&mut self, rows: usize) -> Result<Option<Data>> {
        self.read(cells::Quota::batch(rows))
    }

    /// What the reader has assumed or left out since this was last called, a sentence for each.
    pub fn take_notices(&mut self) -> Vec<String> {
        std::mem::take(&mut self.notices)
    }

    fn read(&mut self, quota: cells::Quota) -> Result<Option<Data>> {
        Ok(match &mut self.rows {
            Rows::Table(table) => table.read(quota, &mut self.notices)?.map(Data::Table),
            Rows::Whole(table) => table.read(quota)?.map(Data::Table),
            Rows::Libsvm(libsvm) => libsvm.read(quota)?.map(Data::Libsvm),
            Rows::Sequences(records) => {
                records.read(quota, &mut self.notices)?.map(Data::Sequences)
            }
        })
    }
}
