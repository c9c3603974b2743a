//! NumPy's `.npy`: a matrix, a vector, or a vector of records with named fields.

use mercer::{Error, Result};
use npyz::{DType, Endianness, NpyHeader, Order, TimeUnits, TypeChar, TypeStr};

use super::cells::{Block, Blocks, Cells, Quota, Raw, trim};
use super::limits;
use super::source::Source;
use super::table::Opened;

/// The bytes of the description that comes before the values.
const LONGEST_HEADER: u64 = 1 << 20;

/// How deep brackets nest in the description of records with plain fields.
const DEEPEST_HEADER: i32 = 4;

/// Rows are turned into columns this many bytes at a time, which stay in the cache.
const TILE_BYTES: usize = 1 << 20;

#[derive(Clone, Copy)]
enum Kind {
    Signed,
    Unsigned,
    Float,
    Utf8,
    Utf32,
    /// A time, in ticks of which a day has this many.
    Date(f64),
}

#[derive(Clone, Copy)]
struct Element {
    kind: Kind,
    size: usize,
    is_big_endian: bool,
}

struct Npy {
    source: Source,
    /// Each column's type, and the bytes before it in a row.
    columns: Vec<(Element, usize)>,
    row_bytes: usize,
    rows: usize,
    rows_read: usize,
    /// All the values of an array that is stored column by column, and so cannot be streamed.
    by_column: Option<Vec<u8>>,
}

pub(super) fn open(mut source: Source) -> Result<Opened> {
    let name = source.name.clone();
    let refuse = |why: &str| Error::Data(format!("{name} {why}"));
    let header = read_header(&mut source)?;
    let size = |length: u64| usize::try_from(length).unwrap_or(usize::MAX);
    let (rows, mut fields) = match (header.dtype(), header.shape()) {
        (DType::Record(fields), &[rows]) => {
            (size(rows), fields.into_iter().map(|field| (field.name, field.dtype)).collect())
        }
        (plain, &[rows]) => (size(rows), vec![(String::new(), plain)]),
        (plain @ DType::Plain(_), &[rows, columns]) => {
            limits::check_columns(&name, size(columns))?;
            (size(rows), vec![(String::new(), plain); size(columns)])
        }
        (_, shape) => {
            return Err(refuse(&format!(
                "has the shape {shape:?}; save one row for each sample, as x.reshape(len(x), -1)"
            )));
        }
    };
    let (mut columns, mut row_bytes) = (Vec::new(), 0usize);
    for (_, dtype) in &fields {
        let element = if let DType::Plain(plain) = dtype { Element::new(plain) } else { None };
        let Some(element) = element else {
            return Err(refuse(&format!(
                "holds values of type {}; convert them to numbers or str, or save a CSV file",
                dtype.descr()
            )));
        };
        columns.push((element, row_bytes));
        row_bytes = row_bytes.saturating_add(element.size);
    }
    if !(1..=limits::LONGEST_LINE).contains(&row_bytes) {
        return Err(refuse(
            "has rows that are empty or too long; check the array's shape and type",
        ));
    }
    let has_header = fields.iter().any(|field| !field.0.is_empty());
    let mut npy = Npy { source, columns, row_bytes, rows, rows_read: 0, by_column: None };
    if header.order() == Order::Fortran && header.shape().len() == 2 {
        limits::check_held(&name, rows, rows.saturating_mul(row_bytes))?;
        npy.by_column = Some(npy.take(rows)?);
    }
    let (blocks, names) = (Box::new(npy), fields.drain(..).map(|field| field.0).collect());
    Ok(Opened { blocks, names, has_header, unit: "row", declared: Vec::new(), separator: None })
}

fn read_header(source: &mut Source) -> Result<NpyHeader> {
    let mut bytes = Vec::new();
    source.read_onto(&mut bytes, 8)?;
    source.read_onto(&mut bytes, if source.magic().get(6) == Some(&1) { 2 } else { 4 })?;
    let length = bytes.iter().skip(8).rev().fold(0, |sum, &byte| sum << 8 | u64::from(byte));
    let start = bytes.len();
    source.read_onto(&mut bytes, length.min(LONGEST_HEADER))?;
    // The library's parser recurses and multiplies, so absurd nesting and sizes must not reach it.
    let mut depth = 0;
    let is_shallow = bytes[start..].iter().all(|byte| {
        depth += i32::from(b"([{".contains(byte)) - i32::from(b")]}".contains(byte));
        (0..=DEEPEST_HEADER).contains(&depth)
    });
    let text = String::from_utf8_lossy(&bytes[start..]);
    let shape =
        text.rsplit("shape").next().unwrap_or_default().split(|c: char| !c.is_ascii_digit());
    let values: f64 =
        shape.filter_map(|length| length.parse().ok()).map(|n: f64| n.max(1.0)).product();
    let is_sane = is_shallow && length <= LONGEST_HEADER && values < 1e18;
    let header = is_sane.then(|| NpyHeader::from_reader(bytes.as_slice()).ok()).flatten();
    header.ok_or_else(|| {
        let name = &source.name;
        Error::Data(format!("{name} has no usable NumPy header; save it again with numpy.save"))
    })
}

