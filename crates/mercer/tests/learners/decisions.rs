//! Thresholds and intervals, and the splits that they are learned on.

use std::time::Duration;

use mercer::internal::Random;
use mercer::{
    AutoClassifier, AutoRegressor, Calibrated, Evaluation, Folds, Kernel, Labels, Learner,
};
use mercer::{Dataset, DatasetBuilder, Table, TableColumn};
use mercer::{LinearSvc, LinearSvr, Matrix, Metric, Model, Options, Ridge, Svc, Svr, Target};

use crate::{assert_close, cloud, column, wave};

/// The mean follows the first column, and the noise is ten times as large where the second is above 0.
fn uneven_noise(rows: usize, seed: u64) -> (Matrix, Vec<f64>) {
    let (x, mut random) = (cloud(rows, 2, seed), Random::new(seed + 100));
    let noise = |row| if x.row(row).get(1) > 0.0 { 1.0 } else { 0.1 };
    let y = (0..rows).map(|row| x.row(row).get(0) + noise(row) * random.normal()).collect();
    (x, y)
}

fn values(y: &[f64]) -> Target {
    Target::Values(column(y))
}

fn widths(model: &Model, x: &Matrix) -> Vec<f64> {
    let ends = model.predict_intervals(x, 0.9).unwrap().to_vec();
    ends.chunks(2).map(|ends| ends[1] - ends[0]).collect()
}

#[test]
fn intervals_cover_and_are_wider_where_the_noise_is() {
    let ((x, y), (new_x, new_y)) = (uneven_noise(500, 1), uneven_noise(2000, 2));
    let learners: [Learner; 2] = [Svr::new(Kernel::default()).into(), LinearSvr::new().into()];
    for learner in learners {
        let model = Calibrated::new(learner).fit_rows(&x, &values(&y), None).unwrap();
        let found = Evaluation::of(&model, &new_x, &values(&new_y)).unwrap();
        assert_close(&[found.coverage().unwrap()], &[0.9], 0.04);
        // Intervals of one width would have to be 2 × 1.28 wide.
        assert!(found.mean_width().unwrap() < 2.4, "{:?}", found.mean_width());
        let probes = Matrix::from_rows(&[[0.0, -1.0], [0.0, 1.0]]).unwrap();
        let found = widths(&model, &probes);
        assert!(found[1] > 3.0 * found[0], "{found:?}");
        assert_eq!(widths(&Model::from_bytes(&model.to_bytes().unwrap()).unwrap(), &probes), found);
    }
}

#[test]
fn few_rows_give_the_order_statistic_of_their_errors() {
    // On a column of zeros ridge predicts 0, so the errors are the targets.
    let (x, y) = (column(&[0.0; 9]), [5.0, -1.0, 2.0, -8.0, 3.0, 9.0, 4.0, -6.0, 7.0]);
    let ridge = Ridge::new(Kernel::linear()).fit_intercept(false);
    let model = Calibrated::new(ridge).fit_rows(&x, &values(&y), None).unwrap();
    let interval = |coverage| model.predict_intervals(column(&[0.0]), coverage).map(|e| e.to_vec());
    assert_eq!(interval(0.5).unwrap(), [-5.0, 5.0]);
    assert_eq!(interval(0.51).unwrap(), [-6.0, 6.0]);
    assert_eq!(interval(0.9).unwrap(), [-9.0, 9.0]);
    assert!(interval(0.95).unwrap_err().to_string().contains("errors of 19 held-out rows"));
    assert!([0.0, 1.0, f64::NAN].into_iter().all(|coverage| interval(coverage).is_err()));
}

#[test]
fn only_grouped_folds_give_intervals_that_hold_for_new_groups() {
    // Each group sits at its own point, and has an offset that only its own rows give away.
    let sites = |seed| {
        let (places, mut random) = (cloud(60, 4, seed), Random::new(seed + 100));
        let offsets: Vec<f64> = (0..60).map(|_| random.normal()).collect();
        let x = (0..240).flat_map(|row| places.to_vec()[row / 4 * 4..][..4].to_vec()).collect();
        let y: Vec<f64> = (0..240).map(|row| offsets[row / 4] + 0.05 * random.normal()).collect();
        (Matrix::dense(240, 4, x).unwrap(), values(&y))
    };
    let ((x, y), (new_x, new_y)) = (sites(1), sites(2));
    let coverage = |folds| {
        let ridge = Ridge::new(Kernel::rbf(5.0)).alpha(0.01);
        let model = Calibrated::new(ridge).folds(folds).fit_rows(&x, &y, None).unwrap();
        Evaluation::of(&model, &new_x, &new_y).unwrap().coverage().unwrap()
    };
    assert!(coverage(Folds::shuffled(240, 5, 0).unwrap()) < 0.4);
    let groups = Labels::new((0..240).map(|row| row / 4));
    assert!(coverage(Folds::grouped(&groups, 5, 0).unwrap()) > 0.8);
}

fn rare_class(rows: usize, seed: u64) -> (Matrix, Labels) {
    let (x, mut random) = (cloud(rows, 2, seed), Random::new(seed + 100));
    let y = Labels::new((0..rows).map(|row| x.row(row).get(0) + 1.2 * random.normal() > 2.0));
    (x, y)
}

