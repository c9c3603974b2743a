//! The subsequence kernel. Its feature space is too large for a primal form.

use std::sync::Arc;

use mercer_simd::Isa;
use mercer_simd::strings::SubsequenceTape;

use super::method::{Method, Packed, Strand};
use crate::kernel::letters::Corpus;
use crate::sorting::Sort;
use crate::{Result, cancel};

pub(super) struct Subsequence {
    isa: Isa,
    corpus: Arc<Corpus>,
    k: usize,
    decay: f64,
}

impl Subsequence {
    pub(super) fn new(isa: Isa, corpus: Arc<Corpus>, k: u32, decay: f64) -> Self {
        Self { isa, corpus, k: k as usize, decay }
    }
}

impl Method for Subsequence {
    fn cost(&self) -> f64 {
        SubsequenceTape::cycles(self.isa, self.k, self.corpus.mean_length())
    }

    fn factor(&self) -> f64 {
        self.decay.powi(self.k as i32 + 1)
    }

    fn between(&self, x: Strand, other: Option<&[u32]>) -> f64 {
        let mut value = [0.0];
        Tape::new(self, &[other.unwrap_or(x.letters)]).add_row(
            x,
            &|_| !cancel::requested(),
            &mut value,
        );
        value[0]
    }

    fn pack(&self, columns: &[u32]) -> Result<Box<dyn Packed>> {
        let strings: Vec<_> = columns.iter().map(|&column| self.corpus.row(column)).collect();
        Ok(Box::new(Tape::new(self, &strings)))
    }
}

struct Tape {
    k: usize,
    strings: SubsequenceTape,
    /// The column of each of the strings.
    columns: Vec<usize>,
}

impl Tape {
    fn new(&Subsequence { isa, k, decay, .. }: &Subsequence, strings: &[&[u32]]) -> Self {
        let mut columns: Vec<_> = (0..strings.len()).filter(|&at| strings[at].len() >= k).collect();
        // In order of length, those that a mirrored block wants lie together.
        columns.sort_rising(|&column| strings[column].len());
        let strings: Vec<_> = columns.iter().map(|&column| strings[column]).collect();
        Self { k, strings: SubsequenceTape::new(isa, &strings, k, decay), columns }
    }
}

impl Packed for Tape {
    fn add_row(&self, row: Strand, wanted: &dyn Fn(usize) -> bool, out: &mut [f64]) {
        if row.letters.len() >= self.k {
            let mut values = vec![0.0; self.columns.len()];
            self.strings.add_values(row.letters, &|at| wanted(self.columns[at]), &mut values);
            self.columns.iter().zip(values).for_each(|(&column, value)| out[column] += value);
        }
    }
}
