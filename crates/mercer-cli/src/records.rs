//! Rows of results, as CSV or as one JSON object to a line.

use std::borrow::Cow;
use std::io::{self, Write};

use serde_json::Value;

use crate::text::{Exact, csv_field};

pub(crate) enum Cell<'a> {
    Text(Cow<'a, str>),
    Number(f64),
    Count(usize),
    Empty,
}

impl Cell<'_> {
    pub(crate) fn json(&self) -> Value {
        match self {
            Self::Text(text) => text.as_ref().into(),
            Self::Number(number) => (*number).into(),
            Self::Count(count) => (*count).into(),
            Self::Empty => Value::Null,
        }
    }
}

pub(crate) struct Records<'a, W> {
    out: W,
    /// The keys of the JSON objects. CSV has none.
    keys: Option<&'a [String]>,
}

impl<'a, W: Write> Records<'a, W> {
    pub(crate) fn begin(out: W, header: &'a [String], json: bool) -> io::Result<Self> {
        let mut records = Self { out, keys: json.then_some(header) };
        if !json {
            records
                .write(&header.iter().map(|name| Cell::Text(name.into())).collect::<Vec<_>>())?;
        }
        Ok(records)
    }

    pub(crate) fn write(&mut self, cells: &[Cell]) -> io::Result<()> {
        let Some(keys) = self.keys else { return self.write_csv(cells) };
        for (at, (key, cell)) in keys.iter().zip(cells).enumerate() {
            let (key, value) = (Value::from(key.as_str()), cell.json());
            write!(self.out, "{}{key}:{value}", if at == 0 { '{' } else { ',' })?;
        }
        self.out.write_all(b"}\n")
    }

    fn write_csv(&mut self, cells: &[Cell]) -> io::Result<()> {
        for (at, cell) in cells.iter().enumerate() {
            if at > 0 {
                self.out.write_all(b",")?;
            }
            match cell {
                Cell::Text(text) => self.out.write_all(csv_field(text).as_bytes())?,
                Cell::Number(number) => write!(self.out, "{}", Exact(*number))?,
                Cell::Count(count) => write!(self.out, "{count}")?,
                Cell::Empty => {}
            }
        }
        self.out.write_all(b"\n")
    }

    pub(crate) fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }
}
