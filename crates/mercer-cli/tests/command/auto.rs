//! `mercer auto`, from a raw table to predictions.

use crate::workspace::{Workspace, assert_near, assert_says, noise};

#[test]
fn a_raw_table_gives_a_model_that_every_command_takes() {
    let work = Workspace::new();
    let summary = work.json("auto penguins.csv --target species --test 0.25 --folds 2 -o m.mercer");
    assert!(summary["validation"]["score"].as_f64() > Some(0.9), "{summary}");
    assert!(summary["test"]["accuracy"].as_f64() > Some(0.9), "{summary}");
    let importances = summary["importances"].as_array().unwrap();
    assert_eq!(importances[0]["column"], "bill_length_mm");
    let shares = importances.iter().map(|column| column["importance"].as_f64().unwrap());
    assert_near(&[shares.sum()], &[1.0], 1e-9);

    let predicted = work.succeeds("predict m.mercer penguins.csv --probabilities");
    assert_eq!(predicted.column("prediction")[0], "Adelie");
    assert_says(&work.succeeds("inspect m.mercer").stdout, &["importance", "bill_length_mm"]);
    let explained = work.succeeds("explain m.mercer penguins.csv --row 1 --background 3");
    assert_says(&explained.stdout, &["bill_length_mm"]);
}

#[test]
fn on_noise_the_summary_claims_nothing() {
    let work = Workspace::new();
    work.write("noise.csv", noise(120));
    let summary = work.succeeds("auto noise.csv --metric auc").stdout;
    assert_says(&summary, &["auc", "no better than chance"]);
}

#[test]
fn a_metric_of_the_other_task_is_refused() {
    Workspace::new().fails("auto penguins.csv --target species --metric rmse", 2, &["rmse"]);
}
