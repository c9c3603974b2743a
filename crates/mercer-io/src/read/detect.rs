//! Tells a file's format from its content, since a file's name may mislead and a pipe has none.

use mercer::{Error, Result};

#[cfg(feature = "excel")]
use super::archive::Unpacked;
use super::cells::Opened;
use super::libsvm::{self, LibsvmReader};
use super::lines::Lines;
use super::sequences::{self, SequenceReader};
use super::series::{ts, ucr};
use super::source::Source;
use super::table::TableReader;
use super::whole::WholeTable;
use super::{Format, ReadOptions, arff, delimited, npy};

/// The reader for each kind of rows.
pub(super) enum Rows {
    Table(Box<TableReader>),
    Whole(WholeTable),
    Libsvm(LibsvmReader),
    Sequences(SequenceReader),
}

/// Opens `source` with the reader for its format.
pub(super) fn open(
    source: Source,
    options: &ReadOptions,
    notices: &mut Vec<String>,
) -> Result<(Format, Rows)> {
    #[cfg(feature = "excel")]
    let source = match super::archive::unpack(source, options, notices)? {
        Unpacked::File(source) => source,
        Unpacked::Graphs(table) => return Ok((Format::Tu, Rows::Whole(WholeTable::new(table)))),
    };
    let name = source.name.clone();
    let table = |format, opened: Result<Opened>| {
        Ok((format, Rows::Table(Box::new(TableReader::new(&name, opened?, options)?))))
    };
    match options.format.or_else(|| binary_format(source.magic())) {
        Some(Format::Npy) => return table(Format::Npy, npy::open(source)),
        #[cfg(feature = "parquet")]
        Some(Format::Parquet) => {
            return table(
                Format::Parquet,
                super::source::guarded(&name, || super::parquet::open(source, notices)),
            );
        }
        #[cfg(feature = "excel")]
        Some(Format::Excel) => {
            return table(
                Format::Excel,
                super::source::guarded(&name, || super::excel::open(source, options, notices)),
            );
        }
        #[allow(unreachable_patterns, reason = "reached only in a build without the feature")]
        Some(format @ (Format::Excel | Format::Parquet)) => {
            return Err(Error::Unsupported(format!(
                "this build cannot read {format} files such as {name}; save it as CSV"
            )));
        }
        Some(Format::Tu) => {
            return Err(Error::Data(format!(
                "{name} is not a set of graphs; name the folder or zip archive that holds NAME_A.txt \
                 and NAME_graph_indicator.txt"
            )));
        }
        _ => refuse_other_formats(&source)?,
    }
    let mut lines = Lines::new(source, options.encoding.as_deref())?;
    for _ in 0..options.skip.unwrap_or(0) {
        if lines.next()?.is_none() {
            return Err(Error::Data(format!("{name} has fewer lines than --skip leaves out")));
        }
    }
    if options.skip.is_some() && !lines.is_complete() {
        lines.load()?;
    }
    let format = match options.format {
        Some(format) => format,
        None if options.separator.is_some() => Format::Delimited,
        None => match text_format(lines.head(), &name)? {
            Format::Delimited if options.expects_series && ucr::recognises(lines.head()) => {
                Format::Ucr
            }
            format => format,
        },
    };
    let whole = |table| (format, Rows::Whole(WholeTable::new(table)));
    match format {
        Format::Libsvm => {
            Ok((format, Rows::Libsvm(LibsvmReader::new(lines, options.placeholder_labels))))
        }
        Format::Fasta | Format::Fastq => {
            Ok((format, Rows::Sequences(SequenceReader::new(lines, format == Format::Fastq))))
        }
        Format::Ts => ts::read(lines, options, notices).map(whole),
        Format::Ucr => ucr::read(lines, options, notices).map(whole),
        Format::Arff => table(format, arff::open(lines, options)),
        _ => table(format, delimited::open(lines, options, notices)),
    }
}

fn binary_format(magic: &[u8]) -> Option<Format> {
    match magic {
        [b'P', b'A', b'R', b'1', 0..0x20, ..] => Some(Format::Parquet),
        [0x93, b'N', b'U', b'M', b'P', b'Y', ..] => Some(Format::Npy),
        [b'P', b'K', 3, 4, ..] | [0xd0, 0xcf, 0x11, 0xe0, ..] => Some(Format::Excel),
        _ => None,
    }
}

fn refuse_other_formats(source: &Source) -> Result<()> {
    let (kind, remedy) = match source.magic() {
        [_, _, _, _, 0, 0, 0, 0, b'{', ..] => ("a model", "name the model first, then the data"),
        [0xff, 0xfe, 0, 0, ..] | [0, 0, 0xfe, 0xff, ..] => ("in UTF-32", "save it as UTF-8"),
        [b'A', b'R', b'R', b'O', b'W', b'1', ..] => ("an Arrow file", "save it as Parquet"),
        [0x89, b'H', b'D', b'F', ..] => ("an HDF5 file", "save the table as CSV or Parquet"),
        [0x80, 2..=5, ..] => ("a Python pickle", "save the table as CSV or Parquet"),
        [b'%', b'P', b'D', b'F', b'-', ..] => ("a PDF document", "save the table as CSV"),
        _ => return Ok(()),
    };
    Err(Error::Data(format!(
        "{} is {kind}, which mercer cannot read as data; {remedy}",
        source.name
    )))
}

fn text_format(head: &str, name: &str) -> Result<Format> {
    let start = head.trim_start();
    let starts =
        |prefix: &str| start.get(..prefix.len()).is_some_and(|s| s.eq_ignore_ascii_case(prefix));
    let is_json = || {
        start
            .trim_start_matches(['[', ' ', '\n', '\r', '\t'])
            .strip_prefix('{')
            .is_some_and(|rest| rest.trim_start().starts_with('"'))
    };
    let other = match () {
        _ if ["<!doctype", "<html", "<?xml", "<table"].into_iter().any(starts) => "HTML or XML",
        _ if starts("svm_type ") => "a LIBSVM model",
        _ if starts("version https://git-lfs") => "a Git LFS pointer",
        _ if is_json() => "JSON",
        _ if arff::recognises(head) => return Ok(Format::Arff),
        _ if ts::recognises(head) => return Ok(Format::Ts),
        _ if sequences::recognises_fasta(head) => return Ok(Format::Fasta),
        _ if sequences::recognises_fastq(head) => return Ok(Format::Fastq),
        _ if libsvm::recognises(head) => return Ok(Format::Libsvm),
        _ => return Ok(Format::Delimited),
    };
    Err(Error::Data(format!(
        "{name} looks like {other}, not a data file; give the data itself, as CSV for example, or \
         pass --format csv if it is a table after all"
    )))
}
