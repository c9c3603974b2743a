//! Each step of the kernel trick, as a student would check it by hand.

use std::f64::consts::{SQRT_2, TAU};

use mercer::{Error, Kernel, Matrix, Perceptron, Samples, Svc};

use crate::*;

#[test]
fn three_ways_to_25() {
    let (x, k) = (matrix(&[[1.0, 2.0], [3.0, 1.0]]), Kernel::polynomial(2, 1.0, 0.0));
    assert_eq!(k.gram(&x).unwrap().row(0).get(1), 25.0);

    let weighted = k.features(&x).unwrap();
    assert_close(&weighted.to_vec(), &[1.0, 2.0 * SQRT_2, 4.0, 9.0, 3.0 * SQRT_2, 1.0], 1e-15, "Φ");
    assert_close(&products(&weighted)[1..2], &[25.0], 1e-15, "⟨Φ(x), Φ(z)⟩");

    let phi = k.feature_map().ordered(true);
    assert_eq!(phi.names(&x).unwrap(), ["x1*x1", "x1*x2", "x2*x1", "x2*x2"]);
    assert_eq!(phi.apply(&x).unwrap().to_vec(), [1.0, 2.0, 2.0, 4.0, 9.0, 3.0, 3.0, 1.0]);
    assert_eq!(products(&phi.apply(&x).unwrap())[1], 25.0);
}

#[test]
fn a_constant_adds_the_lower_powers() {
    let (x, k) = (matrix(&[[1.0, 2.0], [3.0, 1.0]]), Kernel::polynomial(2, 1.0, 8.0));
    assert_eq!(k.feature_map().names(&x).unwrap(), ["x1^2", "x1*x2", "x2^2", "x1", "x2", "1"]);
    let features = k.features(&x).unwrap();
    assert_close(&features.to_vec()[..6], &[1.0, 2.0 * SQRT_2, 4.0, 4.0, 8.0, 8.0], 1e-15, "Φ");
    assert_close(
        &[products(&features)[1], k.gram(&x).unwrap().row(0).get(1)],
        &[169.0; 2],
        1e-15,
        "13²",
    );
}

/// Points inside and outside an ellipse whose centre is (1, 0.5).
fn ellipse() -> (Matrix, Vec<bool>) {
    let point = |(step, radius): (i32, f64)| {
        let (sin, cos) = (TAU * f64::from(step) / 16.0).sin_cos();
        [1.0 + 2.0 * radius * cos, 0.5 + radius * sin]
    };
    let places = Vec::from_iter((0..16).flat_map(|step| [0.4, 0.8, 1.2, 1.5].map(|r| (step, r))));
    let inside = places.iter().map(|place| place.1 < 1.0).collect();
    (matrix(&Vec::from_iter(places.into_iter().map(point))), inside)
}

#[test]
fn an_off_centre_ellipse_needs_the_constant() {
    let (x, inside) = ellipse();
    let hard = |c| Svc::new(Kernel::polynomial(2, 1.0, c)).c(f64::INFINITY).fit(&x, &inside);
    assert!(matches!(hard(0.0), Err(Error::NotSeparable(_))), "{:?}", hard(0.0));
    assert_eq!(hard(1.0).unwrap().predict(&x).unwrap(), inside);
}

#[test]
fn the_perceptron_learns_xor() {
    let (x, y) = (matrix(&[[0.0, 0.0], [1.0, 1.0], [0.0, 1.0], [1.0, 0.0]]), [0, 0, 1, 1]);
    let predictions = |k| Perceptron::new(kernel(k)).fit(&x, &y).unwrap().predict(&x).unwrap();
    assert_eq!(predictions("poly(degree=2, coef0=1)"), y);
    assert_ne!(predictions("linear()"), y);
}

#[test]
fn only_the_support_vectors_matter() {
    let ((x, y), svc) = (ellipse(), Svc::new(Kernel::rbf(0.5)).c(50.0).tol(1e-9));
    let model = svc.fit(&x, &y).unwrap();
    let support = model.support().unwrap();
    assert!(support.len() < x.rows() / 2);
    let labels = Vec::from_iter(support.iter().map(|&row| y[row as usize]));
    let again = svc.fit(Samples::from(&x).select(support), &labels).unwrap();
    let values = |model: &mercer::Model| model.decision_values(&x).unwrap().to_vec();
    assert_close(&values(&again), &values(&model), 1e-6, "without the other rows");
}

#[test]
fn a_kernel_model_is_the_linear_model_on_its_features() {
    let ((x, y), k) = (ellipse(), Kernel::polynomial(3, 0.5, 1.0));
    let phi = k.features(&x).unwrap();
    let model = Svc::new(k).tol(1e-9).fit(&x, &y).unwrap();
    let linear = Svc::new(Kernel::linear()).tol(1e-9).fit(&phi, &y).unwrap();
    let expected = linear.decision_values(&phi).unwrap().to_vec();
    assert_close(&model.decision_values(&x).unwrap().to_vec(), &expected, 1e-6, "f");
    assert_close(&model.weight_norms().unwrap(), &linear.weight_norms().unwrap(), 1e-6, "‖w‖");
}
