//! Apache Parquet, column by column and a part of a row group at a time.

use std::fs::File;

use mercer::{Error, Result};
use parquet::basic::{ConvertedType, LogicalType, TimeUnit, Type};
use parquet::column::reader::{ColumnReader, ColumnReaderImpl};
use parquet::data_type::DataType;
use parquet::errors::ParquetError;
use parquet::file::metadata::ColumnChunkMetaData;
use parquet::file::reader::{FileReader, SerializedFileReader};
use parquet::schema::types::ColumnDescriptor;

use super::cells::{Block, Blocks, Cells, Quota, Raw, trim};
use super::limits::{self, excerpt};
use super::source::{Source, guarded};
use super::table::Opened;

/// The rows that are decoded at a time.
const STEP_ROWS: usize = 4096;

/// What a column's stored values stand for.
#[derive(Clone, Copy)]
enum Meaning {
    /// A number, once divided by this.
    Number(f64),
    Unsigned,
    Half,
    /// A time, in ticks of which a day has this many.
    Date(f64),
    Text,
}

struct Parquet {
    name: String,
    file: Box<dyn FileReader>,
    /// The columns that are read: each one's place in the file, and its meaning.
    columns: Vec<(usize, Meaning)>,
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
    let (mut names, mut columns) = (Vec::new(), Vec::new());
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
            columns.push((index, meaning(column)));
        }
    }
    if columns.is_empty() {
        return Err(Error::Data(format!("{name} has no columns of data")));
    }
    let readers = Vec::new();
    let table =
        Parquet { name, file, columns, readers, next_group: 0, left_in_group: 0, rows_read: 0 };
    let blocks = Box::new(table);
    Ok(Opened {
        blocks,
        names,
        has_header: true,
        unit: "row",
        declared: Vec::new(),
        separator: None,
    })
}

fn unreadable(name: &str, cause: &ParquetError) -> Error {
    Error::Data(format!(
        "{name} cannot be read ({cause}); save it again, with Snappy or zstd compression"
    ))
}

fn meaning(column: &ColumnDescriptor) -> Meaning {
    use ConvertedType as Converted;
    match (column.logical_type_ref(), column.converted_type(), column.physical_type()) {
        (Some(LogicalType::Timestamp(time)), ..) => Meaning::Date(match time.unit {
            TimeUnit::MILLIS => 86_400e3,
            TimeUnit::MICROS => 86_400e6,
            TimeUnit::NANOS => 86_400e9,
        }),
        (Some(LogicalType::Float16), ..) => Meaning::Half,
        (_, Converted::DATE, _) => Meaning::Date(1.0),
        (_, Converted::TIMESTAMP_MILLIS, _) | (.., Type::INT96) => Meaning::Date(86_400e3),
        (_, Converted::TIMESTAMP_MICROS, _) => Meaning::Date(86_400e6),
        (_, Converted::DECIMAL, _) => Meaning::Number(10f64.powi(column.type_scale())),
        (_, Converted::UINT_32 | Converted::UINT_64, _) => Meaning::Unsigned,
        (.., Type::BOOLEAN | Type::BYTE_ARRAY | Type::FIXED_LEN_BYTE_ARRAY) => Meaning::Text,
        _ => Meaning::Number(1.0),
    }
}

/// One stored value.
enum Value<'a> {
    Null,
    /// An integer, and the same bits without a sign.
    Integer(i64, u64),
    Float(f64),
    Bytes(&'a [u8]),
}

impl Meaning {
    fn empty_column(self) -> Raw {
        match self {
            Self::Text => Raw::Cells(Cells::default()),
            Self::Date(_) => Raw::Dates(Vec::new()),
            _ => Raw::Numbers(Vec::new()),
        }
    }

    fn push(self, value: Value, column: &mut Raw) {
        match (column, value) {
            (Raw::Cells(cells), Value::Bytes(bytes)) => match str::from_utf8(bytes) {
                Ok(text) => cells.push(trim(text)),
                Err(_) => cells.push(&bytes.escape_ascii().to_string()),
            },
            (Raw::Cells(cells), _) => cells.push(""),
            (Raw::Numbers(values) | Raw::Dates(values), value) => values.push(self.number(value)),
        }
    }

    fn number(self, value: Value) -> f64 {
        match (self, value) {
            (_, Value::Float(value)) => value,
            (Self::Number(unit) | Self::Date(unit), Value::Integer(value, _)) => {
                value as f64 / unit
            }
            (Self::Unsigned, Value::Integer(_, value)) => value as f64,
            (Self::Half, Value::Bytes(&[low, high])) => {
                super::npy::half(u16::from_le_bytes([low, high]))
            }
            // A decimal's digits, as a big-endian integer in two's complement.
            (Self::Number(unit), Value::Bytes([first, rest @ ..])) => {
                let append = |sum: f64, &byte: &u8| 256.0 * sum + f64::from(byte);
                rest.iter().fold(f64::from(*first as i8), append) / unit
            }
            _ => f64::NAN,
        }
    }
}

/// Passes the next `rows` values of a column to `push`. `present` is the level of one that is not null.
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
    fn step(&mut self, most: usize, columns: &mut [Raw]) -> Result<usize, ParquetError> {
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
            let push = |value: Value| meaning.push(value, column);
            match reader {
                ColumnReader::BoolColumnReader(r) => {
                    decode(r, shape, |&v| Value::Bytes(if v { b"True" } else { b"False" }), push)
                }
                ColumnReader::Int32ColumnReader(r) => {
                    decode(r, shape, |&v| Value::Integer(v.into(), (v as u32).into()), push)
                }
                ColumnReader::Int64ColumnReader(r) => {
                    decode(r, shape, |&v| Value::Integer(v, v as u64), push)
                }
                ColumnReader::Int96ColumnReader(r) => {
                    decode(r, shape, |v| Value::Integer(v.to_millis(), 0), push)
                }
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
        let mut columns: Vec<_> =
            self.columns.iter().map(|column| column.1.empty_column()).collect();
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
            let size =
                |raw: &Raw| if let Raw::Cells(cells) = raw { cells.bytes() } else { 8 * rows };
            bytes = columns.iter().map(size).sum();
            limits::check_held(&self.name, rows, bytes)?;
        }
        let first = self.rows_read + 1;
        self.rows_read += rows as u64;
        Ok(Block { columns, lines: (first..=self.rows_read).collect() })
    }
}
