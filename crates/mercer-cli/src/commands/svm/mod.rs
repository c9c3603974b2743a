//! `mercer svm-train`, `svm-predict` and `svm-scale`, which stand in for LIBSVM's tools.
//!
//! They keep LIBSVM's habits where mercer's differ: all output is on standard output, every
//! failure has exit status 1, and a row's columns are the file's indices as they stand.

mod flags;
mod folds;
mod log;
pub(super) mod predict;
mod problem;
pub(super) mod scale;
mod score;
mod settings;
pub(super) mod train;

use std::ffi::OsString;
use std::path::Path;

use anyhow::{Result, bail};
use mercer::Matrix;
use mercer_io::{Data, Format, ReadOptions, Reader};

const TOOLS: [&str; 3] = ["svm-train", "svm-predict", "svm-scale"];

/// LIBSVM's flags are not clap's: `-h` is shrinking, `-w-1` is one flag, and values may be negative.
#[derive(clap::Args)]
#[command(disable_help_flag = true)]
pub(crate) struct Args {
    /// LIBSVM's flags and files
    #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
    words: Vec<OsString>,
}

/// The command line with the subcommand put in, if the program was started by a tool's name.
pub(crate) fn through_link(args: impl IntoIterator<Item = OsString>) -> Vec<OsString> {
    let mut args: Vec<_> = args.into_iter().collect();
    let name = args.first().and_then(|program| Path::new(program).file_stem());
    if let Some(tool) = TOOLS.iter().find(|&tool| name.is_some_and(|name| name == *tool)) {
        args.insert(1, tool.into());
    }
    args
}

/// Whether a row may have a placeholder such as `nan` for its label.
#[derive(Clone, Copy, PartialEq)]
enum Labels {
    Required,
    Optional,
}

/// Rows of a data file, whose columns are its indices.
struct Rows {
    labels: Vec<f64>,
    features: Matrix,
    /// The line of the file that each row is on.
    lines: Vec<u64>,
}

impl Rows {
    fn open(path: &Path, labels: Labels) -> Result<Reader> {
        let mut options = ReadOptions::default();
        options.placeholder_labels = labels == Labels::Optional;
        options.format = Some(Format::Libsvm);
        let mut reader = Reader::open(path, &options)?;
        reader.align(true, 1);
        Ok(reader)
    }

    fn new(data: Data, labels: Labels) -> Result<Self> {
        let Data::Libsvm(data) = data else { bail!("the rows are not in LIBSVM's format") };
        let (table, column) = (&data.labels, &data.labels.columns()[0]);
        let label = |row: usize| {
            let number = match column.as_numbers() {
                Some(numbers) => Some(numbers[row]),
                None => column.spelled(row).and_then(|text| text.parse().ok()),
            };
            match number.filter(|number| number.is_finite()) {
                Some(number) => Ok(number),
                None if labels == Labels::Optional && column.is_gap(row) => Ok(f64::NAN),
                None => bail!("{}: the row must begin with a number, its label", table.locate(row)),
            }
        };
        Ok(Self {
            labels: (0..table.rows()).map(label).collect::<Result<_>>()?,
            lines: (0..table.rows()).map(|row| table.line(row)).collect(),
            features: data.features,
        })
    }
}
