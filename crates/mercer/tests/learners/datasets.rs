//! From a raw table to a held-out share, a tuned model and its evaluation.

use std::time::Duration;

use mercer::{ColumnRole, Dataset, Error, Evaluation, Folds, Kernel, Labels, LearnerKind, Matrix};
use mercer::{Metric, Model, OneClass, Options, Preparation, Ridge, RidgeClassifier, Scaling};
use mercer::{Svc, Svr, Table, TableColumn, Target, Tuner};

const ROWS: usize = 60;

/// Values in [0, 1) that look random.
fn scattered(salt: f64) -> Vec<f64> {
    (0..ROWS).map(|row| ((row as f64 + salt) * 12.9898).sin().abs() * 437.585 % 1.0).collect()
}

/// Three overlapping kinds of 30, 20 and 10 rows, with columns in very different units.
fn table() -> Table {
    let kind = |row: usize| [0, 0, 0, 1, 1, 2][row % 6];
    let spread = |salt, unit: f64| -> Vec<f64> {
        let each = scattered(salt).into_iter().enumerate();
        each.map(|(row, noise)| unit * (kind(row) as f64 + 2.5 * noise)).collect()
    };
    Table::new(vec![
        TableColumn::numbers("grams", spread(0.5, 1000.0)),
        TableColumn::numbers("metres", spread(99.25, 0.01)),
        TableColumn::text("shop", (0..ROWS).map(|row| Some(["north", "south"][row / 7 % 2]))),
        TableColumn::text("kind", (0..ROWS).map(|row| Some(["a", "b", "c"][kind(row)]))),
    ])
    .unwrap()
}

fn dataset(target: &str) -> Dataset {
    Dataset::builder(table()).target(target).build().unwrap()
}

fn svc() -> Svc {
    Svc::new(Kernel::default())
}

fn values_on(model: &Model, table: &Table) -> Vec<f64> {
    model.decision_values(model.prepare(table).unwrap()).unwrap().to_vec()
}

fn assert_close(found: f64, expected: f64) {
    assert!((found - expected).abs() <= 1e-9 * expected.abs().max(1.0), "{found} {expected}");
}

#[test]
fn a_held_out_share_is_stratified_and_the_same_in_every_release() {
    let (train, test) = dataset("kind").hold_out(0.1, 7).unwrap();
    let Target::Classes(labels) = test.target() else { panic!("the target is text") };
    let count = |class| labels.indices().iter().filter(|&&index| index == class).count();
    assert_eq!([0, 1, 2].map(count), [3, 2, 1]);
    let mut all = [train.table_rows(), test.table_rows()].concat();
    all.sort_unstable();
    assert!(all.into_iter().eq(0..ROWS as u32));
    assert_eq!(test.table_rows(), [11, 24, 32, 38, 39, 52]);
}

#[test]
fn a_model_is_that_of_its_training_rows_prepared_alone() {
    let (train, _) = dataset("kind").hold_out(0.4, 1).unwrap();
    let model = train.fit(svc()).unwrap();

    let rows = table().select(&train.table_rows());
    let preparation = Preparation::learn(&rows, &["kind"], &Kernel::default()).unwrap();
    let by_hand = svc().fit(preparation.prepare(&rows).unwrap(), rows.labels("kind").unwrap());
    let by_hand = by_hand.unwrap().with_preparation(&preparation).unwrap();
    assert_eq!(values_on(&model, &table()), values_on(&by_hand, &table()));
    let in_table = |&at: &u32| train.table_rows()[at as usize];
    assert!(by_hand.support().unwrap().iter().map(in_table).eq(model.support().unwrap().to_vec()));
}

