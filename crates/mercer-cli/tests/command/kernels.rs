//! `mercer kernel` and `mercer explain`.

use serde_json::Value;

use crate::workspace::{Workspace, assert_near, assert_says};

#[test]
fn the_kernel_trick_by_hand() {
    let here = Workspace::new();
    here.write("points.csv", "a,b,label\n1,2,yes\n3,1,no\n");
    let gram = here.succeeds("kernel gram poly(degree=2) points.csv");
    assert_eq!(gram.stdout, "25,25\n25,100\n");
    assert_says(&gram.stderr, &["\"label\"", "left out"]);
    let features = here.succeeds("kernel features poly(degree=2) points.csv --ordered");
    assert_eq!(features.stdout, "a*a,a*b,b*a,b*b\n1,2,2,4\n9,3,3,1\n");
    let distances = here.json("kernel gram linear() points.csv --distance --drop b --drop label");
    assert_eq!(distances["distance"][0][1], 2.0);
    assert_eq!(here.succeeds("kernel gram linear() points.csv --drop b").stdout, "1,3\n3,9\n");

    assert_says(&here.succeeds("kernel check rbf() points.csv").stdout, &["by construction"]);
    let found = here.json("kernel check sigmoid(coef0=-7) points.csv");
    assert!(found["valid"] == false && found["witness"].as_array().unwrap().len() == 2);
    here.fails("kernel gram rbf(gama=1) points.csv", 2, &["rbf(gama=1)\n      ^^^^"]);
    here.fails("kernel features rbf() points.csv", 1, &["infinitely many"]);
}

#[test]
fn a_row_is_explained_in_the_tables_own_terms() {
    let here = Workspace::new();
    here.succeeds("train penguins.csv --target species -o m");
    let told = here.succeeds("explain m penguins.csv --row 1").stdout;
    assert_says(&told, &["favours Adelie", "exact", "39.1", "Torgersen", "training row"]);

    let found = here.json("explain m penguins.csv --row 1 --classes Gentoo,Adelie --background 20");
    let number = |value: &Value| value.as_f64().unwrap();
    let shares = found["features"].as_array().unwrap().iter().map(|f| number(&f["share"]));
    let score =
        here.succeeds("predict m penguins.csv --scores").numbers("score_Gentoo_vs_Adelie")[0];
    assert_near(&[number(&found["baseline"]) + shares.sum::<f64>()], &[score], 1e-4);

    assert_says(&here.succeeds("explain m penguins.csv --sample 9").stdout, &["9 rows", "island"]);
    here.fails("explain m penguins.csv --row 345", 2, &["344 rows"]);
}

#[test]
fn an_explanation_follows_the_threshold_as_predict_does() {
    let here = Workspace::new();
    let rows = (0..60)
        .map(|row| format!("{row},{}\n", ["no", "yes"][usize::from(row + row * 7 % 23 > 50)]));
    here.write("t.csv", format!("x,y\n{}", String::from_iter(rows)));
    here.succeeds("train t.csv --threshold 0.1 -o m");
    let predicted = here.succeeds("predict m t.csv --scores --probabilities");
    let (classes, scores) = (predicted.column("prediction"), predicted.numbers("score"));
    let row = (0..60).find(|&row| classes[row] == "yes" && scores[row] < 0.0).unwrap();
    let explain = format!("explain m t.csv --row {}", row + 1);
    let found = here.json(&explain);
    assert_eq!(found["prediction"], "yes");
    assert_near(
        &[found["probability"].as_f64().unwrap()],
        &[predicted.numbers("probability_yes")[row]],
        1e-9,
    );
    assert_says(
        &here.succeeds(&explain).stdout,
        &["predicted to be yes", "threshold for yes is 0.1"],
    );
    assert_eq!(here.json(&format!("{explain} --threshold 0.9"))["prediction"], "no");
}

#[test]
fn a_text_is_explained_by_its_words_and_by_texts_like_it() {
    let here = Workspace::new();
    here.write("t.csv", "note,kind\nwin a free prize,spam\nfree \u{1b}[2J prize now,spam\nsee you at lunch,ham\nlunch at two,ham\n");
    here.succeeds("train t.csv --type note=text -o m");
    here.write("new.csv", "note\nA prize \u{1b} for lunch\n");
    let told = here.succeeds("explain m new.csv --row 1").stdout;
    assert_says(&told, &["[+prize]", "[-lunch]", "ham    lunch at two"]);
    assert!(!told.contains('\u{1b}') && !told.contains("n-gram"));
    assert_says(&here.succeeds("explain m t.csv").stdout, &["+ favours spam", "\"prize\""]);
}

#[test]
fn a_class_in_a_pair_may_hold_a_comma() {
    let here = Workspace::new();
    here.write("t.csv", "x;y\n1;a,b\n2;a,b\n5;c\n6;c\n8;d\n9;d\n");
    here.succeeds("train t.csv -o m");
    let found = here.json("explain m t.csv --row 1 --classes a,b,d");
    assert_eq!([&found["class"], &found["against"]], ["a,b", "d"]);
    here.fails("explain m t.csv --classes a,d", 2, &["two of \"a,b\", \"c\", \"d\""]);
}

#[test]
fn examples_are_named_by_their_rows_in_the_file() {
    let here = Workspace::new();
    let rows = (1..=20).map(|row| format!("{},{}\n", row * row, ["a", "b", ""][row % 3]));
    here.write("rows.csv", format!("x,label\n{}", String::from_iter(rows)));
    here.succeeds("train rows.csv --kernel rbf(gamma=1e6) --test 0.3 -o m");
    let nearest =
        |row| here.json(&format!("explain m rows.csv --row {row}"))["examples"][0].clone();
    let found = (15..=20).map(|row| (row, nearest(row))).filter(|(_, e)| e["similarity"] == 1.0);
    assert!(found.inspect(|(row, example)| assert_eq!(example["row"], *row)).count() > 0);
}
