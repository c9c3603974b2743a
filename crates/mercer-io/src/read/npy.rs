//! NumPy's `.npy`: a matrix, a vector, or a vector of records with named fields.

use half::f16;
use mercer::{Error, Result};
use npyz::{DType, Endianness, NpyHeader, Order, TimeUnits, TypeChar, TypeStr};

use super::cells::{Block, Blocks, Cells, Opened, Quota, Raw, Spellings, Typed, trim};
use super::date::{self, SECONDS_IN_A_DAY};
use super::limits;
use super::source::Source;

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
    /// A date, in ticks of this many months.
    Months(i64),
    /// A length of time, in ticks of which a day has this many.
    Duration(f64),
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
    let (rows, fields): (_, Vec<_>) = match (header.dtype(), header.shape()) {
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
    let (mut columns, mut names, mut row_bytes) = (Vec::new(), Vec::new(), 0usize);
    let is_record = matches!(header.dtype(), DType::Record(_));
    for (field, dtype) in fields {
        let plain = if let DType::Plain(plain) = &dtype { Some(plain) } else { None };
        // Aligned records, and views of some of their fields, have nameless bytes between fields.
        let is_padding = |plain: &&TypeStr| {
            is_record && field.is_empty() && plain.type_char() == TypeChar::RawData
        };
        if let Some(padding) = plain.filter(is_padding).and_then(TypeStr::num_bytes) {
            row_bytes = row_bytes.saturating_add(padding);
            continue;
        }
        let element = plain.and_then(Element::new);
        let Some(element) = element else {
            return Err(refuse(&format!(
                "holds values of type {}; convert them to numbers or str, or save a CSV file",
                dtype.descr()
            )));
        };
        names.push(field);
        columns.push((element, row_bytes));
        row_bytes = row_bytes.saturating_add(element.size);
    }
    if columns.is_empty() || !(1..=limits::LONGEST_LINE).contains(&row_bytes) {
        return Err(refuse(
            "has rows that are empty or too long; check the array's shape and type",
        ));
    }
    let has_header = names.iter().any(|name| !name.is_empty());
    let mut npy = Npy { source, columns, row_bytes, rows, rows_read: 0, by_column: None };
    if header.order() == Order::Fortran && header.shape().len() == 2 {
        limits::check_held(&name, rows, rows.saturating_mul(row_bytes))?;
        npy.by_column = Some(npy.take(rows)?);
    }
    let (blocks, types, declared) = (Box::new(npy), Vec::new(), Vec::new());
    Ok(Opened { blocks, names, has_header, unit: "row", types, declared, separator: None })
}

fn read_header(source: &mut Source) -> Result<NpyHeader> {
    let mut bytes = Vec::new();
    source.read_onto(&mut bytes, 8)?;
    source.read_onto(&mut bytes, if source.magic().get(6) == Some(&1) { 2 } else { 4 })?;
    let length = bytes.iter().skip(8).rev().fold(0, |sum, &byte| sum << 8 | u64::from(byte));
    let start = bytes.len();
    source.read_onto(&mut bytes, length.min(LONGEST_HEADER))?;
    // Versions 1 and 2 are in Latin-1. The library reads only UTF-8, which is version 3.
    let version = bytes.get(6).copied().unwrap_or_default();
    let text = match version {
        ..=2 => encoding_rs::mem::decode_latin1(&bytes[start..]),
        _ => String::from_utf8_lossy(&bytes[start..]),
    };
    let in_utf8 =
        [b"\x93NUMPY\x03\0", &(text.len() as u32).to_le_bytes()[..], text.as_bytes()].concat();
    let is_whole = bytes.starts_with(b"\x93NUMPY")
        && (1..=3).contains(&version)
        && (bytes.len() - start) as u64 == length;
    // The library's parser recurses and multiplies, so absurd nesting and sizes must not reach it.
    let shape =
        text.rsplit("shape").next().unwrap_or_default().split(|c: char| !c.is_ascii_digit());
    let values: f64 =
        shape.filter_map(|length| length.parse().ok()).map(|n: f64| n.max(1.0)).product();
    let is_sane = is_whole && is_shallow(&text) && values < 1e18;
    let header = is_sane.then(|| NpyHeader::from_reader(in_utf8.as_slice()).ok()).flatten();
    header.ok_or_else(|| {
        let name = &source.name;
        Error::Data(format!("{name} has no usable NumPy header; save it again with numpy.save"))
    })
}