#[test]
fn a_fold_scores_as_a_held_out_share_does_by_every_metric() {
    let learners: [(&str, mercer::Learner); 3] = [
        ("kind", svc().into()),
        ("kind", RidgeClassifier::new(Kernel::default()).into()),
        ("grams", Ridge::new(Kernel::default()).into()),
    ];
    for (target, learner) in learners {
        let data = dataset(target);
        let (train, test) = data.hold_out(0.4, 3).unwrap();
        let folds = Folds::from_splits(ROWS, [(train.table_rows(), test.table_rows())]).unwrap();
        let validation = data.cross_validate(learner.clone(), &folds).unwrap();
        let evaluation = test.evaluate(&train.fit(learner).unwrap()).unwrap();
        assert_eq!(validation.iter().count(), if target == "kind" { 5 } else { 3 });
        for (metric, scores) in validation.iter() {
            assert_close(scores.mean(), evaluation.score(metric).unwrap());
        }
    }
}

#[test]
fn the_auc_of_three_classes_is_the_mean_share_of_pairs_of_rows_in_order() {
    let data = dataset("kind");
    let model = data.fit(svc()).unwrap();
    let (values, labels) = (values_on(&model, &table()), table().labels("kind").unwrap());
    let share_in_order = |(function, [low, high]): (usize, [u32; 2])| {
        let of = |class| -> Vec<f64> {
            let rows = (0..ROWS).filter(|&row| labels.indices()[row] == class);
            rows.map(|row| values[3 * row + function]).collect()
        };
        let (lows, highs) = (of(low), of(high));
        let wins: usize = highs.iter().map(|h| lows.iter().filter(|&l| l < h).count()).sum();
        wins as f64 / (lows.len() * highs.len()) as f64
    };
    let sum: f64 = [[0, 1], [0, 2], [1, 2]].into_iter().enumerate().map(share_in_order).sum();
    assert!(sum < 2.99);
    assert_close(data.evaluate(&model).unwrap().score(Metric::Auc).unwrap(), sum / 3.0);
}

#[test]
fn an_evaluation_matches_labels_by_name_over_any_batches() {
    let x = |values: &[f64]| Matrix::dense(values.len(), 1, values.to_vec()).unwrap();
    let classes = |labels: &[&str]| Target::Classes(Labels::from(labels));
    let model = Svc::new(Kernel::linear()).fit(x(&[-2.0, 2.0]), &["no", "yes"]).unwrap();
    let mut evaluation = Evaluation::new(&model, &[Metric::Accuracy, Metric::F1]);
    evaluation.add(x(&[3.0, -1.0]), &classes(&["yes", "yes"])).unwrap();
    evaluation.add(x(&[-3.0, 1.0, 2.0]), &classes(&["no", "maybe", "yes"])).unwrap();

    let confusion = evaluation.confusion().unwrap();
    assert_eq!((confusion.count(1, 0), confusion.correct(), confusion.unknown()), (1, 3, 1));
    assert_eq!(evaluation.score(Metric::Accuracy), Some(0.6));
    assert_eq!(evaluation.score(Metric::F1), Some(2.0 / 3.0));
    assert_eq!(evaluation.score(Metric::Auc), None);
    assert!(evaluation.add(x(&[1.0]), &classes(&["no", "no"])).is_err());
    assert!(evaluation.add(x(&[1.0]), &Target::Values(x(&[1.0]))).is_err());
    assert_eq!(evaluation.rows(), 5);
}

#[test]
fn columns_are_prepared_for_the_kernel_of_the_learner() {
    // Standardised values would be negative, which no histogram is.
    let model = dataset("kind").fit(Svc::new("intersection()".parse().unwrap())).unwrap();
    let raw = table().numbers("grams").unwrap()[model.support().unwrap()[0] as usize];
    assert_eq!(model.support_vectors().numbers().row(0).get(0), raw);
}

#[test]
fn a_matrix_of_features_is_scaled_and_loses_the_rows_without_a_target() {
    let y = TableColumn::numbers("y", vec![1.0, f64::NAN, 2.0]);
    let builder = Dataset::builder(Table::new(vec![y]).unwrap());
    let x = Matrix::from_rows(&[[10.0], [1e6], [30.0]]).unwrap();
    let basis = |builder: mercer::DatasetBuilder| {
        let model = builder.features(x.clone()).build().unwrap().fit(svc()).unwrap();
        assert_eq!(model.support(), Some(&[0, 2][..]));
        model.support_vectors().numbers().to_vec()
    };
    assert_eq!(basis(builder.clone()), [-1.0, 1.0]);
    assert_eq!(basis(builder.scaling(Scaling::None)), [10.0, 30.0]);
}

