use mercer::{Kernel, Side, Svc, Svr, Target};

use crate::*;

#[test]
fn a_hard_margin_is_half_the_gap() {
    let x = matrix(&[[0.0, 0.0], [-3.0, -4.0], [3.0, 4.0], [9.0, 12.0]]);
    let (y, svc) = (["a", "a", "b", "b"], |k| Svc::new(k).c(f64::INFINITY).tol(1e-9));
    let model = svc(Kernel::linear()).fit(&x, &y).unwrap();
    assert_close(&model.weights().unwrap().to_vec(), &[0.24, 0.32], 1e-8, "w");

    let gram = Kernel::linear().gram(&x).unwrap();
    let precomputed = svc(Kernel::precomputed()).fit(&gram, &y).unwrap();
    for margins in [model.margins(&x, &y).unwrap(), precomputed.margins(&gram, &y).unwrap()] {
        assert_close(&margins.functional, &[1.0, 3.0, 1.0, 5.0], 1e-8, "functional");
        assert_close(&margins.geometric, &[2.5, 7.5, 2.5, 12.5], 1e-8, "geometric");
        assert_close(&[margins.smallest_geometric()], &[2.5], 1e-8, "the data set's");
        assert_eq!(margins.sides, [Side::On, Side::Outside, Side::On, Side::Outside]);
    }

    let others = model.margins(matrix(&[[0.75, 1.0], [0.75, 1.0]]), &["a", "b"]).unwrap();
    assert_close(&others.slack, &[0.5, 1.5], 1e-8, "slack");
    assert_eq!(others.sides, [Side::Inside, Side::Wrong]);
    assert_refused(model.margins(&x, &["a", "a", "c", "b"]), "row 2");
}

#[test]
fn norm_and_slacks_make_the_primal_objective() {
    let (x, y) = (histograms(60, 3, 1), Vec::from_iter(noise(60, 2).iter().map(|&v| v > 0.0)));
    let model = Svc::new(Kernel::rbf(2.0)).c(3.0).tol(1e-8).fit(&x, &y).unwrap();
    let margins = model.margins(&x, &y).unwrap();
    let primal = 0.5 * margins.weight_norms[0].powi(2) + 3.0 * margins.slack.iter().sum::<f64>();
    assert_close(&[primal], &[model.report().objective.unwrap()], 1e-6, "strong duality");
}

#[test]
fn with_many_classes_a_row_takes_its_nearest_boundary() {
    let (x, y) = (matrix(&[[0.0], [2.0], [3.0], [11.0]]), [0, 1, 1, 2]);
    let model = Svc::new(Kernel::linear()).c(f64::INFINITY).tol(1e-9).fit(&x, &y).unwrap();
    let margins = model.margins(&x, &y).unwrap();
    assert_close(&margins.functional, &[1.0; 4], 1e-8, "functional");
    assert_close(&margins.geometric, &[1.0, 1.0, 2.0, 4.0], 1e-8, "geometric");
}

#[test]
fn a_regression_has_slack_outside_its_tube() {
    let x = matrix(&[[0.0], [1.0]]);
    let model = Svr::new(Kernel::linear()).epsilon(1.0).fit(&x, &[5.0, 5.0]).unwrap();
    let margins = model.margins_for(&x.into(), &Target::Values(matrix(&[[5.5], [2.0]]))).unwrap();
    assert_close(&margins.slack, &[0.0, 2.0], 1e-9, "slack");
}
