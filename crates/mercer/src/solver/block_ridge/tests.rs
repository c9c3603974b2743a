//! Fits in blocks against exact ridge, by their errors on new rows.

use super::*;
use crate::solver::vectors::dot;
use crate::{Kernel, Matrix, Options, Ridge, Samples, threads};

const ROWS: usize = 1200;
/// It leaves 75 landmarks.
const MOST_STORED: usize = 450;

/// The terms, and the squared error as a multiple of exact ridge's, for a sine of this `frequency`.
fn race(frequency: f64, noise: f64, kernel: &Kernel) -> (Vec<u32>, f64) {
    let mut random = Random::new(0);
    let mut square =
        |rows| Matrix::dense(rows, 2, (0..2 * rows).map(|_| random.uniform()).collect());
    let (x, new) = (square(ROWS).unwrap(), square(300).unwrap());
    let truth = |x: &Matrix, row| {
        5.0 + (frequency * x.row(row).get(0)).sin() * (frequency * x.row(row).get(1)).cos()
    };
    let y: Vec<f64> =
        (0..ROWS).map(|row| truth(&x, row) + noise.sqrt() * random.normal()).collect();
    let (samples, rows, variances) = (Samples::from(&x), all_rows(ROWS), vec![noise; ROWS]);
    let (products, context) =
        (Products { kernel, samples: &samples, rows: &rows }, Context::start(&Options::new()));
    let solve = || {
        let (pace, targets) =
            (Pace::measure(products, MOST_STORED, (None, 0), &context)?, [y.clone()]);
        let mut ridge = BlockRidge::new(products, (&targets, &variances), 1000, pace, &context)?;
        assert!(ridge.solve(1000, &context)?.0.iter().all(|&row| row < 1000));
        ridge.solve(ROWS, &context)
    };
    let on = |count| crate::with_threads(count, || threads::in_pool(solve)).unwrap();
    let (terms, Solution { coefficients, intercepts, report }) = on(1);
    assert_eq!((report.status, &on(3).1.coefficients), (Status::Converged, &coefficients));

    let both = [new.to_vec(), x.select(&terms).to_vec()].concat();
    let k = kernel.gram(Matrix::dense(both.len() / 2, 2, both).unwrap()).unwrap().to_vec();
    let width = new.rows() + terms.len();
    let at = |row: usize| dot(&k[row * width..][new.rows()..width], &coefficients) + intercepts[0];
    let error = |found: Vec<f64>| {
        found.iter().enumerate().map(|(row, f)| (f - truth(&new, row)).powi(2)).sum::<f64>()
    };
    let exact = Ridge::new(kernel.clone()).alpha(noise).fit_intercept(true).fit(&x, &y).unwrap();
    let ratio =
        error((0..new.rows()).map(at).collect()) / error(exact.predict_values(&new).unwrap());
    (terms, ratio)
}

#[test]
fn a_smooth_function_needs_only_the_landmarks() {
    let (terms, ratio) = race(3.0, 0.25, &Kernel::matern(2.5, 0.7));
    assert!(terms == all_rows(75) && ratio < 1.1, "{} {ratio}", terms.len());
}

#[test]
fn fine_detail_gets_terms_of_its_own() {
    let (terms, ratio) = race(30.0, 0.01, &Kernel::matern(1.5, 0.15));
    assert!((400..1100).contains(&terms.len()) && ratio < 1.3, "{} {ratio}", terms.len());
}

#[test]
fn a_deadline_that_has_passed_leaves_the_landmarks() {
    let mut random = Random::new(1);
    let x = Matrix::dense(3000, 1, (0..3000).map(|_| random.normal()).collect()).unwrap();
    let (samples, rows, kernel) = (Samples::from(&x), all_rows(3000), Kernel::rbf(1.0));
    let products = Products { kernel: &kernel, samples: &samples, rows: &rows };
    let (targets, noise, context) = ([x.to_vec()], [0.1; 3000], Context::start(&Options::new()));
    let solved = threads::in_pool(|| {
        let pace = Pace::measure(products, MOST_STORED, (Some(0.0), 0), &context)?;
        BlockRidge::new(products, (&targets, &noise), 3000, pace, &context)?.solve(3000, &context)
    });
    let (terms, solution) = solved.unwrap();
    assert_eq!((terms.len(), solution.report.status), (75, Status::TimeLimit));
}