#[test]
fn a_search_leaves_alone_what_was_set_and_keeps_the_best() {
    let data = dataset("kind");
    let tuning = Tuner::new(svc().c(2.0)).tune(&data).unwrap();
    assert_eq!(tuning.parameters(), ["gamma"]);
    assert!(tuning.is_complete());
    assert_close(tuning.best().mean(), tuning.ranked()[0].mean());

    let gamma = tuning.best().value("gamma").unwrap();
    let alone = Svc::new(Kernel::rbf(gamma)).c(2.0);
    let validation = data.cross_validate(alone.clone(), &data.folds(5, 0).unwrap()).unwrap();
    assert_eq!(validation.scores(Metric::Accuracy), tuning.best().scores().ok());
    let [tuned, alone] = [tuning.learner(), alone.into()].map(|each| data.fit(each).unwrap());
    assert_eq!(values_on(&tuned, &table()), values_on(&alone, &table()));
}

#[test]
fn a_grid_reaches_each_half_of_a_sum_and_a_factor() {
    let (data, ridge) = (dataset("grams"), |kernel: &str| Ridge::new(kernel.parse().unwrap()));
    let tuner = Tuner::new(ridge("rbf() + 2 * rbf()")).metric(Metric::Mae);
    let tuner = tuner.grid("k1.gamma", [0.01, 3.0]).grid("k2.gamma", [0.5]);
    let tuning = tuner.grid("k2.factor", [0.25]).tune(&data).unwrap();
    assert_eq!(tuning.candidates().len(), 2);
    for candidate in tuning.candidates() {
        let first = candidate.value("k1.gamma").unwrap();
        let alone = ridge(&format!("rbf(gamma={first}) + 0.25 * rbf(gamma=0.5)"));
        let validation = data.cross_validate(alone, &data.folds(5, 0).unwrap()).unwrap();
        assert_close(candidate.mean(), validation.scores(Metric::Mae).unwrap().mean());
        assert!(tuning.best().mean() <= candidate.mean());
    }
}

#[test]
fn what_cannot_work_says_why() {
    fn says<T: std::fmt::Debug>(outcome: mercer::Result<T>, words: &str) {
        let message = outcome.unwrap_err().to_string();
        assert!(message.contains(words), "{message}");
    }
    let (builder, data) = (|| Dataset::builder(table()), dataset("kind"));
    says(builder().target("kind").drop("kind").build(), "more than one of");
    says(builder().target("grams").target("metres").build(), "only `learner` ridge");
    says(builder().target("grams").learner(LearnerKind::Svc).build(), "too many for classes");
    says(builder().treat_as("colour", ColumnRole::Text).build(), "no column \"colour\"");
    says(builder().features(Matrix::from_rows(&[[1.0]]).unwrap()).build(), "1 row");
    says(data.hold_out(f64::NAN, 0), "between 0 and 1");
    says(data.hold_out(0.001, 0), "none of the 60 rows");
    says(data.fit(Svr::new(Kernel::default())), "as the target is text");
    says(dataset("grams").fit(OneClass::new(Kernel::default())), "does not suit this one-class");
    says(data.cross_validate(svc(), &Folds::shuffled(9, 3, 0).unwrap()), "9 rows");
    says(Tuner::new(svc()).metric(Metric::R2).tune(&data), "one of accuracy");
    says(Tuner::new(svc()).grid("C", []).tune(&data), "one or more numbers");
    says(Tuner::new(svc()).grid("k1.gamma", [1.0]).tune(&data), "neither svc nor rbf()");

    let late = svc().options(Options::new().time_limit(Duration::ZERO));
    assert!(matches!(Tuner::new(late).tune(&data), Err(Error::TimeLimit(_))));
}
