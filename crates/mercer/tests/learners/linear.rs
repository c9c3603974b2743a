use mercer::{ClassWeights, LinearSvc, LinearSvr, Status, Strings};

use super::*;

/// w and then b, for each function.
fn weights_of(model: &Model) -> Vec<f64> {
    let w = model.support_vectors().numbers();
    let rows = w.to_vec();
    rows.chunks(w.columns())
        .zip(model.intercepts())
        .flat_map(|(w, b)| [w, &[*b]].concat())
        .collect()
}

/// Checks by its own sums that the model's objective meets the dual bound that it reports.
#[track_caller]
fn assert_optimal(model: &Model, loss: f64, l1_penalty: bool) {
    let penalty = |w: &f64| if l1_penalty { w.abs() } else { 0.5 * w * w };
    let primal = loss + weights_of(model).iter().map(penalty).sum::<f64>();
    let report = model.report();
    assert_eq!(report.status, Status::Converged);
    assert_close(
        &[report.objective.unwrap() + report.duality_gap.unwrap()],
        &[primal],
        1e-9 * primal,
    );
    assert!(report.duality_gap.unwrap() < 1e-3 * primal, "{report:?}");
}

/// Too large to be solved past `tol`: dense and narrow, dense with zeros, and sparse and wide.
fn larger_sets() -> [Matrix; 3] {
    let thinned = |rows, columns: usize, one_in: usize| {
        let mut random = Random::new(7);
        let value =
            |at| if at % columns < 2 || random.below(one_in) == 0 { random.normal() } else { 0.0 };
        Matrix::dense(rows, columns, (0..rows * columns).map(value).collect()).unwrap()
    };
    [cloud(2500, 8, 1), thinned(4500, 24, 10), as_sparse(&thinned(500, 1100, 25))]
}

#[test]
fn two_rows_match_values_worked_by_hand() {
    // At ±1 both rows lose 1 − w, and b is 0 by symmetry.
    let (x, y) = (column(&[-1.0, 1.0]), [0, 1]);
    let w = |svc: LinearSvc| weights_of(&svc.fit(&x, &y).unwrap());
    assert_close(&w(LinearSvc::new()), &[0.8, 0.0], 1e-12);
    assert_close(&w(LinearSvc::new().squared_loss(false)), &[1.0, 0.0], 1e-10);
    assert_close(&w(LinearSvc::new().squared_loss(false).c(0.1)), &[0.2, 0.0], 1e-10);
    assert_close(&w(LinearSvc::new().l1_penalty(true)), &[0.75, 0.0], 1e-10);
    assert_close(&w(LinearSvc::new().crammer_singer(true).c(0.1)), &[0.4, 0.0], 1e-10);

    let w = |svr: LinearSvr| weights_of(&svr.epsilon(0.5).fit(&x, &[-2.0, 2.0]).unwrap());
    assert_close(&w(LinearSvr::new()), &[1.5, 0.0], 1e-10);
    assert_close(&w(LinearSvr::new().squared_loss(true)), &[1.2, 0.0], 1e-12);
}

#[test]
fn newton_and_dual_descent_reach_one_optimum() {
    for x in larger_sets() {
        let (classes, values, c) = (bands(&x, 2), wave(&x), 0.05);
        for (power, dual) in [(1, false), (1, true), (2, false), (2, true)] {
            let svc = LinearSvc::new().c(c).squared_loss(power == 2).dual(dual).max_iter(100_000);
            let model = svc.fit(&x, &classes).unwrap();
            let slack = |(f, &y): (f64, &u32)| (1.0 - f * (f64::from(y) * 2.0 - 1.0)).max(0.0);
            let slacks = scores(&model, &x).into_iter().zip(&classes).map(slack);
            assert_optimal(&model, slacks.map(|s| c * s.powi(power)).sum(), false);

            let svr = LinearSvr::new().c(c).squared_loss(power == 2).dual(dual).max_iter(100_000);
            let model = svr.epsilon(0.1).fit(&x, &values).unwrap();
            let slack = |(f, y): (f64, &f64)| ((f - y).abs() - 0.1).max(0.0);
            let slacks = scores(&model, &x).into_iter().zip(&values).map(slack);
            assert_optimal(&model, slacks.map(|s| c * s.powi(power)).sum(), false);
        }
    }
}

#[test]
fn the_l1_penalty_is_optimal_and_drops_useless_columns() {
    for x in &larger_sets()[1..] {
        let y = bands(x, 2);
        let model = LinearSvc::new().l1_penalty(true).c(0.05).tol(1e-6).fit(x, &y).unwrap();
        let slack = |(f, &y): (f64, &u32)| (1.0 - f * (f64::from(y) * 2.0 - 1.0)).max(0.0).powi(2);
        let loss: f64 = scores(&model, x).into_iter().zip(&y).map(slack).sum();
        assert_optimal(&model, 0.05 * loss, true);
        let w = weights_of(&model);
        assert!(w[0] > 0.0 && w[1] > 0.0 && w.iter().filter(|&&w| w == 0.0).count() > w.len() / 4);
    }
}

