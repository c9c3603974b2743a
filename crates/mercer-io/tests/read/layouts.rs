//! Separators, quotes, line ends, encodings, headers, and what surrounds a table.

use super::*;

const CLEAN: &str = "size,count,kind\n1.5,10,oat\n2.25,20,rye\n3,30,oat\n";
const CELLS: &str = "size: 1.5 2.25 3 | count: 10 20 30 | kind: 'oat' 'rye' 'oat'";

#[test]
fn every_dialect_gives_the_same_table() {
    let quoted = format!("\"{}", CLEAN.replace(',', "\",\"").replace('\n', "\"\n\""));
    let quoted = quoted.strip_suffix('"').unwrap();
    let forms = [
        CLEAN.into(),
        CLEAN.replace(',', ";"),
        CLEAN.replace(',', ";").replace('.', ","),
        CLEAN.replace(',', "\t"),
        CLEAN.replace(',', "|"),
        CLEAN.replace(',', "   "),
        CLEAN.replace(',', " , "),
        CLEAN.replace('\n', "\r\n"),
        CLEAN.replace('\n', "\r"),
        CLEAN.replace('\n', "\r\r\n"),
        CLEAN.replace('\n', ",\n"),
        CLEAN.replace('\n', "\n  \n,,\n"),
        CLEAN.trim_end().into(),
        format!("{CLEAN}\x1a"),
        format!("\u{feff}{quoted}"),
        quoted.replace(',', ", "),
        quoted.replace('.', ","),
        format!("sep=:\n{}", CLEAN.replace(',', ":")),
        format!("# {CLEAN}"),
        format!("# {}", CLEAN.replace(',', " ")),
        format!("```csv\n{CLEAN}```\n"),
        "| size | count | kind |\n|---|---:|---|\n| 1.5 | 10 | oat |\n| 2.25 | 20 | rye |\n| 3 | 30 | oat |".into(),
    ];
    for form in forms {
        assert_eq!(shown(&form), CELLS, "{form:?}");
    }
}

#[test]
fn what_surrounds_the_table_is_left_out_with_a_notice() {
    let forms = [
        format!("Seed report\n\n{CLEAN}"),
        format!("Seeds, by size,\n,,\n{CLEAN}"),
        format!("# Exported: 2024-01-31\n# Source: a, b\n{CLEAN}"),
        format!("Measures,,Class\n{CLEAN}"),
        CLEAN.replacen('\n', "\nmm,-,\n", 1),
        format!("{CLEAN}Total,60,\n"),
        format!("{CLEAN}\nSource: the farm\n"),
        CLEAN.replace("\n3,", "\nsize,count,kind\n3,"),
    ];
    for form in forms {
        assert_eq!(shown(&form), CELLS, "{form:?}");
        assert!(notices(&form).contains("left out"), "{form:?}");
    }
    assert_eq!(notices(CLEAN), "");
    assert_eq!(shown_with(format!("1,2,3\n{CLEAN}"), &options(|o| o.skip = Some(1))), CELLS);
}

#[test]
fn an_empty_row_among_the_data_is_pointed_out_once() {
    let once = |line: u64| format!("file, line {line}: left out an empty row, and any later ones");
    assert_eq!(notices("x,y\n1,2\n,\n3,4\n\n5,6\n"), once(3));
    assert_eq!(notices("x\n\"\"\n1\n2\n"), once(2));
    assert_eq!(notices(format!("\nx,y\n{}\n1,2\n", "3,4\n".repeat(900))), once(903));
    assert_eq!(notices(format!("\n{CLEAN}\n,,\n")), "");
    assert!(!notices(format!("{CLEAN}\nSource: the farm\n")).contains("empty"));
}

#[test]
fn a_row_that_only_looks_like_a_footer_is_data() {
    assert_eq!(shown("kind,x\noat,1\ntotal,2\nrye,3\n"), "kind: 'oat' 'total' 'rye' | x: 1 2 3");
    assert_eq!(shown("kind,x\nsum,1\noat,2\nsum,3\n"), "kind: 'sum' 'oat' 'sum' | x: 1 2 3");
}

