use mercer::{
    Dataset, Explanation, Kernel, Label, LearnerKind, LinearSvr, Matrix, Model, Preparation, Ridge,
    RidgeClassifier, Samples, Svc, Table, TableColumn, with_threads,
};

use crate::*;

fn orderings(players: usize) -> Vec<Vec<usize>> {
    let Some(last) = players.checked_sub(1) else { return vec![Vec::new()] };
    let with_last = |order: Vec<usize>| {
        (0..players).map(move |at| [&order[..at], &[last], &order[at..]].concat())
    };
    orderings(last).into_iter().flat_map(with_last).collect()
}

/// Each player's gain, averaged over every ordering. `worth` takes the players present as bits.
fn brute_force(players: usize, worth: impl Fn(usize) -> f64) -> Vec<f64> {
    let (worth, all) = (Vec::from_iter((0..1 << players).map(worth)), orderings(players));
    let mut shares = vec![0.0; players];
    for order in &all {
        order.iter().fold(0, |present, &player| {
            shares[player] += (worth[present | 1 << player] - worth[present]) / all.len() as f64;
            present | 1 << player
        });
    }
    shares
}

/// The model's mean value on the background, with the columns `present` taken from `x`.
fn mean_value(model: &Model, x: &Matrix, background: &Matrix, present: usize) -> f64 {
    let (mut values, width) = (background.to_vec(), background.columns());
    for (at, value) in
        values.iter_mut().enumerate().filter(|(at, _)| present >> (at % width) & 1 == 1)
    {
        *value = x.row(0).get(at % width);
    }
    let mixed = Matrix::dense(background.rows(), width, values).unwrap();
    model.predict_values(mixed).unwrap().iter().sum::<f64>() / background.rows() as f64
}

fn shares(explanation: &Explanation) -> Vec<f64> {
    explanation.features.iter().map(|feature| feature.share).collect()
}

#[test]
fn shapley_values_match_brute_force_over_all_orderings() {
    let (train, x, background) = (histograms(45, 6, 1), histograms(1, 6, 2), histograms(9, 6, 3));
    let expressions = [
        "linear()",
        "rbf(gamma=0.8)",
        "rbf(gamma=30)",
        "laplacian()",
        "chi2()",
        "intersection()",
        "poly(degree=3, coef0=1)",
        "matern()",
        "normalized(linear() + 1)",
        "2 * (on(rbf(), 4, 1, 2) ^ 2 * on(laplacian(), 2, 3) + on(3 * linear(), 6)) + 1",
    ];
    for k in expressions.map(kernel) {
        let fit =
            |train: &Matrix| Ridge::new(k.clone()).alpha(0.1).fit(train, &noise(45, 4)).unwrap();
        let model = fit(&train);
        let expected = brute_force(6, |present| mean_value(&model, &x, &background, present));
        let dense = model.explainer().background(&background).explain(&x).unwrap().remove(0);
        let sparse = fit(&as_sparse(&train)).explainer().background(as_sparse(&background));
        for found in [dense, sparse.explain(as_sparse(&x)).unwrap().remove(0)] {
            assert_close(&shares(&found), &expected, 1e-9, &k);
            assert!(found.exact, "{k}");
        }
    }
}

#[test]
fn wide_rows_agree_with_trying_every_coalition() {
    let (train, x, background) =
        (histograms(40, 15, 1), histograms(1, 15, 2), histograms(2, 15, 3));
    let explain = |k| {
        let model = Ridge::new(kernel(k)).fit(&train, &noise(40, 4)).unwrap();
        model.explainer().background(&background).explain(&x).unwrap().remove(0)
    };
    // The same kernel, in a form that hides its being a product.
    let (product, tried) = (explain("rbf(gamma=0.4)"), explain("normalized(rbf(gamma=0.4))"));
    assert!(product.exact && tried.exact);
    assert_close(&shares(&product), &shares(&tried), 1e-12, "15 columns");
}

#[test]
fn an_estimate_is_marked_seeded_and_close() {
    let (train, x) = (histograms(150, 30, 1), histograms(1, 30, 2));
    let explain = |k, threads| {
        let model = Ridge::new(kernel(k)).fit(&train, &noise(150, 4)).unwrap();
        with_threads(threads, || model.explainer().background(&train).explain(&x))
            .unwrap()
            .remove(0)
    };
    let (exact, estimate) =
        (explain("rbf(gamma=0.1)", 1), explain("normalized(rbf(gamma=0.1))", 1));
    assert!(exact.exact && !estimate.exact);
    assert_close(&shares(&estimate), &shares(&exact), 5e-4, "30 columns");
    assert_close(&[shares(&estimate).iter().sum()], &[exact.value - exact.baseline], 1e-10, "sum");
    assert_eq!(estimate, explain("normalized(rbf(gamma=0.1))", 3));
    assert_eq!(exact, explain("rbf(gamma=0.1)", 3));
}

fn people(ages: &[f64], towns: &[&str], pay: &[f64]) -> Table {
    let towns = TableColumn::text("town", towns.iter().map(|&town| Some(town)));
    let (ages, pay) =
        (TableColumn::numbers("age", ages.to_vec()), TableColumn::numbers("pay", pay.to_vec()));
    Table::new(vec![pay, ages, towns]).unwrap()
}

