//! A mismatch or gapped kernel on some samples, in the one form that both have.

use std::sync::Arc;

use mercer_simd::Isa;

use super::inexact_weights;
use crate::GapWeights;
use crate::kernel::letters::Corpus;

/// Σ w(m) over the pairs of n-grams of `length` letters that differ in m places.
#[derive(Clone)]
pub(super) struct Inexact {
    pub(super) isa: Isa,
    pub(super) corpus: Arc<Corpus>,
    pub(super) length: usize,
    /// w(m), which is 0 from here on.
    pub(super) weights: Vec<f64>,
    /// k, if the kernel is the plain dot product of the counts of gapped k-mers.
    pub(super) gapped_k: Option<usize>,
}

impl Inexact {
    pub(super) fn mismatch(isa: Isa, corpus: Arc<Corpus>, k: u32, m: u32) -> Self {
        let letters = corpus.alphabet.size().expect("mismatch is checked to have a fixed alphabet");
        let weights = inexact_weights::mismatch(k, m, letters);
        Self { isa, corpus, length: k as usize, weights, gapped_k: None }
    }

    pub(super) fn gapped(
        isa: Isa,
        corpus: Arc<Corpus>,
        length: u32,
        k: u32,
        most: u32,
        rule: GapWeights,
    ) -> Self {
        let weights = match rule {
            GapWeights::Count => inexact_weights::count(length, k, most),
            GapWeights::Filter => inexact_weights::filter(length, k, most),
        };
        let gapped_k = (rule == GapWeights::Count && most >= length - k).then_some(k as usize);
        Self { isa, corpus, length: length as usize, weights, gapped_k }
    }
}
