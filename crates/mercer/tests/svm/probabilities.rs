//! Probabilities against the true ones of known distributions.

use mercer::internal::{Head, Random, Regress};
use mercer::{ClassWeights, Kernel, Matrix, Model, NuSvc, OneClass, Samples, Svc, Svr};

use super::{assert_close, blobs, column, decisions};

fn probabilities(model: &Model, x: &Matrix) -> Vec<f64> {
    model.probabilities(x).unwrap().to_vec()
}

/// Unit normal classes at −1 and +1. One row in `every` is of the latter.
fn two_normals(rows: usize, every: usize, seed: u64) -> (Matrix, Vec<bool>) {
    let (mut random, y): (_, Vec<bool>) =
        (Random::new(seed), (0..rows).map(|row| row % every == 0).collect());
    let x: Vec<f64> =
        y.iter().map(|&high| random.normal() + if high { 1.0 } else { -1.0 }).collect();
    (column(&x), y)
}

#[test]
fn two_normal_classes_get_their_logistic_posterior() {
    let (x, y) = two_normals(3000, 2, 1);
    let probes = [-1.5, -0.5, 0.0, 0.5, 1.5];
    let posterior = |x: &f64| [1.0 / (1.0 + (2.0 * x).exp()), 1.0 / (1.0 + (-2.0 * x).exp())];
    let truth: Vec<f64> = probes.iter().flat_map(posterior).collect();
    let by_c = Svc::new(Kernel::linear()).probability(true).fit(&x, &y).unwrap();
    let by_nu = NuSvc::new(Kernel::linear()).probability(true).fit(&x, &y).unwrap();
    let rough = Svc::new(Kernel::rbf(0.05)).landmarks(20).probability(true).fit(&x, &y).unwrap();
    [by_c, by_nu, rough]
        .iter()
        .for_each(|model| assert_close(&probabilities(model, &column(&probes)), &truth, 0.06));
}

#[test]
fn a_model_that_has_learned_noise_by_heart_is_not_confident() {
    let (x, _) = blobs(400, 20, 1, 2);
    let y: Vec<bool> = (0..400).map(|row| row % 2 == 0).collect();
    let model = Svc::new(Kernel::rbf(0.1)).c(100.0).probability(true).fit(&x, &y).unwrap();
    assert!(decisions(&model, &x).iter().all(|value| value.abs() > 0.99));
    assert_close(&probabilities(&model, &blobs(50, 20, 1, 3).0), &[0.5; 100], 0.2);
}

#[test]
fn the_most_probable_class_is_the_predicted_one_even_on_two_rows() {
    let (two, many) = ((column(&[0.0, 1.0]), vec![0, 1]), blobs(240, 4, 4, 4));
    for (x, y) in [two, many] {
        let model = Svc::new(Kernel::default()).probability(true).fit(&x, &y).unwrap();
        let (all, predicted) = (probabilities(&model, &x), model.predict_indices(&x).unwrap());
        for (row, &class) in all.chunks(model.classes().len()).zip(&predicted) {
            assert!(row.iter().all(|&p| p > 0.0 && p <= row[class as usize]));
            assert_close(&[row.iter().sum()], &[1.0], 1e-12);
        }
        assert!(y.len() > 2 || predicted == y);
    }
}

#[test]
fn balanced_weights_keep_the_recall_of_a_class_of_one_in_twenty_one() {
    let ((x, y), (fresh, truth)) = (two_normals(1050, 21, 5), two_normals(4200, 21, 6));
    let recall = |weights| {
        let svc = Svc::new(Kernel::linear()).class_weights(weights).probability(true);
        let predicted = svc.fit(&x, &y).unwrap().predict_indices(&fresh).unwrap();
        predicted.iter().zip(&truth).filter(|row| *row.0 == 1 && *row.1).count() as f64 / 200.0
    };
    // The best that equal errors allow is Φ(1) = 0.84.
    assert!(recall(ClassWeights::Balanced) > 0.75 && recall(ClassWeights::Equal) < 0.5);
}

