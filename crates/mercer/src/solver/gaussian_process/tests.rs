//! The fused gradient against differences of the likelihood, for every kind of term.

use super::*;
use crate::data::all_rows;
use crate::random::Random;
use crate::{Graph, Graphs, Kernel, Matrix, Options, Samples, Series, Strings};

/// More than one strip, and no whole number of vectors.
const ROWS: usize = 67;

fn numbers(columns: usize) -> Matrix {
    let mut random = Random::new(1);
    Matrix::dense(ROWS, columns, (0..ROWS * columns).map(|_| 2.0 * random.uniform()).collect())
        .unwrap()
}

fn words() -> Strings {
    let mut random = Random::new(2);
    let mut word = || String::from_iter((0..6).map(|_| ['A', 'C', 'G', 'T'][random.below(4)]));
    Strings::new(Vec::from_iter((0..ROWS).map(|_| word())))
}

fn likelihoods() -> [Box<dyn Likelihood>; 2] {
    let mut random = Random::new(3);
    let targets = Vec::from_iter((0..2 * ROWS).map(|_| random.normal()));
    let weights = Vec::from_iter((0..ROWS).map(|_| 0.5 + random.uniform()));
    let signs = targets[..ROWS].iter().map(|y| y.signum()).collect();
    let values = Values { targets, alpha: vec![0.3; ROWS], noise_shares: weights.clone() };
    [Box::new(values), Box::new(Classes { signs, weights, max_iter: 100 })]
}

#[track_caller]
fn assert_gradient_is_right(expression: &str, samples: &Samples, hyperparameters: usize) {
    let (context, rows) = (Context::start(&Options::new()), all_rows(ROWS));
    let kernel = expression.parse::<Kernel>().unwrap().resolve(samples, None).unwrap();
    let start = Start { variance: 1.0, has_noise: true, length_per_column: false };
    let covariance = Covariance::learnable(&kernel, samples, start).unwrap();
    let theta = covariance.theta();
    assert_eq!(theta.len(), hyperparameters, "{expression}");
    // The plain kernel, at the same numbers, has the same likelihood.
    let plain = Covariance {
        signal: Term::Kernel(covariance.kernel(&theta).unwrap(), Vec::new()),
        ..covariance.clone()
    };
    for likelihood in likelihoods() {
        let evidence_of = |covariance| {
            Evidence::new(covariance, &*likelihood, (samples, &rows), &context).unwrap()
        };
        let evidence = evidence_of(&covariance);
        let (value, gradient) = evidence.at(&theta, true, &context).unwrap();
        assert!(
            (value - evidence_of(&plain).at(&theta, false, &context).unwrap().0).abs() < 1e-8,
            "{expression}"
        );
        for (entry, slope) in gradient.iter().enumerate() {
            let moved = |by: f64| {
                let mut theta = theta.clone();
                theta[entry] += by;
                evidence.at(&theta, false, &context).unwrap().0
            };
            let wanted = (moved(1e-4) - moved(-1e-4)) / 2e-4;
            assert!(
                (slope - wanted).abs() < 1e-4 * (1.0 + wanted.abs()),
                "{expression}, {entry}: {slope}, not {wanted}"
            );
        }
    }
}

#[test]
fn the_gradient_is_right_for_every_kernel_on_numbers() {
    let samples = numbers(2).into();
    for (expression, own) in [
        ("rbf(sigma=0.7)", 1),
        ("rbf(length_scale=[0.5, 2])", 2),
        ("laplacian(gamma=0.8)", 1),
        ("laplacian(length_scale=[0.5, 2])", 2),
        ("matern(nu=0.5, length_scale=[0.5, 2])", 2),
        ("matern(nu=1.5, length_scale=0.8)", 1),
        ("matern(nu=2.5, length_scale=[0.5, 2])", 2),
        ("rational_quadratic(alpha=0.6, length_scale=[0.5, 2])", 3),
        ("on(periodic(period=0.9, length_scale=1.2), 2)", 2),
        ("linear()", 0),
        ("poly(degree=2, gamma=0.5, coef0=1)", 2),
        ("sigmoid(gamma=0.01, coef0=0.01)", 2),
        ("chi2(gamma=0.5)", 1),
        ("intersection()", 0),
        ("tanimoto()", 0),
        ("minmax()", 0),
        ("normalized(rbf(length_scale=[0.5, 2]) + 0.5)", 4),
        ("warped(rbf(), [1], [[0, 1, 2]], [[0, 3, 4]])", 1),
        ("normalized(poly(degree=2, coef0=1))", 2),
        ("projected(rbf(gamma=0.3), [[1], [2]])", 1),
        ("(rbf() + 0.5) ^ 2 * on(matern(), 1)", 3),
        ("exp(rbf()) + 2 * linear() + 3", 3),
    ] {
        // A weight or a factor, and the noise.
        assert_gradient_is_right(expression, &samples, own + 2);
    }
    assert_gradient_is_right("matern(length_scale=4) * laplacian()", &numbers(40).into(), 4);
}

#[test]
fn the_gradient_is_right_for_every_kernel_on_strings() {
    let samples = Samples::mixed(numbers(1), vec![words()]).unwrap();
    let mixed = "rbf() + normalized(spectrum(k=2)) + subsequence(k=2, decay=0.6)";
    assert_gradient_is_right(mixed, &samples, 6);
    let others =
        "mismatch(k=3, m=1, alphabet=dna) + gapped(length=3, k=2) + weighted_degree(degree=2)";
    assert_gradient_is_right(others, &words().into(), 4);
}

#[test]
fn the_gradient_is_right_for_molecules_and_graphs() {
    let mut random = Random::new(4);
    let mut atoms = || Vec::from_iter((0..5).map(|_| ["C", "N", "O"][random.below(3)]));
    let chains = Vec::from_iter((0..ROWS).map(|_| atoms()));
    let smiles = Strings::new(chains.iter().map(|atoms| atoms.concat()));
    assert_gradient_is_right("molecule(radius=1) + exp(0.5 * molecule())", &smiles.into(), 4);
    let graph =
        |(at, labels): (usize, &Vec<&str>)| Graph::new(labels, (1..5).map(|to| (at % to, to)));
    let graphs = Graphs::from_iter(chains.iter().enumerate().map(|row| graph(row).unwrap()));
    assert_gradient_is_right("wl(depth=2) + normalized(shortest_path())", &graphs.into(), 3);
}

#[test]
fn the_gradient_is_right_for_series() {
    let values = numbers(3).to_vec();
    let series = Series::new(1, values.chunks(3)).unwrap();
    assert_gradient_is_right("alignment(sigma=0.8)", &series.into(), 3);
}
