//! Splits by group and by time, thresholds, intervals, and searches over class weights.

use std::fmt::Write;

use crate::workspace::{Workspace, assert_near, assert_says, dice};

fn number(value: &serde_json::Value) -> f64 {
    value.as_f64().unwrap()
}

/// Five visits of each of 40 patients, whose label only the patient's own rows give away.
fn patients() -> String {
    let (mut roll, mut table) = (dice(3), String::from("a,b,c,label,patient\n"));
    for patient in 0..40_u64 {
        let (traits, label) = ([(); 3].map(|()| roll(1000)), ["no", "yes"][roll(2)]);
        for _ in 0..5 {
            let [a, b, c] = traits.map(|value| value + roll(3));
            // Too long for a float, in which all would be one number.
            writeln!(table, "{a},{b},{c},{label},{}", 9_000_000_000_000_000_000 + patient).unwrap();
        }
    }
    table
}

#[test]
fn groups_stay_whole_in_folds_and_in_the_held_out_share() {
    let work = Workspace::new();
    work.write("p.csv", patients());
    let train = "train p.csv -k rbf(gamma=50) --folds 4 --test 0.25";
    let scores = |flags: &str| {
        let found = work.json(&format!("{train} {flags}"));
        assert_eq!(found["columns"], serde_json::json!(["a", "b", "c"]));
        [&found["cross_validation"]["accuracy"]["score"], &found["test"]["accuracy"]].map(number)
    };
    assert!(scores("--drop patient").iter().all(|&score| score > 0.95));
    assert!(scores("--groups patient").iter().all(|&score| score < 0.75));
    let calibrated = work.json(&format!("{train} --groups patient --probabilities"));
    assert!(number(&calibrated["test"]["log_loss"]) < 0.8, "{calibrated}");

    work.fails("train p.csv --groups patient --folds 41", 2, &["at most 40", "groups"]);
    work.fails("train p.csv --groups label --target label", 2, &["--groups names the target"]);
    work.fails("train penguins.csv -t species --groups sex", 1, &["line 5", "group is missing"]);
    work.fails("train penguins.csv -t species --ordered island", 1, &["--ordered", "Torgersen"]);
}

#[test]
fn a_series_is_judged_on_later_rows_or_with_a_warning() {
    let work = Workspace::new();
    let lines: Vec<_> =
        include_str!("../../../../examples/data/co2.csv").lines().step_by(5).collect();
    work.write("co2.csv", lines.join("\n"));
    let tune = "tune co2.csv --grid C=4 --grid gamma=8 --test 0.2";
    let shuffled = work.succeeds(tune);
    assert_says(&shuffled.stderr, &["warning", "order of \"year\"", "--ordered"]);
    assert!(number(&work.json(tune)["search"]["best"]["score"]) > 0.95);
    assert_eq!(work.succeeds("train co2.csv").stderr, "");

    let ordered = format!("{tune} --ordered year");
    let found = work.json(&ordered);
    assert!(number(&found["search"]["best"]["score"]) < 0.0 && number(&found["test"]["r2"]) < 0.0);
    assert_eq!(work.succeeds(&ordered).stderr, "");
    // The rows may come in any order.
    let reversed: Vec<_> = lines[..1].iter().chain(lines[1..].iter().rev()).copied().collect();
    work.write("co2.csv", reversed.join("\n"));
    assert_near(
        &[number(&work.json(&ordered)["test"]["r2"])],
        &[number(&found["test"]["r2"])],
        0.05,
    );
}

#[test]
fn a_search_makes_no_more_folds_than_there_are_groups() {
    let found = Workspace::new().json("tune penguins.csv -t sex --groups island --grid C=1");
    assert_eq!(found["search"]["folds"], 3);
}

