//! Single precision against the plain definition in f64, where some rows are far longer than others.

use mercer::internal::Random;
use mercer::{Kernel, Matrix, Model, Status, Svc};

use crate::{blobs, decisions};

const ROWS: usize = 1500;
const COLUMNS: usize = 8;
const TOL: f64 = 1e-3;

type Plain = fn(&[f64], &[f64]) -> f64;

fn dot(x: &[f64], z: &[f64]) -> f64 {
    x.iter().zip(z).map(|(x, z)| x * z).sum()
}

fn rbf(x: &[f64], z: &[f64]) -> f64 {
    (-0.25 * x.iter().zip(z).map(|(x, z)| (x - z) * (x - z)).sum::<f64>()).exp()
}

fn cubic(x: &[f64], z: &[f64]) -> f64 {
    (dot(x, z) / 8.0 + 1.0).powi(3)
}

/// Kernels whose errors follow the length of a row, alone and inside each rule of the algebra.
fn kernels() -> Vec<(Kernel, Plain)> {
    let texts: [(&str, Plain); 6] = [
        ("P", cubic),
        ("rbf(gamma=0.25) + 0.5 * P", |x, z| rbf(x, z) + 0.5 * cubic(x, z)),
        ("P * (rbf(gamma=0.25) + 1)", |x, z| cubic(x, z) * (rbf(x, z) + 1.0)),
        ("(0.125 * linear() + 1) ^ 3", cubic),
        ("on(P, 1, 2, 3, 4, 5, 6, 7)", |x, z| cubic(&x[..7], &z[..7])),
        ("sigmoid(gamma=0.01)", |x, z| (0.01 * dot(x, z)).tanh()),
    ];
    let parse = |text: &str| text.replace('P', "poly(degree=3, gamma=0.125, coef0=1)").parse();
    texts.into_iter().map(|(text, plain)| (parse(text).unwrap(), plain)).collect()
}

/// Noisy classes, with one row that is `factor` times as long as the rest and on the wrong side.
fn with_one_long_row(factor: f64) -> (Vec<f64>, Vec<u32>) {
    let mut random = Random::new(6);
    let mut x: Vec<f64> = (0..ROWS * COLUMNS).map(|_| random.normal()).collect();
    let mut y: Vec<u32> =
        x.chunks(COLUMNS).map(|row| u32::from(row[0] + 4.0 * random.normal() > 0.0)).collect();
    x[777 * COLUMNS..][..COLUMNS].iter_mut().for_each(|value| *value *= factor);
    y[777] = u32::from(x[777 * COLUMNS] < 0.0);
    (x, y)
}

fn matrix(values: &[f64]) -> Matrix {
    Matrix::dense(values.len() / COLUMNS, COLUMNS, values.to_vec()).unwrap()
}

/// Each training row's coefficient.
fn coefficients(model: &Model) -> Vec<f64> {
    let (mut beta, support) = (vec![0.0; ROWS], model.support().unwrap());
    model.coefficients().row(0).for_each(|at, c| beta[support[at] as usize] = c);
    beta
}

/// Σ βᵢ k(xᵢ, `row`), and the sum of its terms' sizes.
fn plain_sum(plain: Plain, x: &[f64], beta: &[f64], row: &[f64]) -> (f64, f64) {
    let terms = x.chunks(COLUMNS).zip(beta).filter(|term| *term.1 != 0.0);
    terms.map(|(z, c)| c * plain(row, z)).fold((0.0, 0.0), |(a, b), t| (a + t, b + t.abs()))
}

