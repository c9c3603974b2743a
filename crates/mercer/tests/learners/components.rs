//! Kernel PCA against its definition, and Nyström features against the kernel.

use std::time::Duration;

use mercer::internal::Parameter;
use mercer::{Error, Kernel, KernelPca, Learner, Nystroem, Options, Samples, Status, Strings};
use mercer::{Target, with_threads};

use super::*;

fn components(model: &Model, x: impl Into<Samples>) -> Vec<f64> {
    model.transform(x).unwrap().to_vec()
}

/// The fit that decomposes the whole matrix.
fn whole(pca: &KernelPca, x: impl Into<Samples>) -> Model {
    let dense = Learner::from(pca.clone()).with_parameter("eigen_solver", Parameter::from("dense"));
    dense.unwrap().fit(x, &Target::None, None).unwrap()
}

fn words(rows: usize) -> Strings {
    let mut random = Random::new(5);
    let mut word = |_| String::from_iter((0..12).map(|_| ['a', 'a', 'b', 'c'][random.below(4)]));
    Strings::new((0..rows).map(&mut word))
}

#[test]
fn the_components_of_a_cross_are_its_arms() {
    let x = Matrix::from_rows(&[[14.0, 5.0], [8.0, 5.0], [8.0, 5.0], [10.0, 6.0], [10.0, 4.0]]);
    let model = KernelPca::new(Kernel::linear()).components(3).fit(x.unwrap()).unwrap();
    assert_close(model.eigenvalues().unwrap(), &[24.0, 2.0, 0.0], 1e-11);
    assert_close(&model.variance_shares().unwrap(), &[12.0 / 13.0, 1.0 / 13.0, 0.0], 1e-11);
    let new = components(&model, Matrix::from_rows(&[[11.0, 8.0]]).unwrap());
    assert_close(&[new[0], new[1].abs(), new[2]], &[1.0, 3.0, 0.0], 1e-11);
}

#[test]
fn iterating_finds_what_a_whole_decomposition_does() {
    let numbers = Samples::from(cloud(400, 3, 1));
    let cases = [
        ("rbf(gamma=0.2)", numbers.clone()),
        // So narrow that it restarts.
        ("rbf(gamma=30)", numbers.clone()),
        // Of a lower rank than is asked for, and summed through its features.
        ("linear() + 1000", numbers.clone()),
        ("sigmoid(gamma=0.3)", numbers),
        ("normalized(spectrum(k=3))", words(210).into()),
        ("subsequence(k=2)", words(210).into()),
    ];
    for (kernel, x) in cases {
        let pca = KernelPca::new(kernel.parse().unwrap()).components(4).tol(1e-9);
        let (iterated, whole) = (pca.fit(&x).unwrap(), whole(&pca, &x));
        assert_eq!(iterated.report().status, Status::Converged, "{kernel}");
        assert!(iterated.report().violation.is_some() && whole.report().violation.is_none());
        assert_close(iterated.eigenvalues().unwrap(), whole.eigenvalues().unwrap(), 1e-7);
        let shares = [&iterated, &whole].map(|model| model.variance_shares().unwrap_or_default());
        assert_close(&shares[0], &shares[1], 1e-9);
        let some = x.select(&[0, 1, 2, 100, 209]);
        assert_close(&components(&iterated, &some), &components(&whole, &some), 1e-6);
    }
}

#[test]
fn a_group_far_from_every_landmark_is_found() {
    // The budget leaves one landmark. The 12 equal rows have the largest eigenvalue.
    let mut values: Vec<f64> = cloud(300, 1, 2).to_vec().iter().map(|v| 40.0 * v).collect();
    values[..12].fill(1e4);
    let (x, pca) = (column(&values), KernelPca::new(Kernel::rbf(1.0)).components(1));
    let found = pca.clone().options(Options::new().memory(1)).fit(&x).unwrap();
    assert_close(found.eigenvalues().unwrap(), whole(&pca, &x).eigenvalues().unwrap(), 1e-8);
}

#[test]
fn a_weight_is_so_many_copies_of_a_row() {
    for rows in [30, 330] {
        let (x, pca) = (cloud(rows, 2, 3), KernelPca::new(Kernel::rbf(0.3)).tol(1e-9));
        let weights: Vec<f64> = (0..rows).map(|row| (row % 3) as f64).collect();
        let copies: Vec<usize> = (0..rows).flat_map(|row| vec![row; row % 3]).collect();
        let (weighted, copied) = (pca.fit_weighted(&x, &weights), pca.fit(pick_rows(&x, &copies)));
        let [weighted, copied] = [weighted, copied].map(Result::unwrap);
        assert_close(&components(&weighted, &x), &components(&copied, &x), 1e-7);
        assert_close(
            &weighted.variance_shares().unwrap(),
            &copied.variance_shares().unwrap(),
            1e-9,
        );
    }
}

#[test]
fn threads_and_a_file_change_nothing() {
    let (x, pca) = (cloud(450, 2, 4), KernelPca::new(Kernel::rbf(0.5)));
    let [one, three] = [1, 3].map(|threads| with_threads(threads, || pca.fit(&x)).unwrap());
    let loaded = Model::from_bytes(&three.to_bytes().unwrap()).unwrap();
    assert_eq!(components(&one, &x), components(&loaded, &x));
    assert_eq!(one.eigenvalues(), loaded.eigenvalues());
}

#[test]
fn a_limit_ends_the_fit_and_says_so() {
    let (x, pca) = (cloud(300, 3, 6), KernelPca::new(Kernel::rbf(2.0)));
    assert_eq!(pca.clone().max_iter(1).fit(&x).unwrap().report().status, Status::IterationLimit);
    match pca.options(Options::new().time_limit(Duration::ZERO)).fit(&x) {
        Ok(model) => assert_eq!(model.report().status, Status::TimeLimit),
        Err(error) => assert!(matches!(error, Error::TimeLimit(_)), "{error}"),
    }
}

#[test]
fn a_negative_variance_is_refused() {
    let k = Matrix::from_rows(&[[0.0, 1.0], [1.0, 0.0]]).unwrap();
    let error = KernelPca::new(Kernel::precomputed()).fit(&k).unwrap_err().to_string();
    assert!(error.contains("component 2") && error.contains("not valid"), "{error}");
}

#[test]
fn nystroem_features_are_exact_against_a_landmark() {
    let (x, kernel) = (cloud(60, 4, 7), Kernel::rbf(0.3));
    let model = Nystroem::new(kernel.clone()).components(20).fit(&x).unwrap();
    let (features, gram) = (components(&model, &x), kernel.gram(&x).unwrap());
    let rows: Vec<&[f64]> = features.chunks(20).collect();
    for &landmark in model.support().unwrap() {
        let own = rows[landmark as usize];
        let products = rows.iter().map(|row| row.iter().zip(own).map(|(a, b)| a * b).sum());
        let wanted = (0..60).map(|row| gram.row(row).get(landmark as usize));
        assert_close(&Vec::from_iter(products), &Vec::from_iter(wanted), 1e-10);
    }
    assert_eq!(components(&model, pick_rows(&x, &[41])), rows[41]);
    assert!(Nystroem::new(kernel).fit_on(&x, &[60]).unwrap_err().to_string().contains("below 60"));
}
