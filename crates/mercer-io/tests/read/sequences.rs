//! FASTA and FASTQ.

use super::containers::gzip;
use super::*;

fn records(data: Data) -> Vec<String> {
    let Data::Sequences(records) = data else { panic!("not sequences: {data:?}") };
    records.names.iter().zip(records.sequences.iter()).map(|(a, b)| format!("{a}={b}")).collect()
}

#[test]
fn fasta_wrapped_compressed_and_from_windows() {
    let file = "; old comment\n>a first, best\nACGT\nac n\n\n>empty\n> b\tsecond\nMK*";
    let expected = ["a=ACGTacn", "empty=", "b=MK*"];
    assert_eq!(records(read(file)), expected);
    assert_eq!(records(read(gzip(file.as_bytes()))), expected);
    assert_eq!(records(read(format!("\u{feff}{}", file.replace('\n', "\r\n")))), expected);

    let mut reader = open(file, &ReadOptions::default()).unwrap();
    assert_eq!(records(reader.next_batch(2).unwrap().unwrap()), expected[..2]);
    assert_eq!(records(reader.next_batch(2).unwrap().unwrap()), expected[2..]);
    assert!(reader.next_batch(2).unwrap().is_none());
}

#[test]
fn fastq_with_qualities_that_look_like_headers() {
    let file = "@a x\nAC\nGT\n+a x\n@I\n+I\n@b\nTT\n+\n#;\n";
    assert_eq!(records(read(file)), ["a=ACGT", "b=TT"]);
}

#[test]
fn a_title_is_left_out_but_letters_without_a_header_are_not() {
    for records_of in [">a\nGATTACA\n>b\nMKV\n", "@a\nGATTACA\n+\nIIIIIII\n@b\nMKV\n+\nIII\n"] {
        let file = format!("Sequences\nExported on 3 May, 2024\n\n{records_of}");
        assert_eq!(records(read(&file)), ["a=GATTACA", "b=MKV"]);
        assert!(notices(&file).contains("line 1: left out a title"));
        assert_refused(format!("GATTACA\n{records_of}"), &["line 1", "must start with"]);
    }
    assert_eq!(shown("reply\n> a quote\nthank you\n"), "reply: '> a quote' 'thank you'");
}

#[test]
fn damage_is_named() {
    assert_refused(">a\nACGT\n>b\nAC>c\nGG\n", &["record \"b\"", "line 4", "'>'"]);
    assert_refused("@a\nACGT\n+\nIII\n", &["record \"a\"", "cut short"]);
    assert_refused("@a\nAC\n+\nII\n@b\nAC\n", &["record \"b\" at line 5", "ends"]);
    assert_refused("@a\nAC\n+\nII\nAC\n", &["line 5", "'@'"]);
}
