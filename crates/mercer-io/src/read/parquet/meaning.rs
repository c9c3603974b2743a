//! From the values that a Parquet column stores to the ones that its logical type declares.

use half::f16;
use num_bigint::BigInt;
use parquet::basic::{ConvertedType, LogicalType, TimeUnit, Type};
use parquet::schema::types::ColumnDescriptor;

use super::period::Frequency;
use crate::read::cells::{Cells, Raw, Spellings, Typed, trim};
use crate::read::date::{self, SECONDS_IN_A_DAY};

const BILLION: i128 = 1_000_000_000;

/// Decimals are spelled exactly up to this size. The widest in use has 32 bytes and 76 digits.
const LONGEST_DECIMAL: usize = 128;

/// The mean length of a month in the Gregorian calendar, in days.
const MONTH: f64 = 30.436_875;

/// What a column's stored values stand for. Times hold the nanoseconds in one tick.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Meaning {
    /// A signed integer or a float.
    Number,
    Unsigned,
    Half,
    /// An integer with this many of its digits after the point.
    Decimal(i32),
    Timestamp(i128),
    /// A timestamp of 96 bits, in nanoseconds.
    WideTimestamp,
    TimeOfDay(i128),
    Duration(i128),
    /// Months, days and milliseconds.
    Interval,
    Period(Frequency),
    Bool,
    Uuid,
    /// Text, or bytes with no declared meaning, which some writers use for text.
    Text,
}

/// One stored value.
#[derive(Clone, Copy)]
pub(super) enum Value<'a> {
    Null,
    Integer(i128),
    Float(f64),
    Bytes(&'a [u8]),
}

impl Meaning {
    /// `integers` is what the file's metadata says that plain integers are.
    pub fn of(column: &ColumnDescriptor, integers: Option<Self>) -> Self {
        use ConvertedType as Converted;
        let tick = |unit: &TimeUnit| match unit {
            TimeUnit::MILLIS => 1_000_000,
            TimeUnit::MICROS => 1000,
            TimeUnit::NANOS => 1,
        };
        match (column.logical_type_ref(), column.converted_type(), column.physical_type()) {
            (.., Type::INT96) => Self::WideTimestamp,
            (Some(LogicalType::Timestamp(time)), ..) => Self::Timestamp(tick(&time.unit)),
            (Some(LogicalType::Time(time)), ..) => Self::TimeOfDay(tick(&time.unit)),
            (Some(LogicalType::Float16), ..) => Self::Half,
            (Some(LogicalType::Uuid), ..) => Self::Uuid,
            (_, Converted::DATE, _) => Self::Timestamp(86_400 * BILLION),
            (_, Converted::TIMESTAMP_MILLIS, _) => Self::Timestamp(1_000_000),
            (_, Converted::TIMESTAMP_MICROS, _) => Self::Timestamp(1000),
            (_, Converted::TIME_MILLIS, _) => Self::TimeOfDay(1_000_000),
            (_, Converted::TIME_MICROS, _) => Self::TimeOfDay(1000),
            (_, Converted::INTERVAL, _) => Self::Interval,
            (_, Converted::DECIMAL, _) => Self::Decimal(column.type_scale()),
            (_, Converted::UINT_32 | Converted::UINT_64, _) => Self::Unsigned,
            (.., Type::BOOLEAN) => Self::Bool,
            (.., Type::BYTE_ARRAY | Type::FIXED_LEN_BYTE_ARRAY) => Self::Text,
            (.., Type::INT64) => integers.unwrap_or(Self::Number),
            _ => Self::Number,
        }
    }

