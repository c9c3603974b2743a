//! `tune`, and `train --folds`.

use std::fmt::Write;

use serde_json::Value;

use crate::workspace::{Workspace, assert_near, assert_says, dice, noise};

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap()
}

/// A LIBSVM file of a 4 × 4 checkerboard, whose second feature is in far larger units.
fn checkerboard(rows: usize, seed: u64) -> String {
    let (mut roll, mut file) = (dice(seed), String::new());
    for _ in 0..rows {
        let (a, b) = (roll(4000), roll(4000));
        writeln!(file, "{} 1:{} 2:{}", (a / 1000 + b / 1000) % 2, a as f64 / 1e3, b * 100).unwrap();
    }
    file
}

#[test]
fn tune_scales_widens_its_range_and_saves_the_best_model() {
    let here = Workspace::new();
    here.write("board", checkerboard(500, 1));
    here.write("fresh", checkerboard(500, 2));
    let report = here.json("tune board -o best.mercer --plot scores.svg");
    let (search, best) = (&report["search"], &report["search"]["best"]);
    let candidates = search["candidates"].as_array().unwrap();
    assert!(
        candidates.iter().all(|other| number(&other["score"]) <= number(&best["score"]) + 1e-7)
    );
    assert!(candidates.iter().any(|other| number(&other["parameters"]["C"]) > 64.0
        || number(&other["parameters"]["gamma"]) > 4.0));
    assert_eq!(report["parameters"]["C"], best["parameters"]["C"]);
    assert!(number(&here.json("evaluate best.mercer fresh")["accuracy"]) > 0.88);
    assert_says(&String::from_utf8(here.read("scores.svg")).unwrap(), &["gamma"]);
}

#[test]
fn a_grid_scores_a_setting_as_train_does_and_shows_a_table() {
    let here = Workspace::new();
    let data = "penguins.csv --target species --folds 4";
    let grid = format!("tune {data} --grid C=0.01,1 --grid sigma=2,2^3 --metric balanced-accuracy");
    assert_says(&here.succeeds(&grid).stdout, &["C \\ sigma", "*", "4 settings on 4 folds"]);
    let tuned = &here.json(&grid)["search"]["candidates"][3];
    let alone = here.json(&format!("train {data} -C 1 --kernel rbf(sigma=8)"));
    let alone = &alone["cross_validation"]["balanced_accuracy"];
    assert_near(&[number(&tuned["score"])], &[number(&alone["score"])], 1e-12);
    assert_eq!(alone["fold_scores"].as_array().unwrap().len(), 4);
}

#[test]
fn a_grid_takes_paths_into_the_kernel() {
    let here = Workspace::new();
    let tune = "tune penguins.csv --target species --folds 2 --kernel rbf()+2*rbf()";
    let report =
        here.json(&format!("{tune} --grid k1.gamma=0.25 --grid k2.factor=3 --grid k2.gamma=8"));
    assert_eq!(report["kernel"], "rbf(gamma=0.25) + 3 * rbf(gamma=8)");
    let report = here.json(&format!("{tune} --grid gamma=0.5"));
    assert_eq!(report["kernel"], "rbf(gamma=0.5) + 2 * rbf(gamma=0.5)");
    here.fails(&format!("{tune} --grid k3.gamma=1"), 2, &["--grid names k3.gamma", "k2.factor"]);
}

#[test]
fn the_librarys_advice_names_flags() {
    let here = Workspace::new();
    here.write("sparse", "1 1:1\n1 2:1\n2 30:1\n2 40:1\n");
    assert_says(&here.succeeds("tune sparse --folds 2").stderr, &["; --scale standard does it"]);
    let words = ["with --target, use --learner svr", "insist with --type"];
    here.fails("train penguins.csv -t bill_depth_mm --learner svc", 1, &words);
    here.fails("train penguins.csv --test 0.001", 2, &["--test 0.001 holds out none"]);
    here.fails("train penguins.csv --folds 3 --time-limit 0.000001", 1, &["raise --time-limit"]);
}

#[test]
fn folds_judge_by_rows_that_the_fit_has_not_seen() {
    let here = Workspace::new();
    here.write("noise.csv", noise(400));
    let report =
        here.json("train noise.csv -C 1000 --kernel rbf(gamma=500) --folds 5 --test noise.csv");
    assert!(number(&report["test"]["accuracy"]) > 0.98);
    assert_near(&[number(&report["cross_validation"]["accuracy"]["score"])], &[0.5], 0.08);
}

#[test]
fn errors_of_a_quantity_are_in_its_own_units_and_the_least_wins() {
    let here = Workspace::new();
    let report = here
        .json("tune penguins.csv --target body_mass_g --learner ridge --metric rmse --test 0.2");
    assert_near(
        &[number(&report["search"]["best"]["score"]), number(&report["test"]["rmse"])],
        &[300.0; 2],
        60.0,
    );
}

#[test]
fn probabilities_add_up_and_name_the_prediction() {
    let here = Workspace::new();
    here.succeeds("tune penguins.csv --target species --grid C=1,10 --probabilities -o m.mercer");
    let output = here.succeeds("predict m.mercer penguins.csv --probabilities").stdout;
    let header: Vec<_> = output.lines().next().unwrap().split(',').collect();
    for cells in output.lines().skip(1).map(|line| line.split(',').collect::<Vec<_>>()) {
        let shares: Vec<f64> = cells[1..].iter().map(|cell| cell.parse().unwrap()).collect();
        let likeliest = (0..3).max_by(|&a, &b| shares[a].total_cmp(&shares[b])).unwrap();
        assert!(header[likeliest + 1].contains(cells[0]));
        assert_near(&[shares.iter().sum()], &[1.0], 1e-6);
    }
}

#[test]
fn searches_that_cannot_work_say_why() {
    let here = Workspace::new();
    let fails = |flags: &str, status, words: &[&str]| {
        here.fails(&format!("tune penguins.csv --target species {flags}"), status, words)
    };
    fails("--grid depth=1,2", 2, &["depth", "neither svc nor rbf()"]);
    fails("--grid C=1 --grid C=2", 2, &["C twice"]);
    fails("--grid C=1,2 -C 3", 2, &["-C fixes"]);
    fails("--grid C=-1", 2, &["-C must be"]);
    fails("--grid gamma=-1", 2, &["gamma"]);
    fails("-C 1 --kernel linear()", 2, &["nothing to search"]);
    fails("--metric r2", 2, &["--metric must be one of accuracy"]);
    fails("--folds 345", 2, &["344 rows"]);
    fails("--time-limit 0.000001", 1, &["time ran out"]);
}
