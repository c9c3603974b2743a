//! The learners that learn their own kernel, on problems whose truth is known.

use std::time::Duration;

use mercer::internal::Random;
use mercer::{AutoClassifier, AutoRegressor, Folds, Matrix, Metric, Model, Options, Ridge, Status};

use super::{assert_close, bands, cloud, pick, pick_rows, scores, wave};

fn of_rows(x: &Matrix, function: impl Fn(&dyn Fn(usize) -> f64) -> f64) -> Vec<f64> {
    (0..x.rows()).map(|row| function(&|column| x.row(row).get(column))).collect()
}

fn r2(found: &[f64], truth: &[f64]) -> f64 {
    let mean = truth.iter().sum::<f64>() / truth.len() as f64;
    let missed: f64 = found.iter().zip(truth).map(|(a, b)| (a - b).powi(2)).sum();
    1.0 - missed / truth.iter().map(|y| (y - mean).powi(2)).sum::<f64>()
}

fn leading_columns(model: &Model, count: usize) -> Vec<usize> {
    let mut columns: Vec<_> = model.learned().unwrap().importances.iter().map(|c| c.0).collect();
    columns.truncate(count);
    columns.sort_unstable();
    columns
}

/// One split, where the default for so few rows would be five.
fn last_fifth(rows: usize) -> Folds {
    let (first, end) = (rows as u32 * 4 / 5, rows as u32);
    Folds::from_splits(rows, [((0..first).collect(), (first..end).collect())]).unwrap()
}

fn regressor(rows: usize) -> AutoRegressor {
    AutoRegressor::new().folds(last_fifth(rows))
}

fn classifier(rows: usize) -> AutoClassifier {
    AutoClassifier::new().folds(last_fifth(rows))
}

#[test]
fn a_product_and_a_sine_are_found_among_useless_columns() {
    let truth = |x: &Matrix| of_rows(x, |x| x(3) * x(17) + (2.0 * x(29)).sin());
    let (x, new) = (cloud(800, 40, 1), cloud(300, 40, 2));
    let model = regressor(800).fit(&x, &truth(&x)).unwrap();
    assert_eq!(leading_columns(&model, 3), [3, 17, 29]);
    let score = r2(&scores(&model, &new), &truth(&new));
    assert!(score > 0.9, "{score}");
    assert!((model.learned().unwrap().score - score).abs() < 0.1);
}

#[test]
fn noise_is_not_mistaken_for_a_pattern() {
    let (x, new, y) = (cloud(200, 6, 3), cloud(200, 6, 4), cloud(200, 1, 5).to_vec());
    let model = AutoRegressor::new().fit(&x, &y).unwrap();
    let learned = model.learned().unwrap();
    assert!(!learned.beats_chance && learned.importances.is_empty() && learned.score < 0.03);
    assert!(scores(&model, &new).iter().all(|value| value.abs() < 0.5));
}

#[test]
fn probabilities_are_near_those_that_drew_the_labels() {
    let chances = |x: &Matrix| of_rows(x, |x| 1.0 / (1.0 + (1.0 - 2.0 * x(0)).exp()));
    let (x, new, mut random) = (cloud(700, 3, 6), cloud(300, 3, 7), Random::new(8));
    let y: Vec<bool> = chances(&x).into_iter().map(|chance| random.uniform() < chance).collect();
    let found = classifier(700).fit(&x, &y).unwrap().probabilities(&new).unwrap();
    let miss = |(row, chance): (usize, f64)| (found.row(row).get(1) - chance).abs();
    let mean_miss = chances(&new).into_iter().enumerate().map(miss).sum::<f64>() / 300.0;
    assert!(mean_miss < 0.06, "{mean_miss}");
}

#[test]
fn the_unit_of_the_target_and_of_each_column_changes_nothing() {
    let x = cloud(80, 3, 9);
    let (y, units) = (wave(&x), [1e-9, 1.0, 1e12]);
    let rescaled = x.to_vec().into_iter().zip(units.iter().cycle()).map(|(x, unit)| x * unit);
    let rescaled = Matrix::dense(80, 3, rescaled.collect()).unwrap();
    let in_cents: Vec<f64> = y.iter().map(|y| 1e9 + 1e7 * y).collect();
    let found = scores(&regressor(80).fit(&rescaled, &in_cents).unwrap(), &rescaled);
    let found: Vec<f64> = found.iter().map(|value| (value - 1e9) / 1e7).collect();
    assert_close(&found, &scores(&regressor(80).fit(&x, &y).unwrap(), &x), 0.02);
}

#[test]
fn a_weight_is_so_many_copies_in_any_order() {
    let x = cloud(30, 2, 10);
    let (y, weights) = (wave(&x), Vec::from_iter((0..30).map(|row| f64::from(row % 3))));
    let copies: Vec<usize> = (0..30).rev().flat_map(|row| vec![row; row % 3]).collect();
    let weighted = AutoRegressor::new().fit_weighted(&x, &y, &weights).unwrap();
    let repeated = AutoRegressor::new().fit(pick_rows(&x, &copies), &pick(&y, &copies)).unwrap();
    assert_close(&scores(&weighted, &x), &scores(&repeated, &x), 1e-9);
}

