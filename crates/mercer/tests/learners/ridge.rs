use mercer::{ClassWeights, Kernel, Options, Ridge, RidgeClassifier, Status};

use super::*;

const GAMMA: f64 = 0.5;

fn rbf() -> Ridge {
    Ridge::new(Kernel::rbf(GAMMA))
}

fn kernel_value(x: &[f64], z: &[f64]) -> f64 {
    (-GAMMA * x.iter().zip(z).map(|(a, b)| (a - b) * (a - b)).sum::<f64>()).exp()
}

/// The optimum has wᵢ (yᵢ − f(xᵢ)) = α βᵢ, and Σ βᵢ = 0 with an intercept. This checks both by
/// plain sums, on up to 100 rows.
#[track_caller]
fn assert_optimal(model: &Model, x: &Matrix, (y, weights): (&[f64], &[f64]), alpha: f64, tol: f64) {
    let values = x.to_vec();
    let rows: Vec<&[f64]> = values.chunks(x.columns()).collect();
    let mut beta = vec![0.0; x.rows()];
    model.coefficients().row(0).for_each(|j, c| beta[model.support().unwrap()[j] as usize] = c);
    for i in (0..x.rows()).step_by(x.rows().div_ceil(100)) {
        let sum: f64 = rows.iter().zip(&beta).map(|(z, c)| c * kernel_value(rows[i], z)).sum();
        assert_close(&[weights[i] * (y[i] - sum - model.intercepts()[0])], &[alpha * beta[i]], tol);
    }
    assert!(model.intercepts()[0] == 0.0 || beta.iter().sum::<f64>().abs() < 1e-8);
    assert_eq!(model.report().status, Status::Converged);
}

#[test]
fn two_rows_match_a_solve_by_hand() {
    // K + I = [[2, 2], [2, 5]], whose inverse is [[5, −2], [−2, 2]] / 6.
    let model = Ridge::new(Kernel::linear()).fit(column(&[1.0, 2.0]), &[1.0, 4.0]).unwrap();
    assert_close(&model.coefficients().to_vec(), &[-0.5, 1.0], 1e-12);
}

#[test]
fn every_way_of_solving_reaches_the_optimum() {
    // Rows, columns, α and budget for: a factorisation, iteration for want of memory, iteration
    // because it is quicker, and a factorisation in single precision.
    let cases =
        [(90, 3, 0.1, 0), (400, 3, 0.1, 0), (2100, 2, 10.0, 1 << 30), (2100, 6, 0.01, 1 << 30)];
    for ((rows, columns, alpha, memory), intercept) in
        cases.into_iter().zip([true, true, false, true])
    {
        let x = cloud(rows, columns, 1);
        let y = wave(&x);
        let weights: Vec<f64> =
            (0..rows).map(|i| if i == 5 { 0.0 } else { 1.0 + (i % 3) as f64 }).collect();
        let ridge =
            rbf().alpha(alpha).fit_intercept(intercept).options(Options::new().memory(memory));
        let model = ridge.fit_weighted(&x, &y, &weights).unwrap();
        assert_eq!(model.report().iterations.is_some(), rows > 90);
        assert_optimal(&model, &x, (&y, &weights), alpha, if rows > 90 { 1e-4 } else { 1e-10 });
    }
}

#[test]
fn many_targets_equal_one_at_a_time() {
    let (x, y) = (cloud(300, 3, 2), cloud(300, 3, 3));
    for memory in [0, 1 << 30] {
        let ridge = rbf().fit_intercept(true).tol(1e-10).options(Options::new().memory(memory));
        let alphas = [0.5, 2.0, 0.5];
        let together = scores(&ridge.clone().alphas(&alphas).fit_many(&x, &y, None).unwrap(), &x);
        for (k, alpha) in alphas.into_iter().enumerate() {
            let own = |values: &[f64]| values[k..].iter().step_by(3).copied().collect::<Vec<_>>();
            let alone = ridge.clone().alpha(alpha).fit(&x, &own(&y.to_vec())).unwrap();
            assert_close(&own(&together), &scores(&alone, &x), 1e-7);
        }
    }
}

#[test]
fn leaving_one_out_equals_refitting() {
    let x = cloud(12, 2, 4);
    let (y, weights) = (wave(&x), [1.0, 2.0, 0.0, 0.5].repeat(3));
    for intercept in [false, true] {
        let ridge = rbf().alpha(0.3).fit_intercept(intercept);
        let refit = |row: usize| {
            let mut weights = weights.clone();
            weights[row] = 0.0;
            y[row] - scores(&ridge.fit_weighted(&x, &y, &weights).unwrap(), &x)[row]
        };
        let residuals = ridge.leave_one_out_residuals(&x, &column(&y), Some(&weights)).unwrap();
        assert_close(&residuals.to_vec(), &(0..12).map(refit).collect::<Vec<_>>(), 1e-10);
    }
}

