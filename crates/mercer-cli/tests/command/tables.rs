use std::fmt::Write;

use mercer::{Matrix, Model, Table, TableColumn};

use crate::workspace::{Workspace, assert_near, assert_says, dice};

#[test]
fn penguins_train_with_a_summary_that_a_person_can_read() {
    let here = Workspace::new();
    let outcome = here.succeeds("train penguins.csv --target species --test 0.2");
    assert_says(
        &outcome.stdout,
        &[
            "275 to train on and 69 held out",
            "3 classes",
            "5 standardised",
            "2 one-hot encoded as 5 columns",
        ],
    );
    assert_says(
        &outcome.stdout,
        &["svc (chosen as", "rbf(", "support vectors", "converged", "accuracy", "add -o FILE"],
    );
    assert_says(&outcome.stderr, &["8 missing values filled", "11 in \"sex\""]);
    assert_eq!(here.files(), 1);

    let flags = "--kernel rbf(gamma=0.123456789) --class-weight Gentoo=2.5";
    let weighted = here.succeeds(&format!("train penguins.csv -t species {flags}")).stdout;
    assert_says(&weighted, &["rbf(gamma=0.123457)\n", "Chinstrap = 1, Gentoo = 2.5\n"]);
    assert_says(&weighted, &["add --test"]);
    assert!(!outcome.stdout.contains("weight") && !outcome.stdout.contains("add --test"));

    let report = here.json("train penguins.csv --target species --test 0.2 --quiet");
    assert_eq!(report["status"], "converged");
    assert!(report["test"]["accuracy"].as_f64().unwrap() > 0.95);
    for key in ["objective", "duality_gap", "support_vectors", "seconds"] {
        assert!(report[key].is_number(), "{key}");
    }
}

#[test]
fn every_learner_trains_saves_and_evaluates() {
    let here = Workspace::new();
    for learner in ["svc", "nu-svc", "ridge", "perceptron", "linear-svc"] {
        here.succeeds(&format!("train penguins.csv -t species --learner {learner} -o m"));
        assert!(
            here.json("evaluate m penguins.csv")["accuracy"].as_f64().unwrap() > 0.95,
            "{learner}"
        );
        assert_eq!(here.json("inspect m penguins.csv")["by_row"].as_array().unwrap().len(), 344);
    }
    for learner in ["svr", "nu-svr", "ridge", "linear-svr"] {
        here.succeeds(&format!("train penguins.csv -t body_mass_g --learner {learner} -o m"));
        let scores = here.json("evaluate m penguins.csv");
        assert_eq!(scores["rows"], 342);
        assert!(scores["r2"].as_f64().unwrap() > 0.85, "{learner}");
        assert!((200.0..330.0).contains(&scores["rmse"].as_f64().unwrap()), "{learner}");
        here.succeeds("inspect m penguins.csv");
    }
    here.succeeds("train penguins.csv --learner one-class --nu 0.1 -o m");
    assert!(
        (15..=35).contains(&here.json("evaluate m penguins.csv")["outliers"].as_u64().unwrap())
    );
    here.succeeds("train penguins.csv -t body_mass_g,flipper_length_mm --learner ridge -o m");
    let predicted = here.succeeds("predict m penguins.csv");
    assert_near(&predicted.numbers("prediction_flipper_length_mm")[..1], &[187.0], 10.0);
    assert_near(&predicted.numbers("prediction_body_mass_g")[..1], &[3750.0], 400.0);
}

#[test]
fn a_table_gives_the_model_of_its_numbers_prepared_by_hand() {
    let here = Workspace::new();
    // The mean of size is 20, and once the gap is left aside its deviation is 10.
    here.write(
        "raw.csv",
        "size,kind,y\n10,b,100.5\n30,a,300.5\n,a,100.5\n10,,300.5\n30,b,100.5\n,b,300.5\n",
    );
    here.write("ready.svm", "-1 1:-1 3:1\n1 1:1 2:1\n-1 2:1\n1 1:-1\n-1 1:1 3:1\n1 3:1\n");
    here.succeeds("train raw.csv --tol 1e-9 -o raw");
    here.succeeds("train ready.svm --learner svr --tol 1e-9 -o ready");
    let ready = here.succeeds("predict ready ready.svm").numbers("prediction");
    let in_units: Vec<f64> = ready.iter().map(|y| 200.5 + 100.0 * y).collect();
    assert_near(&here.succeeds("predict raw raw.csv").numbers("prediction"), &in_units, 1e-4);
    let slack =
        |model, data| here.succeeds(&format!("inspect {model} {data} -o -")).numbers("slack");
    let in_units: Vec<f64> =
        slack("ready", "ready.svm").iter().map(|slack| 100.0 * slack).collect();
    assert_near(&slack("raw", "raw.csv"), &in_units, 1e-4);
}