#[test]
fn a_fit_is_repeatable_on_any_number_of_threads() {
    let x = cloud(400, 3, 11);
    let fit = |threads| {
        let model = mercer::with_threads(threads, || classifier(400).fit(&x, &bands(&x, 3)));
        scores(&model.unwrap(), &x)
    };
    assert_eq!(fit(1), fit(3));
}

#[test]
fn a_sum_of_expansions_is_saved_whole_and_explained_in_full() {
    let x = cloud(60, 3, 12);
    let model = classifier(60).metric(Metric::Auc).fit(&x, &bands(&x, 2)).unwrap();
    let opened = Model::from_bytes(&model.to_bytes().unwrap()).unwrap();
    assert_eq!((scores(&opened, &x), opened.learned()), (scores(&model, &x), model.learned()));
    assert_eq!(opened.learned().unwrap().metric, "auc");
    let some = pick_rows(&x, &[0, 1, 2]);
    for (explained, value) in opened.explain(&some).unwrap().iter().zip(scores(&model, &some)) {
        let by_column: f64 = explained.features.iter().map(|feature| feature.share).sum();
        let by_example: f64 = explained.examples.iter().map(|example| example.share).sum();
        let sums = [explained.baseline + by_column, explained.intercept + by_example];
        assert_close(&sums, &[value; 2], 1e-6);
    }
}

#[test]
fn the_learned_kernel_serves_another_learner() {
    let truth = |x: &Matrix| of_rows(x, |x| (3.0 * x(1)).sin());
    let (x, new) = (cloud(150, 6, 13), cloud(100, 6, 14));
    let text = regressor(150).fit(&x, &truth(&x)).unwrap().kernel().to_string();
    let ridge = Ridge::new(text.parse().unwrap()).alpha(1e-3).fit_intercept(true);
    assert!(r2(&scores(&ridge.fit(&x, &truth(&x)).unwrap(), &new), &truth(&new)) > 0.9);
}

#[test]
fn rows_beyond_the_memory_budget_give_nearly_the_same_model() {
    let (x, new) = (cloud(1500, 2, 15), cloud(200, 2, 19));
    let fit =
        |bytes| regressor(1500).options(Options::new().memory(bytes)).fit(&x, &wave(&x)).unwrap();
    let model = fit(1 << 20);
    assert!(model.support_vectors().rows() < 1500 && model.notices().is_empty());
    assert_eq!(model.report().status, Status::Converged);
    assert!(r2(&scores(&model, &new), &scores(&fit(1 << 30), &new)) > 0.99);
}

#[test]
fn few_noisy_rows_of_a_linear_rule_are_not_overfitted() {
    let truth = |x: &Matrix| of_rows(x, |x| x(0) + 0.5 * x(1) - 0.5 * x(2));
    let (x, new, mut random) = (cloud(150, 6, 20), cloud(300, 6, 21), Random::new(22));
    let y: Vec<f64> = truth(&x).iter().map(|y| y + 0.7 * random.normal()).collect();
    let score = r2(&scores(&regressor(150).fit(&x, &y).unwrap(), &new), &truth(&new));
    assert!(score > 0.9, "{score}");
}

#[test]
fn a_time_limit_that_has_passed_still_leaves_a_model() {
    let fit = |x: &Matrix, limit| {
        AutoRegressor::new().options(Options::new().time_limit(limit)).fit(x, &wave(x)).unwrap()
    };
    // The few rows are all fitted, but with a kernel that had no time to be learned.
    for x in [cloud(2000, 2, 16), cloud(20, 2, 16)] {
        let model = fit(&x, Duration::from_nanos(1));
        assert_eq!(model.report().status, Status::TimeLimit);
        assert!(scores(&model, &x).iter().all(|value| value.is_finite()));
    }
    assert_eq!(fit(&cloud(20, 2, 16), Duration::from_hours(1)).report().status, Status::Converged);
}

#[test]
fn the_smallest_and_dullest_tables_are_fitted() {
    let same = Matrix::from_rows(&[[1.0, 2.0]; 6]).unwrap();
    let model = AutoRegressor::new().fit(&same, &[1.0, 2.0, 3.0, 4.0, 5.0, 6.0]).unwrap();
    assert_close(&scores(&model, &same), &[3.5; 6], 0.5);
    let x = cloud(5, 2, 17);
    assert_close(&scores(&AutoRegressor::new().fit(&x, &[7.0; 5]).unwrap(), &x), &[7.0; 5], 1e-9);
    for rows in 2..=5 {
        let x = cloud(rows, 2, 18);
        let model = AutoClassifier::new().fit(&x, &Vec::from_iter(0..rows as u32)).unwrap();
        let chances = model.probabilities(&x).unwrap().to_vec();
        assert_close(&[chances[..rows].iter().sum()], &[1.0], 1e-9);
    }
}