#[test]
fn headers_are_told_from_data() {
    let cases = [
        ("1,a\n2,b\n", "column 1: 1 2 | column 2: 'a' 'b'"),
        ("1,2,3\n7,1,4\n", "column 1: 1 7 | column 2: 2 1 | column 3: 3 4"),
        ("?,a\n2,b\n", "column 1: _ 2 | column 2: 'a' 'b'"),
        ("0,1,2\n7,1,4\n", "0: 7 | 1: 1 | 2: 4"),
        ("land,2019,2020,2021\nx,7,1,4\n", "land: 'x' | 2019: 7 | 2020: 1 | 2021: 4"),
        (
            "ham\thi\nspam\twin\nham\tok\n",
            "column 1: 'ham' 'spam' 'ham' | column 2: 'hi' 'win' 'ok'",
        ),
        ("y\ttext\nham\thi\nspam\twin\n", "y: 'ham' 'spam' | text: 'hi' 'win'"),
        ("a\tACGTTA\nb\tGGCATA\n", "column 1: 'a' 'b' | column 2: 'ACGTTA' 'GGCATA'"),
        (",x,x\n0,5,6\n1,7,8\n", "column 1: 0 1 | x: 5 7 | x (2): 6 8"),
        (
            "\"x\"\t\"y\"\n\"1\"\t5\t1\n\"2\"\t6\t0\n\"3\"\t7\t1\n",
            "column 1: 1 2 3 | x: 5 6 7 | y: 1 0 1",
        ),
        ("x\n1,5\n2,25\n", "x: 1.5 2.25"),
        (">50K,1\n<=50K,2\n", "column 1: '>50K' '<=50K' | column 2: 1 2"),
        ("09:30 1\n10:05 2\n", "column 1: '09:30' '10:05' | column 2: 1 2"),
    ];
    for (file, expected) in cases {
        assert_eq!(shown(file), expected, "{file:?}");
    }
    assert!(notices("1,a\n2,b\n").contains("--header"));
    assert!(notices("y\ttext\nham\thi\nspam\twin\n").contains("--no-header"));
    assert_eq!(shown_with("5,9\n1,2\n", &options(|o| o.header = Some(true))), "5: 1 | 9: 2");
    let no_header = options(|o| o.header = Some(false));
    assert_eq!(shown_with("a,b\nc,d\n", &no_header), "column 1: 'a' 'c' | column 2: 'b' 'd'");
}

#[test]
fn a_models_names_find_the_header_or_show_that_there_is_none() {
    let known = options(|o| o.expected_names = vec!["label".into(), "text".into()]);
    assert_eq!(shown_with("Text\nhi, you\nok, go\n", &known), "Text: 'hi, you' 'ok, go'");
    assert_eq!(
        shown_with("hi you\nwin a prize now\n", &known),
        "column 1: 'hi you' 'win a prize now'"
    );
    assert_eq!(shown_with("id\ttext\nm1\thi\n", &known), "id: 'm1' | text: 'hi'");
}

#[test]
fn quotes_enclose_separators_quotes_and_line_breaks() {
    let file = "n,text\r\n1,\"a, \"\"b\"\"\r\nc\"\r\n2,5\" disk\r\n3,\"say \\\"hi\\\" now\"\r\n";
    assert_eq!(shown(file), "n: 1 2 3 | text: 'a, \"b\"\nc' '5\" disk' 'say \"hi\" now'");
    assert_eq!(as_table(read(file)).locate(1), "file, line 4");
    assert_refused("n,text\n1,a\n2,\"cut sh", &["line 3", "quote", "--no-quotes"]);
}

#[test]
fn stray_quotes_in_tab_separated_text_swallow_no_rows() {
    let texts = ["\"never closed", "plain", "ends so\"", "\"whole\"", "\"Happy\" day", "\"open"];
    for count in 3..=texts.len() {
        let file: String = texts[..count].iter().map(|text| format!("ham\t{text}\n")).collect();
        let table = as_table(read(file));
        let found: Vec<_> =
            (0..table.rows()).map(|row| table.columns()[1].spelled(row).unwrap()).collect();
        assert_eq!(found, texts[..count]);
    }
    assert_eq!(shown("n\tt\n1\t\"a \"\"b\"\"\nc\"\n2\td\n"), "n: 1 2 | t: 'a \"b\"\nc' 'd'");
}