fn fit_table(k: &str, table: &Table, y: &[f64]) -> Model {
    let preparation = Preparation::learn(table, &["pay"], &kernel(k)).unwrap();
    let x = preparation.prepare(table).unwrap();
    Ridge::new(kernel(k)).alpha(1e-9).fit(&x, y).unwrap().with_preparation(&preparation).unwrap()
}

#[test]
fn a_category_is_one_feature_and_units_are_the_users() {
    let ages = Vec::from_iter((0..12).map(|i| f64::from(20 + 3 * i)));
    let towns = ["Ayr", "Bath", "Cork"].repeat(4);
    let pay = Vec::from_iter(ages.iter().map(|age| 0.5 * age * age - 2.0 * age + 7.0));
    let table = people(&ages, &towns, &pay);
    let model = fit_table("rbf(gamma=2)", &table, &pay);
    let worth = |present: usize| {
        let ages = if present & 1 == 1 { vec![33.0; 12] } else { ages.clone() };
        let towns = if present & 2 == 2 { vec!["Bath"; 12] } else { towns.clone() };
        let x = model.prepare(&people(&ages, &towns, &pay)).unwrap();
        model.predict_values(x).unwrap().iter().sum::<f64>() / 12.0
    };
    let row = model.prepare(&people(&[33.0], &["Bath"], &[0.0])).unwrap();
    let found = model.explain(row).unwrap().remove(0);
    assert_close(&shares(&found), &brute_force(2, worth), 1e-9, "age and town");
    let described = found.features.iter().map(|f| (f.column, f.name.as_str(), f.value.as_str()));
    assert_eq!(Vec::from_iter(described), [(1, "age", "33"), (2, "town", "Bath")]);

    let monomials =
        fit_table("poly(degree=2, coef0=1)", &table, &pay).explainer().monomial_weights().unwrap();
    let factor = |name: &str| match name {
        "age" => 33.0,
        "age^2" => 33.0 * 33.0,
        other => f64::from(other == "1" || other.starts_with("town=Bath")),
    };
    let term =
        |(name, weight): &(String, f64)| weight * name.split('*').map(factor).product::<f64>();
    assert_eq!(monomials[0].0, "age^2");
    assert_close(&[monomials[0].1, monomials.iter().map(term).sum()], &[0.5, 485.5], 1e-5, "pay");
}

#[test]
fn many_classes_give_the_winner_against_the_runner_up() {
    let x = matrix(&[[0.0], [1.0], [5.0], [6.0], [10.0], [11.0]]);
    let (y, rows) = (["a", "a", "b", "b", "c", "c"], matrix(&[[4.0], [7.0]]));
    let by_pairs = Svc::new(Kernel::rbf(0.1)).fit(&x, &y).unwrap();
    let one_each = RidgeClassifier::new(Kernel::rbf(0.1)).fit(&x, &y).unwrap();
    let value =
        |model: &Model, function| model.decision_values(&rows).unwrap().row(0).get(function);
    let a_against_c = [-value(&by_pairs, 1), value(&one_each, 0) - value(&one_each, 2)];
    for (model, expected) in [by_pairs, one_each].iter().zip(a_against_c) {
        for (found, against) in model.explain(&rows).unwrap().iter().zip(["a", "c"]) {
            assert_eq!((&found.class, &found.against), (&Some("b".into()), &Some(against.into())));
            assert!(found.value > 0.0);
        }
        let chosen = model.explainer().classes("a", "c").explain(&rows).unwrap();
        assert_close(&[chosen[0].value], &[expected], 1e-5, "a against c");
        assert_refused(model.explainer().classes("a", "z").explain(&rows), "\"z\"");
    }
}

#[test]
fn examples_are_training_rows_and_the_nearest_pushes_most() {
    let (x, y) = (matrix(&[[0.0], [10.0], [20.0]]), [1.0, -2.0, 3.0]);
    let model = Ridge::new(Kernel::rbf(1.0)).alpha(1.0).fit(&x, &y).unwrap();
    let found = model.explainer().examples(1).explain(matrix(&[[11.0]])).unwrap().remove(0);
    assert_eq!((found.examples.len(), found.examples[0].row), (1, Some(1)));
    assert_close(&[found.examples[0].share], &[-(-1f64).exp()], 1e-12, "β k = −2/2 × 1/e");

    let gram = Kernel::rbf(1.0).gram(&x).unwrap();
    let precomputed = Ridge::new(Kernel::precomputed()).alpha(1.0).fit(&gram, &y).unwrap();
    let found = precomputed.explain(&gram).unwrap().remove(2);
    assert!(found.features.is_empty() && found.examples[0].row == Some(2));

    let linear = LinearSvr::new().fit(&x, &y).unwrap();
    let found = linear.explain(Samples::from(&x)).unwrap().remove(1);
    assert!(found.examples.is_empty());
    assert_close(&shares(&found), &[10.0 * linear.weights().unwrap().to_vec()[0]], 1e-12, "w x");
}

