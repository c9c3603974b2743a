//! Ridge solves (K + αI) β + b = y for any matrix K, or says that it has not.

use mercer::{Kernel, Options, Ridge, Status};

use super::*;

/// More than are factorised whatever the budget.
const ROWS: usize = 300;

fn matrix(entry: impl Fn(f64, usize, usize) -> f64) -> Matrix {
    let x = cloud(ROWS, 2, 1);
    let distance = |i: usize, j: usize| {
        (x.row(i).get(0) - x.row(j).get(0)).hypot(x.row(i).get(1) - x.row(j).get(1))
    };
    let values = (0..ROWS * ROWS).map(|at| (at / ROWS, at % ROWS));
    Matrix::dense(ROWS, ROWS, values.map(|(i, j)| entry(distance(i, j), i, j)).collect()).unwrap()
}

/// A valid kernel with noise under its diagonal alone, which a Cholesky factorisation never reads.
fn unsymmetric() -> Matrix {
    matrix(|d, i, j| (-d * d).exp() + if i > j { 0.05 * ((i * j) as f64).sin() } else { 0.0 })
}

#[test]
fn the_equations_hold_in_any_budget() {
    let y = wave(&cloud(ROWS, 2, 1));
    let weights: Vec<f64> = (0..ROWS).map(|row| 1.0 + (row % 3) as f64).collect();
    for k in [matrix(|d, _, _| (3.0 * d).cos()), matrix(|d, _, _| d), unsymmetric()] {
        // No matrix fits, one in single precision does, and everything does.
        for (bytes, intercept) in [(0, true), (5 * ROWS * ROWS, false), (1 << 30, true)] {
            let ridge = Ridge::new(Kernel::precomputed()).fit_intercept(intercept);
            let ridge = ridge.options(Options::new().memory(bytes));
            let model = ridge.fit_weighted(&k, &y, &weights).unwrap();
            assert_eq!(model.report().status, Status::Converged);
            let (beta, fitted) = (model.coefficients().to_vec(), scores(&model, &k));
            let sums: Vec<f64> = (0..ROWS).map(|i| fitted[i] + beta[i] / weights[i]).collect();
            assert_close(&sums, &y, 1e-4);
            assert!(!intercept || beta.iter().sum::<f64>().abs() < 1e-6);
        }
    }
}

#[test]
fn equations_without_a_solution_are_not_called_converged() {
    // The last row is 0, and its target is not.
    let k = Matrix::from_rows(&[[1.0, 2.0, 0.5], [0.0, 1.0, 3.0], [0.0, 0.0, 0.0]]).unwrap();
    let model = Ridge::new(Kernel::precomputed()).alpha(0.0).fit(&k, &[1.0, 1.0, 1.0]).unwrap();
    assert_eq!(model.report().status, Status::Stalled);
    assert_close(&scores(&model, &k), &[1.0, 1.0, 0.0], 1e-6);
}

#[test]
fn leaving_a_row_out_refuses_a_matrix_that_is_not_symmetric() {
    let ridge = Ridge::new(Kernel::precomputed());
    let refused = ridge.leave_one_out_residuals(unsymmetric(), &column(&[1.0; ROWS]), None);
    assert!(refused.unwrap_err().to_string().contains("symmetric"));
}
