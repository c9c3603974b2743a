//! HSIC from factors K = F Fᵀ and L = G Gᵀ of a few columns each.
//!
//! A smooth kernel on one or two numbers, or any kernel on a few classes, has such a factor to
//! within rounding. Then n² HSIC = ‖Fᵀ H G‖², and a permutation costs n times the two ranks.

use mercer_linalg::{View, add_product, product};

use super::permutation;
use crate::Result;
use crate::context::Context;
use crate::data::all_rows;
use crate::gram::{Gram, Precision, Rows};
use crate::parallel::*;
use crate::solver::vectors::dot;

/// Fewer rows than this are quick either way.
const FEWEST_ROWS: usize = 200;
const MOST_COLUMNS: usize = 400;
/// A product of matrices does about this many terms while the sum over all pairs does one row's.
const SPEED_OF_PRODUCTS: usize = 6;
/// A factor is complete when no k(x, x) has more than this share of the mean one left.
const COMPLETE: f64 = 1e-13;
/// The rows of a factor that are reordered at a time.
const ROWS_PER_PRODUCT: usize = 1024;

/// The HSIC of the first `count` permutations of `n` rows, if both of the valid kernels have factors
/// so narrow that this is the quicker way.
pub(super) fn statistics(
    grams: [&dyn Gram; 2],
    (n, count): (usize, usize),
    context: &Context,
) -> Result<Option<Vec<f64>>> {
    if n < FEWEST_ROWS {
        return Ok(None);
    }
    let affordable = context.memory / (4 * n * size_of::<f64>());
    let most = (SPEED_OF_PRODUCTS * n).isqrt().min(MOST_COLUMNS).min(affordable);
    let Some(f) = centred_factor(grams[0], (n, most), context)? else { return Ok(None) };
    let Some(g) = centred_factor(grams[1], (n, most), context)? else { return Ok(None) };
    let (r, s) = (f.len() / n, g.len() / n);
    let statistic = |number| {
        let (mut cross, mut moved) = (vec![0.0; r * s], Vec::new());
        let order = permutation(n, number, context);
        for (top, order) in (0..).step_by(ROWS_PER_PRODUCT).zip(order.chunks(ROWS_PER_PRODUCT)) {
            moved.clear();
            order.iter().for_each(|&row| moved.extend_from_slice(&g[row as usize * s..][..s]));
            let own = View::new(&f[top * r..][..order.len() * r], order.len(), r);
            add_product(&mut cross, 1.0, own.transposed(), View::new(&moved, order.len(), s));
        }
        context.check().map(|()| dot(&cross, &cross) / (n as f64).powi(2))
    };
    (0..count).into_par_iter().map(statistic).collect::<Result<_>>().map(Some)
}

/// H F, row by row, from a Cholesky factorisation with pivots. `None` if it needs more than `most`
/// columns.
fn centred_factor(
    gram: &dyn Gram,
    (n, most): (usize, usize),
    context: &Context,
) -> Result<Option<Vec<f64>>> {
    let rows = all_rows(n);
    let (packed, mut left) =
        (gram.columns(&rows, Precision::Double)?, gram.diagonal(Rows::Own(&rows))?);
    let (enough, mut columns) = (COMPLETE * left.iter().sum::<f64>() / n as f64, Vec::new());
    loop {
        let (rank, pivot) =
            (columns.len() / n, (0..n).max_by(|&a, &b| left[a].total_cmp(&left[b])));
        let Some(pivot) = pivot.filter(|&pivot| left[pivot] > enough) else { break };
        if rank == most {
            return Ok(None);
        }
        context.check()?;
        let mut column = vec![0.0; n];
        packed.fill(Rows::Own(&rows[pivot..=pivot]), &mut column)?;
        let known: Vec<f64> = columns.iter().skip(pivot).step_by(n).copied().collect();
        let explained = product(View::new(&known, 1, rank), View::new(&columns, rank, n));
        let root = left[pivot].sqrt();
        for ((value, explained), left) in column.iter_mut().zip(explained).zip(&mut left) {
            *value = (*value - explained) / root;
            *left -= *value * *value;
        }
        left[pivot] = 0.0;
        columns.extend(column);
    }
    let (rank, mut by_row) = (columns.len() / n, vec![0.0; columns.len()]);
    for (at, column) in columns.chunks(n).enumerate() {
        let mean = column.iter().sum::<f64>() / n as f64;
        by_row[at..].iter_mut().step_by(rank).zip(column).for_each(|(out, v)| *out = v - mean);
    }
    Ok(Some(by_row))
}
