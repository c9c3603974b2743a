//! What every Gram matrix has to get right, checked on each rule of the algebra.

use super::simplify::ClosedForm;
use super::*;
use crate::data::all_rows;
use crate::random::Random;
use crate::threads::with_threads;
use crate::{Kernel, Samples};

const COLUMNS: usize = 4;

type Plain = fn(&[f64], &[f64]) -> f64;

fn dot(x: &[f64], z: &[f64]) -> f64 {
    x.iter().zip(z).map(|(x, z)| x * z).sum()
}

fn rbf(gamma: f64, x: &[f64], z: &[f64]) -> f64 {
    (-gamma * x.iter().zip(z).map(|(x, z)| (x - z) * (x - z)).sum::<f64>()).exp()
}

/// Each kernel, whether it has a closed form, and its definition.
const KERNELS: [(&str, bool, Plain); 13] = [
    ("2 * rbf(gamma=3)", true, |x, z| 2.0 * rbf(3.0, x, z)),
    ("(2 * rbf(gamma=3)) ^ 3", true, |x, z| (2.0 * rbf(3.0, x, z)).powi(3)),
    ("rbf(gamma=3) * rbf(gamma=0.5)", true, |x, z| rbf(3.0, x, z) * rbf(0.5, x, z)),
    ("normalized(5 * rbf(gamma=3))", true, |x, z| rbf(3.0, x, z)),
    ("linear() * linear() ^ 2", true, |x, z| dot(x, z).powi(3)),
    ("poly(degree=2, gamma=0.5, coef0=-1) ^ 2", true, |x, z| (0.5 * dot(x, z) - 1.0).powi(4)),
    ("sigmoid(gamma=0.5, coef0=-1)", true, |x, z| (0.5 * dot(x, z) - 1.0).tanh()),
    ("rbf(gamma=3) + 0.5 * linear() + 2", false, |x, z| rbf(3.0, x, z) + 0.5 * dot(x, z) + 2.0),
    ("linear() * rbf(gamma=3)", false, |x, z| dot(x, z) * rbf(3.0, x, z)),
    ("(linear() + 1) ^ 3", false, |x, z| (dot(x, z) + 1.0).powi(3)),
    ("exp(rbf(gamma=3))", false, |x, z| rbf(3.0, x, z).exp()),
    ("normalized(linear())", false, |x, z| dot(x, z) / (dot(x, x) * dot(z, z)).sqrt()),
    ("on(linear(), 1, 2) * on(rbf(gamma=3), 3)", false, |x, z| {
        dot(&x[..2], &z[..2]) * rbf(3.0, &x[2..3], &z[2..3])
    }),
];

/// Normal rows, each times `length` of its number.
fn samples(rows: usize, length: impl Fn(usize) -> f64) -> (Vec<f64>, Samples) {
    let mut random = Random::new(rows as u64);
    let values: Vec<f64> =
        (0..rows * COLUMNS).map(|at| length(at / COLUMNS) * random.normal()).collect();
    (values.clone(), Matrix::dense(rows, COLUMNS, values).unwrap().into())
}

fn bound(text: &str, samples: &Samples) -> (Kernel, std::sync::Arc<dyn Gram>) {
    let kernel = text.parse::<Kernel>().unwrap().resolve(samples, None).unwrap();
    let gram = build(&kernel, samples).unwrap();
    (kernel, gram)
}

#[test]
fn values_and_their_errors_are_within_the_scales() {
    let (z, own) = samples(1100, |_| 1.0);
    let (x, new) = samples(60, |row| 10f64.powf(row as f64 / 10.0 - 3.0));
    let (mut columns, indices) = (all_rows(1100), all_rows(60));
    Random::new(1).shuffle(&mut columns);
    let (rows, width) = (Rows::New(&new, &indices), columns.len());
    let weights: Vec<f64> = (0..width).map(|at| (at as f64).sin()).collect();
    let check = |text: &str, has_closed_form: bool, plain: Plain| {
        let (kernel, gram) = bound(text, &own);
        assert_eq!(ClosedForm::of(&kernel).is_some(), has_closed_form, "{text}");
        let (s, t) = (gram.scales(rows).unwrap(), gram.scales(Rows::Own(&columns)).unwrap());
        let value = |i: usize, j: usize| {
            plain(&x[i * COLUMNS..][..COLUMNS], &z[columns[j] as usize * COLUMNS..][..COLUMNS])
        };
        for (precision, share) in [(Precision::Single, 1e-4), (Precision::Double, 1e-12)] {
            let packed = gram.columns(&columns, precision).unwrap();
            let (mut block, mut single) = (vec![f64::NAN; 60 * width], vec![f32::NAN; 60 * width]);
            let (mut across, mut down) = (vec![f64::NAN; 60], vec![0.0; width]);
            packed.fill(rows, &mut block).unwrap();
            packed.fill_single(rows, &mut single).unwrap();
            packed.times(rows, &weights, &mut across).unwrap();
            packed.add_weighted_rows(rows, &weights[..60], &mut down).unwrap();
            for (i, j) in (0..60).flat_map(|i| (0..width).map(move |j| (i, j))) {
                let (k, most, at) = (value(i, j), s[i] * t[j], i * width + j);
                assert!(most.is_finite() && k.abs() <= most * (1.0 + 1e-12), "{text}");
                assert!((block[at] - k).abs() <= share * most, "{text} {precision:?}");
                assert!((f64::from(single[at]) - k).abs() <= 1e-4 * most, "{text} {precision:?}");
                across[i] -= weights[j] * k;
                down[j] -= weights[i] * k;
            }
            let within = |errors: &[f64], own: &[f64], other: &[f64]| {
                let total: f64 = other.iter().sum();
                errors.iter().zip(own).all(|(error, scale)| error.abs() <= share * scale * total)
            };
            assert!(within(&across, &s, &t) && within(&down, &t, &s), "{text} {precision:?}");
        }
    };
    with_threads(2, || {
        KERNELS.iter().for_each(|&(text, closed, plain)| check(text, closed, plain))
    });
}

#[test]
fn wrappers_keep_the_hints_of_a_narrow_kernel() {
    let (_, own) = samples(1100, |_| 1.0);
    let bare = bound("rbf(gamma=8)", &own).1;
    assert!(bare.hints().ranks.is_some());
    for text in ["2 * rbf(gamma=8)", "rbf(gamma=4) ^ 2", "on(rbf(gamma=8), 1, 2, 3, 4)"] {
        assert_eq!(bound(text, &own).1.hints(), bare.hints(), "{text}");
    }
    for text in ["rbf(gamma=8) + 1", "linear() * rbf(gamma=8)"] {
        assert_eq!(bound(text, &own).1.hints().ranks, bare.hints().ranks, "{text}");
    }
}