impl Element {
    fn new(dtype: &TypeStr) -> Option<Self> {
        let size = dtype.num_bytes()?;
        let kind = match (dtype.type_char(), size) {
            (TypeChar::Int, ..=8) => Kind::Signed,
            (TypeChar::Uint | TypeChar::Bool, ..=8) => Kind::Unsigned,
            (TypeChar::Float, 2 | 4 | 8) => Kind::Float,
            (TypeChar::ByteStr, 1..) => Kind::Utf8,
            (TypeChar::UnicodeStr, 1..) => Kind::Utf32,
            (TypeChar::DateTime, 8) => Kind::Date(match dtype.time_units()? {
                TimeUnits::Day => 1.0,
                TimeUnits::Hour => 24.0,
                TimeUnits::Minute => 1440.0,
                TimeUnits::Second => 86_400.0,
                TimeUnits::Millisecond => 86_400e3,
                TimeUnits::Microsecond => 86_400e6,
                TimeUnits::Nanosecond => 86_400e9,
                _ => return None,
            }),
            _ => return None,
        };
        Some(Self { kind, size, is_big_endian: dtype.endianness() == Endianness::Big })
    }

    fn empty_column(self) -> Raw {
        match self.kind {
            Kind::Utf8 | Kind::Utf32 => Raw::Cells(Cells::default()),
            Kind::Date(_) => Raw::Dates(Vec::new()),
            _ => Raw::Numbers(Vec::new()),
        }
    }

    fn push(self, bytes: &[u8], column: &mut Raw) {
        match column {
            Raw::Numbers(values) | Raw::Dates(values) => values.push(self.number(bytes)),
            Raw::Cells(cells) if matches!(self.kind, Kind::Utf8) => {
                cells.push(trim(&String::from_utf8_lossy(bytes)));
            }
            Raw::Cells(cells) => {
                let letter = |unit| char::from_u32(self.bits(unit) as u32).unwrap_or('\u{fffd}');
                cells.push(trim(&bytes.chunks(4).map(letter).collect::<String>()));
            }
        }
    }

    fn bits(self, bytes: &[u8]) -> u64 {
        let append = |bits: u64, &byte: &u8| bits << 8 | u64::from(byte);
        if self.is_big_endian {
            bytes.iter().fold(0, append)
        } else {
            bytes.iter().rfold(0, append)
        }
    }

    fn number(self, bytes: &[u8]) -> f64 {
        let (bits, spare) = (self.bits(bytes), 64 - 8 * self.size);
        match (self.kind, self.size) {
            (Kind::Float, 8) => f64::from_bits(bits),
            (Kind::Float, 4) => f32::from_bits(bits as u32).into(),
            (Kind::Float, _) => half(bits as u16),
            (Kind::Date(_), _) if bits as i64 == i64::MIN => f64::NAN,
            (Kind::Date(ticks), _) => bits as i64 as f64 / ticks,
            (Kind::Signed, _) => ((bits << spare) as i64 >> spare) as f64,
            _ => bits as f64,
        }
    }
}

/// The value of an IEEE 754 half-precision number.
pub(super) fn half(bits: u16) -> f64 {
    let (exponent, fraction) = (i32::from(bits >> 10 & 0x1f), f64::from(bits & 0x3ff));
    let size = match exponent {
        0 => fraction * 2f64.powi(-24),
        31 if fraction == 0.0 => f64::INFINITY,
        31 => f64::NAN,
        _ => (1024.0 + fraction) * 2f64.powi(exponent - 25),
    };
    if bits >> 15 == 1 { -size } else { size }
}

impl Npy {
    /// The bytes of the next `rows` rows. Memory grows only as the file delivers them.
    fn take(&mut self, rows: usize) -> Result<Vec<u8>> {
        let (mut bytes, wanted) = (Vec::new(), rows * self.row_bytes);
        if self.source.read_onto(&mut bytes, wanted as u64)? < wanted {
            return Err(Error::Data(format!(
                "{} is cut short of the {} rows that it declares; fetch or save it again",
                self.source.name, self.rows
            )));
        }
        Ok(bytes)
    }
}

impl Blocks for Npy {
    fn read(&mut self, quota: Quota, _: &mut Vec<String>) -> Result<Block> {
        let held_bytes = self.row_bytes.max(size_of::<f64>() * self.columns.len());
        let first = self.rows_read;
        let end = first + quota.rows_of(held_bytes).min(self.rows - first);
        limits::check_held(
            &self.source.name,
            end - first,
            (end - first).saturating_mul(held_bytes),
        )?;
        let mut columns: Vec<_> =
            self.columns.iter().map(|column| column.0.empty_column()).collect();
        while self.rows_read < end {
            let count = TILE_BYTES.div_ceil(self.row_bytes).min(end - self.rows_read);
            let tile = if self.by_column.is_none() { self.take(count)? } else { Vec::new() };
            for (&(element, offset), column) in self.columns.iter().zip(&mut columns) {
                let (values, step) = match &self.by_column {
                    None => (&tile[offset..], self.row_bytes),
                    Some(all) => {
                        (&all[offset * self.rows + self.rows_read * element.size..], element.size)
                    }
                };
                for value in values.chunks(step).take(count) {
                    element.push(&value[..element.size], column);
                }
            }
            self.rows_read += count;
        }
        Ok(Block { columns, lines: (first as u64 + 1..=end as u64).collect() })
    }
}