/// Checks the optimality conditions and every training row's decision value.
fn check_fit(kernel: &Kernel, plain: Plain, x: &[f64], y: &[u32]) {
    let model = Svc::new(kernel.clone()).c(0.25).fit(matrix(x), y).unwrap();
    assert_eq!(model.report().status, Status::Converged, "{kernel}");
    assert!(model.support().unwrap().len() >= 1000, "{kernel} would not use single precision");
    let (beta, found) = (coefficients(&model), decisions(&model, &matrix(x)));
    let (mut highest, mut lowest) = (f64::NEG_INFINITY, f64::INFINITY);
    for (at, row) in x.chunks(COLUMNS).enumerate() {
        let (sum, sign) = (plain_sum(plain, x, &beta, row).0, 2.0 * f64::from(y[at]) - 1.0);
        let error = (found[at] - sum - model.intercepts()[0]).abs();
        assert!(error <= TOL, "{kernel} is off by {error} on row {at}");
        if beta[at] < (0.25 * sign).max(0.0) - 1e-12 {
            highest = highest.max(sign - sum);
        }
        if beta[at] > (0.25 * sign).min(0.0) + 1e-12 {
            lowest = lowest.min(sign - sum);
        }
    }
    assert!(highest - lowest <= TOL, "{kernel} violates by {}", highest - lowest);
}

#[test]
fn a_long_row_is_converged_and_predicted_in_double() {
    let (x, y) = with_one_long_row(10.0);
    for (kernel, plain) in kernels() {
        check_fit(&kernel, plain, &x, &y);
    }
}

#[test]
fn a_training_cell_beyond_single_precision_spoils_no_residual() {
    let (mut x, y) = with_one_long_row(1.0);
    x.iter_mut().step_by(3).for_each(|value| *value = 0.0);
    x[777 * COLUMNS] = 1e39;
    let (sigmoid, plain) = kernels().pop().unwrap();
    check_fit(&sigmoid, plain, &x, &y);
}

#[test]
fn a_far_row_gets_the_value_that_double_precision_holds() {
    let (x, y) = with_one_long_row(1.0);
    let mut new = x[..6 * COLUMNS].to_vec();
    for (row, cell) in new.chunks_mut(COLUMNS).zip([1.0, 30.0, 1e3, 1e9, 1e20, 1e39]) {
        row[1] = cell;
    }
    for (kernel, plain) in kernels().into_iter().chain([(Kernel::rbf(0.25), rbf as Plain)]) {
        let model = Svc::new(kernel.clone()).c(0.25).fit(matrix(&x), &y).unwrap();
        let (beta, found) = (coefficients(&model), decisions(&model, &matrix(&new)));
        for (row, &found) in new.chunks(COLUMNS).zip(&found) {
            let (sum, size) = plain_sum(plain, &x, &beta, row);
            let error = (found - sum - model.intercepts()[0]).abs();
            assert!(error <= TOL + 1e-13 * size, "{kernel} is off by {error} at {}", row[1]);
            assert_eq!(decisions(&model, &matrix(row)), [found], "a row depends on its batch");
        }
    }
}

#[test]
fn classes_from_rough_sums_are_those_of_the_decision_values() {
    for classes in [2, 4] {
        let (x, y) = blobs(2400, 24, classes, 3);
        let y: Vec<u32> =
            y.iter().zip(0..).map(|(y, row)| (y + u32::from(row % 5 == 0)) % classes).collect();
        let model = Svc::new(Kernel::rbf(0.04)).fit(&x, &y).unwrap();
        assert!(model.support_vectors().rows() >= 1000);
        // Rows that close in on the boundary between two training rows, from both sides.
        let label =
            |row: &[f64]| model.predict_indices(Matrix::from_rows(&[row]).unwrap()).unwrap()[0];
        let (values, mut rows, mut wanted) = (x.to_vec(), Vec::new(), Vec::new());
        for pair in values.chunks(48).take(20) {
            let mut ends = [pair[..24].to_vec(), pair[24..].to_vec()];
            let first = label(&ends[0]);
            for _ in 0..25 {
                let middle: Vec<f64> =
                    ends[0].iter().zip(&ends[1]).map(|(a, b)| a.midpoint(*b)).collect();
                wanted.push(label(&middle));
                ends[usize::from(wanted.last() != Some(&first))].clone_from(&middle);
                rows.push(middle);
            }
        }
        assert_eq!(model.predict_indices(Matrix::from_rows(&rows).unwrap()).unwrap(), wanted);
    }
}
