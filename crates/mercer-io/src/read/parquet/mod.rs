//! Apache Parquet, column by column and a part of a row group at a time.

mod meaning;
mod metadata;
mod period;

use std::fs::File;

use mercer::internal::Declared;
use mercer::{Error, Result};
use parquet::column::reader::{ColumnReader, ColumnReaderImpl};
use parquet::data_type::{DataType, Int96};
use parquet::errors::ParquetError;
use parquet::file::metadata::ColumnChunkMetaData;
use parquet::file::reader::{FileReader, SerializedFileReader};

use super::cells::{Block, Blocks, Opened, Quota};
use super::limits::{self, excerpt};
use super::source::{Source, guarded};
use meaning::{Column, Meaning, Value};
use metadata::Metadata;

/// The rows that are decoded at a time.
const STEP_ROWS: usize = 4096;

struct Parquet {
    name: String,
    file: Box<dyn FileReader>,
    /// The columns that are read: each one's place in the file, and its meaning.
    columns: Vec<(usize, Meaning)>,
    declared: Vec<Declared>,
    readers: Vec<ColumnReader>,
    next_group: usize,
    left_in_group: usize,
    rows_read: u64,
}

pub(super) fn open(mut source: Source, notices: &mut Vec<String>) -> Result<Opened> {
    fn boxed(file: impl FileReader + 'static) -> Box<dyn FileReader> {
        Box::new(file)
    }
    let file = match source.path.as_ref().and_then(|path| File::open(path).ok()) {
        Some(file) => SerializedFileReader::new(file).map(boxed),
        None => SerializedFileReader::new(bytes::Bytes::from(source.read_whole()?)).map(boxed),
    };
    let name = source.name;
    let file = file.map_err(|cause| unreadable(&name, &cause))?;
    let metadata = Metadata::of(file.metadata().file_metadata());
    if metadata.is_damaged {
        notices.push(format!(
            "{name}: its Arrow schema cannot be read, so durations and periods are plain numbers"
        ));
    }
    let (mut names, mut columns, mut declared) = (Vec::new(), Vec::new(), Vec::new());
    for (index, column) in
        file.metadata().file_metadata().schema_descr().columns().iter().enumerate()
    {
        let path = column.path().string();
        if column.max_rep_level() > 0 {
            return Err(Error::Data(format!(
                "{name}, column {} holds lists; spread them over columns, or drop it before saving",
                excerpt(&column.path().parts()[0])
            )));
        } else if path.starts_with("__index_level_") {
            notices.push(format!("{name}: left out the row index that pandas saved"));
        } else {
            names.push(path);
            columns.push((index, Meaning::of(column, metadata.integers(column))));
            declared.push(metadata.declared(column));
        }
    }
    if columns.is_empty() {
        return Err(Error::Data(format!("{name} has no columns of data")));
    }
    let readers = Vec::new();
    let table = Parquet {
        name,
        file,
        columns,
        declared: declared.clone(),
        readers,
        next_group: 0,
        left_in_group: 0,
        rows_read: 0,
    };
    let blocks = Box::new(table);
    Ok(Opened {
        blocks,
        names,
        has_header: true,
        unit: "row",
        types: Vec::new(),
        declared,
        separator: None,
    })
}

fn unreadable(name: &str, cause: &ParquetError) -> Error {
    Error::Data(format!(
        "{name} cannot be read ({cause}); if it is damaged, fetch it again, or else save it with \
         Snappy or zstd compression"
    ))
}

/// The obsolete timestamp of Spark and Impala: the nanoseconds of a day, then its Julian number.
fn nanoseconds(timestamp: &Int96) -> Value<'_> {
    let below_a_millisecond =
        timestamp.data()[..2].iter().rfold(0, |sum, &word| sum << 32 | i128::from(word))
            % 1_000_000;
    Value::Integer(i128::from(timestamp.to_millis()) * 1_000_000 + below_a_millisecond)
}

/// Passes the next `rows` values of a column to `push`. `present` is the level of one that is not
/// null.
fn decode<T: DataType>(
    reader: &mut ColumnReaderImpl<T>,
    (rows, present): (usize, i16),
    value: impl Fn(&T::T) -> Value,
    mut push: impl FnMut(Value),
) -> Result<(), ParquetError> {
    let (mut levels, mut values) = (Vec::new(), Vec::new());
    if reader.read_records(rows, Some(&mut levels), None, &mut values)?.0 != rows {
        return Err(ParquetError::EOF("a column has fewer rows than the file declares".into()));
    }
    levels.resize(rows, present);
    let mut values = values.iter();
    for level in levels {
        push((level == present).then(|| values.next()).flatten().map_or(Value::Null, &value));
    }
    Ok(())
}

