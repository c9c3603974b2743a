//! What a file declares is believed, and the models of release 0.1.0 still get what they learned.

use super::*;

fn arff(attribute: &str, cells: &[&str]) -> String {
    format!("@relation r\n@attribute a {attribute}\n@data\n{}\n", cells.join("\n"))
}

#[test]
fn arff_dates_follow_their_pattern() {
    for (pattern, cell, expected) in [
        ("yy-MM-dd", "21-03-05", "2021-03-05"),
        ("dd/MM/yy", "01/02/69", "1969-02-01"),
        ("MM.dd.yyyy", "01.02.2024", "2024-01-02"),
        ("d/M/yyyy", "1/2/2024", "2024-02-01"),
        ("yyyy-dd-MM", "2024-01-02", "2024-02-01"),
        ("yyyyMMddHHmmss", "20240229130509", "2024-02-29 13:05:09"),
        ("yyyy", "2024", "2024-01-01"),
        ("MMM yyyy", "Feb 2024", "2024-02-01"),
        ("yyyy-DDD", "2024-060", "2024-02-29"),
        ("HH:mm", "13:05", "1970-01-01 13:05:00"),
        ("EEE, d MMMM yyyy h:mm a", "Thu, 29 February 2024 12:05 AM", "2024-02-29 00:05:00"),
        ("yyyy-MM-dd'T'HH:mm:ss.SSSXXX", "2024-03-01T00:30:00.750+01:00", "2024-02-29 23:30:01"),
        ("dd.MM.yyyy 'at' HH z", "01.03.2024 at 07 UTC", "2024-03-01 07:00:00"),
        ("yyyy-MM-dd HH:mm:ss", "2024-02-29", "2024-02-29"),
        ("YYYY-mm-DD", "2024-02-29", "2024-02-29"),
        ("dd/MM/yyyy hh:mm", "01/02/2024 13:05", "2024-02-01 13:05:00"),
    ] {
        let file = arff(&format!("date \"{pattern}\""), &[&format!("'{cell}'"), "?"]);
        assert_eq!(shown(file), format!("a: {expected} _"), "{pattern}");
    }
}

#[test]
fn an_arff_date_that_breaks_its_pattern_is_refused_unless_the_user_insists() {
    let file = arff("date dd/MM/yyyy", &["01/02/2024", "02/13/2024"]);
    assert_refused(&file, &["line 5", "\"02/13/2024\"", "format", "--type"]);
    let typed = |kind| shown_with(&file, &options(|o| o.types = vec![("a".into(), kind)]));
    assert_eq!(typed(ColumnType::Date), "a: 2024-02-01 2024-02-13");
    assert_eq!(typed(ColumnType::Text), "a: '01/02/2024' '02/13/2024'");
}

#[test]
fn only_a_bare_question_mark_is_missing_among_arff_values() {
    let cells = ["NA", "'?'", "?", "null", "' a'"];
    assert_eq!(shown(arff("string", &cells)), "a: 'NA' '?' _ 'null' ' a'");
    assert_eq!(shown(arff("{NA, '?', ' a'}", &cells)), "a: 'NA' '?' _ _ ' a'");
    let without_na = options(|o| o.missing = vec!["NA".into()]);
    assert_eq!(shown_with(arff("{NA,EU}", &["NA", "EU"]), &without_na), "a: _ 'EU'");
}

#[test]
fn a_no_break_space_may_follow_an_arff_name() {
    assert_eq!(shown("@relation r\n@attribute\u{a0}a\u{a0}numeric\n@data\n1\n"), "a: 1");
}

