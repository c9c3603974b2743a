//! `mercer compare`, on raw tables and the other kinds of file.

use serde_json::Value;

use crate::workspace::{Workspace, assert_says, dice};

/// Orders, in which only the columns named in `changed` differ from the usual.
fn orders(seed: u64, changed: &[&str]) -> String {
    let (mut roll, is) = (dice(seed), |name| changed.contains(&name));
    let mut text = String::from("order_id,price,city,age,note\n");
    for row in 0..60 {
        let price = 10 + roll(50) + if is("price") { 30 } else { 0 };
        let city = ["Oslo", "Lima", "Pune"][if is("city") { roll(2) * roll(2) } else { roll(3) }];
        let age =
            if is("age") && roll(2) == 0 { String::new() } else { (20 + roll(40)).to_string() };
        let words = if is("note") { ["lost", "late", "torn"] } else { ["fine", "good", "fast"] };
        let note = Vec::from_iter((0..6).map(|_| words[roll(3)])).join(" ");
        text += &format!("{},{price},{city},{age},{note}\n", 1000 * seed + row);
    }
    text
}

fn drifted(found: &Value) -> Vec<&str> {
    let columns = found["columns"].as_array().unwrap().iter().filter(|c| c["drifted"] == true);
    columns.map(|column| column["name"].as_str().unwrap()).collect()
}

#[test]
fn the_column_that_changed_is_the_one_named() {
    let work = Workspace::new();
    work.write("old.csv", orders(1, &[]));
    for changed in [&["price"][..], &["city"], &["age"], &["note"], &[]] {
        work.write("new.csv", orders(2, changed));
        let found = work.json("compare old.csv new.csv --permutations 99 --level 0.02");
        assert_eq!(drifted(&found), changed, "{found}");
        assert_eq!(found["drifted"], !changed.is_empty(), "{found}");
    }
    work.write("new.csv", orders(2, &["age"]));
    let told = work.succeeds("compare old.csv new.csv --permutations 99");
    assert_says(&told.stdout, &["they differ", "1 of 4 columns drifted", "missing 0.0% →"]);
    assert_says(&told.stderr, &["identifiers", "order_id"]);
    assert!(drifted(&work.json("compare old.csv new.csv --permutations 99 --drop age")).is_empty());
}

#[test]
fn columns_are_matched_by_name_and_not_by_place() {
    let work = Workspace::new();
    work.write("a.csv", "x,Kind,gone\n1.5,u,3\n2.5,v,4\n4.5,u,9\n");
    work.write("b.csv", "kind;extra;x\nv;1;2,5\nu;2;1,5\nu;7;4,5\n");
    assert_eq!(work.json("compare a.csv b.csv")["pvalue"], 1.0);
    assert_says(
        &work.succeeds("compare a.csv b.csv").stderr,
        &["only in a.csv: \"gone\"", "extra"],
    );
}

#[test]
fn flags_for_columns_and_series_reach_both_files() {
    let work = Workspace::new();
    work.write("a.csv", "x,y\n1.5,2\n3.5,5\n4.5,1\n");
    work.write("b.csv", "y,x\n2,1.5\n5,three\n1,4.5\n");
    work.fails("compare a.csv b.csv", 1, &["b.csv, line 3"]);
    assert_eq!(work.json("compare a.csv b.csv --drop x")["columns"][0]["name"], "y");
    work.succeeds("compare a.csv b.csv --type 1=category");
    work.write("s.tsv", "1\t0.5\t2.5\t1\n1\t0.7\t2.1\t3\n2\t3.5\t0.2\t4\n");
    let found = work.json("compare s.tsv s.tsv --kernel alignment()");
    assert_says(&found["columns"].to_string(), &["series"]);
}

#[test]
fn sequences_and_libsvm_files_are_compared_too() {
    let work = Workspace::new();
    let records =
        |motif: &str| String::from_iter((4..12).map(|n| format!(">s\n{}\n", motif.repeat(n))));
    work.write("a.fa", records("AT"));
    work.write("b.fa", records("GC"));
    assert_eq!(drifted(&work.json("compare a.fa b.fa")), ["sequence"]);
    // Only the second file shows that there is a third feature.
    let lines = |end: &str| String::from_iter((1..9).map(|n| format!("{} 1:{n}.5{end}\n", n % 2)));
    work.write("a.libsvm", lines(""));
    work.write("b.libsvm", lines(" 3:2"));
    work.write("wide.libsvm", lines(" 70000:9"));
    assert_eq!(drifted(&work.json("compare a.libsvm b.libsvm")), ["x3"]);
    assert_eq!(work.json("compare a.libsvm wide.libsvm")["drifted"], true);
    work.fails("compare a.fa a.libsvm", 1, &["a.fa", "a.libsvm", "same kind"]);
}

#[test]
fn what_cannot_be_compared_is_refused_with_the_reason() {
    let work = Workspace::new();
    work.write("a.csv", "x,y\n1,2\n3,5\n4,1\n");
    work.write("word.csv", "x,y\n1,2\nthree,5\nfour,1\n");
    work.write("other.csv", "u,v\n1,2\n3,5\n");
    work.write("one.csv", "x,y\n1,2\n");
    work.fails("compare a.csv word.csv", 1, &["word.csv, line 3", "\"three\"", "--type"]);
    work.succeeds("compare a.csv word.csv --type x=category");
    work.fails("compare a.csv other.csv", 1, &["share no column"]);
    work.fails("compare a.csv one.csv", 1, &["one.csv has only one row"]);
    work.fails("compare a.csv a.csv --permutations 9", 2, &["--permutations"]);
    work.fails("compare a.csv a.csv --max-rows 1", 2, &["--max-rows"]);
    work.fails("compare a.csv a.csv --kernel rbff()", 2, &["rbff"]);
}