#[test]
fn an_intercept_holds_a_constant_far_from_the_data() {
    let model = rbf().fit_intercept(true).fit(column(&[0.0, 1.0, 2.0, 3.0]), &[100.0; 4]).unwrap();
    assert_eq!(scores(&model, &column(&[1.5, 1e6])), [100.0, 100.0]);
}

#[test]
fn repeated_rows_without_a_penalty_give_least_squares_and_a_warning() {
    let x = column(&[0.0, 0.0, 1.0, 2.0]);
    for intercept in [false, true] {
        let ridge = rbf().alpha(0.0).fit_intercept(intercept);
        let model = ridge.fit_weighted(&x, &[1.0, 5.0, 7.0, 3.0], &[3.0, 1.0, 1.0, 1.0]).unwrap();
        assert_close(&scores(&model, &x), &[2.0, 2.0, 7.0, 3.0], 1e-9);
        assert!(model.notices().iter().any(|notice| notice.contains("singular")));
        let refused = ridge.leave_one_out_residuals(&x, &x, None).unwrap_err();
        assert!(refused.to_string().starts_with("alpha must be"));
    }
    let line = Ridge::new(Kernel::linear()).alpha(0.0).fit_intercept(true);
    let model = line.fit(column(&[0.0, 1.0, 2.0, 3.0]), &[1.0, 3.0, 2.0, 6.0]).unwrap();
    assert_close(&scores(&model, &column(&[0.0, 1.0])), &[0.9, 2.3], 1e-9);
}

#[test]
fn a_singular_matrix_of_hundreds_of_rows_gives_the_least_squares_line() {
    let x = column(&[0.0, 1.0, 2.0, 3.0].repeat(70));
    let line = Ridge::new(Kernel::linear()).alpha(0.0).fit_intercept(true);
    let model = line.fit(x, &[1.0, 3.0, 2.0, 6.0].repeat(70)).unwrap();
    assert_close(&scores(&model, &column(&[0.0, 1.0])), &[0.9, 2.3], 1e-9);
}

#[test]
fn an_invalid_kernel_still_solves_the_equations() {
    let k = Matrix::from_rows(&[[0.0, 2.0], [2.0, 0.0]]).unwrap();
    let model = Ridge::new(Kernel::precomputed()).fit(&k, &[3.0, 0.0]).unwrap();
    assert_close(&model.coefficients().to_vec(), &[-1.0, 2.0], 1e-12);
    assert!(model.notices().iter().any(|notice| notice.contains("not positive definite")));
}

#[test]
fn the_classifier_is_ridge_on_signs() {
    let x = cloud(40, 2, 5);
    let y = bands(&x, 3);
    let signs =
        y.iter().flat_map(|&own| (0..3).map(move |class| if own == class { 1.0 } else { -1.0 }));
    let signs = Matrix::dense(40, 3, signs.collect()).unwrap();
    let weights: Vec<f64> = y.iter().map(|&class| if class == 1 { 3.0 } else { 1.0 }).collect();
    let classifier = RidgeClassifier::new(Kernel::rbf(GAMMA))
        .class_weights(ClassWeights::Given(vec![(1.into(), 3.0)]));
    let ridge = rbf().fit_intercept(true);
    let regressed = ridge.fit_many(&x, &signs, Some(&weights)).unwrap();
    assert_close(&scores(&classifier.fit(&x, &y).unwrap(), &x), &scores(&regressed, &x), 1e-12);
    assert_close(
        &classifier.leave_one_out_residuals(&x, &y, None).unwrap().to_vec(),
        &ridge.leave_one_out_residuals(&x, &signs, Some(&weights)).unwrap().to_vec(),
        1e-12,
    );
}

#[test]
fn bad_settings_are_named() {
    let message =
        |ridge: Ridge| ridge.fit(column(&[0.0, 1.0]), &[0.0, 1.0]).unwrap_err().to_string();
    assert!(message(rbf().alpha(-1.0)).starts_with("alpha must be"));
    assert!(message(rbf().alphas(&[1.0, 2.0])).contains("one for each of the 1 targets"));
    assert!(message(rbf().tol(0.0)).starts_with("tol must be"));
}
