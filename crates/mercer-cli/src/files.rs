//! The data files named on the command line, and the flags that say how to read them.

use std::ffi::OsStr;
use std::fmt;
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow};
use clap::builder::{OsStringValueParser, TypedValueParser};
use mercer::internal::choose_column;
use mercer_io::{Format, ReadOptions, Reader};

use crate::choices::choices;
use crate::failure::usage;

const FORMATS: &[&str] = &[
    "csv", "tsv", "excel", "parquet", "npy", "arff", "libsvm", "fasta", "fastq", "ts", "ucr", "tu",
];

/// `FILE`, or `LABEL=FILE` for sequences that are all of one class.
#[derive(Clone, Debug)]
pub(crate) struct DataFile {
    pub(crate) path: PathBuf,
    pub(crate) label: Option<String>,
}

impl DataFile {
    pub(crate) fn parser() -> impl TypedValueParser<Value = Self> {
        OsStringValueParser::new().map(|argument| Self::new(&argument))
    }

    fn new(argument: &OsStr) -> Self {
        let pair = argument.to_str().and_then(|text| text.split_once('='));
        // A file may have `=` in its own name, as in `year=2024/rows.csv`.
        match pair.filter(|(label, _)| !label.is_empty() && !Path::new(argument).exists()) {
            Some((label, path)) => Self { path: path.into(), label: Some(label.into()) },
            None => Self { path: argument.into(), label: None },
        }
    }

    /// The label given, or else the file's name without its endings.
    pub(crate) fn class(&self) -> String {
        const ENDINGS: [&str; 11] =
            ["gz", "bz2", "xz", "zst", "fa", "fasta", "fna", "faa", "fas", "fq", "fastq"];
        self.label.clone().unwrap_or_else(|| {
            let name = self.path.file_name().unwrap_or_default().to_string_lossy();
            let mut name = name.as_ref();
            while let Some((stem, _)) = name.rsplit_once('.').filter(|end| ENDINGS.contains(&end.1))
            {
                name = stem;
            }
            name.into()
        })
    }

    /// Whether it is called as the UCR archive's files are, such as `GunPoint_TRAIN.tsv`.
    pub(crate) fn has_ucr_name(&self) -> bool {
        let name = self.path.file_name().unwrap_or_default().to_string_lossy();
        name.contains("_TRAIN.tsv") || name.contains("_TEST.tsv")
    }

    /// Refuses `LABEL=FILE`, or one of several `files`, unless it holds sequences.
    pub(crate) fn check_format(&self, format: Format, files: &[Self]) -> Result<()> {
        let name = self.path.display();
        let problem = match files.iter().find(|other| !std::ptr::eq(self, *other)) {
            _ if matches!(format, Format::Fasta | Format::Fastq) => return Ok(()),
            Some(other) if self.label.is_none() => format!(
                "{other} is taken for more data beside {name}, and only FASTA and FASTQ come as \
                 several files; put its flag before it, such as --target, --test or -o"
            ),
            None if self.label.is_none() => return Ok(()),
            _ => format!(
                "{name} is read as {format}, and only FASTA and FASTQ come as one file for each \
                 class; give a single file that holds the labels too"
            ),
        };
        Err(usage(problem))
    }
}

/// As it was typed.
impl fmt::Display for DataFile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.label.iter().try_for_each(|label| write!(f, "{label}="))?;
        write!(f, "{}", self.path.display())
    }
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

/// Refuses an output that would replace one of `inputs`, or that cannot be written.
pub(crate) fn check_output<'a>(
    output: &Path,
    inputs: impl IntoIterator<Item = &'a Path>,
) -> Result<()> {
    if output == Path::new("-") || (output.exists() && !output.is_file() && !output.is_dir()) {
        return Ok(());
    }
    if let Ok(target) = output.canonicalize()
        && inputs.into_iter().any(|input| input.canonicalize().is_ok_and(|input| input == target))
    {
        let output = output.display();
        return Err(usage(format!("writing {output} would replace an input; choose another name")));
    }
    // Better to find out now than after an hour's work.
    Ok(mercer::internal::AtomicFile::create(output).map(drop)?)
}

#[derive(clap::Args, Clone, Default)]
#[command(next_help_heading = "Reading files (all found from the file unless given)")]
pub(crate) struct ReadArgs {
    /// The kind of file
    #[arg(long, value_name = "KIND", value_parser = choices(FORMATS, str::parse::<Format>))]
    format: Option<Format>,
    /// The character between cells, or `tab`, `space`, or `none` for one column
    #[arg(long, value_name = "CHAR", value_parser = parse_separator)]
    separator: Option<char>,
    /// The decimal mark
    #[arg(long, value_name = "MARK", value_parser = choices(&["point", "comma"], parse_decimal))]
    decimal: Option<char>,
    /// The first row names the columns
    #[arg(long, conflicts_with = "no_header")]
    header: bool,
    /// The first row is data
    #[arg(long)]
    no_header: bool,
    /// How many lines lie above the table
    #[arg(long, value_name = "LINES")]
    skip: Option<u64>,
    /// Quotes enclose cells
    #[arg(long, conflicts_with = "no_quotes")]
    quotes: bool,
    /// Quotes are ordinary characters
    #[arg(long)]
    no_quotes: bool,
    /// The text encoding, such as utf-8, utf-16 or windows-1252
    #[arg(long, value_name = "NAME")]
    encoding: Option<String>,
    /// The sheet of a workbook, by name or counted from 1
    #[arg(long, value_name = "SHEET")]
    sheet: Option<String>,
    /// Another spelling of a gap; may be repeated
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    missing: Vec<String>,
    /// A usual spelling of a gap, such as NA, that is a value here; may be repeated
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
