//! The whole Gram matrix of a few dear strings, computed once before an SVM is fitted.
//!
//! Most such strings end up as support vectors, so half of the matrix is less work than the rows
//! that the solver would ask for.

use std::sync::Arc;

use mercer_simd::Function;

use crate::context::Context;
use crate::data::all_rows;
use crate::gram::stored::{Stored, Values};
use crate::gram::{Gram, worth};
use crate::kernel::Node;
use crate::{Kernel, Result, Samples};

const MOST_ROWS: usize = 4096;
/// From this many cycles a value, a few strings are enough to fill a panel.
const NARROW_PANELS_FROM: f64 = 20_000.0;

/// `gram`, which is `kernel`'s on `samples`, stored if that pays. It then comes out of the budget.
pub(crate) fn store_dear_strings(
    gram: Arc<dyn Gram>,
    (kernel, samples): (&Kernel, &Samples),
    context: &mut Context,
) -> Result<Arc<dyn Gram>> {
    let (rows, bytes) = (samples.rows(), Values::bytes(samples.rows()));
    let suits = kernel.any(&Node::reads_text) && !kernel.any(&Node::is_user);
    let pays = worth::storing(gram.as_ref(), rows);
    if !(suits && pays && rows <= MOST_ROWS && bytes <= context.memory / 2) {
        return Ok(gram);
    }
    // A panel takes as long as its longest string.
    let mut order = all_rows(rows);
    let length = |&row: &u32| samples.texts().iter().map(move |text| text.row(row as usize).len());
    order.sort_by_key(|row| length(row).sum::<usize>());
    let lanes = if gram.cost() >= NARROW_PANELS_FROM { 16 } else { 64 };
    let band = rows.div_ceil(24).next_multiple_of(lanes);
    let values = Values::compute_in_order(gram.as_ref(), &order, band, context)?;
    context.memory -= bytes;
    Ok(Arc::new(Stored::new(Arc::new(values), Function::Identity, gram)))
}
