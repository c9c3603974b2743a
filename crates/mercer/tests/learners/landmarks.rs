use mercer::{Kernel, LinearSvc, LinearSvr, OneClass, Options, Ridge, Status, Svc, Svr};

use super::*;

#[test]
fn with_every_row_a_landmark_ridge_is_exact() {
    let x = cloud(150, 3, 1);
    for intercept in [false, true] {
        let ridge = Ridge::new(Kernel::rbf(0.5)).alpha(0.1).fit_intercept(intercept);
        let exact = ridge.fit(&x, &wave(&x)).unwrap();
        let approximate = ridge.landmarks(150).fit(&x, &wave(&x)).unwrap();
        assert_close(&scores(&approximate, &x), &scores(&exact, &x), 1e-6);
        assert!(approximate.is_approximate() && !exact.is_approximate());
    }
}

#[test]
fn landmarks_that_span_the_space_solve_the_squared_losses() {
    // A large constant column makes the linear learners' intercept as good as free.
    let (x, linear) = (cloud(20_000, 3, 2), Kernel::linear);
    let (classes, values) = (bands(&x, 2), wave(&x));
    let found = Svc::new(linear()).c(0.01).landmarks(8).tol(1e-12).fit(&x, &classes).unwrap();
    let wanted =
        LinearSvc::new().c(0.01).intercept_scaling(1e3).tol(1e-10).fit(&x, &classes).unwrap();
    assert_close(&scores(&found, &x), &scores(&wanted, &x), 1e-4);

    let found =
        Svr::new(linear()).c(0.01).epsilon(0.3).landmarks(8).tol(1e-12).fit(&x, &values).unwrap();
    let svr = LinearSvr::new().squared_loss(true).c(0.01).epsilon(0.3).intercept_scaling(1e3);
    let wanted = svr.tol(1e-10).fit(&x, &values).unwrap();
    assert_close(&scores(&found, &x), &scores(&wanted, &x), 1e-4);
    assert_close(&[found.report().objective.unwrap()], &[wanted.report().objective.unwrap()], 1e-5);
}

#[test]
fn a_sampled_hessian_still_ends_near_the_optimum() {
    let x = cloud(6000, 4, 3);
    let fit =
        |tol| Svc::new(Kernel::rbf(0.5)).c(10.0).landmarks(120).tol(tol).fit(&x, &bands(&x, 2));
    let (usual, close) = (fit(1e-3).unwrap(), fit(1e-9).unwrap());
    assert_eq!([usual.report().status, close.report().status], [Status::Converged; 2]);
    let excess = usual.report().objective.unwrap() / close.report().objective.unwrap() - 1.0;
    assert!((0.0..2e-3).contains(&excess), "{excess}");
    assert_eq!(usual.support_vectors().rows(), 120);
}

#[test]
fn one_class_flags_the_share_nu_and_agrees_with_the_exact_learner() {
    let x = cloud(2000, 2, 4);
    for nu in [1e-6, 0.1, 0.5, 1.0] {
        let learner = OneClass::new(Kernel::rbf(0.2)).nu(nu);
        let exact = scores(&learner.fit(&x).unwrap(), &x);
        let model = learner.landmarks(60).fit(&x).unwrap();
        assert_eq!(model.report().status, Status::Converged, "{nu}");
        let found = scores(&model, &x);
        let outliers = found.iter().filter(|&&f| f < 0.0).count() as f64;
        assert!(outliers <= nu * 2000.0 && outliers >= nu * 2000.0 - 1.0, "{nu}: {outliers}");
        let differing =
            found.iter().zip(&exact).filter(|(a, b)| (**a < 0.0) != (**b < 0.0)).count();
        assert!(differing < 40, "{nu}: {differing}");
    }
}

#[test]
fn the_seed_chooses_the_landmarks() {
    let x = cloud(200, 2, 5);
    let chosen = |seed| {
        let ridge = Ridge::new(Kernel::default()).landmarks(10).options(Options::new().seed(seed));
        ridge.fit(&x, &wave(&x)).unwrap().support().unwrap().to_vec()
    };
    assert_eq!(chosen(1), chosen(1));
    assert_ne!(chosen(1), chosen(2));
}

#[test]
fn an_invalid_kernel_ends_with_a_warning() {
    let x = cloud(200, 2, 6);
    let model = Svc::new(Kernel::sigmoid(2.0, -1.0)).landmarks(30).fit(&x, &bands(&x, 2)).unwrap();
    assert!(model.notices().iter().any(|notice| notice.contains("not valid on the landmarks")));
}

#[test]
fn settings_that_landmarks_cannot_meet_are_named() {
    let (x, rbf) = (cloud(20, 2, 7), Kernel::default);
    let message = |fitted: mercer::Result<Model>| fitted.unwrap_err().to_string();
    assert!(
        message(Svr::new(rbf()).landmarks(0).fit(&x, &wave(&x))).starts_with("landmarks must be")
    );
    assert!(
        message(Ridge::new(rbf()).alpha(0.0).landmarks(5).fit(&x, &wave(&x))).starts_with("alpha")
    );
    let hard = Svc::new(rbf()).c(f64::INFINITY).landmarks(5);
    assert!(message(hard.fit(&x, &bands(&x, 2))).starts_with("C must be"));
    let hard = Svr::new(rbf()).c(f64::INFINITY).landmarks(5);
    assert!(message(hard.fit(&x, &wave(&x))).starts_with("C must be"));
}

#[test]
fn a_huge_c_on_separable_classes_takes_few_steps() {
    let x = cloud(400, 4, 8);
    let y: Vec<bool> = (0..400).map(|i| x.row(i).get(0) * x.row(i).get(1) > 0.0).collect();
    let model = Svc::new(Kernel::rbf(0.5)).c(1e8).landmarks(150).max_iter(200).fit(&x, &y).unwrap();
    assert_eq!(model.report().status, Status::Converged);
    assert_eq!(model.predict(&x).unwrap(), y);
}