#[test]
fn weights_calibrate_as_repeated_rows_in_any_order() {
    let (x, y) = blobs(90, 3, 3, 7);
    let weights: Vec<f64> = (0..90).map(|row| f64::from(row % 4)).collect();
    let mut rows: Vec<u32> = (0..90).flat_map(|row| vec![row; row as usize % 4]).collect();
    Random::new(8).shuffle(&mut rows);
    let labels: Vec<u32> = rows.iter().map(|&row| y[row as usize]).collect();
    let svc = Svc::new(Kernel::default()).class_weights(ClassWeights::Balanced).probability(true);
    let repeated = svc.fit(Samples::from(&x).select(&rows), &labels).unwrap();
    let weighted = svc.fit_weighted(&x, &y, &weights).unwrap();
    assert_close(&probabilities(&weighted, &x), &probabilities(&repeated, &x), 1e-7);
}

#[test]
fn a_class_without_weight_is_never_probable() {
    let (x, y) = (column(&[0.0, 1.0, 5.0, 6.0, 10.0, 11.0]), [0, 0, 1, 1, 2, 2]);
    let svc = Svc::new(Kernel::linear()).probability(true);
    let model = svc.fit_weighted(&x, &y, &[0.0, 0.0, 1.0, 1.0, 1.0, 1.0]).unwrap();
    assert_eq!(model.predict(&x).unwrap(), [1, 1, 1, 1, 2, 2]);
    assert!(probabilities(&model, &x).chunks(3).all(|row| row[0] < 1e-5));
}

#[test]
fn probabilities_change_neither_the_function_nor_with_threads_nor_on_saving() {
    let (x, y) = blobs(1200, 100, 2, 9);
    let svc = Svc::new(Kernel::default());
    let fit = |threads| {
        mercer::with_threads(threads, || svc.clone().probability(true).fit(&x, &y).unwrap())
    };
    let (model, plain) = (fit(1), svc.fit(&x, &y).unwrap());
    assert_close(&decisions(&model, &x), &decisions(&plain, &x), 2e-3);
    let loaded = Model::from_bytes(&fit(3).to_bytes().unwrap()).unwrap();
    assert_eq!(probabilities(&loaded, &x), probabilities(&model, &x));
    assert!(plain.probabilities(&x).unwrap_err().to_string().contains("without probabilities"));
}

#[test]
fn regression_finds_the_scale_of_laplace_noise() {
    let (mut random, (x, _)) = (Random::new(10), blobs(1500, 1, 1, 11));
    let mut noise = || 0.3 * (1.0 - random.uniform()).ln() * random.normal().signum();
    let y: Vec<f64> = x.to_vec().iter().map(|x| 2.0 * x + noise()).collect();
    let model = Svr::new(Kernel::linear()).probability(true).fit(&x, &y).unwrap();
    let &Head::Regress(Regress { laplace_scale: Some(scale) }) = model.head() else { panic!() };
    assert_close(&[scale], &[0.3], 0.025);
}

#[test]
fn one_class_probabilities_rank_the_training_rows_in_tenths() {
    let (x, _) = blobs(500, 2, 1, 12);
    let model = OneClass::new(Kernel::rbf(0.1)).probability(true).fit(&x).unwrap();
    let ordinary: Vec<f64> = probabilities(&model, &x).chunks(2).map(|row| row[1]).collect();
    for tenth in [0.2, 0.5, 0.8] {
        let share = ordinary.iter().filter(|&&p| p <= tenth + 1e-9).count() as f64 / 500.0;
        assert_close(&[share], &[tenth + 0.05], 0.04);
    }
    let few = OneClass::new(Kernel::rbf(0.1)).probability(true).fit(column(&[0.0, 1.0])).unwrap();
    assert!(!few.has_probabilities() && few.notices()[0].contains("no probabilities"));
}