#[test]
fn a_ragged_row_is_named() {
    assert_refused("a,b,c\n1,2,3\n4,5\n6,7,8\n", &["file, line 3", "2 cells", "header has 3"]);
    assert_refused("a,b\n1,2\n3,4,5\n6,7\n", &["line 3", "3 cells", "quotes"]);
    assert_refused("a,b\n1,2\n3,4\noa", &["line 4", "1 cell "]);
    assert_refused("a,b\n1,5,x\n2,5,y\n4,5,x\n", &["line 2", "3 cells"]);
    assert_refused("", &["file is empty"]);
    assert_refused(",,\n,,\n", &["file is empty"]);
    assert_refused("a,b\n", &["no rows"]);
}

#[test]
fn encodings_are_found() {
    let text = "größe,sorte\n1,Gerste für Müller\n2,Weizen aus Köln\n";
    let expected = "größe: 1 2 | sorte: 'Gerste für Müller' 'Weizen aus Köln'";
    for marked in [text.into(), format!("\u{feff}{text}")] {
        for to_bytes in [u16::to_le_bytes, u16::to_be_bytes] {
            assert_eq!(
                shown(marked.encode_utf16().flat_map(to_bytes).collect::<Vec<_>>()),
                expected
            );
        }
    }
    let windows = encoding_rs::WINDOWS_1252.encode(text).0;
    assert_eq!(shown(&windows), expected);
    assert!(notices(&windows).contains("windows-1252"));
    assert_eq!(shown(text.replace('ü', "u\u{308}").replace(" aus", "\u{a0}aus")), expected);

    let russian = encoding_rs::KOI8_R.encode("x,y\n1,да\n").0;
    assert_eq!(
        shown_with(russian, &options(|o| o.encoding = Some("koi8-r".into()))),
        "x: 1 | y: 'да'"
    );
    assert_refused([text.as_bytes(), b"3,\xff\n"].concat(), &["line 4", "UTF-8", "--encoding"]);
}

#[test]
fn a_code_page_is_found_after_a_long_stretch_of_ascii() {
    let file =
        [&b"x,y\n"[..], &b"1,abcdefghijklmnopqrstuvwxyz\n".repeat(12_000), b"2,caf\xe9 cr\xe8me\n"]
            .concat();
    assert_eq!(as_table(read(file)).columns()[1].spelled(12_000).unwrap(), "café crème");
}

#[test]
fn other_kinds_of_file_are_named() {
    assert_refused("<!DOCTYPE html>\n<html>", &["HTML"]);
    assert_refused("[\n {\"a\": 1, \"b\": 2}]", &["JSON"]);
    assert_refused(b"\x80\x04\x95", &["pickle"]);
    assert_refused((0..=255).cycle().take(999).collect::<Vec<u8>>(), &["file"]);
    let missing = Reader::open("no/such.csv", &ReadOptions::default()).err().unwrap();
    assert!(missing.to_string().starts_with("cannot open no/such.csv: "));
}

#[test]
fn a_long_file_reads_the_same_at_once_and_in_batches() {
    let rows = |range: std::ops::Range<usize>| -> String {
        range.map(|n| format!("{n}, é{},{}\r\n", n % 7, "x".repeat(n % 30))).collect()
    };
    let oddities =
        ["", "\n", "n,a,b\n", "# note\n", "7,\"a,b\",c\n", "7,\"a\n8,b,c\n9\",d\n", "Total,1,2\n"];
    let as_text = options(|o| o.types = vec![("n".into(), ColumnType::Text)]);
    for odd in oddities {
        let file = format!("n,a,b\n{}{odd}{}\nSource: us,,\n", rows(0..6000), rows(6000..9000));
        let whole = as_table(open(&file, &as_text).unwrap().read_all().unwrap());
        let batch = as_table(open(&file, &as_text).unwrap().next_batch(10_000).unwrap().unwrap());
        assert!(show(&whole) == show(&batch), "{odd:?}");
        assert_eq!(whole.rows(), 9000 + usize::from(odd.starts_with(['7', 'T'])), "{odd:?}");
        assert_eq!(whole.line(whole.rows() - 1), 9001 + odd.matches('\n').count() as u64);
    }
}
