//! What a user can say about a file, where looking at it is not enough.

use std::fmt;
use std::str::FromStr;

use mercer::{ColumnType, Error};

/// A kind of data file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// A table as text: CSV, TSV and the like.
    Delimited,
    /// An Excel or OpenDocument workbook.
    Excel,
    /// An Apache Parquet table.
    Parquet,
    /// A NumPy array.
    Npy,
    /// A Weka table.
    Arff,
    /// LIBSVM's sparse rows.
    Libsvm,
    /// Named sequences.
    Fasta,
    /// Named sequences with qualities.
    Fastq,
    /// Time series, as sktime and aeon write them.
    Ts,
    /// Time series as the UCR archive has them: on each line a label, and then the steps.
    Ucr,
    /// A set of graphs in the TU format: a folder or a zip archive.
    Tu,
}

const FORMAT_NAMES: [(&str, Format); 13] = [
    ("csv", Format::Delimited),
    ("tsv", Format::Delimited),
    ("excel", Format::Excel),
    ("xlsx", Format::Excel),
    ("parquet", Format::Parquet),
    ("npy", Format::Npy),
    ("arff", Format::Arff),
    ("libsvm", Format::Libsvm),
    ("fasta", Format::Fasta),
    ("fastq", Format::Fastq),
    ("ts", Format::Ts),
    ("ucr", Format::Ucr),
    ("tu", Format::Tu),
];

impl Format {
    /// Whether a file of this kind is read as [`Data::Table`](crate::Data::Table).
    pub fn is_table(self) -> bool {
        !matches!(self, Self::Libsvm | Self::Fasta | Self::Fastq)
    }
}

impl FromStr for Format {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        let known = FORMAT_NAMES.iter().find(|(known, _)| known.eq_ignore_ascii_case(name));
        known.map(|&(_, format)| format).ok_or_else(|| {
            let names = FORMAT_NAMES.map(|(name, _)| name).join(", ");
            Error::Data(format!("{name:?} is not a format; choose one of {names}"))
        })
    }
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Delimited => "delimited text",
            Self::Excel => "Excel",
            Self::Parquet => "Parquet",
            Self::Npy => "NumPy",
            Self::Arff => "ARFF",
            Self::Libsvm => "LIBSVM",
            Self::Fasta => "FASTA",
            Self::Fastq => "FASTQ",
            Self::Ts => ".ts series",
            Self::Ucr => "UCR series",
            Self::Tu => "TU graphs",
        })
    }
}

/// How to read a file. Whatever is left unset is worked out from the file itself.
///
/// Messages name the command's flag for a field, such as `--decimal`.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ReadOptions {
    /// The kind of file.
    pub format: Option<Format>,
    /// The ASCII character between cells. A space stands for any run of spaces and tabs, and a
    /// line feed for a file of one column.
    pub separator: Option<char>,
    /// The decimal mark: `.` or `,`.
    pub decimal: Option<char>,
    /// Whether the table's first row names the columns.
    pub header: Option<bool>,
    /// How many lines lie above the table.
    pub skip: Option<u64>,
    /// Whether quotes enclose cells, rather than being ordinary characters.
    pub quotes: Option<bool>,
    /// The text encoding, such as `utf-8`, `utf-16` or `windows-1252`.
    pub encoding: Option<String>,
    /// The sheet of a workbook, by name or by position from 1.
    pub sheet: Option<String>,
    /// Spellings of a missing value, besides the usual ones.
    pub missing: Vec<String>,
    /// Usual spellings of a missing value that are values here, such as `NA` for North America.
    pub not_missing: Vec<String>,
    /// Whether 01/02/2024 is in February.
    pub day_first: Option<bool>,
    /// The types of some columns, each named as for [`Table::position`](mercer::Table::position).
    pub types: Vec<(String, ColumnType)>,
    /// Names that the header may hold, such as a model's columns. They help to find it.
    #[doc(hidden)]
    pub expected_names: Vec<String>,
    /// Whether a LIBSVM label such as `nan` is a placeholder in rows to be predicted, and no error.
    #[doc(hidden)]
    pub placeholder_labels: bool,
    /// Whether only series will do. [`Format::Ucr`] looks like any table of numbers.
    #[doc(hidden)]
    pub expects_series: bool,
}
