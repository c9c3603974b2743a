//! Small inputs on which SVM solvers are known to go wrong.

use mercer::{ClassWeights, Error, Gamma, Kernel, Matrix, NuSvc, OneClass, Status, Svc, Svr};

use crate::{assert_close, blobs, column, decisions};

const L: [f64; 4] = [0.0, 1.0, 2.0, 3.0];

#[test]
fn a_linear_kernel_far_from_the_origin() {
    for shift in [0.0, 1e5, 1e9] {
        let x = column(&L.map(|value| value + shift));
        let model = Svc::new(Kernel::linear()).c(10.0).fit(&x, &[0, 0, 1, 1]).unwrap();
        assert_close(&decisions(&model, &x), &[-3.0, -1.0, 1.0, 3.0], 2e-3);
    }
}

#[test]
fn rbf_far_from_the_origin() {
    for shift in [0.0, 1e2, 1e4, 1e6, 1e9] {
        let x = column(&L.map(|value| value + shift));
        let model = Svc::new(Kernel::rbf(1.0)).c(10.0).fit(&x, &[0, 1, 0, 1]).unwrap();
        assert_close(&decisions(&model, &x), &[-1.0, 1.0, -1.0, 1.0], 2e-3);
        assert_close(&model.coefficients().to_vec(), &[-1.92545, 2.64675, -2.64675, 1.92545], 1e-5);
    }
}

#[test]
fn rbf_on_groups_far_apart() {
    // 300 groups make the problem large enough for single precision to be considered.
    for groups in [2, 300] {
        let x = column(
            &(0..4 * groups).map(|at| (at / 4) as f64 * 1e7 + L[at % 4]).collect::<Vec<_>>(),
        );
        let y: Vec<f64> = (0..4 * groups).map(|at| [-1.0, 1.0][at % 2]).collect();
        let model = Svc::new(Kernel::rbf(1.0)).c(10.0).fit(&x, &y).unwrap();
        assert_close(&decisions(&model, &x), &y, 2e-3);
    }
}

#[test]
fn the_intercept_without_a_free_vector() {
    let x = column(&L[..3]);
    for c in [1e-3, 1.0, 1e3, 1e10] {
        let model = Svc::new(Kernel::linear()).c(c).fit(&x, &[0, 1, 0]).unwrap();
        assert_close(&decisions(&model, &x), &[-1.0; 3], 2e-3);
        assert_close(&[model.report().objective.unwrap() / c], &[2.0], 1e-6);
    }
}

#[test]
fn a_polynomial_on_a_huge_constant_column() {
    let x = Matrix::from_rows(&[[1.0, 99999.0], [2.0, 99999.0]]).unwrap();
    let model = Svc::new(Kernel::polynomial(2, 0.5, 0.0)).fit(&x, &[0, 1]).unwrap();
    assert_eq!(model.predict(&x).unwrap(), [0, 1]);
}

#[test]
fn a_wild_polynomial_ends_with_a_true_status() {
    let (x, y) = blobs(150, 4, 3, 1);
    let x = Matrix::dense(150, 4, x.to_vec().iter().map(|value| 5.0 + value).collect()).unwrap();
    let model = Svc::new(Kernel::polynomial(7, 4178.0, 0.0)).max_iter(300_000).fit(&x, &y).unwrap();
    let report = model.report();
    assert!(report.status != Status::Converged || report.violation.unwrap() <= 1e-3);
}

#[test]
fn a_polynomial_beyond_the_range_of_f32() {
    let (x, y) = blobs(1200, 2, 2, 2);
    let scaled =
        |gamma: f64, c| Svc::new(Kernel::polynomial(3, gamma, 0.0)).c(c).fit(&x, &y).unwrap();
    let (huge, tame) = (scaled(1e15, 1e-47), scaled(1.0, 1e-2));
    assert_eq!(huge.report().status, Status::Converged);
    assert_close(&decisions(&huge, &x)[..50], &decisions(&tame, &x)[..50], 2e-2);
    let error = Svc::new(Kernel::polynomial(40, 1e15, 0.0)).fit(&x, &y).unwrap_err();
    assert!(error.to_string().contains("scale the columns"), "{error}");
}

