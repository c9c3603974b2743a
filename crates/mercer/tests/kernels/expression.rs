use mercer::{Column, Gamma, Kernel};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::*;

fn any_kernel() -> impl Strategy<Value = Kernel> {
    let size = || prop_oneof![0.0..10.0, proptest::num::f64::POSITIVE];
    let gamma =
        || prop_oneof![size().prop_map(Gamma::Value), Just(Gamma::Scale), Just(Gamma::Auto)];
    let leaf = prop_oneof![
        Just(Kernel::linear()),
        Just(kernel("normalized(gapped(length=6, k=4, alphabet=dna))")),
        (0.0..9.0).prop_map(|constant: f64| kernel(&constant.to_string())),
        gamma().prop_map(Kernel::rbf),
        gamma().prop_map(Kernel::laplacian),
        (0..9u32, gamma(), -5.0..5.0).prop_map(|(d, g, c)| Kernel::polynomial(d, g, c)),
        (gamma(), size()).prop_map(|(gamma, c)| Kernel::sigmoid(gamma, -c)),
    ];
    let letter = prop_oneof![any::<char>(), proptest::sample::select(&['"', '\\', '1', ' ', ','])];
    let name = proptest::collection::vec(letter, 0..4).prop_map(String::from_iter);
    let column = prop_oneof![(0..99usize).prop_map(Column::from), name.prop_map(Column::from)];
    let columns = proptest::collection::vec(column, 1..3);
    leaf.prop_recursive(5, 30, 2, move |inner| {
        prop_oneof![
            (inner.clone(), inner.clone()).prop_map(|(a, b)| a + b),
            (inner.clone(), inner.clone()).prop_map(|(a, b)| a * b),
            (inner.clone(), 0.0..9.0).prop_map(|(a, factor)| a * factor),
            (inner.clone(), 1..5u32).prop_map(|(a, power)| a.pow(power)),
            inner.clone().prop_map(Kernel::exp),
            inner.clone().prop_map(Kernel::normalized),
            (inner, columns.clone()).prop_map(|(a, columns)| a.on(columns)),
        ]
    })
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::with_cases(1000)
    })]

    #[test]
    fn a_printed_kernel_parses_back(k in any_kernel()) {
        prop_assert_eq!(kernel(&k.to_string()), k);
    }

    #[test]
    fn a_mistyped_kernel_is_refused_or_parses_back(
        k in any_kernel(),
        at in any::<prop::sample::Index>(),
        typo in proptest::sample::select(&["", "(", ")", "'", "\\", "é", "-", "^", "e", "=", "."]),
    ) {
        let mut letters: Vec<String> = k.to_string().chars().map(String::from).collect();
        *at.get_mut(&mut letters) = typo.into();
        match letters.concat().parse::<Kernel>() {
            Ok(parsed) => prop_assert_eq!(kernel(&parsed.to_string()), parsed),
            Err(error) => prop_assert!(error.to_string().ends_with('^')),
        }
    }
}

#[test]
fn operators_bind_as_in_arithmetic() {
    let (a, b) = (Kernel::linear, Kernel::default);
    assert_eq!(kernel("linear + rbf * linear**2"), a() + b() * a().pow(2));
    assert_eq!(kernel(" ( linear()+rbf() ) * 2e-1+1 "), 0.2 * (a() + b()) + 1.0);
    let columns = [Column::Position(2), "3".into(), "hours-per-week".into(), "it's".into()];
    assert_eq!(kernel(r#"on(rbf(), 3, "3", hours-per-week, "it's")"#), b().on(columns));
}

#[test]
fn an_error_underlines_its_spot() {
    let cases = [
        ("linear() + rfb()", "rfb", "did you mean rbf?"),
        ("rbf(gama=1)", "gama", "it takes gamma, sigma"),
        ("poly(coef0=1, gamma=-1)", "gamma=-1", "0 or more"),
        ("poly(degree=2.5)", "degree=2.5", "a whole number"),
        ("rbf(gamma=1, sigma=2)", "sigma=2", "only one"),
        ("rbf(gamma=1, gamma=2)", "gamma=2", "twice"),
        ("rbf(0.5)", "0.5", "needs its name"),
        ("matern(nu=2)", "nu=2", "0.5, 1.5 or 2.5"),
        ("spectrum(k=0)", "k=0", "from 1"),
        ("rbf() - linear()", "-", "need not be a kernel"),
        ("-2 * rbf()", "-2", "0 or more"),
        ("rbf() ^ 0.5", "0.5", "whole number"),
        ("on(rbf(), größe, 0)", "0", "count from 1"),
        ("on(rbf(), 'age)", "'", "never closed"),
        ("normalized(rbf()", "", "the text ends"),
        ("custom()", "custom", "only in code"),
        ("2 * precomputed()", "2 * precomputed()", "combine the matrices"),
    ];
    for (text, spot, words) in cases {
        let message = text.parse::<Kernel>().unwrap_err().to_string();
        let [problem, shown, marks] = message.lines().collect::<Vec<_>>()[..] else { panic!() };
        let marked = shown.chars().zip(marks.chars()).filter(|pair| pair.1 == '^');
        assert_eq!(String::from_iter(marked.map(|pair| pair.0)), spot, "{message}");
        assert!(problem.contains(words), "{message}");
    }
}

#[test]
fn nesting_is_limited_and_length_is_not() {
    for deep in
        ["(".repeat(100_000), "exp(".repeat(100_000), format!("rbf{}", "*2".repeat(100_000))]
    {
        assert_refused(deep.parse::<Kernel>(), "levels deep");
    }
    let nested = |levels| (1..levels).fold(Kernel::linear(), |k, _| k.normalized());
    assert_eq!(kernel(&nested(64).to_string()), nested(64));
    assert_refused(nested(65).gram(matrix(&[[1.0]])), "levels deep");
    let long = kernel(&["linear()"; 2000].join(" + "));
    assert_eq!(long.gram(matrix(&[[1.0]])).unwrap().to_vec(), [2000.0]);
}

#[test]
fn a_rule_for_gamma_is_printed_beside_lengths() {
    for leaf in [Kernel::default(), Kernel::laplacian(Gamma::Auto), Kernel::rbf(0.5)] {
        let stretched = leaf.with_lengths(&[1.0, 5.0]);
        assert_eq!(stretched.to_string().parse::<Kernel>().unwrap(), stretched);
    }
}

#[test]
fn a_name_that_is_like_no_kernel_gets_the_list() {
    assert_refused("foo()".parse::<Kernel>(), "the names are linear, poly");
    assert_refused("rfb()".parse::<Kernel>(), "did you mean rbf?");
}
