use std::fs;

use crate::workspace::{Workspace, assert_near, assert_says};

const EXAMPLES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples/data");

fn molecules() -> Vec<String> {
    let text = fs::read_to_string(format!("{EXAMPLES}/molecules.csv")).unwrap();
    text.lines().take(121).map(String::from).collect()
}

#[test]
fn a_column_of_smiles_is_recognised_and_explained() {
    let here = Workspace::new();
    here.write("m.csv", molecules().join("\n"));
    let report = here.json("train m.csv --learner ridge --alpha 0.03 --test 0.2 -o m");
    assert_eq!(report["kernel"], "molecule(radius=2)");
    assert!(report["test"]["r2"].as_f64().unwrap() > 0.5);

    assert_says(&here.succeeds("inspect m").stdout, &["1 compared as molecules: smiles"]);

    here.write("new.csv", "smiles\nOc1ccc(Cl)cc1\nC1=CC(=CC=C1O)Cl\n");
    let predicted = here.succeeds("predict m new.csv").numbers("prediction");
    assert_eq!(predicted[0], predicted[1]);
    assert_says(&here.succeeds("explain m new.csv --row 1").stdout, &["By atom", "Cl"]);
    let row = here.json("explain m new.csv --row 1");
    let shares = row["nodes"][0]["shares"].as_array().unwrap().iter().map(|v| v.as_f64().unwrap());
    assert_near(&[row["intercept"].as_f64().unwrap() + shares.sum::<f64>()], &predicted[..1], 1e-6);
    assert_eq!(row["nodes"][0]["starts"][5], 8);
}

#[test]
fn invalid_smiles_stop_the_command_unless_they_are_skipped() {
    let (here, mut lines) = (Workspace::new(), molecules());
    here.write("clean.csv", lines.join("\n"));
    lines.insert(3, "CCO,".into());
    lines.insert(5, "CC(C,1.5".into());
    lines.insert(9, ",2.5".into());
    here.write("m.csv", lines.join("\n"));
    let place = "m.csv, line 6, column \"smiles\": \"CC(C\" is not valid SMILES: character 3";
    for command in ["train", "tune", "auto"] {
        here.fails(&format!("{command} m.csv"), 1, &[place, "1 other row with --skip-invalid"]);
    }
    let notice = ["left out 2 rows without valid SMILES", place];
    assert_says(&here.succeeds("train m.csv --skip-invalid -o m").stderr, &notice);
    here.succeeds("train clean.csv -o clean");
    here.fails("predict m m.csv", 1, &[place, "--skip-invalid"]);
    let predicted = here.succeeds("predict m m.csv --skip-invalid --keep smiles");
    assert_says(&predicted.stderr, &notice);
    let expected = here.succeeds("predict clean clean.csv --keep smiles");
    assert_eq!(
        predicted.stdout.lines().skip(4).collect::<Vec<_>>(),
        expected.stdout.lines().skip(3).collect::<Vec<_>>()
    );
    assert_eq!(here.json("evaluate m m.csv --skip-invalid")["rows"], 120);

    // Rows keep their numbers in the file, in which rows 5 and 9 are invalid and 3 has no target.
    let inspected = here.succeeds("inspect m m.csv --skip-invalid -o -");
    assert_eq!(inspected.column("row")[..7], ["1", "2", "4", "6", "7", "8", "10"]);
    let value = |arguments: &str| here.json(&format!("explain m {arguments}"))["value"].take();
    assert_eq!(value("m.csv --skip-invalid --row 10"), value("clean.csv --row 7"));
    here.fails("explain m m.csv --skip-invalid --row 5", 2, &["--row 5 was left out"]);
    let picture = |arguments: &str| {
        here.succeeds(&format!("plot m {arguments} --kind explanation -o p.svg"));
        String::from_utf8(here.read("p.svg")).unwrap()
    };
    let expected = picture("clean.csv --row 7").replace("of row 7", "of row 10");
    assert_eq!(picture("m.csv --skip-invalid --row 10"), expected);
}

#[test]
fn a_folder_of_graphs_is_tuned_saved_and_explained() {
    let here = Workspace::new();
    fs::create_dir(here.path("TREES")).unwrap();
    for file in fs::read_dir(format!("{EXAMPLES}/TREES")).unwrap().flatten() {
        fs::copy(file.path(), here.path("TREES").join(file.file_name())).unwrap();
    }
    assert_eq!(here.json("train TREES")["kernel"], "normalized(wl(depth=5))");
    // The classes have the same labels, so only neighbourhoods tell them apart.
    let report = here.json("tune TREES --grid depth=0,1 --grid C=100 -o m");
    assert_eq!(report["kernel"], "normalized(wl(depth=1))");
    assert!(here.json("evaluate m TREES")["accuracy"].as_f64().unwrap() > 0.9);
    assert_eq!(here.succeeds("predict m TREES").column("prediction").len(), 120);
    assert_says(&here.succeeds("explain m TREES --row 1").stdout, &["By node", "By example"]);
    here.fails("train TREES --kernel rbf()", 1, &["graph kernel"]);
    here.fails("train penguins.csv --format tu", 1, &["not a set of graphs"]);
}
