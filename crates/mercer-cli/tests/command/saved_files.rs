//! A table gives one model however it was saved, and what is in doubt is said.

use crate::workspace::{Workspace, assert_says};

/// Every sixth penguin.
fn penguins(workspace: &Workspace) -> String {
    let all = String::from_utf8(workspace.read("penguins.csv")).unwrap();
    all.lines().step_by(6).flat_map(|line| [line, "\n"]).collect()
}

#[test]
fn every_way_of_saving_trains_and_predicts_alike() {
    let workspace = Workspace::new();
    let clean = penguins(&workspace);
    let scores = |name: &str| {
        workspace.succeeds(&format!("train {name} --target species -o model"));
        workspace.succeeds(&format!("predict model {name} --scores")).stdout
    };
    workspace.write("clean", &clean);
    let expected = scores("clean");
    let german = clean.replace(',', ";").replace('.', ",").replace('\n', "\r\n");
    let unicode_text = format!("\u{feff}{}", clean.replace(',', "\t"));
    let forms = [
        format!("sep=;\r\nPinguine;;;\r\n\r\n{german};;;;;;;\r\nSumme;;;;;;;\r\n").into_bytes(),
        unicode_text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        clean.replace(',', " , ").replace("NA", "#N/A").replace("species", "SPECIES").into_bytes(),
    ];
    for form in forms {
        workspace.write("saved", form);
        assert_eq!(scores("saved"), expected);
    }
}

#[test]
fn categories_and_labels_that_are_nearly_alike_are_pointed_out() {
    let workspace = Workspace::new();
    let typed =
        penguins(&workspace).replacen("Biscoe", "BISCOE", 1).replacen("Gentoo", "Gentoo.", 1);
    workspace.write("typed.csv", typed);
    let said = workspace.succeeds("train typed.csv --target species").stderr;
    assert_says(&said, &["\"BISCOE\" and \"Biscoe\" in \"island\"", "\"Gentoo\" and \"Gentoo.\""]);
}

#[test]
fn nameless_columns_that_changed_places_are_noticed() {
    let workspace = Workspace::new();
    let rows = [
        ("ham", "see you at noon"),
        ("spam", "win a prize now"),
        ("ham", "call me later please"),
        ("spam", "claim your free prize"),
        ("ham", "lunch is at one"),
    ];
    workspace.write("a.tsv", rows.map(|(label, text)| format!("{label}\t{text}\n")).concat());
    workspace.write("b.tsv", rows.map(|(label, text)| format!("{text}\t{label}\n")).concat());
    workspace.succeeds("train a.tsv --target 1 -o model");
    let refusal = workspace.run("predict model b.tsv");
    assert_eq!(refusal.status, 1);
    assert_says(&refusal.stderr, &["column 2", "--target 2"]);
    assert_eq!(
        workspace.succeeds("predict model b.tsv --target 2 --scores").stdout,
        workspace.succeeds("predict model a.tsv --scores").stdout
    );
}

#[test]
fn flags_settle_what_a_file_leaves_open() {
    let workspace = Workspace::new();
    let rows = "1,250;01/02/2024;NA\n2,500;03/04/2024;EU\n1,750;05/06/2024;NA\n";
    workspace.write("open.csv", format!("size;day;region\n{rows}"));
    workspace.fails("train open.csv", 1, &["line 2", "--decimal comma"]);
    workspace.fails("train open.csv --decimal comma", 1, &["line 2", "--date-order dmy"]);
    let settled =
        workspace.succeeds("train open.csv --decimal comma --date-order dmy --not-missing NA");
    assert_says(&settled.stdout, &["EU, NA"]);
}
