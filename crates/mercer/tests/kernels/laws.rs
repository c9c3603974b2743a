//! One set of laws, which every kernel obeys.

use mercer::{Kernel, Matrix, Model, Ridge, Samples, Series, Svr, with_threads};

use crate::*;

const ROWS: usize = 41;

type Definition = fn(&[f64], &[f64]) -> f64;

fn sum(x: &[f64], z: &[f64], term: fn(f64, f64) -> f64) -> f64 {
    x.iter().zip(z).map(|(&a, &b)| term(a, b)).sum()
}

fn dot(x: &[f64], z: &[f64]) -> f64 {
    sum(x, z, |a, b| a * b)
}

fn square(x: &[f64], z: &[f64]) -> f64 {
    sum(x, z, |a, b| (a - b) * (a - b))
}

fn on_numbers() -> Vec<(Kernel, Definition)> {
    let named: [(&str, Definition); 21] = [
        ("linear()", dot),
        ("poly(degree=3, gamma=0.5, coef0=2)", |x, z| (0.5 * dot(x, z) + 2.0).powi(3)),
        ("rbf(sigma=2)", |x, z| (-square(x, z) / 8.0).exp()),
        ("laplacian()", |x, z| (-sum(x, z, |a, b| (a - b).abs()) / 5.0).exp()),
        ("matern(nu=0.5, length_scale=2)", |x, z| (-square(x, z).sqrt() / 2.0).exp()),
        ("matern()", |x, z| {
            let r = (3.0 * square(x, z)).sqrt();
            (1.0 + r) * (-r).exp()
        }),
        ("matern(nu=2.5)", |x, z| {
            let r = (5.0 * square(x, z)).sqrt();
            (1.0 + r + r * r / 3.0) * (-r).exp()
        }),
        ("rational_quadratic(alpha=2, length_scale=0.5)", |x, z| (1.0 + square(x, z)).powi(-2)),
        ("on(periodic(period=0.4, length_scale=2), 2)", |x, z| {
            (-(std::f64::consts::PI * (x[1] - z[1]) / 0.4).sin().powi(2) / 2.0).exp()
        }),
        ("chi2(gamma=2)", |x, z| {
            (-2.0 * sum(x, z, |a, b| if a == b { 0.0 } else { (a - b).powi(2) / (a + b) })).exp()
        }),
        ("intersection()", |x, z| sum(x, z, f64::min)),
        ("tanimoto()", |x, z| dot(x, z) / (dot(x, x) + dot(z, z) - dot(x, z)).max(1e-300)),
        ("minmax()", |x, z| sum(x, z, f64::min) / sum(x, z, f64::max).max(1e-300)),
        ("sigmoid(gamma=0.01)", |x, z| (0.01 * dot(x, z)).tanh()),
        ("linear() + 3 * rbf(gamma=1) + 2", |x, z| dot(x, z) + 3.0 * (-square(x, z)).exp() + 2.0),
        ("linear() * rbf(gamma=1)", |x, z| dot(x, z) * (-square(x, z)).exp()),
        ("(linear() + 1) ^ 3", |x, z| (dot(x, z) + 1.0).powi(3)),
        ("exp(0.5 * linear())", |x, z| (0.5 * dot(x, z)).exp()),
        ("normalized(linear())", |x, z| dot(x, z) / (dot(x, x) * dot(z, z)).sqrt().max(1e-300)),
        ("on(linear(), 5, 2)", |x, z| x[4] * z[4] + x[1] * z[1]),
        ("on(on(linear(), 2) + on(intersection(), 1), 5, 3)", |x, z| x[2] * z[2] + x[4].min(z[4])),
    ];
    let squares = |x: &Samples| {
        let values = x.numbers().to_vec().iter().map(|value| value * value).collect();
        Ok(Matrix::dense(x.rows(), 5, values)?)
    };
    let mut all = Vec::from(named.map(|(text, definition)| (kernel(text), definition)));
    all.push((Kernel::pairwise(|x, z| dot(x, z).powi(2)), |x, z| dot(x, z).powi(2)));
    all.push((Kernel::from_features(squares), |x, z| sum(x, z, |a, b| (a * b).powi(2))));
    all
}

/// Histograms, the first of them all zeros.
fn numbers() -> Matrix {
    let mut values = histograms(ROWS, 5, 1).to_vec();
    values[..5].fill(0.0);
    Matrix::dense(ROWS, 5, values).unwrap()
}

fn every_kernel() -> Vec<(Kernel, Samples)> {
    let (x, text) = (numbers(), strings(&dna(ROWS, 14, 2)));
    let on_strings = [
        "spectrum(k=3, min_k=2)",
        "normalized(spectrum(k=2, alphabet=dna, reverse_complement=true))",
        "mismatch(k=4, m=1, alphabet=dna)",
        "normalized(gapped(length=5, k=3))",
        "subsequence(k=3)",
        "weighted_degree(degree=3)",
    ];
    let on_both = ["rbf() + normalized(spectrum())", "on(rbf(), a, c) * on(spectrum(k=1), text)"];
    let both = Samples::mixed(x.clone(), vec![text.clone()]).unwrap();
    let both = both.with_names(["a", "b", "c", "d", "e", "text"]).unwrap();
    let mut all = Vec::from_iter(on_numbers().into_iter().map(|(k, _)| (k, Samples::from(&x))));
    all.extend(on_strings.map(|expression| (kernel(expression), Samples::from(&text))));
    let graphs = Samples::from(graphs::random_graphs(ROWS, &["a", "b"], 3));
    let on_graphs = ["0.1 * wl(depth=2)", "normalized(shortest_path())"];
    all.extend(on_graphs.map(|expression| (kernel(expression), graphs.clone())));
    let chain = |bases: &str| bases.replace('A', "N").replace('G', "C(=O)").replace('T', "O");
    all.push((kernel("molecule()"), Strings::new(text.iter().map(chain)).into()));
    let traces = (0..ROWS).map(|row| noise(2 * (3 + row % 7), row as u64));
    let series = Samples::from(Series::new(2, traces).unwrap());
    let on_series = ["alignment()", "alignment(sigma=2, band=3)"];
    all.extend(on_series.map(|expression| (kernel(expression), series.clone())));
    all.extend(on_both.map(|expression| (kernel(expression), both.clone())));
    all
}

