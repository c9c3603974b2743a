//! Entry points for fuzzers and property tests. Any bytes must give rows or an error.

use std::io::Cursor;

use mercer::{Result, Table};

use super::source::Source;
use super::{Data, Format, ReadOptions, Reader, tu};

/// Reads `bytes` in this `format`, or else in the one that they seem to have.
///
/// # Panics
/// If reading in batches gives another number of rows than reading at once.
pub fn read(bytes: &[u8], format: Option<Format>) -> Result<Data> {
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

/// Reads `bytes` as the files of a set of graphs, with form feeds between. An empty one is absent.
pub fn graphs(bytes: &[u8]) -> Result<Table> {
    const PARTS: [&str; 5] =
        ["A", "graph_indicator", "node_labels", "graph_labels", "graph_attributes"];
    let mut contents = Vec::from_iter(bytes.split(|&byte| byte == 0x0c));
    contents.resize(PARTS.len(), &[]);
    let path = |at: usize| match at < 2 || !contents[at].is_empty() {
        true => format!("input_{}.txt", PARTS[at]),
        false => String::new(),
    };
    let open = |at: usize| Source::new(PARTS[at], Box::new(Cursor::new(contents[at].to_vec())));
    let paths = (0..PARTS.len()).map(path).collect();
    tu::read(tu::Files::new("input", paths, &ReadOptions::default(), open)?, &mut Vec::new())
}