#[test]
fn a_threshold_is_kept_in_the_model_and_can_be_overruled() {
    let work = Workspace::new();
    let train = "train penguins.csv --target sex -k rbf(gamma=0.01)";
    assert_eq!(work.json(&format!("{train} --threshold 0.2 -o low"))["threshold"], 0.2);
    work.succeeds(&format!("{train} --probabilities -o plain"));
    let low = work.succeeds("predict low penguins.csv --probabilities");
    let reached = low.numbers("probability_male").into_iter().map(|p| p >= 0.2);
    assert!(reached.eq(low.column("prediction").into_iter().map(|class| class == "male")));
    let overruled = work.succeeds("predict plain penguins.csv --probabilities --threshold 0.2");
    assert_eq!(overruled.stdout, low.stdout);
    assert_eq!(work.json("evaluate low penguins.csv --threshold 0")["confusion"][0][0], 0);

    let chosen = work.succeeds(&format!("{train} --learner ridge --threshold f1 --test 0.3"));
    assert_says(
        &chosen.stdout,
        &["male when its probability is at least 0.", "chosen for f1", "recall"],
    );
    work.succeeds(&format!("{train} -o bare"));
    work.fails("predict bare penguins.csv --threshold 0.2", 1, &["bare has no probabilities"]);
    work.fails(&format!("{train} --threshold auc"), 2, &["no threshold changes"]);
    work.fails(&format!("{train} --threshold 1.5"), 2, &["from 0 to 1"]);
    work.fails("tune penguins.csv -t species --threshold 0.3", 2, &["two classes", "are 3"]);
    work.fails(&format!("{train} --intervals"), 2, &["--intervals", "regression"]);
}

#[test]
fn any_classifier_learns_probabilities_when_asked() {
    let work = Workspace::new();
    for learner in ["ridge", "perceptron", "linear-svc"] {
        let train =
            format!("train penguins.csv -t species -l {learner} --test 0.3 --probabilities");
        assert!(number(&work.json(&train)["test"]["log_loss"]) < 0.3, "{learner}");
    }
}

#[test]
fn evaluate_scores_the_intervals_that_predict_writes() {
    let work = Workspace::new();
    let train = "train penguins.csv --target body_mass_g";
    let found = work.json(&format!("{train} --intervals --test 0.3 -o m"));
    assert_near(&[number(&found["test"]["coverage"])], &[0.9], 0.08);
    let predicted = work.succeeds("predict m penguins.csv --interval 0.8 --keep body_mass_g");
    let ends = predicted.numbers("low").into_iter().zip(predicted.numbers("high"));
    let truths = predicted.column("body_mass_g").into_iter().map(str::parse::<f64>);
    let rows: Vec<_> = ends.zip(truths).filter_map(|(ends, y)| Some((ends, y.ok()?))).collect();
    let inside = rows.iter().filter(|((low, high), y)| low <= y && y <= high).count() as f64;
    let widths: f64 = rows.iter().map(|((low, high), _)| high - low).sum();
    let scores = work.json("evaluate m penguins.csv --interval 0.8");
    let reported = [&scores["coverage"], &scores["mean_width"]].map(number);
    assert_near(&reported, &[inside, widths].map(|sum| sum / rows.len() as f64), 1e-6);

    work.fails("predict m penguins.csv --interval 90", 2, &["--interval", "such as 0.9"]);
    work.fails("predict m penguins.csv --interval 0.999", 2, &["999 held-out rows"]);
    work.succeeds(&format!("{train} -o bare"));
    work.fails("evaluate bare penguins.csv --interval 0.9", 1, &["train it with --intervals"]);
}

#[test]
fn a_searched_class_weight_scores_as_the_same_weight_given() {
    let work = Workspace::new();
    let data = "penguins.csv --target species --folds 2 -C 0.02";
    let searched = |grid: &str| {
        let found = work.json(&format!("tune {data} --grid {grid} --metric f1"));
        let all = found["search"]["candidates"].as_array().unwrap();
        all.iter().map(|candidate| number(&candidate["score"])).collect::<Vec<_>>()
    };
    let given = |weights: &str| {
        let found = work.json(&format!("train {data} --class-weight {weights}"));
        number(&found["cross_validation"]["f1"]["score"])
    };
    let (equal, heavy) = (given("Adelie=1"), given("Chinstrap=9"));
    assert_ne!(equal, heavy);
    assert_near(&searched("class_weight.Chinstrap=1,9"), &[equal, heavy], 1e-9);
    assert_near(&searched("class_weight=none,balanced"), &[equal, given("balanced")], 1e-9);
    work.fails(&format!("tune {data} --grid class_weight=1,2"), 2, &["class_weight.Adelie"]);
}

#[test]
fn a_search_by_log_loss_learns_probabilities() {
    let work = Workspace::new();
    let tune = "tune penguins.csv --target sex --folds 2 --grid C=0.0001,1 --metric log-loss";
    let found = work.json(tune);
    assert_eq!((&found["parameters"]["C"], &found["probabilities"]), (&1.0.into(), &true.into()));
    work.fails(&format!("{tune} --learner linear-svc"), 1, &["scores probabilities"]);
}
