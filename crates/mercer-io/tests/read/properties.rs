//! Seeded properties: what another writer saved comes back, and no bytes make a reader panic.

use mercer_io::{Format, fuzz};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;

use super::containers::sample;
use super::*;

const PIECES: [&str; 36] = [
    ",",
    ";",
    "\t",
    " ",
    "|",
    "\n",
    "\n",
    "\r",
    "\"",
    "\"\"",
    "\\",
    "#",
    "1",
    "0",
    "-",
    ".",
    "234",
    "e",
    ":",
    "1:2",
    "a",
    "é",
    "\u{feff}",
    "NA",
    "%",
    "Total",
    "sep=",
    "1/2/2024",
    "T9:05",
    ">",
    "@",
    "+",
    "{",
    "}",
    "@attribute a real\n",
    "@data\n",
];

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_table_that_the_csv_crate_wrote_comes_back(
        rows in vec((-1e6..1e6f64, "x[a-c,;|\"é \n]{0,8}y", any::<i32>()), 2..12),
        separator in select(&b",;\t|"[..]),
        has_decimal_commas: bool,
        quotes_all: bool,
        has_crlf: bool,
    ) {
        let mut writer = csv::WriterBuilder::new()
            .delimiter(separator)
            .quote_style(if quotes_all { csv::QuoteStyle::Always } else { csv::QuoteStyle::Necessary })
            .terminator(if has_crlf { csv::Terminator::CRLF } else { csv::Terminator::Any(b'\n') })
            .from_writer(Vec::new());
        writer.write_record(["real", "text", "whole"]).unwrap();
        for (real, text, whole) in &rows {
            let real = real.to_string().replace('.', if has_decimal_commas { "," } else { "." });
            writer.write_record([&real, text, &whole.to_string()]).unwrap();
        }
        let table = as_table(fuzz::read(&writer.into_inner().unwrap(), Some(Format::Delimited)).unwrap());
        let [real, text, whole] = table.columns() else { panic!("{}", show(&table)) };
        let row = |at: usize| {
            let text = text.spelled(at).unwrap().into_owned();
            (real.as_numbers().unwrap()[at], text, whole.as_numbers().unwrap()[at] as i32)
        };
        prop_assert_eq!((0..table.rows()).map(row).collect::<Vec<_>>(), rows);
    }

    #[test]
    fn libsvm_rows_come_back(rows in vec(vec(prop_oneof![Just(0.0), -1e9..1e9f64], 5), 1..8)) {
        let line = |row: &Vec<f64>| {
            let pairs = row.iter().zip(1..).filter(|pair| *pair.0 != 0.0);
            pairs.fold("1".to_owned(), |line, (value, at)| format!("{line} {at}:{value}")) + " 6:1\n"
        };
        let data = fuzz::read(rows.iter().map(line).collect::<String>().as_bytes(), None);
        let Ok(Data::Libsvm(data)) = data else { panic!("{data:?}") };
        let expected: Vec<_> = rows.iter().flat_map(|row| row.iter().copied().chain([1.0])).collect();
        prop_assert_eq!(data.features.to_vec(), expected);
    }

    #[test]
    fn every_day_is_read_as_it_is_written(day in -200_000..200_000i32, second in 0..86_400i32) {
        let days = f64::from(day) + f64::from(second) / 86_400.0;
        let table = as_table(read(format!("t,x\n{},1\n", mercer::internal::iso_date(days))));
        prop_assert_eq!(table.columns()[0].as_numbers().unwrap(), [days]);
    }

    #[test]
    fn any_text_gives_rows_or_an_error(texts in vec(vec(select(&PIECES[..]), 0..40), 2)) {
        for text in texts.iter().map(|pieces| pieces.concat()) {
            for format in [None, Some(Format::Delimited), Some(Format::Libsvm)] {
                match fuzz::read(text.as_bytes(), format) {
                    Ok(data) => prop_assert!((1..=text.len()).contains(&data.rows())),
                    Err(error) => prop_assert!(error.to_string().contains("input"), "{error}"),
                }
            }
        }
    }

    #[test]
    fn a_damaged_binary_file_gives_rows_or_an_error(changes in vec(any::<(Index, u8)>(), 1..3)) {
        for name in ["seeds.parquet", "seeds.xlsx", "records.npy", "two-members.csv.xz", "one.zip"] {
            let mut bytes = sample(name);
            changes.iter().for_each(|(at, byte)| *at.get_mut(&mut bytes) = *byte);
            match open(bytes, &ReadOptions::default()).and_then(|mut reader| reader.read_all()) {
                Ok(data) => prop_assert!(data.rows() > 0),
                Err(error) => prop_assert!(error.to_string().contains("file"), "{error}"),
            }
        }
    }
}
