//! One row of a matrix, however the matrix stores it.

/// A row of a [`Matrix`](crate::Matrix).
#[derive(Clone, Copy, Debug)]
pub struct Row<'a>(pub(crate) Entries<'a>);

#[derive(Clone, Copy, Debug)]
pub(crate) enum Entries<'a> {
    Dense(&'a [f64]),
    /// Every `step`th value, from the first to the last.
    Strided {
        values: &'a [f64],
        step: usize,
    },
    Single {
        values: &'a [f32],
        step: usize,
    },
    /// Columns in increasing order, with their values.
    Sparse {
        columns: &'a [u32],
        values: &'a [f64],
    },
}

impl Row<'_> {
    /// Calls `visit(column, value)` for each stored value, from left to right.
    ///
    /// A dense row stores its zeros, and a sparse row need not.
    #[inline(always)]
    pub fn for_each(self, mut visit: impl FnMut(usize, f64)) {
        match self.0 {
            Entries::Dense(values) => values.iter().enumerate().for_each(|(j, &v)| visit(j, v)),
            Entries::Strided { values, step } => {
                values.iter().step_by(step).enumerate().for_each(|(j, &v)| visit(j, v));
            }
            Entries::Single { values, step } => {
                values.iter().step_by(step).enumerate().for_each(|(j, &v)| visit(j, v.into()));
            }
            Entries::Sparse { columns, values } => {
                columns.iter().zip(values).for_each(|(&j, &v)| visit(j as usize, v));
            }
        }
    }

    /// The value in `column`, which is 0 beyond the last one.
    pub fn get(self, column: usize) -> f64 {
        match self.0 {
            Entries::Dense(values) => values.get(column).copied(),
            Entries::Strided { values, step } => values.get(column.saturating_mul(step)).copied(),
            Entries::Single { values, step } => {
                values.get(column.saturating_mul(step)).map(|&v| v.into())
            }
            Entries::Sparse { columns, values } => {
                columns.binary_search_by_key(&column, |&j| j as usize).ok().map(|at| values[at])
            }
        }
        .unwrap_or(0.0)
    }

    /// Writes the first `out.len()` columns, zeros included.
    pub(crate) fn write_to(self, out: &mut [f64]) {
        if let Entries::Dense(values) = self.0
            && values.len() >= out.len()
        {
            return out.copy_from_slice(&values[..out.len()]);
        }
        out.fill(0.0);
        self.for_each(|j, value| {
            if let Some(slot) = out.get_mut(j) {
                *slot = value;
            }
        });
    }

    /// The columns and values that are not 0.
    pub(crate) fn non_zeros(self) -> Vec<(u32, f64)> {
        let mut entries = Vec::new();
        self.for_each(|j, value| {
            if value != 0.0 {
                entries.push((j as u32, value));
            }
        });
        entries
    }
}
