//! The rows of a table whose SMILES the kernel cannot read.

use crate::data::Findings;
use crate::kernel::{InvalidSmiles, Node};
use crate::planning::Recipe;
use crate::words::counted;
use crate::{ColumnType, Error, Kernel, Result, Samples, Table};

/// Counts the rows that are left out for their SMILES, over any number of batches.
#[derive(Debug, Default)]
pub struct SkippedRows {
    count: usize,
    /// Where the first is, and what is wrong with it.
    first: Option<String>,
}

impl SkippedRows {
    /// The rows of `table` to keep, unless that is all of them. `samples` are its rows as the
    /// kernel sees them. An invalid one is an error, unless `skip` is set.
    pub fn sift(
        &mut self,
        kernel: &Kernel,
        (table, samples): (&Table, &Samples),
        skip: bool,
    ) -> Result<Option<Vec<u32>>> {
        let invalid = kernel.invalid_cells(samples)?;
        let Some(InvalidSmiles { row, problem }) = invalid.first() else { return Ok(None) };
        let first = format!("{}{problem}", table.locate(*row));
        if !skip {
            let rows = match invalid.len() - 1 {
                0 => "the row".into(),
                more => format!("this and {}", counted(more, "other row")),
            };
            let advice = format!("correct it, or leave out {rows} with `skip_invalid`");
            return Err(Error::Data(format!("{first}; {advice}")));
        }
        self.count += invalid.len();
        self.first.get_or_insert(first);
        let is_valid =
            |row: &u32| invalid.binary_search_by_key(row, |cell| cell.row as u32).is_err();
        Ok(Some((0..table.rows() as u32).filter(is_valid).collect()))
    }

    /// As [`SkippedRows::sift`], for a table that is not yet prepared.
    pub(super) fn sift_raw(
        &mut self,
        table: &Table,
        recipe: &Recipe,
        skip: bool,
    ) -> Result<Option<Vec<u32>>> {
        // A recipe that fails will do so again, after any complaint about the target.
        let has_text = table.columns().iter().any(|c| c.column_type() == ColumnType::Text);
        let plan = has_text.then(|| recipe.plan(table).ok()).flatten();
        let Some(plan) = plan.filter(|plan| plan.kernel.any(&Node::reads_molecules)) else {
            return Ok(None);
        };
        let samples = plan.learn(table, None)?.apply(table, &mut Findings::default())?;
        let kept = self.sift(&plan.kernel, (table, &samples), skip)?;
        match (&kept, &self.first) {
            (Some(kept), Some(first)) if kept.is_empty() => {
                Err(Error::Data(format!("no row holds valid SMILES; the first is at {first}")))
            }
            _ => Ok(kept),
        }
    }

    /// Tells of the rows that were left out, if any were.
    pub fn notice(&self) -> Option<String> {
        let (rows, first) = (counted(self.count, "row"), self.first.as_ref()?);
        Some(format!("left out {rows} without valid SMILES, the first at {first}"))
    }
}
