//! Past a limit a file is refused, and below it a stream is never read far ahead.

use std::io::{self, Read};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use super::containers::{gzip, sample};
use super::*;

/// Rows without end, and a count of the bytes taken.
struct Endless(Arc<AtomicUsize>);

impl Read for Endless {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let start = self.0.fetch_add(buffer.len(), Ordering::Relaxed);
        buffer.iter_mut().zip(start..).for_each(|(byte, at)| *byte = b"1.5,20,oat\n"[at % 11]);
        Ok(buffer.len())
    }
}

#[test]
fn batches_read_little_more_than_they_return() {
    let taken = Arc::new(AtomicUsize::new(0));
    let mut reader = Reader::new("pipe", Endless(taken.clone()), &ReadOptions::default()).unwrap();
    for _ in 0..5 {
        assert_eq!(reader.next_batch(10_000).unwrap().unwrap().rows(), 10_000);
    }
    assert!(taken.load(Ordering::Relaxed) < 11 * 50_000 + (1 << 19));
}

#[test]
fn a_line_without_end_is_refused() {
    let endless = "x,y\n1,2\n3,".as_bytes().chain(io::repeat(b'a'));
    let result =
        Reader::new("pipe", endless, &ReadOptions::default()).and_then(|mut r| r.read_all());
    assert!(result.unwrap_err().to_string().contains("line 3: the line is longer than 64 MiB"));
}

#[test]
fn too_many_columns_are_refused() {
    assert_refused("1,".repeat(1_000_000), &["1000000 columns"]);
}

#[test]
fn layers_of_compression_are_limited() {
    assert_refused((0..4).fold(b"x\n1\n".to_vec(), |bytes, _| gzip(&bytes)), &["compressed"]);
}

#[test]
fn sizes_that_an_array_claims_are_not_believed() {
    let file = sample("f8.npy");
    let with_shape = |shape: &str| {
        let at = file.windows(6).position(|window| window == b"(2, 3)").unwrap();
        let claim = format!("{shape}, }}");
        [&file[..at], claim.as_bytes(), &file[at + claim.len()..]].concat()
    };
    assert_refused(with_shape("(2, 9999999999)"), &["columns"]);
    assert_refused(with_shape("(9999999999999, 3)"), &["rows"]);
    assert_refused(with_shape("(9999999999999, 9999999999999)"), &["header"]);
}
