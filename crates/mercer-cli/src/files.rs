//! The files that are named on the command line.

use std::ffi::OsStr;
use std::fmt;
use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::builder::{OsStringValueParser, TypedValueParser};
use mercer_io::Format;

use crate::failure::usage;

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

    /// Whether it is named like the files of the UCR archive, such as `GunPoint_TRAIN.tsv`.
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
                "{other} was given as a second data file after {name}, but only FASTA and FASTQ \
                 come as several files; put a flag before it, such as --target, --test or -o"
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