/// Whether the brackets of a Python literal nest no deeper than a header's. Those in strings do not
/// count.
fn is_shallow(literal: &str) -> bool {
    let (mut depth, mut quote, mut bytes) = (0, None, literal.bytes());
    while let Some(byte) = bytes.next() {
        match (quote, byte) {
            (Some(_), b'\\') => _ = bytes.next(),
            (Some(open), _) => quote = quote.filter(|_| byte != open),
            (None, b'\'' | b'"') => quote = Some(byte),
            (None, b'(' | b'[' | b'{') => depth += 1,
            (None, b')' | b']' | b'}') => depth -= 1,
            _ => {}
        }
        if !(0..=DEEPEST_HEADER).contains(&depth) {
            return false;
        }
    }
    true
}

fn ticks_in_a_day(unit: TimeUnits) -> Option<f64> {
    Some(match unit {
        TimeUnits::Week => 1.0 / 7.0,
        TimeUnits::Day => 1.0,
        TimeUnits::Hour => 24.0,
        TimeUnits::Minute => 1440.0,
        TimeUnits::Second => 86_400.0,
        TimeUnits::Millisecond => 86_400e3,
        TimeUnits::Microsecond => 86_400e6,
        TimeUnits::Nanosecond => 86_400e9,
        _ => return None,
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
            (TypeChar::DateTime, 8) => match dtype.time_units()? {
                TimeUnits::Year => Kind::Months(12),
                TimeUnits::Month => Kind::Months(1),
                unit => Kind::Date(ticks_in_a_day(unit)?),
            },
            (TypeChar::TimeDelta, 8) => Kind::Duration(ticks_in_a_day(dtype.time_units()?)?),
            _ => return None,
        };
        Some(Self { kind, size, is_big_endian: dtype.endianness() == Endianness::Big })
    }

    fn empty_column(self) -> Raw {
        match self.kind {
            Kind::Utf8 | Kind::Utf32 => Raw::Cells(Cells::default()),
            Kind::Date(_) | Kind::Months(_) => Raw::Dates(Vec::new()),
            _ => Raw::Numbers(Vec::new()),
        }
    }

    fn push(self, bytes: &[u8], column: &mut Raw, spellings: &mut Spellings) {
        match column {
            Raw::Numbers(values)
                if self.size == 8 && matches!(self.kind, Kind::Signed | Kind::Unsigned) =>
            {
                let bits = self.bits(bytes);
                let value = if matches!(self.kind, Kind::Signed) {
                    (bits as i64).into()
                } else {
                    bits.into()
                };
                values.push(spellings.integer(values.len(), value));
            }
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
            (Kind::Float, _) => f16::from_bits(bits as u16).to_f64(),
            (Kind::Date(_) | Kind::Months(_) | Kind::Duration(_), _) if bits as i64 == i64::MIN => {
                f64::NAN
            }
            (Kind::Months(length), _) => {
                date::start_of_month((bits as i64).saturating_mul(length)).unwrap_or(f64::NAN)
            }
            (Kind::Duration(ticks), _) => bits as i64 as f64 / (ticks / SECONDS_IN_A_DAY),
            (Kind::Date(ticks), _) => bits as i64 as f64 / ticks,
            (Kind::Signed, _) => ((bits << spare) as i64 >> spare) as f64,
            _ => bits as f64,
        }
    }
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
        let mut columns: Vec<_> = self
            .columns
            .iter()
            .map(|column| (column.0.empty_column(), Spellings::default()))
            .collect();
        while self.rows_read < end {
            let count = TILE_BYTES.div_ceil(self.row_bytes).min(end - self.rows_read);
            let tile = if self.by_column.is_none() { self.take(count)? } else { Vec::new() };
            for (&(element, offset), (column, spellings)) in self.columns.iter().zip(&mut columns) {
                let (values, step) = match &self.by_column {
                    None => (&tile[offset..], self.row_bytes),
                    Some(all) => {
                        (&all[offset * self.rows + self.rows_read * element.size..], element.size)
                    }
                };
                for value in values.chunks(step).take(count) {
                    element.push(&value[..element.size], column, spellings);
                }
            }
            self.rows_read += count;
        }
        let with_exact = |(raw, spellings): (Raw, Spellings)| match &raw {
            Raw::Numbers(values) if !spellings.is_empty() => {
                let typed = Typed::Numbers(values.clone(), spellings);
                (raw, Some(typed))
            }
            _ => (raw, None),
        };
        let (columns, typed) = columns.into_iter().map(with_exact).unzip();
        Ok(Block { columns, typed, lines: (first as u64 + 1..=end as u64).collect() })
    }
}
