//! `--learner gp`, from a raw table to intervals.

use std::fmt::Write;

use mercer::internal::Random;

use crate::workspace::{Workspace, assert_near, assert_says};

/// A sine of one column, beside an idle one, with noise whose standard deviation is 3.
fn waves(rows: usize, seed: u64) -> String {
    let (mut random, mut table) = (Random::new(seed), String::from("idle,x,y\n"));
    for _ in 0..rows {
        let (idle, x) = (random.uniform(), 600.0 * random.uniform());
        let y = 500.0 + 40.0 * (x / 100.0).sin() + 3.0 * random.normal();
        writeln!(table, "{idle},{x},{y}").unwrap();
    }
    table
}

#[test]
fn it_learns_the_lengths_and_the_noise_and_its_intervals_cover() {
    let work = Workspace::new();
    work.write("train.csv", waves(120, 1));
    work.write("test.csv", waves(400, 2));
    for flags in ["", " --landmarks 30"] {
        let summary = work.json(&format!("train train.csv --learner gp -o m.mercer{flags}"));
        assert_near(&[summary["noise_std"][0].as_f64().unwrap()], &[3.0], 0.5);
        let length = |at: usize| summary["length_scales"][at]["length_scale"].as_f64().unwrap();
        assert!(summary["length_scales"][0]["column"] == "x" && length(1) > 10.0 * length(0));
        let figures = work.json("evaluate m.mercer test.csv --interval 0.9");
        assert_near(&[figures["coverage"].as_f64().unwrap()], &[0.9], 0.06);
    }
    assert_says(
        &work.succeeds("inspect m.mercer").stdout,
        &["approximate", "noise", "length scales"],
    );

    work.write("new.csv", "idle,x\n0.5,300\n0.5,2000\n");
    let predicted = work.succeeds("predict m.mercer new.csv --interval 0.9");
    let [low, high] = ["low", "high"].map(|end| predicted.numbers(end));
    assert!(high[1] - low[1] > 5.0 * (high[0] - low[0]));
}

#[test]
fn a_classifier_has_probabilities_without_asking() {
    let work = Workspace::new();
    let summary =
        work.json("train penguins.csv -t sex -l gp --probabilities --test 0.8 -o m.mercer");
    assert!(summary["test"]["accuracy"].as_f64() > Some(0.8), "{summary}");
    let predicted = work.succeeds("predict m.mercer penguins.csv --probabilities");
    assert!(predicted.numbers("probability_male")[0] > 0.5);
}

#[test]
fn rows_that_outgrow_the_budget_are_sent_to_landmarks() {
    let work = Workspace::new();
    work.write("train.csv", waves(2000, 3));
    work.fails("train train.csv --learner gp --memory 16M", 1, &["--landmarks"]);
}