#[test]
fn a_huge_sparse_index_costs_no_memory() {
    let x =
        Matrix::sparse(2_000_000_000, vec![0, 1, 2], vec![3, 1_999_999_999], vec![1.0; 2]).unwrap();
    for k in ["rbf(gamma=1)", "linear()", "poly()"] {
        let model = Ridge::new(kernel(k)).fit(&x, &[1.0, -1.0]).unwrap();
        let ranking = Explanation::importance(&model.explain(&x).unwrap());
        assert_eq!(ranking.len(), 2, "{k}");
        assert!(ranking.iter().any(|(name, size)| name == "x2000000000" && *size > 0.0), "{k}");
    }
}

#[test]
fn the_prediction_is_that_of_predict_on_either_side_of_the_cutoff() {
    let x = histograms(80, 2, 1);
    let y = Vec::from_iter(
        noise(80, 2).iter().zip(0..).map(|(e, row)| x.row(row).get(0) + 0.2 * e > 0.5),
    );
    let plain = Svc::new(Kernel::rbf(2.0)).probability(true).fit(&x, &y).unwrap();
    let mut against_the_sign = 0;
    for model in [plain.with_threshold(0.1).unwrap(), plain.with_threshold(0.9).unwrap(), plain] {
        let (predicted, odds) = (model.predict(&x).unwrap(), model.probabilities(&x).unwrap());
        for explainer in [model.explainer(), model.explainer().classes(false, true)] {
            let all = explainer.background(matrix(&[[0.5, 0.5]])).explain(&x).unwrap();
            for (row, found) in all.iter().enumerate() {
                let side = usize::from(predicted[row] == Label::Bool(true));
                assert_eq!(found.prediction.as_ref(), Some(&predicted[row]));
                assert_eq!(found.probability, Some(odds.row(row).get(side)));
                let is_first = found.prediction == found.class;
                assert_eq!(found.value > found.cutoff.unwrap(), is_first);
                against_the_sign += usize::from((found.value > 0.0) != is_first);
            }
        }
    }
    assert!(against_the_sign > 10);
}

#[test]
fn neighbours_have_their_own_targets_and_contents_in_a_saved_model() {
    let (ages, pay) = ([20.0, 30.0, 40.0, 50.0], [1000.0, 2500.0, 2000.0, 4000.0]);
    let table = people(&ages, &["Ayr", "Bath", "Ayr", "Bath"], &pay);
    let data = Dataset::builder(table).target("pay").learner(LearnerKind::Svr).build().unwrap();
    let model = data.fit(Ridge::new(Kernel::rbf(0.1))).unwrap();
    let model = Model::from_bytes(&model.to_bytes().unwrap()).unwrap();
    let row = model.prepare(&people(&[42.0], &["Ayr"], &[0.0])).unwrap();
    let found = model.explainer().neighbours(2).explain(row).unwrap().remove(0).neighbours;
    let told = found.iter().map(|each| (each.row, each.label.clone()));
    assert_eq!(
        Vec::from_iter(told),
        [(Some(2), Some(Label::Number(2000.0))), (Some(3), Some(Label::Number(4000.0)))]
    );
    assert_eq!(found[0].contents, [("age".into(), "40".into()), ("town".into(), "Ayr".into())]);
    assert_close(
        &[found[0].similarity],
        &[(-0.1f64 * 4.0 / 125.0).exp()],
        1e-12,
        "two years, whose variance is 125",
    );

    let x = matrix(&[[0.0], [1.0], [5.0], [9.0]]);
    let model = RidgeClassifier::new(Kernel::rbf(0.1)).fit(&x, &["z", "a", "m", "a"]).unwrap();
    let found = model.explain(matrix(&[[4.0]])).unwrap().remove(0).neighbours;
    assert_eq!(Vec::from_iter(found.into_iter().flat_map(|each| each.label)), ["m", "a", "z", "a"]);
}

#[test]
fn a_sum_of_expansions_explains_the_words_of_every_summand() {
    let texts =
        ["red red fox", "red hen", "blue blue jay", "blue tit", "green frog", "green finch"];
    let (x, y) = (mercer::Strings::new(texts), [0, 0, 1, 1, 2, 2]);
    let kernel: Kernel = "spectrum(k=3)".parse().unwrap();
    for is_by_pairs in [false, true] {
        let learner = mercer::GaussianProcessClassifier::new(kernel.clone()).optimize(false);
        let model = learner.one_vs_one(is_by_pairs).fit(&x, &y).unwrap();
        // The first summand has no part in this pair of classes.
        let explainer = model.explainer().classes(2, 1).neighbours(6);
        let found = explainer.explain(mercer::Strings::new(["green frog"])).unwrap().remove(0);
        let words = &found.texts[0].words;
        assert_eq!(Vec::from_iter(words.iter().map(|each| &*each.word)), ["green", "frog"]);
        let total = words.iter().map(|each| each.share).sum::<f64>();
        assert_close(&[total], &[found.value - found.intercept], 1e-9, "the words add up");
        assert_eq!((found.neighbours.len(), found.neighbours[0].row), (6, Some(4)));
    }
}
