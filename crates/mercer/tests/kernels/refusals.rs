//! Kernels that do not suit their data, or are not valid.

use mercer::{Kernel, Ridge, Samples, Strings, Svc};

use crate::*;

#[test]
fn a_kernel_that_does_not_suit_the_data_says_why() {
    let (x, text) = (matrix(&[[1.0, -2.0], [3.0, 4.0]]), Strings::new(["abc", "abd"]));
    let mixed = Samples::mixed(x.clone(), vec![text.clone()]).unwrap();
    let mixed = mixed.with_names(["age", "debt", "note"]).unwrap();
    let cases = [
        ("rbf()", Samples::from(&text), "was given strings"),
        ("spectrum()", Samples::from(&x), "was given numbers"),
        ("rbf()", mixed.clone(), "also hold text"),
        ("on(spectrum(), age, note)", mixed.clone(), "\"age\" holds numbers"),
        ("on(chi2(), debt)", mixed.clone(), "row 0 (counting from 0) has -2 in column \"debt\""),
        ("on(rbf(), agee)", mixed.clone(), "are \"age\", \"debt\", \"note\""),
        ("on(rbf(), age, 1)", mixed.clone(), "twice"),
        ("on(rbf(), 4)", mixed, "only 3"),
        ("on(rbf(), age)", Samples::from(&x), "no names"),
        ("precomputed()", matrix(&[[1.0, 2.0]]).into(), "1 × 2"),
        ("exp(100 * linear())", Samples::from(&x), "overflows"),
        ("normalized(sigmoid(coef0=-9))", x.into(), "not valid"),
    ];
    for (text, rows, words) in cases {
        assert_refused(kernel(text).gram(rows), words);
    }
}

#[test]
fn new_rows_are_checked_too() {
    let x = matrix(&[[1.0], [2.0]]);
    let model = Ridge::new(Kernel::intersection()).fit(&x, &[1.0, 2.0]).unwrap();
    assert_refused(model.predict_values(matrix(&[[1.0], [-1.0]])), "row 1");
    let clumsy = Kernel::custom(|x, _| Ok(x.numbers().clone()));
    assert_refused(clumsy.gram(&x), "2 × 1 matrix for 2 rows against 2");
    assert_refused(Kernel::custom(|_, _| Err("out of order".into())).gram(&x), "out of order");
}

#[test]
fn on_takes_gamma_from_its_own_columns_and_needs_no_names_later() {
    let x = matrix(&[[0.0, 500.0], [2.0, -500.0]]);
    let named = Samples::from(&x).with_names(["small", "large"]).unwrap();
    let model = Ridge::new(kernel("on(rbf(), small)")).fit(&named, &[1.0, 2.0]).unwrap();
    assert_eq!(model.kernel().to_string(), "on(rbf(gamma=1), small)");
    assert_eq!(model.predict_values(&x).unwrap(), model.predict_values(&named).unwrap());
}

#[test]
fn a_named_column_that_has_moved_is_refused() {
    let x = Samples::from(matrix(&[[0.0, 5.0], [2.0, -5.0]]));
    let named = |names: [&str; 2]| x.clone().with_names(names).unwrap();
    let model = Ridge::new(Kernel::linear()).fit(named(["a", "b"]), &[1.0, 2.0]).unwrap();
    assert_refused(model.predict_values(named(["b", "a"])), "\"b\" is not where it was");
    let renamed = model.predict_values(named(["a", "c"])).unwrap();
    assert_eq!(renamed, model.predict_values(&x).unwrap());
}

#[test]
fn the_witness_shows_a_kernel_invalid() {
    let x = histograms(30, 3, 1);
    for k in ["sigmoid(gamma=2, coef0=-1)", "poly(degree=2, coef0=-1)"].map(kernel) {
        let (found, gram) = (k.check(&x).unwrap(), k.gram(&x).unwrap().to_vec());
        assert!(!found.valid && found.symmetric && found.smallest_eigenvalue < -0.01, "{k}");
        let c = found.witness.unwrap();
        let form: f64 = gram.iter().enumerate().map(|(at, k)| c[at / 30] * k * c[at % 30]).sum();
        assert_close(&[form], &[found.smallest_eigenvalue], 1e-10, &k);
    }
    let found = Kernel::precomputed().check(matrix(&[[1.0, 2.0], [2.0, 1.0]])).unwrap();
    assert_close(&[found.smallest_eigenvalue], &[-1.0], 1e-12, "eigenvalues 3 and −1");
    let lopsided = Kernel::precomputed().check(matrix(&[[1.0, 0.5], [0.0, 1.0]])).unwrap();
    assert!(!lopsided.valid && !lopsided.symmetric && lopsided.witness.is_none());
}

#[test]
fn training_with_an_invalid_kernel_warns_and_ends() {
    let (x, y) = (histograms(300, 3, 1), Vec::from_iter(noise(300, 2).iter().map(|&v| v > 0.0)));
    let notices = |k: Kernel| Svc::new(k).fit(&x, &y).unwrap().notices().join("\n");
    assert!(notices(kernel("sigmoid(gamma=2, coef0=-1)")).contains("negative eigenvalue"));
    assert!(notices(Kernel::pairwise(|x, z| x[0] * z[1])).contains("not symmetric"));
    assert_eq!(notices(Kernel::pairwise(|x, z| f64::from((x[0] * z[0]) as f32))), "");
}

#[test]
fn a_pairwise_kernel_does_not_pass_over_strings() {
    let words = Strings::new(["a", "b"]);
    assert_refused(Kernel::pairwise(|_, _| 1.0).gram(words), "compares numbers");
}
