//! The fused gradient against finite differences, and the learned terms against their kernels.

use super::*;
use crate::data::all_rows;
use crate::random::Random;

const SHAPES: &[Shape] =
    &[Shape::Linear, Shape::Additive, Shape::Manhattan, Shape::Rough, Shape::Smooth];
const ROWS: usize = 24;

/// Calls `test` with a kernel whose every parameter has been moved at random.
fn with_learned_kernel(
    objective: Objective,
    outputs: usize,
    test: impl FnOnce(LearnedKernel, &[u32]),
) {
    let mut random = Random::new(3);
    let x = Matrix::dense(ROWS, 3, (0..3 * ROWS).map(|_| random.normal()).collect()).unwrap();
    let column = |j| (0..ROWS).map(|row| x.row(row).get(j)).collect();
    let axes: Vec<_> = (0..3).filter_map(|j| Axis::new(j, column(j), 1.0)).collect();
    let targets: Vec<Vec<f64>> =
        (0..outputs).map(|_| (0..ROWS).map(|_| random.normal()).collect()).collect();
    let labelled = if objective == Objective::Softmax { ROWS as u32 } else { 0 };
    let classes: Vec<u32> = (0..labelled).map(|row| row % outputs.max(2) as u32).collect();
    let weights: Vec<f64> = (0..ROWS).map(|_| 0.5 + random.uniform()).collect();
    let problem = Problem {
        numbers: &x,
        axes: &axes,
        given: &[],
        targets: &targets,
        classes: &classes,
        weights: &weights,
    };
    let priors = Priors { overall: 0.0, column: 0.0, segment: 0.0, map: 0.0 };
    let mut learned = LearnedKernel::new(
        problem,
        &all_rows(ROWS),
        Method { objective, shapes: SHAPES, factor: 0.4, priors },
        Isa::current(),
    );
    learned
        .groups()
        .flat_map(|group| &mut group.values)
        .for_each(|value| *value += 0.2 * random.normal());
    test(learned, &all_rows(ROWS));
}

/// The log loss of predictions from ridge fits that each truly leave one row out.
fn loss_by_refitting(learned: &LearnedKernel, rows: &[u32]) -> f64 {
    let Problem { numbers, targets, classes, weights, .. } = learned.problem;
    let (mut workspace, noise) = (Workspace::default(), learned.noise());
    learned.compare(rows, &locate(&learned.problem, rows), &mut workspace).unwrap();
    let k =
        Matrix::dense(ROWS, ROWS, workspace.kernel.iter().map(|&k| k.into()).collect()).unwrap();
    let (y, link) =
        ((0..ROWS).map(|row| Vec::from_iter(targets.iter().map(|y| y[row]))), &learned.link.values);
    let y = Matrix::from_rows(&Vec::from_iter(y)).unwrap();
    let loss = |row: usize| {
        let others =
            Vec::from_iter((0..numbers.rows()).map(|at| f64::from(at != row) / noise(weights[at])));
        let ridge = crate::Ridge::new(Kernel::precomputed()).fit_intercept(true);
        let fitted =
            ridge.fit_many(&k, &y, Some(&others)).unwrap().predict_values(k.select(&[row as u32]));
        let mut probabilities = Vec::from_iter(
            fitted.unwrap().iter().zip(&link[1..]).map(|(f, b)| link[0].exp() * f + b),
        );
        to_probabilities(&mut probabilities);
        -weights[row] * probabilities[classes[row] as usize].ln()
    };
    (0..ROWS).map(loss).sum::<f64>() / ROWS as f64
}