#[test]
fn overlapping_classes_with_a_huge_c() {
    let (x, y) = blobs(200, 2, 2, 3);
    let model = Svc::new(Kernel::linear()).c(1e10).fit(&x, &y).unwrap();
    let report = model.report();
    assert_eq!(report.status, Status::Converged, "{report:?}");
    assert!(report.duality_gap.unwrap() < 1e-3 * report.objective.unwrap());
}

#[test]
fn a_hard_margin_on_overlapping_classes() {
    for rows in [200, 3000] {
        let (x, y) = blobs(rows, 3, 2, 3);
        let error = Svc::new(Kernel::linear()).c(f64::INFINITY).fit(&x, &y).unwrap_err();
        assert!(matches!(error, Error::NotSeparable(_)) && error.to_string().contains("finite C"));
    }
    let hard = Svc::new(Kernel::rbf(1.0)).c(f64::INFINITY);
    let error = hard.fit(column(&[0.0, 1.0, 1.0]), &[0, 0, 1]).unwrap_err();
    assert!(error.to_string().contains("rows 1 and 2"), "{error}");
    let (x, y) = blobs(100, 3, 2, 3);
    let model = hard.fit(&x, &y).unwrap();
    assert_eq!(model.report().status, Status::Converged);
    assert_eq!(model.predict(&x).unwrap(), y);
}

#[test]
fn a_thin_margin_beside_a_huge_column_is_not_called_overlap() {
    let row = |at: u32| [1e-4 * f64::from(at % 2), 1e6 * f64::from(at / 2)];
    let x = Matrix::from_rows(&(0..20).map(row).collect::<Vec<_>>()).unwrap();
    let error =
        Svc::new(Kernel::linear()).c(f64::INFINITY).fit(&x, &[[0, 1]; 10].concat()).unwrap_err();
    assert!(error.to_string().starts_with("the classes can be separated"), "{error}");
}

#[test]
fn a_hard_margin_worked_by_hand() {
    // The nearest points are (1, 0) and (3, 0), so w = (1, 0), b = −2 and the objective is ½.
    let x =
        Matrix::from_rows(&[[1.0, 1.0], [1.0, -1.0], [0.0, 0.0], [3.0, 0.0], [5.0, 2.0]]).unwrap();
    let model = Svc::new(Kernel::linear()).c(f64::INFINITY).fit(&x, &[0, 0, 0, 1, 1]).unwrap();
    assert_close(&decisions(&model, &x), &[-1.0, -1.0, -2.0, 1.0, 3.0], 1e-9);
    assert_close(
        &[model.report().objective.unwrap(), model.report().duality_gap.unwrap()],
        &[0.5, 0.0],
        1e-9,
    );
    assert_eq!(model.support().unwrap(), [0, 1, 3]);
    assert_eq!(model.head().decide(&[0.0]), 1, "a decision value of 0 is the positive class");
}

#[test]
fn a_regression_without_support_vectors() {
    let model =
        Svr::new(Kernel::default()).epsilon(1.0).fit(column(&L), &[5.0, 5.1, 5.2, 5.3]).unwrap();
    let model = mercer::Model::from_bytes(&model.to_bytes().unwrap()).unwrap();
    assert_eq!(model.support_vectors().rows(), 0);
    assert_close(&model.predict_values(column(&[0.0, 99.0])).unwrap(), &[5.15; 2], 1e-12);
}

#[test]
fn one_class_with_a_tiny_nu() {
    for rows in [100, 3000] {
        let (x, _) = blobs(rows, 5, 1, 4);
        let verdicts =
            OneClass::new(Kernel::default()).nu(1e-6).fit(&x).unwrap().predict(&x).unwrap();
        assert_eq!(verdicts.iter().filter(|&verdict| *verdict == -1).count(), 0);
    }
}

