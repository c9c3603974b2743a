//! Entry points for fuzzers and property tests. Any bytes must give rows or an error.

use std::io::Cursor;

use mercer::Result;

use super::{Data, Format, ReadOptions, Reader};

/// Reads `bytes` as a text table whose encoding, separator, header and types are to be found.
///
/// # Panics
/// If reading in batches gives another number of rows than reading at once.
pub fn table(bytes: &[u8]) -> Result<Data> {
    read_both_ways(bytes, Some(Format::Delimited))
}

/// As [`table`], for LIBSVM data.
pub fn libsvm(bytes: &[u8]) -> Result<Data> {
    read_both_ways(bytes, Some(Format::Libsvm))
}

/// As [`table`], for whatever format the bytes seem to have.
pub fn any(bytes: &[u8]) -> Result<Data> {
    read_both_ways(bytes, None)
}

fn read_both_ways(bytes: &[u8], format: Option<Format>) -> Result<Data> {
    let options = ReadOptions { format, ..ReadOptions::default() };
    let open = || Reader::new("input", Cursor::new(bytes.to_vec()), &options);
    let whole = open()?.read_all()?;
    let (mut reader, mut rows) = (open()?, 0);
    while let Some(batch) = reader.next_batch(whole.rows().div_ceil(3))? {
        rows += batch.rows();
    }
    assert_eq!(rows, whole.rows(), "batches and the whole file differ");
    Ok(whole)
}
