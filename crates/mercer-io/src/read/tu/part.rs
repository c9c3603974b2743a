//! One of the files of a set of graphs, as lines of cells.

use mercer::internal::check_cancelled;
use mercer::{Error, Result};

use super::BYTES_PER_LINE;
use crate::read::limits::check_held;
use crate::read::lines::Lines;

/// How many bytes are taken in between two checks for cancellation and for memory.
const BYTES_BETWEEN_CHECKS: usize = 1 << 23;

pub(super) struct Part(pub(super) Lines);

impl Part {
    pub fn name(&self) -> &str {
        self.0.name()
    }

    /// Calls `read` with the cells of each line that has any. Its error is put down to that line.
    pub fn for_each_line(
        &mut self,
        mut read: impl FnMut(&[&str]) -> Result<(), String>,
    ) -> Result<()> {
        let (name, mut held, mut next_check) = (self.name().to_owned(), 0, BYTES_BETWEEN_CHECKS);
        while let Some((number, line)) = self.0.next()? {
            let is_separator = |c: char| matches!(c, ',' | ';' | '"') || c.is_whitespace();
            let cells = Vec::from_iter(line.split(is_separator).filter(|cell| !cell.is_empty()));
            if !cells.is_empty() {
                read(&cells).map_err(|why| Error::Data(format!("{name}, line {number}: {why}")))?;
            }
            held += BYTES_PER_LINE + line.len();
            if held >= next_check {
                next_check = held + BYTES_BETWEEN_CHECKS;
                check_held(&name, number as usize, held)?;
                check_cancelled()?;
            }
        }
        Ok(())
    }
}

/// NumPy writes 3 as 3.000000000000000000e+00 unless it is told otherwise.
pub(super) fn whole_number(cell: &str) -> Option<i64> {
    let is_whole = |number: &f64| number.fract() == 0.0 && number.abs() < 1e15;
    cell.parse().ok().or_else(|| cell.parse().ok().filter(is_whole).map(|number| number as i64))
}
