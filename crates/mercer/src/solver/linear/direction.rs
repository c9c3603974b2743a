//! The Newton direction: the d that solves (I + Xᵀ D X) d = r, where D holds the curvatures.

use mercer_linalg::{Cholesky, View, add_upper_product};

use super::design::{Design, Line};
use crate::context::Context;
use crate::solver::vectors::{add_scaled, dot};
use crate::{Result, cancel};

/// Whether forming and factorising the Hessian beats conjugate gradients. It also copes with any
/// scaling of the columns, so it is allowed the cost of a good many passes.
pub(super) fn factorising_pays(design: &Design) -> bool {
    let width = design.width() as f64;
    let row_cost = |i| match design.line(i) {
        Line::Dense(_) => width * width / 16.0,
        Line::Sparse(columns, _) => (columns.len() as f64).powi(2) / 2.0,
    };
    let cost = (0..design.rows()).map(row_cost).sum::<f64>() + width.powi(3) / 48.0;
    width <= 1024.0 && cost <= (64.0 * design.values() as f64).max(1e6)
}

/// The upper triangle of Xᵀ D X. Once the job is to stop, it is that of only some of the rows,
/// which still gives a direction of descent.
pub(super) fn loss_hessian(design: &Design, curvatures: &[f64]) -> Vec<f64> {
    let width = design.width();
    design.sum(width * width, &|span, upper| {
        let curved: Vec<usize> = span.filter(|&i| curvatures[i] > 0.0).collect();
        let batches = curved.chunks(256).take_while(|_| !cancel::requested());
        match design.line(0) {
            Line::Sparse(..) => {
                batches.flatten().for_each(|&i| add_sparse(design, i, curvatures[i], upper))
            }
            Line::Dense(_) => {
                let mut block = Vec::new();
                for rows in batches {
                    block.clear();
                    for &i in rows {
                        let root = curvatures[i].sqrt();
                        block.extend(design.line(i).values().iter().map(|value| root * value));
                        block.push(root * design.constant);
                    }
                    let block = View::new(&block, rows.len(), width);
                    add_upper_product(upper, 1.0, block.transposed(), block);
                }
            }
        }
    })
}

/// `None` if rounding has left the Hessian indefinite.
pub(super) fn by_factorising(design: &Design, curvatures: &[f64], r: &[f64]) -> Option<Vec<f64>> {
    let (width, mut hessian) = (design.width(), loss_hessian(design, curvatures));
    // The relative part outweighs the rounding in the sums, where that has swallowed the 1.
    hessian.iter_mut().step_by(width + 1).for_each(|entry| *entry += 1.0 + 1e-14 * *entry);
    let mut direction = r.to_vec();
    Cholesky::new(hessian, width, &mut |_| false).ok()?.solve(&mut direction);
    Some(direction)
}

fn add_sparse(design: &Design, i: usize, curvature: f64, upper: &mut [f64]) {
    let (Line::Sparse(columns, values), width) = (design.line(i), design.width()) else { return };
    for (at, (&j, value)) in columns.iter().zip(values).enumerate() {
        let (row, scale) = (&mut upper[j as usize * width..][..width], curvature * value);
        columns[at..].iter().zip(&values[at..]).for_each(|(&k, v)| row[k as usize] += scale * v);
        row[width - 1] += scale * design.constant;
    }
    upper[width * width - 1] += curvature * design.constant * design.constant;
}

/// Conjugate gradients, until the residual is a tenth of `r`.
pub(super) fn by_iterating(
    design: &Design,
    curvatures: &[f64],
    r: &[f64],
    context: &Context,
) -> Result<Vec<f64>> {
    let curved = |&i: &usize| curvatures[i] > 0.0;
    // Mostly the identity and a little of the diagonal, as Hsia, Chiang and Lin (2018) advise.
    let diagonal = design.sum(r.len(), &|span, sums| {
        span.filter(curved)
            .for_each(|i| design.for_each(i, |j, v| sums[j] += curvatures[i] * v * v));
    });
    let precondition = |residual: &[f64]| -> Vec<f64> {
        residual.iter().zip(&diagonal).map(|(r, d)| r / (1.0 + 0.01 * d)).collect()
    };
    let (mut direction, mut residual) = (vec![0.0; r.len()], r.to_vec());
    let mut search = precondition(&residual);
    let mut size = dot(&residual, &search);
    let enough = 0.01 * size;
    for _ in 0..(2 * r.len()).min(500) {
        context.check_observer()?;
        if size <= enough || context.out_of_time() {
            break;
        }
        let mut image = design.weighted_sum(|i| {
            if curved(&i) { curvatures[i] * design.score(i, &search) } else { 0.0 }
        });
        add_scaled(&mut image, 1.0, &search);
        let step = size / dot(&search, &image);
        add_scaled(&mut direction, step, &search);
        add_scaled(&mut residual, -step, &image);
        let mut next = precondition(&residual);
        let next_size = dot(&residual, &next);
        add_scaled(&mut next, next_size / size, &search);
        (search, size) = (next, next_size);
    }
    Ok(direction)
}
