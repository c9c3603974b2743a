//! The flags that say how to read a data file, and what every command does with its reader.

use anyhow::{Result, anyhow};
use mercer::internal::{Origin, choose_column};
use mercer::{Table, TableColumn};
use mercer_io::{Data, Format, ReadOptions, Reader};

use crate::choices::choices;
use crate::session::Session;

const FORMATS: &[&str] = &[
    "csv", "tsv", "excel", "parquet", "npy", "arff", "libsvm", "fasta", "fastq", "ts", "ucr", "tu",
];

#[derive(clap::Args, Clone, Default)]
#[command(next_help_heading = "Reading files (detected automatically unless given)")]
pub(crate) struct ReadArgs {
    /// The file format
    #[arg(long, value_name = "KIND", value_parser = choices(FORMATS, str::parse::<Format>))]
    format: Option<Format>,
    /// The character between cells, or `tab`, `space`, or `none` for one column
    #[arg(long, value_name = "CHAR", value_parser = parse_separator)]
    separator: Option<char>,
    /// The decimal mark
    #[arg(long, value_name = "MARK", value_parser = choices(&["point", "comma"], parse_decimal))]
    decimal: Option<char>,
    /// The first row holds the column names
    #[arg(long, conflicts_with = "no_header")]
    header: bool,
    /// The first row is data, and there are no column names
    #[arg(long)]
    no_header: bool,
    /// Skip this many lines at the top of the file
    #[arg(long, value_name = "LINES")]
    skip: Option<u64>,
    /// Double quotes enclose cells, as in standard CSV
    #[arg(long, conflicts_with = "no_quotes")]
    quotes: bool,
    /// Double quotes are ordinary characters
    #[arg(long)]
    no_quotes: bool,
    /// The text encoding, such as utf-8, utf-16 or windows-1252
    #[arg(long, value_name = "NAME")]
    encoding: Option<String>,
    /// The sheet of a workbook, by name or counted from 1
    #[arg(long, value_name = "SHEET")]
    sheet: Option<String>,
    /// Also read this text as a missing value, such as -999; may be repeated
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    missing: Vec<String>,
    /// Do not read this text as a missing value, such as NA for North America; may be repeated
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    not_missing: Vec<String>,
    /// Whether 01/02/2024 has the day or the month first
    #[arg(long, value_name = "ORDER", value_parser = ["dmy", "mdy"])]
    date_order: Option<String>,
    /// Leave out the rows whose SMILES are invalid or missing
    #[arg(long)]
    pub(crate) skip_invalid: bool,
}

impl ReadArgs {
    pub(crate) fn options(&self) -> ReadOptions {
        let choice = |yes: bool, no: bool| (yes || no).then_some(yes);
        let mut options = ReadOptions::default();
        options.format = self.format;
        options.separator = self.separator;
        options.decimal = self.decimal;
        options.header = choice(self.header, self.no_header);
        options.skip = self.skip;
        options.quotes = choice(self.quotes, self.no_quotes);
        options.encoding.clone_from(&self.encoding);
        options.sheet.clone_from(&self.sheet);
        options.missing.clone_from(&self.missing);
        options.not_missing.clone_from(&self.not_missing);
        options.day_first = self.date_order.as_ref().map(|order| order == "dmy");
        options
    }
}

fn parse_separator(text: &str) -> Result<char, &'static str> {
    match (text, text.as_bytes()) {
        ("tab" | "\\t", _) => Ok('\t'),
        ("space", _) => Ok(' '),
        ("none", _) => Ok('\n'),
        ("comma", _) => Ok(','),
        ("semicolon", _) => Ok(';'),
        (_, &[byte]) => Ok(byte.into()),
        _ => Err("give one ASCII character, or tab, space or none"),
    }
}

fn parse_decimal(text: &str) -> Result<char, &'static str> {
    match text {
        "." | "point" => Ok('.'),
        "," | "comma" => Ok(','),
        _ => Err("give point or comma"),
    }
}

/// Reads all the rows, and passes on what the reader assumed, even if it then failed.
pub(crate) fn read_all(reader: &mut Reader, session: &Session) -> Result<Data> {
    let data = reader.read_all();
    session.notices(reader.take_notices());
    Ok(data?)
}

/// A table of `columns` whose rows are the records of `source`, such as its sequences.
pub(crate) fn table_of_records(source: &str, columns: Vec<TableColumn>) -> Result<Table> {
    let lines = (1..=columns[0].rows() as u64).collect();
    let origin = Origin { source: source.into(), unit: "record", lines, has_header: true };
    Ok(Table::with_origin(columns, origin)?)
}

/// The error for a kind of rows that a later `mercer-io` reads and this command does not know.
pub(crate) fn unusable(reader: &Reader) -> anyhow::Error {
    anyhow!("{} is a {} file, which this command cannot use", reader.name(), reader.format())
}

/// The positions of the columns that `flags` name, each one column or several with commas between.
pub(crate) fn choose_columns(reader: &Reader, flags: &[String]) -> Result<Vec<usize>> {
    let find = |name: &str| choose_column(reader.names(), name, reader.name());
    let mut all = Vec::new();
    for flag in flags {
        // A name may have a comma of its own.
        match find(flag) {
            Ok(at) => all.push(at),
            Err(_) => all.extend(flag.split(',').map(find).collect::<Result<Vec<_>, _>>()?),
        }
    }
    Ok(all)
}
