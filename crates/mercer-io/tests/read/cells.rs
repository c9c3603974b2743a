//! Numbers, dates and gaps in all their spellings.

use super::*;

/// A column of `cells` beside one of text, between tabs.
fn file(cells: &[&str]) -> String {
    cells.iter().fold("x\ty\n".into(), |file, cell| format!("{file}{cell}\tz\n"))
}

fn column(cells: &[&str]) -> String {
    shown(file(cells)).split(" | ").next().unwrap().trim_start_matches("x: ").into()
}

#[test]
fn numbers_as_people_write_them() {
    let cases: [(&[&str], &str); 11] = [
        (&["1,234.5", "2,000", "7"], "1234.5 2000 7"),
        (&["1.234,5", "2.000", "-0,25", "1,5E3"], "1234.5 2000 -0.25 1500"),
        (&["1,234,567", "2,000"], "1234567 2000"),
        (&["1 234,5", "2\u{202f}000", "3\u{a0}000"], "1234.5 2000 3000"),
        (&["1'234.5", "12,34,567"], "1234.5 1234567"),
        (&["$1,200.50", "-$3", "($4)", "5 €"], "1200.5 -3 -4 5"),
        (&["12.5%", "7 %"], "0.125 0.07"),
        (&["\u{2212}2", "3-", "+4", ".5", "6.", "1E+2"], "-2 -3 4 0.5 6 100"),
        (&["１２．５", "=\"007\"", "'8"], "12.5 7 8"),
        (&["1.234", "2.500"], "1.234 2.5"),
        (&["10.0.0.1", "1.2.3"], "'10.0.0.1' '1.2.3'"),
    ];
    for (cells, expected) in cases {
        assert_eq!(column(cells), expected, "{cells:?}");
    }
}

#[test]
fn an_ambiguous_number_is_settled_by_others_or_by_a_flag() {
    let file = "a;b\n1,234;5\n2,500;6\n";
    assert_refused(file, &["line 2", "column \"a\"", "\"1,234\"", "--decimal"]);
    assert_refused(file.replace(',', "."), &["\"1.234\"", "--decimal"]);
    assert_eq!(shown_with(file, &options(|o| o.decimal = Some(','))), "a: 1.234 2.5 | b: 5 6");
    assert_eq!(shown_with(file, &options(|o| o.decimal = Some('.'))), "a: 1234 2500 | b: 5 6");
    assert_refused(file.replace(';', "\t"), &["--decimal"]);
    for likely in ["a\tb\n1.234\t5\n", "a,b\n\"1,234\",5\n"] {
        assert!(notices(likely).contains("--decimal comma"), "{likely:?}");
    }
    assert_eq!(notices("a,b\n1.234,5\n"), "");
    assert_eq!(shown("a;b\n1,234;0,5\n"), "a: 1.234 | b: 0.5");
    assert_eq!(shown("a;b\n1.234;0,5\n"), "a: 1234 | b: 0.5");
    assert_eq!(shown("a;b\n1,234;0.5\n"), "a: 1234 | b: 0.5");
}

#[test]
fn one_unit_after_every_number_is_dropped() {
    let lengths = ["40,3 mm", "NA", "42 mm"];
    assert_eq!(column(&lengths), "40.3 _ 42");
    assert!(notices(file(&lengths)).contains("column \"x\": read as numbers, in the unit \"mm\""));
    assert_eq!(as_table(read(file(&lengths))).columns()[0].spelled(2).unwrap(), "42 mm");
    assert_eq!(column(&["4 mm", "4 cm", "4 mm"]), "'4 mm' '4 cm' '4 mm'");
}

#[test]
fn the_usual_gaps() {
    assert_eq!(
        column(&["1", "", "NA", "n/a", "NaN", "?", "null", "-", "#DIV/0!", "None"]),
        "1 _ _ _ _ _ _ _ _ _"
    );
    assert_eq!(column(&["a", "a", "", "NA", "?", "None", "-"]), "'a' 'a' _ _ _ 'None' '-'");
    let changed =
        options(|o| (o.missing, o.not_missing) = (vec!["-999".into()], vec!["NA".into()]));
    assert_eq!(shown_with("x,y\n-999,NA\n2,EU\n3,EU\n", &changed), "x: _ 2 3 | y: 'NA' 'EU' 'EU'");
}

