//! Strings and parameters that are easy to get wrong.

use mercer::{Alphabet, Kernel, Strings};

use crate::{assert_near, kernel, normalized, value};

const DNA_KERNELS: [&str; 5] = [
    "spectrum(k=3, alphabet=dna)",
    "mismatch(k=3, alphabet=dna)",
    "gapped(length=4, k=2, alphabet=dna, reverse_complement=true)",
    "subsequence(k=3, alphabet=dna)",
    "weighted_degree(degree=3, alphabet=dna)",
];

#[test]
fn a_string_without_features_is_zero_and_never_nan() {
    for expression in DNA_KERNELS {
        for bare in ["", "NNNNNNN"] {
            assert_eq!(normalized(expression, bare, "GATTACA"), 0.0, "{expression}");
            assert_eq!(normalized(expression, bare, bare), 0.0, "{expression}");
        }
    }
}

#[test]
fn long_strings_are_used_to_the_last_letter() {
    let (long, longer) = ("A".repeat(3000), "A".repeat(50_000));
    assert_eq!(value("spectrum(k=1)", &long, &long), 9e6);
    assert_eq!(value("spectrum(k=1)", &longer, &longer), 2.5e9);
    assert_near(normalized("spectrum(k=1)", &longer, &long), 1.0, 1e-15);
    assert_eq!(value("gapped(alphabet=dna)", &longer, &long), 210.0 * 49_991.0 * 2991.0);
    assert_eq!(value("weighted_degree(degree=1)", &longer, &longer), 50_000.0);
    assert_eq!(value("subsequence(k=2, decay=1)", &long, "AA"), 3000.0 * 2999.0 / 2.0);
}

#[test]
fn lower_case_and_rna_are_dna() {
    for expression in DNA_KERNELS {
        let expected = value(expression, "GATTACA", "GATTTCA");
        assert!(expected > 0.0);
        assert_eq!(value(expression, "gauUaca", "gatTtcA"), expected, "{expression}");
    }
}

#[test]
fn text_is_compared_by_characters() {
    for expression in ["spectrum(k=1)", "gapped(length=1, k=1)", "weighted_degree(degree=1)"] {
        assert_eq!(value(expression, "é", "è"), 0.0);
        assert_eq!(value(expression, "\u{e9}", "e\u{301}"), 1.0);
        assert_eq!(value(expression, "e", "e\u{301}"), 0.0);
    }
    assert_eq!(value("spectrum(k=1, alphabet=words)", "Caf\u{e9}!", "cafe\u{301}"), 1.0);
}

#[test]
fn tuples_that_only_one_string_has_count_in_its_norm() {
    for (x, z) in [("ab", "abcde"), ("abcde", "ab")] {
        assert_near(normalized("spectrum(k=2)", x, z), 0.5, 1e-15);
    }
    for (x, z) in [("a", "a b c d"), ("a b c d", "a")] {
        assert_near(normalized("spectrum(k=1, alphabet=words)", x, z), 0.5, 1e-15);
    }
}

#[test]
fn weighted_degree_names_the_row_of_another_length() {
    let error = kernel("weighted_degree()").gram(Strings::new(["ACGT", "", "ACG"])).unwrap_err();
    assert!(
        error.to_string().contains("row 2 (counting from 0) has 3 letters where others have 4"),
        "{error}"
    );
}

#[test]
fn overflow_is_an_error() {
    let error = kernel("subsequence(k=300, decay=1)").gram(Strings::new(["a".repeat(700)]));
    assert!(error.unwrap_err().to_string().contains("overflows"));
}

#[test]
fn bad_parameters_are_named() {
    for (expression, message) in [
        ("spectrum(k=0)", "k must be a whole number from 1 to 1000, not 0"),
        ("spectrum(k=2, min_k=3)", "min_k must be a whole number from 1 to 2, not 3"),
        ("spectrum(alphabet=rna)", "alphabet must be text, words, dna or protein, not rna"),
        ("spectrum(reverse_complement=true)", "alphabet must be dna for reverse_complement"),
        ("mismatch()", "alphabet must be dna or protein for mismatch, not text"),
        ("gapped(length=33)", "length must be a whole number from 1 to 32"),
        ("gapped(length=4)", "k must be a whole number from 1 to 4, not 6"),
        ("gapped(weights=filter, alphabet=protein)", "alphabet must be dna for weights=filter"),
        ("subsequence(decay=0)", "decay must be above 0 and at most 1"),
        ("subsequence(k=200, decay=0.01)", "decay must be large enough"),
    ] {
        let error = expression.parse::<Kernel>().unwrap_err().to_string();
        assert!(error.contains(message), "{error}");
    }
    assert!(Kernel::weighted_degree(0, Alphabet::Dna).gram(Strings::new(["A"])).is_err());
}
