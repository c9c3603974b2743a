//! Explanations of strings.

use mercer::internal::Random;
use mercer::{Model, Ridge, Strings, Svc};

use crate::*;

const MOTIF: &str = "TGACTCAG";

fn value(model: &Model, text: &str) -> f64 {
    model.decision_values(Strings::new([text])).unwrap().row(0).get(0)
}

#[test]
fn position_scores_pick_out_a_planted_motif() {
    let (mut rows, mut random) = (dna(200, 50, 1), Random::new(2));
    let starts = Vec::from_iter((0..100).map(|_| random.below(43)));
    rows.iter_mut().zip(&starts).for_each(|(row, &at)| row.replace_range(at..at + 8, MOTIF));
    let has_motif = Vec::from_iter((0..200).map(|row| row < 100));
    for k in [
        "spectrum(k=5, alphabet=dna)",
        "mismatch(k=6, alphabet=dna)",
        "gapped(length=7, k=5, alphabet=dna)",
    ] {
        let model =
            Svc::new(kernel(k).normalized()).fit(strings(&rows[5..]), &has_motif[5..]).unwrap();
        for (found, &start) in model.explain(strings(&rows[..5])).unwrap().iter().zip(&starts) {
            let (text, mut order) = (&found.texts[0], Vec::from_iter(0..50));
            order.sort_by(|&a, &b| text.positions[b].total_cmp(&text.positions[a]));
            assert!(order[..6].iter().all(|at| (start..start + 8).contains(at)), "{k}: {order:?}");
            assert!(MOTIF.contains(&text.tuples[0].0), "{k}: {:?}", text.tuples[0]);
        }
        assert!(MOTIF.contains(&model.explainer().tuple_weights().unwrap()[0].0), "{k}");
    }
}

#[test]
fn changes_are_what_the_model_says_and_tuples_add_up() {
    let (rows, text) = (dna(30, 12, 1), "gauTACNGATTC");
    let expressions = [
        (
            "2 * normalized(spectrum(k=3, min_k=1, alphabet=dna)) + mismatch(k=3, alphabet=dna)",
            true,
        ),
        ("normalized(gapped(length=4, k=2, alphabet=dna, reverse_complement=true))", true),
        ("subsequence(k=2, alphabet=dna)", false),
        ("weighted_degree(degree=2, alphabet=dna)", false),
    ];
    for (k, is_sum_over_windows) in expressions {
        let model = Ridge::new(kernel(k)).fit(strings(&rows), &noise(30, 2)).unwrap();
        let found = model.explain(Strings::new([text])).unwrap().remove(0);
        let letters = &found.texts[0];
        assert_eq!(letters.letters.concat(), "GATTACNGATTC");
        for (at, rises) in letters.changes.iter().enumerate() {
            let changed = |base| format!("{}{base}{}", &text[..at], &text[at + 1..]);
            let expected = ["A", "C", "G", "T"].map(|b| value(&model, &changed(b)) - found.value);
            assert_close(rises, &expected, 1e-9, k);
        }
        let total: f64 = letters.tuples.iter().map(|tuple| tuple.1).sum();
        assert!(!letters.tuples.is_empty(), "{k}");
        assert!(
            !is_sum_over_windows || (total - found.value + found.intercept).abs() < 1e-9,
            "{k}"
        );
    }
}

#[test]
fn words_are_scored_as_words() {
    let rows =
        Strings::new(["win a prize", "a prize for you", "lunch for two", "see you at lunch"]);
    let model =
        Ridge::new(kernel("spectrum(k=1, alphabet=words)")).fit(&rows, &[1.0, 1.0, -1.0, -1.0]);
    let found = model.unwrap().explain(Strings::new(["Prize, or lunch?", ""])).unwrap();
    let text = &found[0].texts[0];
    assert_eq!(text.letters, ["prize", "or", "lunch"]);
    assert!(text.positions[0] > 0.0 && text.positions[1].abs() < 1e-12 && text.positions[2] < 0.0);
    assert!(found[1].texts[0].positions.is_empty());
}

#[test]
fn a_change_keeps_the_length_where_a_letter_and_an_accent_would_fuse() {
    // Unicode has one character for an e with an acute accent, and none for such an x.
    let rows = Strings::new(["x\u{301}b", "eab"]);
    let model = Ridge::new(kernel("weighted_degree(degree=2)")).fit(&rows, &[1.0, -1.0]).unwrap();
    let found = model.explain(&rows).unwrap().remove(1);
    let text = &found.texts[0];
    let accent = text.alphabet.iter().position(|letter| letter == "\u{301}").unwrap();
    assert_close(&[text.changes[1][accent]], &[value(&model, "e?b") - found.value], 1e-12, "é");
}

#[test]
fn a_tuple_is_divided_among_the_words_that_it_overlaps() {
    // With one training row, β = 1 / k(x, x), and each of its four pairs of letters adds ¼.
    let fit = |k| Ridge::new(kernel(k)).alpha(0.0).fit(Strings::new(["ab c!"]), &[1.0]).unwrap();
    let found = fit("spectrum(k=2)").explain(Strings::new(["e\u{301}, ab c!"])).unwrap().remove(0);
    let text = &found.texts[0];
    let words = text.words.iter().map(|word| (word.word.as_str(), word.start));
    assert_eq!(Vec::from_iter(words), [("é", 0), (",", 1), ("ab", 3), ("c", 6), ("!", 7)]);
    let shares = Vec::from_iter(text.words.iter().map(|word| word.share));
    assert_close(&shares, &[0.0, 0.0, 0.5, 0.375, 0.125], 1e-9, "pairs of letters");
    assert_eq!(text.marked(2), "é, [+ab] [+c]!");
}

#[test]
fn words_add_up_or_are_what_the_value_loses_without_them() {
    let rows = Strings::new(["win a prize!", "a prize for you", "lunch for two", "don't be late"]);
    let text = "  Don't  win, a  prize 你好 ";
    let explain = |k| {
        let model = Ridge::new(kernel(k)).fit(&rows, &[1.0, 1.0, -1.0, -1.0]).unwrap();
        (model.explain(Strings::new([text])).unwrap().remove(0), model)
    };
    for k in [
        "normalized(spectrum(k=4, min_k=1))",
        "spectrum(k=2, min_k=1, alphabet=words) + spectrum(k=3)",
    ] {
        let (found, _) = explain(k);
        let total: f64 = found.texts[0].words.iter().map(|word| word.share).sum();
        assert_close(&[total + found.intercept], &[found.value], 1e-9, k);
        assert_eq!(found.texts[0].word_totals()[0].0, "prize", "{k}");
    }
    let (found, model) = explain("subsequence(k=2)");
    let prize = &found.texts[0].words[4];
    let fall = found.value - value(&model, &text.replace("prize", "#####"));
    assert_close(&[prize.share], &[fall], 1e-9, &prize.word);

    let codes = Ridge::new(kernel("spectrum(k=2)")).fit(strings(&dna(4, 9, 1)), &noise(4, 1));
    assert!(codes.unwrap().explain(Strings::new(["ACGT"])).unwrap()[0].texts[0].words.is_empty());
}
