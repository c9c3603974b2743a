//! The learners against independent truth, and the laws that all of them obey.

mod auto;
mod components;
mod datasets;
mod decisions;
mod descriptions;
mod gaussian_process;
mod invalid_kernels;
mod landmarks;
mod laws;
mod linear;
mod long_rows;
mod perceptron;
mod ridge;
mod small_values;
mod tiny_classes;

use mercer::internal::Random;
use mercer::{Matrix, Model};

/// Standard normal rows.
fn cloud(rows: usize, columns: usize, seed: u64) -> Matrix {
    let mut random = Random::new(seed);
    Matrix::dense(rows, columns, (0..rows * columns).map(|_| random.normal()).collect()).unwrap()
}

fn column(values: &[f64]) -> Matrix {
    Matrix::dense(values.len(), 1, values.to_vec()).unwrap()
}

/// A smooth function of the first two columns, with noise.
fn wave(x: &Matrix) -> Vec<f64> {
    let mut random = Random::new(99);
    let value = |i| x.row(i).get(0).sin() + 0.5 * x.row(i).get(1) + 0.2 * random.normal();
    (0..x.rows()).map(value).collect()
}

/// Classes that overlap, from cutting [`wave`] into bands.
fn bands(x: &Matrix, classes: u32) -> Vec<u32> {
    let band = |value: f64| ((value / 2.5 + 0.5) * f64::from(classes)) as u32;
    wave(x).into_iter().map(|value| band(value).min(classes - 1)).collect()
}

fn pick<T: Copy>(values: &[T], rows: &[usize]) -> Vec<T> {
    rows.iter().map(|&row| values[row]).collect()
}

fn pick_rows(x: &Matrix, rows: &[usize]) -> Matrix {
    let values = x.to_vec();
    Matrix::from_rows(&pick(&values.chunks(x.columns()).collect::<Vec<_>>(), rows)).unwrap()
}

fn as_sparse(x: &Matrix) -> Matrix {
    let (mut offsets, mut indices, mut values) = (vec![0], Vec::new(), Vec::new());
    for i in 0..x.rows() {
        x.row(i).for_each(|j, value| {
            if value != 0.0 {
                indices.push(j as u32);
                values.push(value);
            }
        });
        offsets.push(values.len());
    }
    Matrix::sparse(x.columns(), offsets, indices, values).unwrap()
}

fn scores(model: &Model, x: &Matrix) -> Vec<f64> {
    model.decision_values(x).unwrap().to_vec()
}

#[track_caller]
fn assert_close(found: &[f64], wanted: &[f64], tolerance: f64) {
    assert_eq!(found.len(), wanted.len());
    for (at, (found, wanted)) in found.iter().zip(wanted).enumerate() {
        assert!((found - wanted).abs() <= tolerance, "at {at}: {found}, not {wanted}");
    }
}
