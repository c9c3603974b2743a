use crate::workspace::{Workspace, assert_near, assert_says};

#[test]
fn a_model_remembers_that_indices_start_at_zero() {
    let here = Workspace::new();
    here.write("train", "+1 0:1 1:5\n-1 0:1 2:5\n");
    here.write("test", "+1 1:5\n-1 2:5\n");
    assert_says(
        &here.succeeds("train train --kernel linear() -o m").stdout,
        &["counted from 0, not scaled"],
    );
    let predicted = here.succeeds("predict m test --scores");
    assert_eq!(predicted.column("prediction"), ["+1", "-1"]);
    assert_near(&predicted.numbers("score"), &[1.0, -1.0], 2e-3);
}

#[test]
fn narrower_and_wider_rows_work_and_extra_features_count_in_the_distance() {
    let here = Workspace::new();
    here.write("train", "# two rows\r\n1 qid:3 1:1 # first\r\n-1 2:1");
    here.succeeds("train train --kernel rbf(gamma=1) -C 10 -o m");
    here.write("narrow", "1 1:1\n1\n");
    here.write("wide", "1 1:1 7:1\n");
    assert_near(&here.succeeds("predict m narrow --scores").numbers("score"), &[1.0, 0.0], 2e-3);
    assert_near(&here.succeeds("predict m wide --scores").numbers("score"), &[(-1f64).exp()], 2e-3);
}

#[test]
fn an_index_in_the_billions_costs_nothing() {
    let here = Workspace::new();
    here.write("rows", "1 1:1 2000000000:3\n-1 2:1\n1 2000000000:2\n");
    for flags in ["--scale none", "--scale range", "--kernel linear()", "--learner linear-svc"] {
        here.succeeds(&format!("train rows -C 10 -o m {flags}"));
        assert_eq!(here.json("evaluate m rows")["accuracy"], 1.0, "{flags}");
        here.succeeds("inspect m rows");
        assert!(here.read("m").len() < 10_000);
    }
}

#[test]
fn scaling_to_a_range_counts_the_zeros_that_a_file_leaves_out() {
    let here = Workspace::new();
    here.write("raw", "1 1:10 2:4\n-1 2:6\n1 1:5 2:8\n");
    here.write("scaled", "1 1:1 2:-1\n-1 1:-1\n1 2:1\n");
    here.succeeds("train raw --scale range -o a");
    here.succeeds("train scaled -o b");
    let scores =
        |arguments| here.succeeds(&format!("predict --scores {arguments}")).numbers("score");
    assert_near(&scores("a raw"), &scores("b scaled"), 1e-9);
}