    /// The value with no regard to units of time: a duration or a period is its count of ticks.
    #[inline]
    fn stored_number(self, value: Value) -> f64 {
        match (self, value) {
            (_, Value::Float(value)) => value,
            (Self::Timestamp(tick), Value::Integer(ticks)) => days(ticks, tick),
            (Self::WideTimestamp, Value::Integer(ticks)) => {
                days(ticks.div_euclid(1_000_000), 1_000_000)
            }
            (Self::Decimal(scale), Value::Integer(digits)) => {
                digits as i64 as f64 / 10f64.powi(scale)
            }
            (Self::Unsigned, Value::Integer(value)) => value as u64 as f64,
            (_, Value::Integer(value)) => value as i64 as f64,
            (Self::Half, Value::Bytes(&[low, high])) => f16::from_le_bytes([low, high]).to_f64(),
            // A big-endian integer in two's complement.
            (Self::Decimal(scale), Value::Bytes([first, rest @ ..])) => {
                let append = |sum: f64, &byte: &u8| 256.0 * sum + f64::from(byte);
                rest.iter().fold(f64::from(*first as i8), append) / 10f64.powi(scale)
            }
            _ => f64::NAN,
        }
    }
}

fn days(ticks: i128, tick: i128) -> f64 {
    ticks as i64 as f64 / (SECONDS_IN_A_DAY * 1e9 / tick as i64 as f64)
}

/// Whole seconds and their fraction are converted apart, so that the unit makes no difference.
fn seconds(nanoseconds: i128) -> f64 {
    (nanoseconds / BILLION) as f64 + (nanoseconds % BILLION) as f64 / 1e9
}

/// `digits` with a point before the last `scale` of them.
fn decimal(digits: &str, scale: usize) -> String {
    let (sign, digits) = digits.strip_prefix('-').map_or(("", digits), |size| ("-", size));
    let padded = format!("{digits:0>width$}", width = scale + 1);
    let (whole, fraction) = padded.split_at(padded.len() - scale);
    format!("{sign}{whole}{}{fraction}", if scale > 0 { "." } else { "" })
}

/// The values of one column, both as stored and as declared.
pub(super) struct Column {
    meaning: Meaning,
    rows: usize,
    stored: Raw,
    /// The declared values, if they can differ from the stored ones.
    numbers: Vec<f64>,
    texts: Cells,
    spellings: Spellings,
}

impl Column {
    pub fn new(meaning: Meaning) -> Self {
        let stored = match meaning {
            Meaning::Text | Meaning::Bool | Meaning::Uuid | Meaning::Interval => {
                Raw::Cells(Cells::default())
            }
            Meaning::Timestamp(_) | Meaning::WideTimestamp => Raw::Dates(Vec::new()),
            _ => Raw::Numbers(Vec::new()),
        };
        Self {
            meaning,
            rows: 0,
            stored,
            numbers: Vec::new(),
            texts: Cells::default(),
            spellings: Spellings::default(),
        }
    }

    #[inline]
    pub fn push(&mut self, value: Value) {
        let (row, stored) = (self.rows, self.meaning.stored_number(value));
        self.rows += 1;
        match &mut self.stored {
            Raw::Numbers(values) | Raw::Dates(values) => values.push(stored),
            Raw::Cells(cells) => {
                let bytes = if let Value::Bytes(bytes) = value { bytes } else { &[] };
                let escaped;
                let text = match str::from_utf8(bytes) {
                    Ok(text) => {
                        cells.push(trim(text));
                        text
                    }
                    Err(_) => {
                        escaped = bytes.escape_ascii().to_string();
                        cells.push(&escaped);
                        &escaped
                    }
                };
                match self.meaning {
                    Meaning::Text => self.texts.push(text),
                    Meaning::Uuid => self.texts.push(&uuid(bytes)),
                    _ => {}
                }
            }
        }
        match (self.meaning, value) {
            (Meaning::Number | Meaning::Unsigned, Value::Integer(value)) => {
                _ = self.spellings.integer(row, value)
            }
            (Meaning::Timestamp(tick), Value::Integer(ticks)) => {
                self.spell_fraction(row, ticks * tick)
            }
            (Meaning::Number | Meaning::Unsigned | Meaning::Half | Meaning::Timestamp(_), _)
            | (Meaning::Text | Meaning::Uuid | Meaning::Bool, _) => {}
            _ => {
                let declared = self.declared_number(row, value).unwrap_or(stored);
                self.numbers.push(declared);
            }
        }
    }