#[test]
fn values_follow_the_definition_on_dense_and_sparse_rows() {
    let x = numbers();
    let values = x.to_vec();
    for (k, definition) in on_numbers() {
        let pairs = values.chunks(5).flat_map(|a| values.chunks(5).map(move |b| definition(a, b)));
        let expected = Vec::from_iter(pairs);
        // A square root magnifies the rounding of a distance near 0.
        let tolerance = if k.to_string().starts_with("matern") { 1e-7 } else { 1e-12 };
        for x in [x.clone(), as_sparse(&x)] {
            assert_close(&k.gram(&x).unwrap().to_vec(), &expected, tolerance, &k);
            assert_close(&k.gram_between(&x, &x).unwrap().to_vec(), &expected, tolerance, &k);
        }
    }
}

#[test]
fn a_value_depends_on_its_two_rows_alone() {
    for (k, x) in every_kernel() {
        let whole = with_threads(1, || k.gram(&x)).unwrap();
        assert_eq!(whole, with_threads(3, || k.gram(&x)).unwrap(), "{k}");
        let some = k.gram_between(x.select(&[40, 7]), &x).unwrap().to_vec();
        let row = |row: usize| whole.to_vec()[row * ROWS..][..ROWS].to_vec();
        assert_close(&some, &[row(40), row(7)].concat(), 1e-7, &k);
        assert_eq!(k.gram_between(x.select(&[]), &x).unwrap().rows(), 0, "{k}");
    }
}

#[test]
fn valid_kernels_meet_mercers_condition_and_give_a_metric() {
    for (k, x) in every_kernel().into_iter().filter(|(k, _)| !k.to_string().contains("sigmoid")) {
        let (found, gram) = (k.check(&x).unwrap(), k.gram(&x).unwrap());
        assert!(found.valid && found.smallest_eigenvalue > -1e-8, "{k}: {found:?}");
        assert_eq!(found.by_construction, k.to_string() != "custom()", "{k}");
        let distances = k.distance(&x, &x).unwrap();
        let (d, g) = (|i, j| distances.row(i).get(j), |i, j| gram.row(i).get(j));
        for (i, j, l) in (0..ROWS - 2).map(|i| (i, i + 1, ROWS - 1)) {
            assert_close(&[d(i, j).powi(2)], &[g(i, i) - 2.0 * g(i, j) + g(j, j)], 1e-7, &k);
            assert!(d(i, i) < 1e-3 && d(i, l) <= d(i, j) + d(j, l) + 1e-9, "{k}");
        }
    }
}

#[test]
fn learners_see_just_the_gram_matrix() {
    let y = noise(ROWS, 3);
    for (k, x) in every_kernel() {
        let gram = Samples::from(k.gram(&x).unwrap());
        type Fit<'a> = &'a dyn Fn(Kernel, &Samples) -> Model;
        let fits: [Fit; 2] = [&|k, x| Ridge::new(k).alpha(0.5).fit(x, &y).unwrap(), &|k, x| {
            Svr::new(k).tol(1e-8).fit(x, &y).unwrap()
        }];
        for fit in fits {
            let expected = fit(Kernel::precomputed(), &gram).predict_values(&gram).unwrap();
            assert_close(&fit(k.clone(), &x).predict_values(&x).unwrap(), &expected, 1e-5, &k);
        }
    }
}

#[test]
fn kernels_survive_printing_and_the_model_file() {
    for (k, x) in every_kernel() {
        let functions = k.user_functions();
        assert_eq!(Kernel::parse_with(&k.to_string(), &functions).unwrap(), k);
        // A tube this wide holds every row, which leaves no support vectors.
        for epsilon in [0.1, 100.0] {
            let model = Svr::new(k.clone()).epsilon(epsilon).fit(&x, &noise(ROWS, 3)).unwrap();
            let bytes = model.to_bytes_with_functions().unwrap();
            let loaded = Model::from_bytes_with_functions(&bytes, &functions).unwrap();
            assert_eq!(
                loaded.predict_values(&x).unwrap(),
                model.predict_values(&x).unwrap(),
                "{k}"
            );
        }
    }
}

#[test]
fn explanations_add_up() {
    for ((k, x), epsilon) in every_kernel().iter().flat_map(|case| [(case, 0.1), (case, 100.0)]) {
        let model = Svr::new(k.clone()).epsilon(epsilon).fit(x, &noise(ROWS, 3)).unwrap();
        let explainer = model.explainer().background(x.select(&[0, 1, 2]));
        let (row, values) = (
            explainer.explain(x.select(&[9])).unwrap().remove(0),
            model.predict_values(x).unwrap(),
        );
        let by_column = row.baseline + row.features.iter().map(|f| f.share).sum::<f64>();
        let by_example = row.intercept + row.examples.iter().map(|e| e.share).sum::<f64>();
        assert_close(&[by_column, by_example], &[row.value; 2], 1e-9, k);
        let mean = values[..3].iter().sum::<f64>() / 3.0;
        assert_close(&[row.value, row.baseline], &[values[9], mean], 1e-4, k);
    }
}
