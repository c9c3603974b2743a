//! Where results go.

use std::io::{self, BufWriter, Write};
use std::path::Path;

use anyhow::Result;
use mercer::internal::AtomicFile;

use crate::progress;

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

/// Writes `text` to standard output. Unlike `print!`, it does not panic on a closed pipe.
pub(crate) fn print(text: impl std::fmt::Display) -> Result<()> {
    write(None, |out| Ok(write!(out, "{text}")?))
}

/// Writes `value` to standard output, on one line.
pub(crate) fn print_json(value: &serde_json::Value) -> Result<()> {
    print(format_args!("{value}\n"))
}
