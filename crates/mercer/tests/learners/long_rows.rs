//! One long row must not flatten a model on landmarks, whether or not it is a landmark itself.

use mercer::{Kernel, Learner, OneClass, Ridge, Status, Svc, Svr, Target};

use super::*;

const ROWS: usize = 400;
const LANDMARKS: usize = 40;

fn cubic() -> Kernel {
    "poly(degree=3, gamma=0.3, coef0=1)".parse().unwrap()
}

fn cases(x: &Matrix) -> [(Learner, Target); 4] {
    let y: Vec<f64> =
        (0..ROWS).map(|i| x.row(i).get(0) * x.row(i).get(1) + x.row(i).get(2)).collect();
    let signs: Vec<bool> = y.iter().map(|&y| y > 0.0).collect();
    let classes = Target::Classes((&signs).into());
    [
        (Ridge::new(cubic()).landmarks(LANDMARKS).into(), Target::Values(column(&y))),
        (Svr::new(cubic()).landmarks(LANDMARKS).into(), Target::Values(column(&y))),
        (Svc::new(cubic()).landmarks(LANDMARKS).into(), classes),
        (OneClass::new(cubic()).nu(0.2).landmarks(LANDMARKS).into(), Target::None),
    ]
}

fn stretched(x: &Matrix, row: usize, factor: f64) -> Matrix {
    let mut values = x.to_vec();
    values[3 * row..][..3].iter_mut().for_each(|value| *value *= factor);
    Matrix::dense(ROWS, 3, values).unwrap()
}

/// The share of `x` on which two models' values have the same sign.
fn agreement(a: &Model, b: &Model, x: &Matrix) -> f64 {
    let pairs = scores(a, x).into_iter().zip(scores(b, x));
    pairs.filter(|(a, b)| (*a < 0.0) == (*b < 0.0)).count() as f64 / x.rows() as f64
}

#[test]
fn the_other_rows_keep_their_predictions() {
    let shifted = cloud(ROWS, 3, 1).to_vec().iter().map(|value| value + 0.5).collect();
    let x = &Matrix::dense(ROWS, 3, shifted).unwrap();
    for (learner, y) in cases(x) {
        let usual = learner.fit(x, &y, None).unwrap();
        let landmarks = usual.support().unwrap();
        let other = (0..).find(|row| !landmarks.contains(row)).unwrap();
        for (row, factor) in [(landmarks[0], 100.0), (landmarks[0], 1000.0), (other, 1000.0)] {
            let model = learner.fit(stretched(x, row as usize, factor), &y, None).unwrap();
            let found = (model.report().status, agreement(&model, &usual, x));
            let case = format!("{}, row {row} times {factor}: {found:?}", model.learner());
            // At 1e18 times the others' kernel values, rounding decides whether the fit says it stalled.
            let worst = if factor > 100.0 { Status::Stalled } else { Status::Converged };
            assert!(found.0 <= worst && found.1 > 0.88, "{case}");
        }
    }
}

#[test]
fn a_row_beyond_double_precision_is_left_out_and_named() {
    let x = cloud(ROWS, 3, 2);
    for (learner, y) in &cases(&x)[..3] {
        let usual = learner.fit(&x, y, None).unwrap();
        let row = usual.support().unwrap()[0];
        let model = learner.fit(stretched(&x, row as usize, 1e6), y, None).unwrap();
        assert!(agreement(&model, &usual, &x) > 0.97);
        assert_eq!(model.report().status, Status::Stalled);
        assert!(model.notices().iter().any(|notice| notice.contains(&format!("row {row} "))));
    }
}