/// Arrow writes none of these, and DuckDB, Spark and Avro do.
#[test]
#[cfg(feature = "parquet")]
fn parquet_intervals_enums_and_old_annotations() {
    use parquet::data_type::{ByteArrayType, DataType, FixedLenByteArrayType, Int32Type};
    use parquet::file::writer::{SerializedFileWriter, SerializedRowGroupWriter};

    fn write<T: DataType>(group: &mut SerializedRowGroupWriter<&mut Vec<u8>>, value: T::T) {
        let mut column = group.next_column().unwrap().unwrap();
        column.typed::<T>().write_batch(&[value], None, None).unwrap();
        column.close().unwrap();
    }
    let schema = "message m { required fixed_len_byte_array(12) wait (INTERVAL); \
                  required binary kind (ENUM); required int32 clock (TIME_MILLIS); \
                  required int32 cost (DECIMAL(5, 3)); }";
    let (schema, mut file) =
        (parquet::schema::parser::parse_message_type(schema).unwrap(), Vec::new());
    let mut writer =
        SerializedFileWriter::new(&mut file, schema.into(), Default::default()).unwrap();
    let mut group = writer.next_row_group().unwrap();
    write::<FixedLenByteArrayType>(
        &mut group,
        [1u32, 2, 500].map(u32::to_le_bytes).concat().into(),
    );
    write::<ByteArrayType>(&mut group, "07".into());
    write::<Int32Type>(&mut group, 61_500);
    write::<Int32Type>(&mut group, -50);
    group.close().unwrap();
    writer.close().unwrap();

    // A mean month has 2,629,746 seconds.
    assert_eq!(shown(&file), "wait: 2802546.5 | kind: '07' | clock: 61.5 | cost: -0.05");
    assert!(as_table(read(&file)).columns()[1].declared().is_category);
}

#[test]
#[cfg(feature = "excel")]
fn opendocument_times_are_seconds() {
    use std::io::Write;

    let cell =
        |kind, value| format!(r#"<table:table-cell office:value-type="{kind}" office:{value}/>"#);
    let rows = [
        cell("string", r#"string-value="wait""#),
        cell("time", r#"time-value="PT13H05M09.5S""#),
        cell("time", r#"time-value="-P1DT00H00M01S""#),
    ];
    let rows = rows.map(|cell| format!("<table:table-row>{cell}</table:table-row>")).concat();
    let content = format!(r#"<table:table table:name="A">{rows}</table:table>"#);
    let mut book = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, text) in [
        ("mimetype", "application/vnd.oasis.opendocument.spreadsheet"),
        ("META-INF/manifest.xml", "<manifest/>"),
        ("content.xml", &content),
    ] {
        book.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        book.write_all(text.as_bytes()).unwrap();
    }
    let with_header = options(|o| o.header = Some(true));
    assert_eq!(
        shown_with(book.finish().unwrap().into_inner(), &with_header),
        "wait: 47109.5 -86401"
    );
}

/// A program that knows nothing of the model reads the whole file, as the page on Rust does.
#[test]
#[cfg(all(feature = "excel", feature = "parquet"))]
fn the_first_releases_models_give_the_scores_that_they_gave() {
    let folder = std::path::Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("../../python/tests/compatibility/typed_files");
    let index = std::fs::read_to_string(folder.join("expected.jsonl")).unwrap();
    for line in index.lines() {
        let said: serde_json::Value = serde_json::from_str(line).unwrap();
        let path = |key: &str| folder.join(said[key].as_str().unwrap());
        let model = mercer::Model::load(path("model")).unwrap();
        // The third column of the ARFF file breaks its own pattern.
        let types = (said["model"] == "arff.mercer").then(|| ("loose".into(), ColumnType::Date));
        let options = options(|o| o.types.extend(types));
        let table = as_table(Reader::open(path("rows"), &options).unwrap().read_all().unwrap());
        let mut now = model.decision_values(model.prepare(&table).unwrap()).unwrap().to_vec();

        let rows = said["predict"].as_array().unwrap().iter().flat_map(|row| row.as_object());
        let then = rows.flatten().filter(|(key, _)| key.starts_with("score"));
        let mut then: Vec<_> = then.map(|(_, score)| score.as_f64().unwrap()).collect();
        // JSON's keys have no order.
        for scores in [&mut now, &mut then] {
            scores.chunks_mut(model.intercepts().len()).for_each(|row| row.sort_by(f64::total_cmp));
        }
        assert_eq!(now.len(), then.len());
        let is_close = |(a, b): (&f64, &f64)| (a - b).abs() <= 1e-6 * b.abs().max(1.0);
        assert!(now.iter().zip(&then).all(is_close), "{}", said["model"]);
    }
}