/// The negative log likelihood of the targets, less a constant, under a flat prior on the intercept.
fn loss_by_factorising(learned: &LearnedKernel, rows: &[u32]) -> f64 {
    let Problem { targets, weights, .. } = learned.problem;
    let (mut workspace, noise) = (Workspace::default(), learned.noise());
    learned.compare(rows, &locate(&learned.problem, rows), &mut workspace).unwrap();
    let mut k: Vec<f64> = workspace.kernel.iter().map(|&k| f64::from(k) + 1e6).collect();
    k.iter_mut().step_by(ROWS + 1).zip(weights).for_each(|(k, &weight)| *k += noise(weight));
    let factor = mercer_linalg::Cholesky::new(k, ROWS, &mut |_| false).unwrap();
    let mut y = targets[0].clone();
    factor.solve_lower(&mut y);
    y.iter().zip(factor.diagonal()).map(|(y, l)| y * y / 2.0 + l.ln()).sum::<f64>() / ROWS as f64
}

fn assert_is_slope_of(
    loss: fn(&LearnedKernel, &[u32]) -> f64,
    mut learned: LearnedKernel,
    rows: &[u32],
) {
    let positions = locate(&learned.problem, rows);
    let gradient =
        learned.gradient(rows, &positions, &mut [], &mut Workspace::default()).unwrap().unwrap();
    let (count, step) = (gradient.len(), 0.02);
    // Every fifth parameter, and all those of the last map, the noise and the link.
    for at in (0..count).filter(|at| at % 5 == 0 || at + 14 >= count) {
        let mut moved = |by: f64| {
            *learned.groups().flat_map(|group| &mut group.values).nth(at).unwrap() += by;
            loss(&learned, rows)
        };
        let slope = (moved(step) - moved(-2.0 * step)) / (2.0 * step);
        moved(step);
        let found = gradient[at];
        assert!((slope - found).abs() < 1e-4 + 0.02 * slope.abs(), "{at}: {slope} {found}");
    }
}

#[test]
fn the_gradient_is_that_of_leaving_each_row_out() {
    with_learned_kernel(Objective::Softmax, 3, |learned, rows| {
        assert_is_slope_of(loss_by_refitting, learned, rows)
    });
}

#[test]
fn the_gradient_is_that_of_the_marginal_likelihood() {
    with_learned_kernel(Objective::Likelihood, 1, |learned, rows| {
        assert_is_slope_of(loss_by_factorising, learned, rows)
    });
}

#[test]
fn the_kernel_is_the_one_that_was_learned() {
    with_learned_kernel(Objective::Squares, 1, |learned, rows| {
        let mut workspace = Workspace::default();
        learned.compare(rows, &locate(&learned.problem, rows), &mut workspace).unwrap();
        let exact = learned.kernel().unwrap().gram(learned.problem.numbers).unwrap().to_vec();
        // The additive term is the same only up to a function of each row, which distances lack.
        let apart = |k: &dyn Fn(usize) -> f64, at: usize| {
            k(at / ROWS * (ROWS + 1)) + k(at % ROWS * (ROWS + 1)) - 2.0 * k(at)
        };
        for at in 0..ROWS * ROWS {
            let (learned, built) =
                (apart(&|at| workspace.kernel[at].into(), at), apart(&|at| exact[at], at));
            assert!((learned - built).abs() < 1e-3, "{learned} {built}");
        }
    });
}

#[test]
fn a_site_matches_the_moments_of_its_label() {
    for (sign, mean, variance) in [(1.0, 0.3, 0.8), (-1.0, 2.0, 0.2), (1.0, -1.0, 3.0f64)] {
        let grid = || (-6000..6000).map(|step| mean + variance.sqrt() * f64::from(step) / 1000.0);
        let density = |f: f64| {
            (-(f - mean).powi(2) / (2.0 * variance)).exp() * libm::erfc(-sign * f / 2f64.sqrt())
        };
        let moment = |power| {
            grid().map(|f| f.powi(power) * density(f)).sum::<f64>()
                / grid().map(density).sum::<f64>()
        };
        let site = Site::new(sign, mean, variance);
        let spread = 1.0 / (1.0 / variance + 1.0 / site.noise);
        assert!((spread * (mean / variance + site.target / site.noise) - moment(1)).abs() < 1e-5);
        assert!((spread - (moment(2) - moment(1).powi(2))).abs() < 1e-5);
    }
}
