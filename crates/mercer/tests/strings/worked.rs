//! Values worked out by enumeration.

use mercer::{Alphabet, GapWeights, Kernel, Strings};

use crate::{assert_near, kernel, normalized, value};

const A: &str = "GATTACAG";
const B: &str = "GATTTCAG";
const C: &str = "CTGTAACC";

#[test]
fn spectrum() {
    assert_eq!(value("spectrum(k=4)", "GATTACATTAG", "GATTACATTAG"), 10.0);
    assert_eq!(value("spectrum(k=4)", "GATTACATTAG", "ATTAC"), 3.0);
    assert_near(normalized("spectrum(k=4)", "GATTACATTAG", "ATTAC"), 0.670820, 1e-6);
    assert_eq!(value("spectrum(k=2, alphabet=dna)", "ACNGT", "ACAGT"), 2.0);
}

#[test]
fn counts_are_the_spectrums_features() {
    let counts = |expression, text| {
        let counts = kernel(expression).counts(text).unwrap();
        counts.iter().map(|(tuple, count)| format!("{tuple}:{count}")).collect::<Vec<_>>().join(",")
    };
    assert_eq!(
        counts("spectrum(k=4)", "GATTACATTAG"),
        "ACAT:1,ATTA:2,CATT:1,GATT:1,TACA:1,TTAC:1,TTAG:1"
    );
    assert_eq!(counts("spectrum(k=2, min_k=1, alphabet=words)", "No, no!"), "no:2,no no:1");
    assert_eq!(
        counts("spectrum(k=2, alphabet=dna, reverse_complement=true)", "aauNc"),
        "AA:1,AT:2,TT:1"
    );
    assert_eq!(counts("spectrum(k=2, alphabet=protein)", "MkXw"), "MK:1");
    assert!(kernel("gapped()").counts("ACGT").is_err());
}

#[test]
fn mismatch() {
    let expression = "mismatch(k=3, m=1, alphabet=dna)";
    let gram = kernel(expression).gram(Strings::new([A, B, C])).unwrap();
    assert_eq!(gram.to_vec(), [92.0, 78.0, 60.0, 78.0, 100.0, 58.0, 60.0, 58.0, 84.0]);
    assert_near(normalized(expression, A, B), 0.813206, 1e-6);
}

#[test]
fn subsequence() {
    let expression = "subsequence(k=2, decay=0.5)";
    assert_eq!(value(expression, "cat", "cat"), 9.0 / 64.0);
    assert_eq!(value(expression, "cat", "car"), 1.0 / 16.0);
    assert_eq!(value(expression, "cat", "bar"), 0.0);
    assert_near(normalized(expression, "cat", "car"), 4.0 / 9.0, 1e-15);
}

#[test]
fn weighted_degree() {
    let expression = "weighted_degree(degree=3)";
    for (x, z, expected) in [(A, A, 22.0 / 3.0), (A, B, 17.0 / 3.0), (A, C, 4.0 / 3.0), (B, C, 0.5)]
    {
        assert_near(value(expression, x, z), expected, 1e-14);
    }
    assert_near(normalized(expression, A, B), 0.772727, 1e-6);
}

#[test]
fn gapped() {
    for (options, expected) in [
        ("weights=count", [0.699868, 0.290474, 0.176777]),
        ("reverse_complement=true", [0.763856, 0.820768, 0.561833]),
        ("weights=filter, reverse_complement=true", [0.775393, 0.816955, 0.579141]),
    ] {
        let expression =
            format!("gapped(length=4, k=2, max_mismatches=2, alphabet=dna, {options})");
        for ((x, z), expected) in [(A, B), (A, C), (B, C)].into_iter().zip(expected) {
            assert_near(normalized(&expression, x, z), expected, 1e-6);
        }
    }
}

#[test]
fn gapped_weights() {
    let weights = |rule| {
        let expression = format!("gapped(length=4, k=2, weights={rule}, alphabet=dna)");
        ["AAAA", "CAAA", "CCAA", "CCCA"].map(|z| value(&expression, "AAAA", z))
    };
    assert_eq!(weights("count"), [6.0, 3.0, 1.0, 0.0]);
    assert_eq!(weights("filter").map(|weight| weight * 65536.0), [13723.0, 6696.0, 2652.0, 0.0]);
}

#[test]
fn constructors_and_expressions_agree() {
    for (built, expression) in [
        (Kernel::spectrum(3, Alphabet::Text), "spectrum()"),
        (Kernel::spectrum_range(1, 2, Alphabet::Words), "spectrum(k=2, min_k=1, alphabet=words)"),
        (Kernel::mismatch(5, 1, Alphabet::Protein), "mismatch(alphabet=protein)"),
        (Kernel::gapped(10, 6, 4, GapWeights::Count, Alphabet::Text), "gapped()"),
        (
            Kernel::gapped(11, 7, 3, GapWeights::Filter, Alphabet::DnaBothStrands),
            "gapped(length=11, k=7, max_mismatches=3, weights=filter, alphabet=dna, reverse_complement=true)",
        ),
        (Kernel::subsequence(5, 0.5, Alphabet::Text), "subsequence()"),
        (Kernel::weighted_degree(8, Alphabet::Dna), "weighted_degree(alphabet=dna)"),
    ] {
        assert_eq!(built, kernel(expression));
        assert_eq!(built, kernel(&built.to_string()));
    }
}
