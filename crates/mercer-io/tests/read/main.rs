//! Files as people have them give the right cells, or an error that names the place and the remedy.

mod cells;
mod containers;
mod declared;
mod graphs;
mod layouts;
mod libsvm;
mod limits;
mod properties;
mod public_names;
mod sequences;
mod series;

use std::io::Cursor;

use mercer::{ColumnType, Result, Table};
use mercer_io::{Data, ReadOptions, Reader};

fn options(change: impl FnOnce(&mut ReadOptions)) -> ReadOptions {
    let mut options = ReadOptions::default();
    change(&mut options);
    options
}

fn open(bytes: impl AsRef<[u8]>, options: &ReadOptions) -> Result<Reader> {
    Reader::new("file", Cursor::new(bytes.as_ref().to_vec()), options)
}

fn read(bytes: impl AsRef<[u8]>) -> Data {
    open(bytes, &ReadOptions::default()).unwrap().read_all().unwrap()
}

fn as_table(data: Data) -> Table {
    let Data::Table(table) = data else { panic!("not a table: {data:?}") };
    table
}

/// The columns as `name: cell cell | name: cell cell`. Text is in quotes and a gap is `_`.
fn show(table: &Table) -> String {
    let columns = table.columns().iter().map(|column| {
        let cells = (0..table.rows()).map(|row| match column.column_type() {
            _ if column.is_gap(row) => "_".into(),
            ColumnType::Number => column.as_numbers().unwrap()[row].to_string(),
            ColumnType::Date => mercer::internal::iso_date(column.as_numbers().unwrap()[row]),
            _ => format!("'{}'", column.spelled(row).unwrap()),
        });
        format!("{}: {}", column.name(), cells.collect::<Vec<_>>().join(" "))
    });
    columns.collect::<Vec<_>>().join(" | ")
}

/// The table as [`show`] writes it, or the error.
fn shown_with(bytes: impl AsRef<[u8]>, options: &ReadOptions) -> String {
    match open(bytes, options).and_then(|mut reader| reader.read_all()) {
        Ok(data) => show(&as_table(data)),
        Err(error) => format!("error: {error}"),
    }
}

fn shown(bytes: impl AsRef<[u8]>) -> String {
    shown_with(bytes, &ReadOptions::default())
}

fn notices(bytes: impl AsRef<[u8]>) -> String {
    let mut reader = open(bytes, &ReadOptions::default()).unwrap();
    reader.read_all().unwrap();
    reader.take_notices().join("\n")
}

/// Checks that the file is refused with a message that holds all of `parts`.
#[track_caller]
fn assert_refused(bytes: impl AsRef<[u8]>, parts: &[&str]) {
    let result = open(bytes, &ReadOptions::default()).and_then(|mut reader| reader.read_all());
    let message = result.expect_err("the file was accepted").to_string();
    assert!(parts.iter().all(|part| message.contains(part)), "{parts:?} not in {message:?}");
}
