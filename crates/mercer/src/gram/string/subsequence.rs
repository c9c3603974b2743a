//! The subsequence kernel. Its feature space is too large to fold.

use std::sync::Arc;

use mercer_simd::Isa;
use mercer_simd::strings::SubsequencePanel;

use super::letters::Corpus;
use super::method::{Method, Packed, Strand};

#[derive(Clone)]
pub(super) struct Subsequence {
    corpus: Arc<Corpus>,
    k: usize,
    decay: f64,
}

impl Subsequence {
    pub(super) fn new(corpus: Arc<Corpus>, k: u32, decay: f64) -> Self {
        Self { corpus, k: k as usize, decay }
    }

    fn add_values(&self, panel: &SubsequencePanel, letters: &[u32], out: &mut [f64]) {
        if letters.len() >= self.k {
            panel.add_values(Isa::current(), letters, self.k, self.decay, out);
        }
    }
}

impl Method for Subsequence {
    fn cost(&self) -> f64 {
        let lanes = SubsequencePanel::lanes(Isa::current()) as f64;
        20.0 + self.corpus.mean_length().powi(2) * self.k.max(4) as f64 / lanes
    }

    fn factor(&self) -> f64 {
        self.decay.powi(2 * self.k as i32)
    }

    fn between(&self, x: Strand, other: Option<&[u32]>) -> f64 {
        let panel = SubsequencePanel::new(Isa::current(), &[other.unwrap_or(x.letters)]);
        let mut value = [0.0];
        self.add_values(&panel, x.letters, &mut value);
        value[0]
    }

    fn pack(&self, columns: &[u32]) -> Box<dyn Packed> {
        let (isa, string) = (Isa::current(), |column: usize| self.corpus.row(columns[column]));
        // A panel takes as long as its longest string, so the one that is not full gets the shortest.
        let mut order: Vec<usize> = (0..columns.len()).collect();
        order.sort_by_key(|&column| string(column).len());
        let panels = order.rchunks(SubsequencePanel::lanes(isa)).map(|group| {
            let strings: Vec<_> = group.iter().map(|&column| string(column)).collect();
            (SubsequencePanel::new(isa, &strings), group.to_vec())
        });
        Box::new(Panels { kernel: self.clone(), panels: panels.collect() })
    }
}

struct Panels {
    kernel: Subsequence,
    /// Each panel, and the column of each of its lanes.
    panels: Vec<(SubsequencePanel, Vec<usize>)>,
}

impl Packed for Panels {
    fn add_row(&self, row: Strand, wanted: &dyn Fn(usize) -> bool, out: &mut [f64]) {
        for (panel, columns) in &self.panels {
            if columns.iter().any(|&column| wanted(column)) {
                let mut values = vec![0.0; columns.len()];
                self.kernel.add_values(panel, row.letters, &mut values);
                columns.iter().zip(values).for_each(|(&column, value)| out[column] += value);
            }
        }
    }
}