#[test]
fn a_loaded_model_prepares_raw_rows_and_tables_itself() {
    let here = Workspace::new();
    here.write(
        "t.csv",
        "id,mass,y,length\n7,3000,small,30\n3,3200,small,35\n9,5000,big,50\n4,5500,big,48\n",
    );
    here.succeeds("train t.csv -t y -o m");
    let expected = here.succeeds("predict m t.csv --scores").numbers("score");
    let model = Model::load(here.path("m")).unwrap();
    assert_eq!(model.preparation().unwrap().column_names(), ["mass", "length"]);

    let rows = Matrix::from_rows(&[[3000.0, 30.0], [3200.0, 35.0]]).unwrap();
    assert_eq!(model.decision_values(&rows).unwrap().to_vec(), expected[..2]);
    let columns = vec![
        TableColumn::numbers("Length", vec![50.0]),
        TableColumn::numbers("mass", vec![5000.0]),
    ];
    let prepared = model.prepare(&Table::new(columns).unwrap()).unwrap();
    assert_eq!(model.decision_values(&prepared).unwrap().to_vec(), expected[2..3]);

    here.succeeds("train penguins.csv -t species -o other");
    let other = Model::load(here.path("other")).unwrap();
    assert_says(&other.predict(&prepared).unwrap_err().to_string(), &["another model"]);
    let encoded = Matrix::from_rows(&[[0.0; 10]]).unwrap();
    assert_says(&other.predict(encoded).unwrap_err().to_string(), &["\"island\" (text)"]);
}

#[test]
fn later_files_match_by_name_and_loosely() {
    let here = Workspace::new();
    here.write(
        "a.csv",
        "Body mass,colour,kind\n1,red,Small\n2,red,Small\n8,blue,Large\n9,blue,Large\n",
    );
    here.write("b.csv", "extra;COLOUR ;body_mass\nx;Red;1\ny;BLUE;9\nz;green;9\n");
    here.succeeds("train a.csv -o m");
    let (same, later) = (
        here.succeeds("predict m a.csv --scores"),
        here.succeeds("predict m b.csv --scores --keep extra"),
    );
    assert_eq!(later.column("prediction"), ["Small", "Large", "Large"]);
    assert_eq!(later.column("extra"), ["x", "y", "z"]);
    assert_eq!(later.numbers("score")[..2], [same.numbers("score")[0], same.numbers("score")[3]]);
    assert_says(&later.stderr, &["new category", "\"green\""]);

    here.write("c.csv", "body mass,colour,kind\n1,red,small.\n9,blue,Huge\n9,blue,\n");
    let scored = here.succeeds("evaluate m c.csv");
    assert_says(&scored.stdout, &["50.00% (1 of 2)"]);
    assert_says(
        &scored.stderr,
        &["\"small.\" as \"Small\"", "never saw the label \"Huge\" (1 row)", "1 row without"],
    );

    here.write("d.csv", "1,red\n9,blue\n");
    assert_eq!(here.succeeds("predict m d.csv").column("prediction"), ["Small", "Large"]);
    here.write("e.csv", "body mass,kind\n1,Small\n");
    here.fails("predict m e.csv", 1, &["e.csv", "no column \"colour\""]);
    here.fails("evaluate m b.csv", 1, &["no column \"kind\"", "--target"]);
}

#[test]
fn labels_that_differ_in_case_stay_apart_and_match_only_exactly() {
    let here = Workspace::new();
    here.write("a.csv", "x,y\n1,cat\n2,cat\n8,Cat\n9,Cat\n");
    assert_says(&here.succeeds("train a.csv -o m").stderr, &["warning", "\"Cat\" and \"cat\""]);
    here.write("b.csv", "x,y\n1,CAT\n");
    here.fails("evaluate m b.csv", 1, &["never saw", "\"CAT\""]);
}

