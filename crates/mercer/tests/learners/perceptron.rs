use mercer::{Kernel, Perceptron, Status};

use super::*;

fn xor() -> (Matrix, [bool; 4]) {
    let x = Matrix::from_rows(&[[1.0, 1.0], [-1.0, -1.0], [1.0, -1.0], [-1.0, 1.0]]).unwrap();
    (x, [false, false, true, true])
}

#[test]
fn it_learns_xor_and_its_coefficients_count_mistakes() {
    let (x, y) = xor();
    let perceptron = Perceptron::new(Kernel::polynomial(2, 1.0, 0.0)).fit_intercept(false);
    let model = perceptron.shuffle(false).fit(&x, &y).unwrap();
    assert_eq!(model.predict(&x).unwrap(), y);
    assert_eq!(model.support().unwrap(), [0, 2]);
    assert_eq!(model.coefficients().to_vec(), [-1.0, 1.0]);
    assert_eq!((model.report().status, model.report().iterations), (Status::Converged, Some(2)));
}

#[test]
fn it_ends_on_classes_that_cannot_be_separated_and_says_so() {
    let (x, y) = xor();
    let model = Perceptron::new(Kernel::linear()).fit(&x, &y).unwrap();
    assert_eq!(model.report().status, Status::IterationLimit);
    assert!(model.notices().iter().any(|notice| notice.contains("may not separate")));
}

#[test]
fn it_equals_the_primal_perceptron_plain_and_averaged() {
    let x = cloud(600, 3, 1);
    let (y, weights) = (bands(&x, 2), [1.0, 3.0, 0.0].repeat(200));
    let value = |w: &[f64; 4], i: usize| w[3] + (0..3).map(|j| w[j] * x.row(i).get(j)).sum::<f64>();
    let visits: Vec<usize> = (0..600).flat_map(|i| vec![i; weights[i] as usize]).collect();
    let (mut last, mut mean) = ([0.0; 4], [0.0; 4]);
    for i in visits.repeat(3) {
        let sign = f64::from(y[i]) * 2.0 - 1.0;
        if sign * value(&last, i) <= 0.0 {
            (0..3).for_each(|j| last[j] += sign * x.row(i).get(j));
            last[3] += sign;
        }
        (0..4).for_each(|j| mean[j] += last[j] / (3 * visits.len()) as f64);
    }
    for (average, w) in [(false, last), (true, mean)] {
        let perceptron = Perceptron::new(Kernel::linear()).shuffle(false).max_iter(3);
        let model = perceptron.average(average).fit_weighted(&x, &y, &weights).unwrap();
        assert_close(
            &scores(&model, &x),
            &(0..600).map(|i| value(&w, i)).collect::<Vec<_>>(),
            1e-9,
        );
    }
}

#[test]
fn it_separates_many_classes() {
    let x = cloud(60, 2, 2);
    let y = bands(&x, 4);
    let model = Perceptron::new(Kernel::rbf(20.0)).max_iter(1000).fit(&x, &y).unwrap();
    assert_eq!(model.predict(&x).unwrap(), y);
}

#[test]
fn a_class_for_every_row_is_refused_before_the_pairs_are_listed() {
    let (x, y) = (cloud(200_000, 1, 3), Vec::from_iter(0..200_000));
    let error = Perceptron::new(Kernel::linear()).fit(&x, &y).unwrap_err();
    assert!(error.to_string().contains("each pair of 200000 classes"), "{error}");
}