#[test]
fn a_number_that_is_named_as_a_gap_is_one_however_it_is_written() {
    let coded = options(|o| o.missing = vec!["-999".into()]);
    assert_eq!(shown_with("x,y\n-999.0,1\n2.5,-9.99e2\n", &coded), "x: _ 2.5 | y: 1 _");
}

#[test]
fn a_word_among_numbers_is_an_error_and_many_make_the_column_text() {
    let typo = file(&["1", "2", "3o", "4"]);
    assert_refused(
        &typo,
        &["file, line 4, column \"x\"", "\"3o\"", "--missing", "--type \"x=category\""],
    );
    let as_text = options(|o| o.types = vec![("X".into(), ColumnType::Text)]);
    assert!(shown_with(&typo, &as_text).starts_with("x: '1' '2' '3o' '4'"));
    assert_refused(file(&["1.5", "2,5", "3.5"]), &["line 3", "--decimal"]);
    assert_refused(file(&["1", "inf", "-inf", "2", "3"]), &["line 3", "finite"]);

    let sizes = ["0", "1", "3+", "2", "3+"];
    assert_eq!(column(&sizes), "'0' '1' '3+' '2' '3+'");
    assert!(notices(file(&sizes)).contains("read as text"));
}

#[test]
fn dates_as_people_write_them() {
    let forms = [
        "2024-01-31",
        "2024/1/31",
        "31/01/2024",
        "1/31/2024",
        "1/31/24",
        "31.01.2024",
        "31-01-2024",
        "31 Jan 2024",
        "31-JAN-24",
        "January 31, 2024",
        "2024-01-31T00:00:00.000Z",
        "2024-01-31 01:30+01:30",
        "1/31/2024 12:00 AM",
    ];
    for form in forms {
        let table = as_table(read(file(&[form])));
        assert_eq!(table.columns()[0].column_type(), ColumnType::Date, "{form}");
        assert_eq!(table.columns()[0].as_numbers().unwrap(), [19_753.0], "{form}");
    }
    assert_eq!(column(&["1969-12-31 1:05:09 PM", "NA"]), "1969-12-31 13:05:09 _");
    assert_refused(file(&["2023-02-27", "2023-02-28", "2023-02-29"]), &["line 4", "not a date"]);
}

#[test]
fn an_ambiguous_date_is_settled_by_others_or_by_a_flag() {
    assert_eq!(column(&["01/02/2024", "13/02/2024"]), "2024-02-01 2024-02-13");
    assert_eq!(column(&["01/02/2024", "02/13/2024"]), "2024-01-02 2024-02-13");
    let open = file(&["01/01/2024", "01/02/2024"]);
    assert_refused(&open, &["line 3", "--date-order"]);
    assert!(shown_with(open, &options(|o| o.day_first = Some(false))).contains("2024-01-02"));
}

#[test]
fn labels_keep_their_spelling() {
    let table = as_table(read(file(&["+1", "-1", "1.0", "2.50", ""])));
    let spelled: Vec<_> = (0..5).map(|row| table.columns()[0].spelled(row)).collect();
    assert_eq!(
        spelled,
        [Some("+1".into()), Some("-1".into()), Some("+1".into()), Some("2.50".into()), None]
    );
}

#[test]
fn batches_have_the_types_that_were_set_and_remember_the_decimal_mark() {
    let mut reader = open("a;b\n0,5;1\n1,234;2\nx;3\n", &ReadOptions::default()).unwrap();
    reader.set_type(0, ColumnType::Number);
    let mut next = || reader.next_batch(1).map(|data| show(&as_table(data.unwrap())));
    assert_eq!(next().unwrap(), "a: 0.5 | b: '1'");
    assert_eq!(next().unwrap(), "a: 1.234 | b: '2'");
    assert!(
        next().unwrap_err().to_string().contains("line 4, column \"a\": \"x\" is not a number")
    );
}

#[test]
fn columns_are_found_by_name_loosely_or_by_position() {
    let table = as_table(read("Body Mass,mass,Mass,3\n1,2,3,9\n"));
    let found = ["body_mass ", "Mass", "2", "3"].map(|name| table.position(name).unwrap());
    assert_eq!(found, [0, 2, 1, 3]);
    assert!(table.position("MASS").unwrap_err().to_string().contains("could mean"));
    assert!(table.position("weight").unwrap_err().to_string().contains("\"Body Mass\""));
}