#[test]
fn an_infeasible_nu_names_the_largest() {
    let (x, y) = (blobs(10, 2, 2, 5).0, [0, 0, 0, 0, 0, 0, 0, 0, 0, 1]);
    let error = NuSvc::new(Kernel::default()).fit(&x, &y).unwrap_err().to_string();
    assert!(error.ends_with("the largest feasible nu is 0.2"), "{error}");
    assert_eq!(
        NuSvc::new(Kernel::default()).nu(0.2).fit(&x, &y).unwrap().report().status,
        Status::Converged
    );
}

#[test]
fn a_column_of_unix_times_is_named() {
    let rows: Vec<_> =
        (0..20).map(|row| [f64::from(row % 2), 1.7e9 + 60.0 * f64::from(row), 0.5]).collect();
    let x = mercer::Samples::from(Matrix::from_rows(&rows).unwrap())
        .with_names(["a", "when", "b"])
        .unwrap();
    let model = Svc::new(Kernel::default()).fit(&x, &[[0, 1]; 10].concat()).unwrap();
    assert!(model.notices()[0].starts_with("column \"when\""), "{:?}", model.notices());
}

#[test]
fn weights_are_repeated_rows() {
    let (x, y) = blobs(40, 3, 3, 6);
    let weights: Vec<f64> = (0..40).map(|row| f64::from(row % 4)).collect();
    let repeats: Vec<u32> = (0..40).flat_map(|row| vec![row; row as usize % 4]).collect();
    let repeated = mercer::Samples::from(&x).select(&repeats);
    let repeated_y: Vec<u32> = repeats.iter().map(|&row| y[row as usize]).collect();
    for kernel in [Kernel::linear(), Kernel::rbf(Gamma::Scale)] {
        let svc = Svc::new(kernel).class_weights(ClassWeights::Balanced);
        let weighted = svc.fit_weighted(&x, &y, &weights).unwrap();
        assert_close(
            &decisions(&weighted, &x),
            &decisions(&svc.fit(&repeated, &repeated_y).unwrap(), &x),
            1e-8,
        );
        assert!(weighted.support().unwrap().iter().all(|row| row % 4 != 0));
    }
}

#[test]
fn a_class_of_weight_zero_is_never_predicted() {
    let (x, weights) = (column(&[0.0, 1.0, 5.0, 6.0, 10.0, 11.0]), [0.0, 0.0, 1.0, 1.0, 1.0, 1.0]);
    let model = Svc::new(Kernel::linear()).fit_weighted(&x, &[0, 0, 1, 1, 2, 2], &weights).unwrap();
    assert_eq!(model.predict(&x).unwrap(), [1, 1, 1, 1, 2, 2]);
}

#[test]
fn a_precomputed_kernel_with_a_zero_weight() {
    let k = Matrix::from_rows(&L.map(|x| L.map(|z| (-(x - z) * (x - z)).exp()))).unwrap();
    let svc = Svc::new(Kernel::precomputed()).c(10.0);
    let model = svc.fit_weighted(&k, &[0, 1, 0, 1], &[0.0, 1.0, 1.0, 1.0]).unwrap();
    assert_close(&decisions(&model, &k), &[1.063, 1.0, -1.0, 1.0], 2e-3);
}

#[test]
fn bad_input_is_named() {
    let (x, svc) = (column(&L), Svc::new(Kernel::linear()));
    let message = |result: mercer::Result<mercer::Model>| result.unwrap_err().to_string();
    assert!(message(svc.fit(&x, &["a"; 4])).contains("only one class, \"a\""));
    assert!(message(svc.fit(&x, &[0, 1])).contains("2 labels for 4 rows"));
    assert!(message(svc.fit(column(&[]), &[0; 0])).contains("no rows"));
    assert!(message(svc.fit_weighted(&x, &[0, 0, 1, 1], &[1.0, -1.0, 1.0, 1.0])).contains("row 1"));
    assert!(message(svc.clone().c(0.0).fit(&x, &[0, 0, 1, 1])).starts_with("C must be"));
    assert!(
        message(Svr::new(Kernel::linear()).fit(&x, &[0.0, f64::NAN, 0.0, 0.0])).contains("row 1")
    );
    assert!(
        Matrix::from_rows(&[[0.0, 1.0], [f64::NAN, 0.0]])
            .unwrap_err()
            .to_string()
            .contains("row 1, column 0")
    );
}