    /// Seconds for a length of time, and days since 1970 for a point in time.
    fn declared_number(&mut self, row: usize, value: Value) -> Option<f64> {
        match (self.meaning, value) {
            (Meaning::Decimal(scale), _) => {
                let digits = match value {
                    Value::Integer(digits) => digits.to_string(),
                    Value::Bytes(bytes @ [_, ..]) if bytes.len() <= LONGEST_DECIMAL => {
                        BigInt::from_signed_bytes_be(bytes).to_string()
                    }
                    _ => return None,
                };
                let scale =
                    usize::try_from(scale).ok().filter(|&scale| scale <= LONGEST_DECIMAL)?;
                let text = decimal(&digits, scale);
                self.spellings.set(row, &text);
                text.parse().ok()
            }
            (Meaning::WideTimestamp, Value::Integer(ticks)) => {
                self.spell_fraction(row, ticks);
                Some(self.meaning.stored_number(value) + days(ticks.rem_euclid(1_000_000), 1))
            }
            (Meaning::TimeOfDay(tick), Value::Integer(ticks)) => {
                self.spellings.set(row, &date::clock_time(ticks * tick));
                Some(seconds(ticks * tick))
            }
            (Meaning::Duration(tick), Value::Integer(ticks)) => Some(seconds(ticks * tick)),
            (Meaning::Interval, Value::Bytes(bytes)) => {
                let (&[months, days, milliseconds], []) = bytes.as_chunks() else { return None };
                let [months, days, milliseconds] =
                    [months, days, milliseconds].map(|n| f64::from(u32::from_le_bytes(n)));
                Some((months * MONTH + days) * SECONDS_IN_A_DAY + milliseconds / 1e3)
            }
            (Meaning::Period(frequency), Value::Integer(ordinal)) => {
                Some(frequency.start(ordinal as i64).unwrap_or(f64::NAN))
            }
            _ => None,
        }
    }

    /// A date is written to the second unless it has a spelling.
    fn spell_fraction(&mut self, row: usize, nanoseconds: i128) {
        if nanoseconds % BILLION != 0 {
            self.spellings.set(row, &date::exact_date(nanoseconds));
        }
    }

    /// About the memory that the column takes.
    pub fn bytes(&self) -> usize {
        let stored =
            if let Raw::Cells(cells) = &self.stored { cells.bytes() } else { 8 * self.rows };
        stored + size_of_val(&self.numbers[..]) + self.texts.bytes() + self.spellings.bytes()
    }

    pub fn finish(self, is_category: bool) -> (Raw, Option<Typed>) {
        let Self { meaning, stored, numbers, texts, spellings, .. } = self;
        let typed = match (meaning, &stored) {
            (Meaning::Text | Meaning::Uuid, _) => Some(Typed::Strings(texts)),
            (Meaning::WideTimestamp | Meaning::Period(_), _) => {
                Some(Typed::Dates(numbers, spellings))
            }
            (
                Meaning::Decimal(_)
                | Meaning::TimeOfDay(_)
                | Meaning::Duration(_)
                | Meaning::Interval,
                _,
            ) => Some(Typed::Numbers(numbers, spellings)),
            (_, Raw::Cells(_)) => None,
            _ if spellings.is_empty() && !is_category => None,
            (_, Raw::Numbers(values)) => Some(Typed::Numbers(values.clone(), spellings)),
            (_, Raw::Dates(days)) => Some(Typed::Dates(days.clone(), spellings)),
        };
        (stored, typed)
    }
}

/// As `123e4567-e89b-12d3-a456-426614174000`, or empty for a null.
fn uuid(bytes: &[u8]) -> String {
    let Ok(bytes) = bytes.try_into() else { return String::new() };
    let hex = format!("{:032x}", u128::from_be_bytes(bytes));
    [&hex[..8], &hex[8..12], &hex[12..16], &hex[16..20], &hex[20..]].join("-")
}