#[test]
fn crammer_singer_is_optimal() {
    let [.., x] = larger_sets();
    let y = bands(&x, 4);
    let model = LinearSvc::new().crammer_singer(true).c(0.05).fit(&x, &y).unwrap();
    let slack = |(f, &y): (&[f64], &u32)| {
        let claims = (0..4).map(|k| f[k] + f64::from(k != y as usize));
        claims.fold(f64::MIN, f64::max) - f[y as usize]
    };
    assert_optimal(
        &model,
        0.05 * scores(&model, &x).chunks(4).zip(&y).map(slack).sum::<f64>(),
        false,
    );
}

#[test]
fn columns_of_very_different_sizes_converge() {
    let x = cloud(200, 3, 3);
    let sizes = [1.0, 1e-2, 1e5].iter().cycle();
    let spread =
        Matrix::dense(200, 3, x.to_vec().iter().zip(sizes).map(|(v, s)| (v + 3.0) * s).collect());
    let spread = spread.unwrap();
    for squared in [false, true] {
        let svc = LinearSvc::new().squared_loss(squared).fit(&spread, &bands(&x, 2)).unwrap();
        let svr = LinearSvr::new().squared_loss(squared).fit(&spread, &wave(&x)).unwrap();
        assert_eq!([svc.report().status, svr.report().status], [Status::Converged; 2]);
    }
}

#[test]
fn intercept_scaling_is_a_constant_column() {
    let (x, y) = (column(&[3.0, 4.0, 5.0, 6.0]), [0, 0, 1, 1]);
    let widened = Matrix::from_rows(&[3.0, 4.0, 5.0, 6.0].map(|value| [value, 10.0])).unwrap();
    let scaled = LinearSvc::new().intercept_scaling(10.0).fit(&x, &y).unwrap();
    let explicit = LinearSvc::new().fit_intercept(false).fit(&widened, &y).unwrap();
    assert_close(&scores(&scaled, &x), &scores(&explicit, &widened), 1e-10);
}

#[test]
fn a_class_weight_counts_in_that_class_s_own_function() {
    let x = cloud(30, 2, 4);
    let y = bands(&x, 3);
    let heavy = LinearSvc::new().class_weights(ClassWeights::Given(vec![(2.into(), 5.0)]));
    let found = weights_of(&heavy.fit(&x, &y).unwrap());
    let by_row: Vec<f64> = y.iter().map(|&class| if class == 2 { 5.0 } else { 1.0 }).collect();
    assert_close(&found[..6], &weights_of(&LinearSvc::new().fit(&x, &y).unwrap())[..6], 1e-10);
    let weighted = LinearSvc::new().fit_weighted(&x, &y, &by_row).unwrap();
    assert_close(&found[6..], &weights_of(&weighted)[6..], 1e-10);
}

#[test]
fn a_class_of_weight_zero_is_the_limit_of_a_light_one() {
    let x = cloud(30, 2, 4);
    for svc in [LinearSvc::new(), LinearSvc::new().l1_penalty(true)] {
        let fit = |weight| {
            let weights = ClassWeights::Given(vec![(1.into(), weight)]);
            weights_of(&svc.clone().class_weights(weights).fit(&x, &bands(&x, 3)).unwrap())
        };
        assert_close(&fit(0.0), &fit(1e-10), 1e-6);
    }
}

#[test]
fn a_huge_column_index_takes_no_memory() {
    let x =
        Matrix::sparse(2_000_000_001, vec![0, 1, 2], vec![3, 2_000_000_000], vec![1.0; 2]).unwrap();
    assert_eq!(LinearSvc::new().fit(&x, &[0, 1]).unwrap().predict(&x).unwrap(), [0, 1]);
}

#[test]
fn limits_and_bad_input_are_reported() {
    let x = cloud(200, 3, 5);
    let y = bands(&x, 2);
    let cut_short = LinearSvc::new().max_iter(1).fit(&x, &y).unwrap();
    assert_eq!(
        (cut_short.report().status, cut_short.report().iterations),
        (Status::IterationLimit, Some(1))
    );
    assert_eq!(LinearSvc::new().tol(1e-300).fit(&x, &y).unwrap().report().status, Status::Stalled);

    let message = |svc: LinearSvc| svc.fit(&x, &y).unwrap_err().to_string();
    assert!(message(LinearSvc::new().c(f64::INFINITY)).starts_with("C must be"));
    assert!(message(LinearSvc::new().intercept_scaling(0.0)).starts_with("intercept_scaling"));
    assert!(
        message(LinearSvc::new().l1_penalty(true).squared_loss(false)).starts_with("loss must be")
    );
    let text = LinearSvc::new().fit(Strings::new(["a", "b"]), &[0, 1]).unwrap_err();
    assert!(text.to_string().contains("numbers only"));
    let huge = LinearSvc::new().fit(column(&[1e200, -1e200]), &[0, 1]).unwrap_err();
    assert!(huge.to_string().contains("scale the columns"));
}