#[test]
fn identifiers_constants_and_dates_are_noticed_and_flags_overrule() {
    let (here, mut table) = (Workspace::new(), String::from("n,code,site,day,zip,x,y\n"));
    for row in 1..=28 {
        let label = if row == 5 { "" } else { ["a", "b"][row % 2] };
        writeln!(
            table,
            "{row},K{row}z,here,2024-02-{row:02},{},{}.5,{label}",
            100 + row % 3,
            row % 2
        )
        .unwrap();
    }
    here.write("t.csv", table);
    let outcome = here.succeeds("train t.csv");
    assert_says(
        &outcome.stderr,
        &[
            "identifiers: \"n\", \"code\"",
            "constant or empty: \"site\"",
            "1970: \"day\"",
            "1 row without a target",
            "line 6",
        ],
    );
    assert_eq!(here.json("train t.csv")["columns"], serde_json::json!(["day", "zip", "x"]));
    let told = here.succeeds("train t.csv --type zip=category --type 1=number --drop day,x");
    assert_says(&told.stdout, &["1 standardised: n", "1 one-hot encoded as 3 columns: zip"]);
}

#[test]
fn a_model_remembers_how_its_file_spelled_gaps() {
    let here = Workspace::new();
    here.write("t.csv", "x,land,y\n1,NA,a\n-999,NA,a\n9,ZA,b\n5,ZA,b\n");
    here.succeeds("train t.csv --missing -999 --not-missing NA -o m");
    here.write("later.csv", "x,land\n-999,NA\n5,NA\n5,\n");
    let scores = here.succeeds("predict m later.csv --scores").numbers("score");
    assert!(scores[0] == scores[1] && scores[1] != scores[2], "{scores:?}");

    let columns =
        vec![TableColumn::numbers("x", vec![-999.0]), TableColumn::text("land", [Some("NA")])];
    let model = Model::load(here.path("m")).unwrap();
    let prepared = model.prepare(&Table::new(columns).unwrap()).unwrap();
    assert_eq!(model.decision_values(prepared).unwrap().to_vec(), scores[..1]);
}

#[test]
fn many_categories_make_sparse_rows() {
    let (here, mut table) = (Workspace::new(), String::from("shop,y\n"));
    (0..600).for_each(|row| writeln!(table, "s{},{}", row % 200, ["a", "b"][row % 2]).unwrap());
    here.write("t.csv", table);
    here.succeeds("train t.csv -o m");
    assert!(Model::load(here.path("m")).unwrap().support_vectors().numbers().is_sparse());
    assert_eq!(here.json("evaluate m t.csv")["accuracy"], 1.0);
}

#[test]
fn weights_mean_repeated_rows() {
    let (here, mut roll) = (Workspace::new(), dice(3));
    let (mut weighted, mut repeated) = (String::from("x,w,y\n"), String::from("x,y\n"));
    for _ in 0..30 {
        let (x, weight, y) = (roll(1000), roll(4), roll(500));
        writeln!(weighted, "{x},{weight},{y}.5").unwrap();
        (0..weight).for_each(|_| writeln!(repeated, "{x},{y}.5").unwrap());
    }
    here.write("weighted.csv", weighted);
    here.write("repeated.csv", repeated);
    here.succeeds("train weighted.csv --weights w --tol 1e-9 -o a");
    here.succeeds("train repeated.csv --tol 1e-9 -o b");
    let predicted =
        |model| here.succeeds(&format!("predict {model} repeated.csv")).numbers("prediction");
    assert_near(&predicted("a"), &predicted("b"), 1e-3);
}

#[test]
fn scores_margins_and_probabilities_follow_the_positive_class() {
    let here = Workspace::new();
    here.write("t.csv", "x,y\n0,no\n1,no\n5,yes\n");
    let train = "train t.csv --hard-margin --kernel linear() --scale none";
    here.succeeds(&format!("{train} -o m"));
    assert_near(
        &here.succeeds("predict m t.csv --scores").numbers("score"),
        &[-1.5, -1.0, 1.0],
        2e-3,
    );
    let margins = here.succeeds("inspect m t.csv -o -");
    assert_near(&margins.numbers("geometric"), &[3.0, 2.0, 2.0], 5e-3);
    assert_eq!(margins.column("side"), ["outside", "on", "on"]);
    assert_says(&here.succeeds("inspect m t.csv").stdout, &["x 0.5", "geometric 2", "2 on it"]);
    here.succeeds(&format!("{train} --positive no -o m"));
    assert_near(
        &here.succeeds("predict m t.csv --scores").numbers("score"),
        &[1.5, 1.0, -1.0],
        2e-3,
    );

    here.fails("predict m t.csv --probabilities", 1, &["train it with --probabilities"]);
    here.succeeds("train penguins.csv -t body_mass_g -o m");
    here.fails("predict m penguins.csv --probabilities", 1, &["is a regression"]);
    here.fails("train penguins.csv -t body_mass_g --probabilities", 2, &["is a regression"]);
    here.succeeds("train penguins.csv -t species --probabilities -o m");
    let predicted = here.succeeds("predict m penguins.csv --probabilities");
    let shares = ["Adelie", "Chinstrap", "Gentoo"]
        .map(|class| predicted.numbers(&format!("probability_{class}"))[0]);
    assert_near(&[shares.iter().sum()], &[1.0], 1e-9);
    assert!(shares[0] > 0.9);
}