impl Parquet {
    /// Adds up to `most` rows to `columns` and returns how many, which is 0 only at the end.
    fn step(&mut self, most: usize, columns: &mut [Column]) -> Result<usize, ParquetError> {
        while self.left_in_group == 0 {
            if self.next_group == self.file.num_row_groups() {
                return Ok(0);
            }
            let group = self.file.get_row_group(self.next_group)?;
            // The library panics on a negative place or size.
            let is_sound = |chunk: &ColumnChunkMetaData| {
                let start = chunk.dictionary_page_offset().unwrap_or(chunk.data_page_offset());
                start >= 0 && chunk.compressed_size() >= 0
            };
            if !group.metadata().columns().iter().all(is_sound) {
                return Err(ParquetError::General("a column lies outside the file".into()));
            }
            let readers = self.columns.iter().map(|column| group.get_column_reader(column.0));
            self.readers = readers.collect::<Result<_, _>>()?;
            self.left_in_group = group.metadata().num_rows().try_into()?;
            self.next_group += 1;
        }
        let rows = most.min(self.left_in_group);
        let schema = self.file.metadata().file_metadata().schema_descr();
        for ((reader, &(index, meaning)), column) in
            self.readers.iter_mut().zip(&self.columns).zip(columns)
        {
            let shape = (rows, schema.column(index).max_def_level());
            let (push, is_unsigned) =
                (|value: Value| column.push(value), meaning == Meaning::Unsigned);
            match reader {
                ColumnReader::BoolColumnReader(r) => {
                    decode(r, shape, |&v| Value::Bytes(if v { b"True" } else { b"False" }), push)
                }
                ColumnReader::Int32ColumnReader(r) => decode(
                    r,
                    shape,
                    |&v| Value::Integer(if is_unsigned { (v as u32).into() } else { v.into() }),
                    push,
                ),
                ColumnReader::Int64ColumnReader(r) => decode(
                    r,
                    shape,
                    |&v| Value::Integer(if is_unsigned { (v as u64).into() } else { v.into() }),
                    push,
                ),
                ColumnReader::Int96ColumnReader(r) => decode(r, shape, nanoseconds, push),
                ColumnReader::FloatColumnReader(r) => {
                    decode(r, shape, |&v| Value::Float(v.into()), push)
                }
                ColumnReader::DoubleColumnReader(r) => decode(r, shape, |&v| Value::Float(v), push),
                ColumnReader::ByteArrayColumnReader(r) => {
                    decode(r, shape, |v| Value::Bytes(v.data()), push)
                }
                ColumnReader::FixedLenByteArrayColumnReader(r) => {
                    decode(r, shape, |v| Value::Bytes(v.data()), push)
                }
            }?;
        }
        self.left_in_group -= rows;
        Ok(rows)
    }
}

impl Blocks for Parquet {
    fn read(&mut self, quota: Quota, _: &mut Vec<String>) -> Result<Block> {
        let mut columns: Vec<_> = self.columns.iter().map(|column| Column::new(column.1)).collect();
        let most = quota.rows_of(size_of::<f64>() * columns.len());
        let (mut rows, mut bytes) = (0, 0);
        while rows < most && !quota.is_met(rows, bytes) {
            let (name, wanted) = (self.name.clone(), STEP_ROWS.min(most - rows));
            let step =
                || self.step(wanted, &mut columns).map_err(|cause| unreadable(&name, &cause));
            match guarded(&name, step)? {
                0 => break,
                more => rows += more,
            }
            bytes = columns.iter().map(Column::bytes).sum();
            limits::check_held(&self.name, rows, bytes)?;
        }
        let first = self.rows_read + 1;
        self.rows_read += rows as u64;
        let finish = |(column, declared): (Column, &Declared)| column.finish(declared.is_category);
        let (columns, typed) = columns.into_iter().zip(&self.declared).map(finish).unzip();
        Ok(Block { columns, typed, lines: (first..=self.rows_read).collect() })
    }
}
