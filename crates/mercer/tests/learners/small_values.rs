//! `tol` follows the problem's own scale, so a change of unit changes no model.

use mercer::{Kernel, Learner, LinearSvc, NuSvc, NuSvr, OneClass, Status, Svc, Svr, Target};

use super::*;

/// Above the sizes that are solved far past `tol` in any case, in double and in single precision.
const SIZES: [usize; 2] = [300, 1100];
const SMALL: f64 = 1e-5;

fn times(values: &[f64], factor: f64) -> Vec<f64> {
    values.iter().map(|value| value * factor).collect()
}

fn shrunk(x: &Matrix, factor: f64) -> Matrix {
    Matrix::dense(x.rows(), x.columns(), times(&x.to_vec(), factor)).unwrap()
}

/// A classification in which the intercept alone gets most rows right.
fn uneven_classes(x: &Matrix) -> Target {
    let is_high: Vec<bool> = wave(x).iter().map(|&value| value > 0.5).collect();
    Target::Classes((&is_high).into())
}

/// The decision values of a fit, less their mean, over their largest distance from it.
fn shape(learner: impl Into<Learner>, x: &Matrix, y: &Target) -> Vec<f64> {
    let model = learner.into().fit(x, y, None).unwrap();
    assert_eq!(model.report().status, Status::Converged);
    let values = scores(&model, x);
    let mean = values.iter().sum::<f64>() / values.len() as f64;
    let reach = values.iter().fold(0.0, |most, value| (value - mean).abs().max(most));
    values.iter().map(|value| (value - mean) / reach).collect()
}

#[test]
fn regression_does_not_depend_on_the_unit_of_the_target() {
    let learners: [fn(f64) -> Learner; 2] = [
        |unit| Svr::new(Kernel::rbf(0.5)).c(unit).epsilon(0.1 * unit).into(),
        |unit| NuSvr::new(Kernel::rbf(0.5)).c(unit).into(),
    ];
    for (rows, learner) in SIZES.into_iter().flat_map(|rows| learners.map(|each| (rows, each))) {
        let x = cloud(rows, 2, 1);
        let fit = |unit: f64| {
            let y = Target::Values(column(&times(&wave(&x), unit)));
            let model = learner(unit).fit(&x, &y, None).unwrap();
            assert!(model.parts().expansion.tolerance <= 2e-3 * unit);
            times(&scores(&model, &x), 1.0 / unit)
        };
        assert_close(&fit(SMALL), &fit(1.0), 0.01);
    }
}

#[test]
fn one_class_flags_the_share_nu_whatever_the_size_of_the_kernel() {
    for rows in SIZES {
        let x = cloud(rows, 3, 2);
        // The second is 1 to seven digits.
        for kernel in [1e-9 * Kernel::rbf(0.3), Kernel::rbf(1e-8)] {
            let model = OneClass::new(kernel).nu(0.2).fit(&x).unwrap();
            let flagged = scores(&model, &x).iter().filter(|&&value| value < 0.0).count();
            assert_close(&[flagged as f64 / rows as f64], &[0.19], 0.03);
        }
    }
}

#[test]
fn nu_svc_does_not_depend_on_the_size_of_the_kernel() {
    let x = cloud(300, 2, 3);
    let fit =
        |size: f64| shape(NuSvc::new(size * Kernel::rbf(0.5)).nu(0.3), &x, &uneven_classes(&x));
    assert_close(&fit(1e-9), &fit(1.0), 0.01);
}

#[test]
fn a_small_c_or_kernel_ranks_the_rows_as_a_tight_fit_does() {
    for rows in SIZES {
        let x = cloud(rows, 5, 4);
        let y = uneven_classes(&x);
        let tight = shape(Svc::new(Kernel::rbf(0.2)).c(1e-4).tol(1e-10), &x, &y);
        assert_close(&shape(Svc::new(Kernel::rbf(0.2)).c(1e-7), &x, &y), &tight, 0.01);
        assert_close(&shape(Svc::new(1e-7 * Kernel::rbf(0.2)), &x, &y), &tight, 0.01);
    }
}

#[test]
fn a_landmark_fit_with_a_small_c_is_not_a_constant() {
    let x = cloud(3000, 2, 5);
    let (y, svc) = (uneven_classes(&x), Svc::new(Kernel::rbf(0.5)).c(1e-8).landmarks(40));
    assert_close(&shape(svc.clone(), &x, &y), &shape(svc.tol(1e-9), &x, &y), 0.05);
}

#[test]
fn a_linear_hinge_finds_the_direction_among_small_columns() {
    let x = cloud(4000, 6, 6);
    let (y, x, svc) = (uneven_classes(&x), shrunk(&x, 1e-3), LinearSvc::new().squared_loss(false));
    assert_close(&shape(svc.clone(), &x, &y), &shape(svc.tol(1e-10), &x, &y), 0.02);
}

#[test]
fn problems_of_ordinary_size_stop_at_tol() {
    let x = cloud(300, 2, 7);
    let models = [
        Svc::new(Kernel::rbf(0.5)).c(0.1).fit(&x, &bands(&x, 2)),
        Svr::new(Kernel::rbf(0.5)).fit(&x, &times(&wave(&x), 0.2)),
        OneClass::new(Kernel::rbf(0.5)).fit(&x),
    ];
    models
        .into_iter()
        .for_each(|model| assert_eq!(model.unwrap().parts().expansion.tolerance, 1e-3));
}
