//! Kernels, their feature maps, margins, explanations and prepared tables, against hand-worked
//! values and brute force.

mod explanations;
mod expression;
mod features;
mod graphs;
mod hypothesis;
mod laws;
mod margins;
mod metrics;
mod molecules;
mod refusals;
mod tables;
mod telling_letters;
mod theory;

use mercer::internal::Random;
use mercer::{Kernel, Matrix, Strings};

fn kernel(text: &str) -> Kernel {
    text.parse().unwrap_or_else(|error| panic!("{error}"))
}

fn matrix<const N: usize>(rows: &[[f64; N]]) -> Matrix {
    Matrix::from_rows(rows).unwrap()
}

/// Values in [0, 1), of which a third are 0.
fn histograms(rows: usize, columns: usize, seed: u64) -> Matrix {
    let mut random = Random::new(seed);
    let value = |_| (1.5 * random.uniform() - 0.5).max(0.0);
    Matrix::dense(rows, columns, (0..rows * columns).map(value).collect()).unwrap()
}

fn dna(rows: usize, length: usize, seed: u64) -> Vec<String> {
    let mut random = Random::new(seed);
    let mut base = |_| char::from(b"ACGT"[random.below(4)]);
    (0..rows).map(|_| (0..length).map(&mut base).collect()).collect()
}

fn strings(rows: &[String]) -> Strings {
    Strings::new(rows)
}

fn as_sparse(x: &Matrix) -> Matrix {
    let (mut offsets, mut indices, mut values) = (vec![0], Vec::new(), Vec::new());
    for row in 0..x.rows() {
        for column in (0..x.columns()).filter(|&column| x.row(row).get(column) != 0.0) {
            indices.push(column as u32);
            values.push(x.row(row).get(column));
        }
        offsets.push(values.len());
    }
    Matrix::sparse(x.columns(), offsets, indices, values).unwrap()
}

fn noise(count: usize, seed: u64) -> Vec<f64> {
    let mut random = Random::new(seed);
    (0..count).map(|_| random.normal()).collect()
}

/// Every inner product of two rows.
fn products(features: &Matrix) -> Vec<f64> {
    let values = features.to_vec();
    let rows = || values.chunks(features.columns());
    rows().flat_map(|a| rows().map(move |b| a.iter().zip(b).map(|(a, b)| a * b).sum())).collect()
}

#[track_caller]
fn assert_close(found: &[f64], expected: &[f64], tolerance: f64, what: impl std::fmt::Display) {
    assert_eq!(found.len(), expected.len(), "{what}");
    for (at, (a, b)) in found.iter().zip(expected).enumerate() {
        assert!((a - b).abs() <= tolerance * b.abs().max(1.0), "{what}: [{at}] is {a}, not {b}");
    }
}

#[track_caller]
fn assert_refused<T: std::fmt::Debug>(outcome: mercer::Result<T>, words: &str) {
    let message = outcome.unwrap_err().to_string();
    assert!(message.contains(words), "{message:?} lacks {words:?}");
}
