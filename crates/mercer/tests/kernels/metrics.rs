//! Kernels under a metric: a length for each column, a linear map, and a curve for each column.

use mercer::{Kernel, Matrix, Model, Svc};

use super::{as_sparse, assert_close, assert_refused, histograms, kernel, matrix, products};

fn between(text: &str, x: [f64; 2], z: [f64; 2]) -> f64 {
    kernel(text).gram_between(matrix(&[x]), matrix(&[z])).unwrap().to_vec()[0]
}

#[test]
fn hand_worked_values() {
    let (x, z) = ([1.0, 10.0], [4.0, -10.0]);
    // Under the lengths 1 and 5 the rows differ by (3, 4).
    let cases = [
        ("rbf(length_scale=[1, 5])", (-12.5f64).exp()),
        ("rbf(gamma=0.1, length_scale=[1, 5])", (-2.5f64).exp()),
        ("laplacian(length_scale=[1, 5])", (-7f64).exp()),
        ("matern(nu=0.5, length_scale=[1, 5])", (-5f64).exp()),
        ("rational_quadratic(length_scale=[1, 5])", 1.0 / 13.5),
        ("laplacian(length_scale=2)", (-11.5f64).exp()),
        // (21, 30) against (−16, −30).
        ("projected(linear(), [[1, 0], [2, 3]])", -1236.0),
        // (0.5, 7) against (2, 5), since a curve is level beyond its ends.
        ("warped(linear(), [1, 2], [[0, 2, 3], [0, 1]], [[0, 1, 2], [5, 7]])", 36.0),
    ];
    for (text, value) in cases {
        assert_close(&[between(text, x, z) / value], &[1.0], 1e-12, text);
        assert_eq!(kernel(&kernel(text).to_string()), kernel(text));
    }
    assert_eq!(Kernel::rbf(0.5).with_lengths(&[1.0, 5.0]), kernel(cases[0].0));
    assert_eq!(Kernel::linear().projected(&[[1.0, 0.0], [2.0, 3.0]]), kernel(cases[6].0));
}

#[test]
fn a_model_is_that_of_the_plain_kernel_on_divided_columns() {
    let (x, lengths) = (histograms(60, 3, 1), [0.5, 2.0, 4.0]);
    let y: Vec<bool> = (0..60).map(|row| x.row(row).get(0) > x.row(row).get(1)).collect();
    let divided = x.to_vec().into_iter().zip(lengths.iter().cycle()).map(|(x, length)| x / length);
    let divided = Matrix::dense(60, 3, divided.collect()).unwrap();
    let plain = Svc::new(Kernel::rbf(0.5)).fit(&divided, &y).unwrap();
    let expected = plain.decision_values(&divided).unwrap().to_vec();
    let texts = [
        "rbf(length_scale=[0.5, 2, 4])",
        "projected(rbf(gamma=0.5), [[2, 0, 0], [0, 0.5, 0], [0, 0, 0.25]])",
    ];
    for (text, rows) in texts.iter().flat_map(|text| [(text, x.clone()), (text, as_sparse(&x))]) {
        let model = Svc::new(kernel(text)).fit(&rows, &y).unwrap();
        let model = Model::from_bytes(&model.to_bytes().unwrap()).unwrap();
        assert_close(&model.decision_values(&rows).unwrap().to_vec(), &expected, 1e-6, text);
    }
}

#[test]
fn features_follow_the_metric() {
    let (k, x) =
        (kernel("projected(poly(degree=2), [[1, 2], [0, 1], [3, 0]])"), histograms(5, 3, 2));
    let features = k.feature_map().apply(&x).unwrap();
    assert_close(&products(&features), &k.gram(&x).unwrap().to_vec(), 1e-12, k);
}

#[test]
fn a_metric_that_does_not_suit_the_rows_is_refused() {
    let gram = |text: &str| text.parse::<Kernel>().and_then(|k| k.gram(histograms(2, 3, 3)));
    assert_refused(gram("rbf(length_scale=[1, 2])"), "has 2 lengths, and the data has 3");
    assert_refused(gram("rbf(length_scale=[1, 0, 2])"), "length_scale");
    assert_refused(gram("linear(length_scale=[1, 1, 1])"), "no parameter length_scale");
    assert_refused(gram("projected(rbf(), [[1], [2]])"), "has 2 rows, and the data has 3");
    assert_refused(gram("projected(rbf(), [[1], [2, 3], [4]])"), "the same length");
    assert_refused(gram("warped(rbf(), [4], [[0, 1]], [[0, 1]])"), "beyond the 3 columns");
    assert_refused(gram("warped(rbf(), [1], [[1, 0]], [[0, 1]])"), "rising order");
}
