//! The rows of a block.

use std::ops::Range;

use crate::{Result, Samples};

/// The rows of a block.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Rows<'a> {
    /// Some of the Gram matrix's own samples.
    Own(&'a [u32]),
    /// Some rows of other samples of the same kind.
    New(&'a Samples, &'a [u32]),
}

impl<'a> Rows<'a> {
    pub(crate) fn indices(self) -> &'a [u32] {
        match self {
            Self::Own(indices) | Self::New(_, indices) => indices,
        }
    }

    pub(crate) fn len(self) -> usize {
        self.indices().len()
    }

    /// Other rows of the same samples.
    pub(crate) fn with_indices(self, indices: &'a [u32]) -> Self {
        match self {
            Self::Own(_) => Self::Own(indices),
            Self::New(samples, _) => Self::New(samples, indices),
        }
    }

    pub(crate) fn slice(self, span: Range<usize>) -> Self {
        self.with_indices(&self.indices()[span])
    }

    /// Has `write` make the `per_row` values of the rows at the rising `positions`, and puts them
    /// in their places in `out`.
    pub(crate) fn write_some<T: Copy + Default>(
        self,
        positions: &[usize],
        (out, per_row): (&mut [T], usize),
        write: impl FnOnce(Rows, &mut [T]) -> Result<()>,
    ) -> Result<()> {
        if positions.is_empty() || per_row == 0 {
            return Ok(());
        }
        if positions.len() == self.len() {
            return write(self, out);
        }
        let indices: Vec<u32> = positions.iter().map(|&at| self.indices()[at]).collect();
        let mut values = vec![T::default(); positions.len() * per_row];
        write(self.with_indices(&indices), &mut values)?;
        for (&at, values) in positions.iter().zip(values.chunks(per_row)) {
            out[at * per_row..][..per_row].copy_from_slice(values);
        }
        Ok(())
    }
}
