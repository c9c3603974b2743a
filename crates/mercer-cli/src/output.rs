//! Where results go.

use std::io::{self, BufWriter, Write};
use std::path::Path;

use anyhow::Result;
use mercer::internal::AtomicFile;

use crate::progress;
use crate::session::Session;

/// Runs `fill` on the file at `path`, or on standard output if there is none or it is `-`.
///
/// An earlier file at `path` stays whole unless `fill` succeeds.
pub(crate) fn write(
    path: Option<&Path>,
    fill: impl FnOnce(&mut dyn Write) -> Result<()>,
) -> Result<()> {
    progress::clear();
    let Some(path) = path.filter(|path| *path != Path::new("-")) else {
        let mut out = BufWriter::with_capacity(1 << 16, io::stdout());
        fill(&mut out)?;
        return Ok(out.flush()?);
    };
    let mut file = AtomicFile::create(path)?;
    fill(&mut file).map_err(|error| match error.downcast() {
        Ok(cause) => file.failure(cause).into(),
        Err(other) => other,
    })?;
    Ok(file.commit()?)
}

/// Warns if `path` has the extension of a format other than the CSV or `json` that it will get.
pub(crate) fn warn_if_misnamed(path: &Path, json: bool, session: &Session) {
    const BINARY: [&str; 10] =
        ["xlsx", "xls", "ods", "parquet", "npy", "gz", "bz2", "xz", "zst", "zip"];
    let (format, other) = if json { ("JSON", "csv") } else { ("CSV", "json") };
    let ending = path.extension().unwrap_or_default();
    if BINARY.iter().chain([&other]).any(|known| ending.eq_ignore_ascii_case(known)) {
        session.warn(format_args!(
            "{} is written as plain {format}, despite its name",
            path.display()
        ));
    }
}

/// Writes `text` to standard output. Unlike `print!`, it does not panic on a closed pipe.
pub(crate) fn print(text: impl std::fmt::Display) -> Result<()> {
    write(None, |out| Ok(write!(out, "{text}")?))
}

/// Writes `value` to standard output, on one line.
pub(crate) fn print_json(value: &serde_json::Value) -> Result<()> {
    print(format_args!("{value}\n"))
}
