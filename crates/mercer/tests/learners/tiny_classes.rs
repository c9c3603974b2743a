//! Where a class is too small to calibrate, the probabilities side with the votes.

use mercer::{Kernel, Svc};

use super::*;

const CLASSES: u32 = 14;
const COLUMNS: usize = 24;

/// A row near the centre of each of these classes, which lie far apart.
fn near_centres(y: &[u32], seed: u64) -> Matrix {
    let (centres, noise) = (cloud(CLASSES as usize, COLUMNS, 1), cloud(y.len(), COLUMNS, seed));
    let value = |at: usize| {
        let (row, j) = (at / COLUMNS, at % COLUMNS);
        centres.row(y[row] as usize).get(j) + 0.2 * noise.row(row).get(j)
    };
    Matrix::dense(y.len(), COLUMNS, (0..y.len() * COLUMNS).map(value).collect()).unwrap()
}

#[test]
fn every_class_that_the_votes_find_is_the_most_probable() {
    let each: Vec<u32> = (0..CLASSES).collect();
    for size in [1, 2, 5] {
        let y = [each.repeat(size), [0, 1].repeat(30)].concat();
        let (x, fresh) = (near_centres(&y, 2), near_centres(&each, 3));
        let linear = Svc::new(Kernel::linear());
        for svc in [linear.clone().landmarks(30), linear, Svc::new(Kernel::default()).c(10.0)] {
            assert_eq!(svc.fit(&x, &y).unwrap().predict_indices(&fresh).unwrap(), each);
            let model = svc.probability(true).fit(&x, &y).unwrap();
            assert_eq!(model.predict_indices(&fresh).unwrap(), each);
            let probabilities = model.probabilities(&fresh).unwrap();
            assert!((0..each.len()).all(|class| probabilities.row(class).get(class) > 0.5));
        }
    }
}

#[test]
fn a_tiny_class_that_loses_its_votes_stays_improbable() {
    let (x, y) = (cloud(60, 2, 4), (0..60).map(|row| row < 2).collect::<Vec<_>>());
    let model = Svc::new(Kernel::linear()).probability(true).fit(&x, &y).unwrap();
    let probabilities = model.probabilities(&x).unwrap();
    assert!((0..60).all(|row| probabilities.row(row).get(1) < 0.2));
}
