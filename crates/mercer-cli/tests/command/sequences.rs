use std::fmt::Write;

use crate::workspace::{Workspace, assert_says, dice};

/// Random DNA, with `motif` at a random place in each record.
fn fasta(prefix: &str, motif: &str, seed: u64) -> String {
    let (mut roll, mut file) = (dice(seed), String::new());
    for record in 0..30 {
        let mut letters: String = (0..40).map(|_| ['A', 'C', 'G', 'T'][roll(4)]).collect();
        letters.insert_str(roll(40), motif);
        writeln!(file, ">{prefix}{record} a note\n{}\n{}", &letters[..25], &letters[25..]).unwrap();
    }
    file
}

#[test]
fn one_fasta_file_for_each_class() {
    let here = Workspace::new();
    for (name, motif, seed) in
        [("pos", "TGCTGAGTCATC", 1), ("neg", "", 2), ("pos2", "TGCTGAGTCATC", 3), ("neg2", "", 4)]
    {
        here.write(&format!("{name}.fa"), fasta(name, motif, seed));
    }
    let trained = here
        .succeeds("train bound=pos.fa free=neg.fa --test bound=pos2.fa --test free=neg2.fa -o m");
    assert_says(&trained.stdout, &["alphabet=dna", "high scores mean bound", "AUC"]);
    assert!(here.json("evaluate m bound=pos2.fa free=neg2.fa")["auc"].as_f64().unwrap() > 0.95);

    let predicted = here.succeeds("predict m pos2.fa neg2.fa --scores");
    assert!(predicted.stdout.starts_with("prediction,name,score\nbound,pos20,"));
    assert_eq!(predicted.column("name")[59], "neg229");
    assert_eq!(
        here.succeeds("inspect m bound=pos.fa free=neg.fa -o -").column("truth")[30],
        "free"
    );
    assert_eq!(here.json("train pos.fa neg.fa")["classes"], serde_json::json!(["neg", "pos"]));

    here.fails("train pos.fa", 2, &["one file for each class"]);
    here.fails("evaluate m pos.fa", 1, &["LABEL=pos.fa"]);
    here.fails("train a=penguins.csv b=penguins.csv", 2, &["only FASTA"]);
}

#[test]
fn a_column_of_text_gets_a_string_kernel_beside_the_numbers() {
    let (here, mut roll) = (Workspace::new(), dice(5));
    let (mut mixed, mut plain) = (String::from("age,note,y\n"), String::new());
    for row in 0..60 {
        let (label, words) =
            [("ham", "see you at dinner"), ("spam", "claim your free prize")][row % 2];
        let note = format!("{words} on day {}", roll(10_000));
        writeln!(mixed, "{},{note},{label}", 20 + roll(50)).unwrap();
        writeln!(plain, "{label}\t{note}").unwrap();
    }
    here.write("mixed.csv", mixed);
    here.write("plain.tsv", plain);
    let report = here.json("train mixed.csv --test 0.3");
    assert_says(report["kernel"].as_str().unwrap(), &["on(rbf(", "age)", "spectrum(", "note)"]);
    assert_eq!(report["test"]["accuracy"], 1.0);

    let by_position = here.json("train mixed.csv --kernel on(spectrum(k=3),2)");
    assert_eq!(by_position["columns"], serde_json::json!(["note"]));
    assert_says(
        &here.succeeds("train mixed.csv --kernel rbf()").stderr,
        &["no use for them: \"note\""],
    );
    here.fails("train mixed.csv --kernel on(rbf(),y)", 1, &["\"y\", which is the target"]);

    assert_says(&here.succeeds("train plain.tsv -o m").stderr, &["the target is \"column 1\""]);
    let scores = here.json("evaluate m plain.tsv");
    assert_eq!((&scores["rows"], &scores["accuracy"]), (&60.into(), &1.0.into()));
}

#[test]
fn short_texts_are_not_taken_for_labels_in_silence() {
    let here = Workspace::new();
    here.write("words.tsv", "ham\thi there\nspam\twin cash\nham\tsee you\nspam\tfree prize\n");
    assert_eq!(here.json("train words.tsv")["classes"], serde_json::json!(["ham", "spam"]));
    here.succeeds("train words.tsv -o m");
    here.write("lines.txt", "hi, see you\nok, free prize\n");
    assert_says(&here.succeeds("predict m lines.txt").stderr, &["\"hi\"", "--separator none"]);
    assert!(!here.succeeds("predict m words.tsv").stderr.contains("warning"));
    here.write("bases.tsv", "1\tACGTTA\n0\tGGCATA\n1\tACGTAA\n");
    assert_eq!(here.json("train bases.tsv")["classes"], serde_json::json!(["0", "1"]));
}
