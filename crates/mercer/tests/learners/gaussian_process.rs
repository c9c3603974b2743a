//! Gaussian processes against values worked by hand, and against the process that made the data.

use std::time::Duration;

use mercer::{Dataset, LearnerKind, Table, TableColumn, with_threads};
use mercer::{GaussianProcessClassifier, GaussianProcessRegressor, Kernel, Options, Status};

use super::*;

#[test]
fn one_row_gives_the_posterior_that_is_worked_by_hand() {
    let fixed =
        GaussianProcessRegressor::new(2.0 * Kernel::rbf(0.5)).optimize(false).normalize_y(false);
    let (x, y, new, k) =
        (column(&[0.0]), column(&[3.0]), column(&[0.0, 1.0]), 2.0 * (-0.5f64).exp());
    // Each gives the row a noise of 1.
    let models = [
        fixed.clone().alpha(1.0).fit(&x, &[3.0]),
        fixed.clone().alpha(4.0).fit_weighted(&x, &[3.0], &[4.0]),
        fixed.fit_many(&x, &y, Some(&[1.0])),
    ];
    for model in models {
        let model = Model::from_bytes(&model.unwrap().to_bytes().unwrap()).unwrap();
        let posterior = model.posterior().unwrap();
        let covariance = [2.0 / 3.0, k / 3.0, k / 3.0, 2.0 - k * k / 3.0];
        assert_close(&scores(&model, &new), &[2.0, k], 1e-12);
        assert_close(&posterior.covariance(&new, 0).unwrap().to_vec(), &covariance, 1e-12);
        assert_close(
            &posterior.variances(&new).unwrap().to_vec(),
            &[covariance[0], covariance[3]],
            1e-12,
        );
        let likelihood = -1.5 - 0.5 * (3.0 * std::f64::consts::TAU).ln();
        assert_close(&[posterior.log_marginal_likelihood()], &[likelihood], 1e-12);

        let draws = posterior.draw(&new, 0, 4000, 1).unwrap().to_vec();
        let products = draws[..4000].iter().zip(&draws[4000..]).map(|(a, b)| (a - 2.0) * (b - k));
        assert_close(&[products.sum::<f64>() / 4000.0], &[covariance[1]], 0.06);
    }
}

#[test]
fn a_table_gets_its_noise_and_intervals_in_its_own_units() {
    let x = cloud(420, 3, 1);
    let y = Vec::from_iter(wave(&x).iter().map(|y| 1000.0 + 50.0 * y));
    let named =
        |(at, name)| TableColumn::numbers(name, (0..120).map(|row| x.row(row).get(at)).collect());
    let mut columns = Vec::from_iter(["a", "b", "idle"].into_iter().enumerate().map(named));
    columns.push(TableColumn::numbers("y", y[..120].to_vec()));
    let builder = Dataset::builder(Table::new(columns).unwrap()).target("y");
    let train = builder.learner(LearnerKind::GaussianProcess).build().unwrap();
    let model = train.fit(GaussianProcessRegressor::new(train.kernel().clone())).unwrap();
    assert_close(&[model.posterior().unwrap().noise_variances()[0].sqrt()], &[10.0], 1.5);

    let new = pick_rows(&x, &Vec::from_iter(120..420));
    let intervals = model.predict_intervals(&new, 0.9).unwrap().to_vec();
    let covered =
        intervals.chunks(2).zip(&y[120..]).filter(|(ends, y)| (ends[0]..ends[1]).contains(y));
    assert_close(&[covered.count() as f64 / 300.0], &[0.9], 0.06);
    let far_along_idle = Matrix::from_rows(&[[0.5, 0.5, -3.0], [0.5, 0.5, 3.0]]).unwrap();
    let ends = scores(&model, &far_along_idle);
    assert_close(&ends[..1], &ends[1..], 5.0);
}

#[test]
fn a_classifiers_weight_of_two_is_a_row_given_twice() {
    let (x, learner) =
        (cloud(30, 2, 2), GaussianProcessClassifier::new(Kernel::rbf(0.5)).optimize(false));
    let (y, rows) = (bands(&x, 3), Vec::from_iter((0..30).chain(0..10)));
    let weights = Vec::from_iter((0..30).map(|row| if row < 10 { 2.0 } else { 1.0 }));
    let weighted = learner.fit_weighted(&x, &y, &weights).unwrap();
    let repeated = learner.fit(pick_rows(&x, &rows), &pick(&y, &rows)).unwrap();
    assert_close(&scores(&weighted, &x), &scores(&repeated, &x), 1e-7);
}

#[test]
fn the_threads_change_nothing() {
    let x = cloud(80, 2, 3);
    let fit =
        || GaussianProcessRegressor::new(Kernel::default()).restarts(1).fit(&x, &wave(&x)).unwrap();
    assert_eq!(scores(&with_threads(1, fit), &x), scores(&with_threads(3, fit), &x));
}

#[test]
fn a_fit_that_is_out_of_time_keeps_the_posterior_of_its_start() {
    let (x, options) = (cloud(20, 2, 4), Options::new().time_limit(Duration::from_nanos(1)));
    let model = GaussianProcessRegressor::new(Kernel::default())
        .options(options)
        .fit(&x, &wave(&x))
        .unwrap();
    assert_eq!(model.report().status, Status::TimeLimit);
    // A machine that is busy enough misses even the deadline after the limit.
    assert!(model.posterior().is_ok() || model.notices()[0].contains("predicts the same"));
}