#[test]
fn a_threshold_chosen_for_a_metric_raises_it_on_new_rows() {
    let ((x, y), (new_x, new_y)) = (rare_class(800, 1), rare_class(1000, 2));
    let (y, new_y, metric) = (Target::Classes(y), Target::Classes(new_y), Metric::BalancedAccuracy);
    let score =
        |model: &Model| Evaluation::of(model, &new_x, &new_y).unwrap().score(metric).unwrap();
    let auto = AutoClassifier::new().folds(Folds::shuffled(800, 2, 0).unwrap());
    let svc = Svc::new(Kernel::linear());
    for learner in [Learner::from(LinearSvc::new()), auto.into(), svc.into()] {
        let is_hinge = matches!(learner, Learner::Svc(_));
        let model = Calibrated::new(learner).threshold(metric).fit_rows(&x, &y, None).unwrap();
        let model = Model::from_bytes(&model.to_bytes().unwrap()).unwrap();
        let threshold = model.threshold().unwrap();
        let probabilities = model.probabilities(&new_x).unwrap().to_vec();
        let reached = probabilities.chunks(2).map(|row| row[1] >= threshold);
        assert!(
            reached.eq(model.predict(&new_x).unwrap().iter().map(|c| *c == model.classes()[1]))
        );
        // The hinge loss all but ignores so rare a class, which leaves a threshold little to do.
        let (chosen, usual) = (score(&model), score(&model.with_threshold(0.5).unwrap()));
        assert!(is_hinge || chosen > usual + 0.08, "{chosen} at {threshold}, and {usual} at 0.5");
    }
}

#[test]
fn a_threshold_needs_two_classes_and_probabilities() {
    let (x, y) = rare_class(60, 1);
    let plain = Svc::new(Kernel::linear()).fit(&x, y.clone()).unwrap();
    assert!(plain.with_threshold(0.3).unwrap_err().to_string().contains("without those"));
    assert!(plain.predict_intervals(&x, 0.9).is_err());
    let three = Labels::new((0..60).map(|row| row % 3));
    let error = AutoClassifier::new().threshold(0.3).fit(&x, three).unwrap_err();
    assert!(error.to_string().contains("there are 3"), "{error}");
    assert!(AutoClassifier::new().threshold(Metric::Auc).fit(&x, y).is_err());
}

#[test]
fn auto_has_intervals_and_keeps_groups_whole() {
    let x = cloud(60, 2, 1);
    let auto = AutoRegressor::new().groups(Labels::new((0..60).map(|row| row % 2)));
    let model = auto.fit(&x, &wave(&x)).unwrap();
    assert!(widths(&model, &x).iter().all(|&width| width > 0.3 && width < 3.0));
    let error = auto.fit(cloud(61, 2, 1), &[1.0; 61]).unwrap_err();
    assert!(error.to_string().contains("each of the 61 rows"), "{error}");
}

#[test]
fn no_time_for_a_fold_is_an_error_that_says_so() {
    let (x, y) = uneven_noise(100, 1);
    let svr =
        Svr::new(Kernel::default()).options(Options::new().time_limit(Duration::from_nanos(1)));
    let error = Calibrated::new(svr).fit_rows(&x, &values(&y), None).unwrap_err();
    assert!(matches!(error, mercer::Error::TimeLimit(_)), "{error}");
}

#[test]
fn an_svm_calibrates_itself_on_whole_groups() {
    // The rows of a patient are nearly alike, and their class says nothing about other patients.
    let mut random = Random::new(5);
    let patients = Vec::from_iter((0..160).map(|row| f64::from(row / 4)));
    let classes = Vec::from_iter((0..40).map(|_| random.below(2) as f64));
    let table = Table::new(vec![
        TableColumn::numbers("x", patients.iter().map(|p| p + 0.01 * random.normal()).collect()),
        TableColumn::numbers("patient", patients.clone()),
        TableColumn::numbers("y", patients.iter().map(|&p| classes[p as usize]).collect()),
    ])
    .unwrap();
    let svc = Svc::new(Kernel::rbf(2000.0)).probability(true);
    let loss = |builder: DatasetBuilder| {
        let data = builder.build().unwrap();
        let own = data.evaluate(&data.fit(svc.clone()).unwrap()).unwrap().score(Metric::LogLoss);
        // Testing on rows of known patients shows how sure the fits within the folds are.
        let folds = Folds::shuffled(160, 2, 0).unwrap();
        let within = data.cross_validate(svc.clone(), &folds).unwrap();
        [own.unwrap(), within.scores(Metric::LogLoss).unwrap().mean()]
    };
    let builder = || Dataset::builder(table.clone()).target("y");
    let shuffled = loss(builder().drop("patient"));
    assert!(shuffled.iter().all(|&loss| loss < 0.2), "{shuffled:?}");
    for whole in [builder().groups("patient"), builder().ordered("patient").drop("patient")] {
        let losses = loss(whole);
        assert!(losses.iter().all(|&loss| loss > 0.3), "{losses:?}");
    }
}
