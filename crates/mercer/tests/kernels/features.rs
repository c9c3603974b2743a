use mercer::{Kernel, Samples};

use crate::*;

#[test]
fn features_multiply_to_the_kernel() {
    let (x, text) = (histograms(7, 3, 1), strings(&dna(7, 9, 2)));
    let x = Samples::mixed(x, vec![text]).unwrap();
    let expressions = [
        "on(linear(), 3, 1)",
        "on(poly(degree=4, gamma=0.3), 1, 2, 3)",
        "on(poly(degree=3, gamma=2, coef0=0.5) + 3 * linear() + 2, 1, 2, 3)",
        "normalized((on(linear(), 1, 2) + 1) ^ 2) * on(poly(degree=2), 2, 3)",
        "linear() * normalized(spectrum(k=2, min_k=1))",
        "on(spectrum(k=2, alphabet=dna, reverse_complement=true), 4)",
    ];
    for (k, ordered) in expressions.into_iter().flat_map(|k| [(k, false), (k, true)]) {
        let phi = kernel(k).feature_map().ordered(ordered);
        let (features, mut names) = (phi.apply(&x).unwrap(), phi.names(&x).unwrap());
        assert_close(&products(&features), &kernel(k).gram(&x).unwrap().to_vec(), 1e-12, k);
        assert_eq!(names.len(), features.columns(), "{k}");
        names.sort();
        names.dedup();
        assert!(k.contains('*') || names.len() == features.columns(), "{k}");
    }
}

#[test]
fn approximate_features_close_in_on_the_kernel() {
    let x = histograms(6, 3, 1);
    for k in ["rbf(gamma=0.7)", "exp(linear())"].map(kernel) {
        let features = k.feature_map().truncated(14).apply(&x).unwrap();
        assert_close(&products(&features), &k.gram(&x).unwrap().to_vec(), 1e-7, &k);
    }
    let shift_invariant = [
        "rbf(gamma=2)",
        "laplacian(gamma=0.7)",
        "matern(nu=0.5)",
        "rational_quadratic(alpha=0.3, length_scale=0.5)",
        "rational_quadratic(alpha=4, length_scale=0.5)",
        "matern(nu=2.5, length_scale=0.5)",
    ];
    for k in shift_invariant.map(kernel) {
        let draw = |seed| k.feature_map().random(20_000, seed).apply(&x).unwrap();
        assert_close(&products(&draw(1)), &k.gram(&x).unwrap().to_vec(), 0.025, &k);
        assert!(draw(1) == draw(1) && draw(1) != draw(2));
    }
}

#[test]
fn a_series_cut_before_its_first_power_builds_nothing_inside() {
    let phi = kernel("exp(poly(degree=9))").feature_map().truncated(0);
    assert_eq!(phi.apply(histograms(2, 256, 1)).unwrap().to_vec(), [1.0, 1.0]);
}

#[test]
fn dimensions_are_exact_however_large() {
    let dimension = |text, columns| kernel(text).dimension(columns).unwrap().to_string();
    assert_eq!(dimension("poly(degree=5)", 256), "9525431552");
    assert_eq!(dimension("poly(degree=2, coef0=1)", 2), "6");
    // C(100, 50)
    assert_eq!(dimension("poly(degree=50, coef0=1)", 50), "100891344545564193334812497256");
    assert_eq!(dimension("poly(degree=4000000000)", 2), "4000000001");
    assert_eq!(dimension("linear() + rbf()", 2), "infinite");
    assert_eq!(dimension("spectrum(k=3, min_k=2, alphabet=dna)", 0), "80");
    let ordered = kernel("poly(degree=30)").feature_map().ordered(true).dimension(10).unwrap();
    assert_eq!(ordered.to_string(), format!("1{}", "0".repeat(30)));
    let beyond = kernel("poly(degree=4000000000)").dimension(4_000_000_000);
    assert_refused(beyond, "too many digits");
}

#[test]
fn a_map_that_cannot_be_built_is_refused_with_the_reason() {
    let pixels = histograms(1, 256, 1);
    assert_refused(
        kernel("poly(degree=5)").features(&pixels),
        "9,525,431,552 features, 76 GB a row",
    );
    assert_refused(kernel("poly(degree=5)").features(&pixels), "256 multiplications");
    assert_refused(Kernel::default().features(&pixels), "infinitely many");
    assert_refused(kernel("sigmoid()").features(&pixels), "not a valid kernel");
}
