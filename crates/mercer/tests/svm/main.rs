//! The kernel SVMs against hand-worked values and their optimality conditions.

mod cancelling;
mod hard_cases;
mod limits;
mod optimality;
mod precision;
mod probabilities;
mod search;

use mercer::internal::Random;
use mercer::{Matrix, Model};

fn column(values: &[f64]) -> Matrix {
    Matrix::dense(values.len(), 1, values.to_vec()).unwrap()
}

/// Normal rows, shifted a little by class, so that the classes overlap.
fn blobs(rows: usize, columns: usize, classes: u32, seed: u64) -> (Matrix, Vec<u32>) {
    let mut random = Random::new(seed);
    let y: Vec<u32> = (0..rows as u32).map(|row| row % classes).collect();
    let value = |at: usize| {
        let is_own = (at % columns) as u32 % classes == y[at / columns];
        random.normal() + if is_own { 2.5 / (columns as f64).sqrt() } else { 0.0 }
    };
    (Matrix::dense(rows, columns, (0..rows * columns).map(value).collect()).unwrap(), y)
}

fn decisions(model: &Model, x: &Matrix) -> Vec<f64> {
    model.decision_values(x).unwrap().to_vec()
}

#[track_caller]
fn assert_close(found: &[f64], wanted: &[f64], tolerance: f64) {
    assert_eq!(found.len(), wanted.len());
    let worst = found.iter().zip(wanted).map(|(a, b)| (a - b).abs()).fold(0.0, f64::max);
    assert!(worst <= tolerance, "off by {worst}: {:?}", &found[..found.len().min(12)]);
}
