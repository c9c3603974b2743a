//! Time series from `.ts` files and in the UCR archive's format.

use mercer::internal::Random;
use mercer_io::{Format, fuzz};

use super::containers::gzip;
use super::*;

const WALKS: &str = "# two channels\n@problemName walks\n@univariate false\n@dimensions 2\n\
    @equalLength false\n@classLabel true Up down\n@data\n1,2,4:0,0,1:Up\n3,2.5:-1,1e-3:down\n";
const PEAKS: &str = "1\t0.5\t1\t1.5\n-1.0000000e+00\t2\t1\tNaN\n";

/// Each series, and then the labels.
fn rows(data: Data) -> String {
    let table = as_table(data);
    let series = table.columns()[0].as_series().unwrap();
    let values = Vec::from_iter((0..series.rows()).map(|row| series.row(row)));
    format!("{values:?} {}", show(&table.select_columns(&Vec::from_iter(1..table.columns().len()))))
}

#[test]
fn ts_files_give_steps_by_channels() {
    let expected = "[[1.0, 0.0, 2.0, 0.0, 4.0, 1.0], [3.0, -1.0, 2.5, 0.001]] class: 'Up' 'down'";
    assert_eq!(rows(read(WALKS)), expected);
    assert_eq!(rows(read(gzip(WALKS.as_bytes()))), expected);
    assert_eq!(rows(read(format!("\u{feff}{}\r\n", WALKS.replace('\n', " \r\n")))), expected);
    assert_eq!(rows(read(format!("Exported walks\n\n{WALKS}"))), expected);

    let mut reader = open(WALKS, &ReadOptions::default()).unwrap();
    assert_eq!(reader.format(), Format::Ts);
    assert!(rows(reader.next_batch(1).unwrap().unwrap()).ends_with("1.0]] class: 'Up'"));
    assert_eq!(as_table(reader.next_batch(1).unwrap().unwrap()).locate(0), "file, line 9");
    assert!(reader.next_batch(1).unwrap().is_none());
}

#[test]
fn targets_times_and_missing_values() {
    let file = "@timeStamps true\n@targetLabel true\n@data\n(10:00,1.5),(11:00,2):0.25\n(1,3):?\n";
    assert_eq!(rows(read(file)), "[[1.5, 2.0], [3.0]] target: 0.25 _");
    assert!(notices(file).contains("times are not used"));

    let file = "@missing true\n@classLabel false\n@data\n?,1,?,NaN,4,?,?\n";
    assert_eq!(rows(read(file)), "[[1.0, 1.0, 2.0, 3.0, 4.0]] ");
    assert!(
        notices(file).contains("filled in 3 missing values by interpolation, the first on line 4")
    );
}

#[test]
fn damage_to_a_ts_file_is_named() {
    let refused =
        |old: &str, new: &str, parts: &[&str]| assert_refused(WALKS.replace(old, new), parts);
    refused(":down\n", "\n", &["line 9", "cut short"]);
    refused(":down\n", ":do\n", &["line 9", "\"do\"", "@classLabel"]);
    refused("3,2.5:", "", &["line 9", "1 channel", "should have 2"]);
    refused("3,2.5", "3", &["line 9", "channel 2 has 2 steps"]);
    refused("2.5", "inf", &["line 9", "step 2 is \"inf\""]);
    refused("3,2.5", "?,?", &["line 9", "no values"]);
    refused("@data\n", "", &["line 7", "@data"]);
    refused("@equalLength false", "@equalLength true\n@seriesLength 3", &["line 10", "2 steps"]);
    refused("@dimensions 2", "@dimensions two", &["line 4", "whole number"]);
    assert_refused("@problemName none\n@data\n", &["no rows"]);
}

#[test]
fn the_ucr_format_is_read_only_where_series_are_expected() {
    let expected = "[[0.5, 1.0, 1.5], [2.0, 1.0]] class: '1' '-1'";
    let expecting = options(|options| options.expects_series = true);
    for separator in ["\t", ",", "   "] {
        let file = PEAKS.replace('\t', separator);
        assert_eq!(rows(fuzz::read(file.as_bytes(), Some(Format::Ucr)).unwrap()), expected);
        assert_eq!(rows(open(file, &expecting).unwrap().read_all().unwrap()), expected);
    }
    assert_eq!(as_table(read(PEAKS)).columns().len(), 4);
    for table in ["0.5\t1\n0.25\t2\n", "1\t0.5\tyes\n2\t3\tno\n"] {
        assert_eq!(open(table, &expecting).unwrap().format(), Format::Delimited);
    }
    let headed = format!("class\ta\tb\tc\n{PEAKS}");
    let titled = format!("Peaks\n{PEAKS}");
    for (file, words) in [
        (&headed[..], "header with --skip"),
        (&titled[..], "with --skip"),
        ("1\t0,5\n", "step 1 is \"0,5\""),
    ] {
        let message = open(file, &expecting).err().unwrap().to_string();
        assert!(message.contains("line 1") && message.contains(words), "{message}");
    }
}

#[test]
fn the_types_in_the_options_reach_a_file_of_series() {
    let typed = |column: &str| {
        let mut options = ReadOptions::default();
        options.types = vec![(column.into(), mercer::ColumnType::Text)];
        open("@problemName x\n@targetLabel true\n@data\n1,2:0.5\n", &options)?.read_all()
    };
    assert_eq!(as_table(typed("target").unwrap()).columns()[1].as_numbers(), None);
    assert!(typed("price").unwrap_err().to_string().contains("\"price\""));
}

#[test]
fn any_change_to_a_file_gives_rows_or_an_error() {
    let (mut random, mut accepted) = (Random::new(0), 0);
    for round in 0..2000 {
        let mut bytes = [WALKS, PEAKS][round % 2].as_bytes().to_vec();
        for _ in 0..=random.below(3) {
            let (at, marks) = (random.below(bytes.len()), b",:()?@#\n\t 0e-\xff");
            bytes[at] = marks[random.below(marks.len())];
        }
        for format in [Format::Ts, Format::Ucr] {
            accepted += usize::from(fuzz::read(&bytes, Some(format)).is_ok());
        }
    }
    assert!((100..1900).contains(&accepted), "{accepted}");
}