#[test]
fn labels_stay_text_and_numbers_keep_their_spelling() {
    let here = Workspace::new();
    here.write("t.csv", "x,y\n1,=1+2\n1,=1+2\n5,\"a \"\"b\"\", c\"\n5,\"a \"\"b\"\", c\"\n9,x\u{1b}[2J\n9,x\u{1b}[2J\n");
    assert!(!here.succeeds("train t.csv -C 100 -o m").stdout.contains('\u{1b}'));
    let lines = here.succeeds("predict m t.csv").stdout;
    assert_eq!(
        lines.lines().step_by(2).collect::<Vec<_>>(),
        ["prediction", "'=1+2", "\"a \"\"b\"\", c\"", "x\\u{1b}[2J"]
    );
    here.write("t.csv", "x,y\n1,+1\n9,-1\n");
    here.succeeds("train t.csv -o m");
    assert_eq!(here.succeeds("predict m t.csv").stdout, "prediction\n+1\n-1\n");
    assert_eq!(
        here.succeeds("predict m t.csv --json").stdout,
        "{\"prediction\":\"+1\"}\n{\"prediction\":\"-1\"}\n"
    );
}

#[test]
fn a_model_from_the_library_takes_a_table() {
    let here = Workspace::new();
    let rows = Matrix::from_rows(&[[0.0, 0.0], [1.0, 1.0], [0.0, 1.0], [1.0, 0.0]]).unwrap();
    let learner = mercer::Svc::new(mercer::Kernel::rbf(1.0)).c(10.0);
    learner.fit(&rows, &[1, 1, 2, 2]).unwrap().save(here.path("unnamed")).unwrap();
    let named = mercer::Samples::from(rows).with_names(["a", "b"]).unwrap();
    learner.fit(named, &[1, 1, 2, 2]).unwrap().save(here.path("named")).unwrap();
    here.write("last.csv", "a,b,y\n0,0,1\n0,1,2\n");
    here.write("first.csv", "y,b,a\n1,0,0\n2,1,0\n");
    for arguments in ["unnamed last.csv", "unnamed first.csv --target y", "named first.csv"] {
        assert_eq!(here.json(&format!("evaluate {arguments}"))["accuracy"], 1.0, "{arguments}");
    }
    here.write("gap.csv", "a,b\n0,0\n,1\n");
    here.fails("predict named gap.csv", 1, &["line 3", "\"a\"", "missing value"]);
}

#[test]
fn a_file_named_as_in_the_ucr_archive_is_a_table_unless_series_are_asked_for() {
    let here = Workspace::new();
    let rows = "1\t0.5\t2.5\t0\n1\t0.7\t2.1\t1\n2\t3.5\t0.2\t0\n2\t3.9\t0.4\t1\n";
    here.write("Peaks_TRAIN.tsv", rows);
    here.write("plain.tsv", rows);
    let model = |arguments: &str| {
        let found = here.json(&format!("train {arguments}"));
        ["kernel", "target", "objective"].map(|key| found[key].to_string())
    };
    assert_eq!(model("Peaks_TRAIN.tsv"), model("plain.tsv"));
    assert_says(&here.succeeds("train Peaks_TRAIN.tsv").stderr, &["pass --format ucr"]);
    let series = model("Peaks_TRAIN.tsv --format ucr");
    assert_says(&series.concat(), &["alignment(", "class"]);
    assert_eq!(model("Peaks_TRAIN.tsv --kernel alignment()"), series);
}
