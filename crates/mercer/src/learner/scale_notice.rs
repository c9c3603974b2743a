//! Notices a column so large, such as Unix times, that the kernel sees nothing else.

use crate::sorting::Sort;
use crate::{Kernel, Samples};

/// How many times the typical column's size a column may have before it is named.
const OUTSIZED: f64 = 1e4;
const SAMPLED_ROWS: usize = 64;
/// Wider data is counts or the like, whose columns share a unit.
const MOST_COLUMNS: usize = 4096;

pub(super) fn outsized_column(kernel: &Kernel, samples: &Samples) -> Option<String> {
    let x = samples.numbers();
    if !kernel.0.reads_numbers() || x.columns() > MOST_COLUMNS {
        return None;
    }
    let mut sizes = vec![0.0f64; x.columns()];
    for row in (0..x.rows()).step_by(x.rows().div_ceil(SAMPLED_ROWS)) {
        x.row(row).for_each(|column, value| sizes[column] = sizes[column].max(value.abs()));
    }
    let mut sizes: Vec<_> = sizes.into_iter().zip(0..).filter(|size| size.0 > 0.0).collect();
    sizes.sort_rising(|size| size.0);
    let (largest, column) = sizes.pop()?;
    let typical = sizes.get(sizes.len().saturating_sub(1) / 2)?.0;
    (largest > OUTSIZED * typical).then(|| {
        format!(
            "{} has values near {largest:.1e} beside columns near {typical:.1e}, so it drowns them \
             out; scale the columns, or drop that one",
            samples.describe_column(column)
        )
    })
}
