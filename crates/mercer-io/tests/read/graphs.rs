//! Sets of graphs in the TU format.

use std::fs;
use std::io::Write;

use mercer::internal::{Random, Values};
use mercer::{Graph, Graphs};
use tempfile::TempDir;

use crate::*;

/// A path of three nodes and a pair, whose nodes are not in the order of their graphs.
const SET: [(&str, &str); 4] = [
    ("A", "1, 2\n2, 1\n2, 4\n4, 2\n3, 5\n5, 3\n"),
    ("graph_indicator", "1\n1\n2\n1\n2\n"),
    ("node_labels", "6\n7\n6\n8\n6\n"),
    ("graph_labels", "1\n-1\n"),
];

/// The set in a folder, with some files replaced, added or, if they are `None`, taken away.
fn folder(changes: &[(&str, Option<&str>)]) -> TempDir {
    let folder = TempDir::new().unwrap();
    for (part, text) in SET.map(|(part, text)| (part, Some(text))).iter().chain(changes) {
        let path = folder.path().join(format!("SET_{part}.txt"));
        text.map_or_else(|| fs::remove_file(&path), |text| fs::write(&path, text)).unwrap();
    }
    folder
}

fn table_in(folder: &TempDir) -> Result<Table> {
    Reader::open(folder.path(), &ReadOptions::default())?.read_all().map(as_table)
}

#[track_caller]
fn assert_is_the_set(table: &Table) {
    let graphs = [Graph::new(["6", "7", "8"], [(0, 1), (1, 2)]), Graph::new(["6", "6"], [(0, 1)])];
    let Values::Block(block) = table.columns()[0].values() else { panic!("no graphs") };
    assert_eq!(block.get(), Some(&graphs.into_iter().flatten().collect::<Graphs>()));
    assert_eq!(show(table), "graph: '3 nodes, 2 edges' '2 nodes, 1 edge' | class: 1 -1");
}

#[test]
fn a_folder_its_file_of_edges_and_an_archive_are_alike() {
    let here = folder(&[("edge_labels", Some("0\n"))]);
    assert_is_the_set(&table_in(&here).unwrap());
    let mut reader = Reader::open(here.path().join("SET_A.txt"), &ReadOptions::default()).unwrap();
    assert_is_the_set(&as_table(reader.read_all().unwrap()));
    assert!(reader.take_notices()[0].starts_with("the edge labels in"));
    let bare = folder(&[("A", Some(""))]);
    let notices = Reader::open(bare.path(), &ReadOptions::default()).unwrap().take_notices();
    assert!(notices[0].contains("has no edges"));

    let archive = |sets: &[&str]| {
        let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
        for (set, (part, text)) in sets.iter().flat_map(|set| SET.map(|file| (set, file))) {
            zip.start_file(format!("{set}_{part}.txt"), zip::write::SimpleFileOptions::default())
                .unwrap();
            zip.write_all(text.as_bytes()).unwrap();
        }
        zip.finish().unwrap().into_inner()
    };
    assert_is_the_set(&as_table(read(archive(&["SET/SET", "__MACOSX/SET/._SET"]))));
    assert_refused(archive(&["ONE", "TWO"]), &["several sets", "\"ONE\", \"TWO\""]);
}

#[test]
fn other_ways_to_write_it_give_the_same_graphs() {
    let changes = [
        ("A", "\u{feff}1\t2\r\n\r\n2;4\r\n\"5\",\"3\""),
        ("A", "1.0e+00 2.0e+00\n4 2\n3 5\n3 5\n"),
        ("node_labels", "6.0\n 7\n+6\n8,\n6\n\n"),
    ];
    for (part, text) in changes {
        assert_is_the_set(&table_in(&folder(&[(part, Some(text))])).unwrap());
    }
}

#[test]
fn labels_may_be_absent_or_give_way_to_values() {
    let last = |changes: &[_]| show(&table_in(&folder(changes)).unwrap()).replace("edge'", "edge");
    assert!(last(&[("graph_labels", None), ("node_labels", None)]).ends_with("1 edge"));
    assert!(last(&[("graph_labels", Some("yes\nno"))]).ends_with("class: 'yes' 'no'"));
    let values = [("graph_labels", None), ("graph_attributes", Some("0.5, 1\n2.5, 3\n"))];
    assert!(last(&values).ends_with("value 1: 0.5 2.5 | value 2: 1 3"));
}

#[test]
fn mistakes_name_the_file_and_the_line() {
    let mistakes = [
        (("A", Some("1, 2\n0, 1\n")), "SET_A.txt, line 2: nodes are counted from 1"),
        (("A", Some("1, 6\n")), "line 1: there is no node 6; the last is 5"),
        (("A", Some("1, 3\n")), "joins graph 1 to graph 2"),
        (("A", Some("from, to\n1, 2\n")), "\"from\" is not the number of a node"),
        (("A", Some("1, 2, 0.5\n")), "must hold two nodes"),
        (("A", None), "lacks \"SET_A.txt\""),
        (("node_labels", Some("label\n6\n7\n6\n8\n6\n")), "has 6 lines"),
        (("graph_labels", Some("1\n")), "has 2 graphs; give one line for each graph"),
        (("graph_indicator", Some("1\n4000000000\n")), "has 4,000,000,000 graphs"),
        (("graph_indicator", None), "is a folder"),
    ];
    for (change, words) in mistakes {
        let message = table_in(&folder(&[change])).unwrap_err().to_string();
        assert!(message.contains(words), "{message}");
    }
    let huge = folder(&[("graph_labels", None), ("graph_indicator", Some("1\n4000000000\n"))]);
    assert!(table_in(&huge).unwrap_err().to_string().contains("has only 2 nodes"));
}

#[test]
fn any_bytes_give_graphs_or_an_error() {
    let (whole, mut random, mut read) = (SET.map(|file| file.1).join("\x0c"), Random::new(0), 0);
    for _ in 0..500 {
        let mut bytes = whole.clone().into_bytes();
        bytes[random.below(whole.len())] = b"0159-, \n\x0c\xff"[random.below(10)];
        read += usize::from(mercer_io::fuzz::graphs(&bytes).is_ok());
    }
    assert!((20..480).contains(&read), "{read}");
}
