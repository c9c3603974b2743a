//! The weighted degree kernel: Σⱼ 2(d − j + 1)/(d(d + 1)) × the n-grams of j ≤ d letters that two
//! strings have at the same position.

use std::sync::Arc;

use hashbrown::HashMap;
use mercer_simd::Isa;
use mercer_simd::strings::RunPanel;

use super::method::{MOST_WEIGHTS, Method, Packed, Strand, Terms, Weights};
use crate::kernel::letters::{Corpus, UNKNOWN};
use crate::{Error, Result, cancel};

/// The cycles of one step down a tree.
const STEP: f64 = 25.0;

pub(super) struct WeightedDegree {
    isa: Isa,
    corpus: Arc<Corpus>,
    degree: u32,
    /// The length of every string that is not empty, if there is one.
    length: Option<usize>,
}

impl WeightedDegree {
    pub(super) fn new(isa: Isa, corpus: Arc<Corpus>, degree: u32) -> Result<Self> {
        let mut rows = 0..corpus.rows() as u32;
        let length = rows.clone().map(|row| corpus.row(row).len()).find(|&length| length > 0);
        let kernel = Self { isa, corpus, degree, length };
        rows.try_for_each(|row| kernel.check(row, kernel.corpus.row(row)))?;
        Ok(kernel)
    }
}

impl Method for WeightedDegree {
    fn cost(&self) -> f64 {
        3.0 + 4.0 * self.corpus.mean_length() / RunPanel::lanes(self.isa) as f64
    }

    fn factor(&self) -> f64 {
        2.0 / f64::from(self.degree * (self.degree + 1))
    }

    fn check(&self, row: u32, letters: &[u32]) -> Result<()> {
        match self.length {
            Some(length) if ![0, length].contains(&letters.len()) => Err(Error::Data(format!(
                "weighted_degree needs strings of one length, and row {row} (counting from 0) has \
                 {} letters where others have {length}; align and trim them, or use spectrum, \
                 mismatch or gapped",
                letters.len()
            ))),
            _ => Ok(()),
        }
    }

    fn between(&self, x: Strand, other: Option<&[u32]>) -> f64 {
        let (degree, mut run, mut sum) = (u64::from(self.degree), 0, 0);
        for (&a, &b) in x.letters.iter().zip(other.unwrap_or(x.letters)) {
            run = if a == b && a != UNKNOWN { degree.min(run + 1) } else { 0 };
            sum += run * (2 * degree + 1 - run) / 2;
        }
        sum as f64
    }

    fn pack(&self, columns: &[u32]) -> Result<Box<dyn Packed>> {
        let isa = self.isa;
        let panels = columns.chunks(RunPanel::lanes(isa)).map(|group| {
            RunPanel::new(isa, &group.iter().map(|&row| self.corpus.row(row)).collect::<Vec<_>>())
        });
        Ok(Box::new(Panels { isa, degree: self.degree, panels: panels.collect() }))
    }

    fn primal_cost(&self, functions: usize, terms: usize) -> Option<(f64, f64)> {
        let positions = self.length.unwrap_or(0) as f64;
        let strings = terms.min(self.corpus.rows()) as f64;
        let letters = self.corpus.alphabet.size().map_or(f64::INFINITY, f64::from);
        let ngrams = (1..=self.degree).map(|j| strings.min(letters.powi(j as i32))).sum::<f64>();
        // A node's place in the map takes about as much room as three weights.
        let fits = positions * ngrams * (functions + 3) as f64 <= MOST_WEIGHTS;
        let each = STEP * positions * f64::from(self.degree);
        fits.then_some((terms as f64 * each, each))
    }

    fn primal(&self, functions: &[Terms]) -> Option<Box<dyn Weights>> {
        let (positions, count) = (self.length.unwrap_or(0), functions.len());
        let mut trees =
            Trees { positions, children: HashMap::new(), weights: vec![0.0; positions * count] };
        for (function, terms) in functions.iter().enumerate() {
            for &(row, coefficient) in terms {
                cancel::check().ok()?;
                let letters = self.corpus.row(row);
                for position in 0..letters.len() {
                    let known = letters[position..].iter().take_while(|&&c| c != UNKNOWN);
                    let mut node = position as u32;
                    for (&letter, weight) in known.zip((1..=self.degree).rev()) {
                        node = trees.child(node, letter, count);
                        trees.weights[node as usize * count + function] +=
                            coefficient * f64::from(weight);
                    }
                }
            }
        }
        Some(Box::new(trees))
    }
}

struct Panels {
    isa: Isa,
    degree: u32,
    panels: Vec<RunPanel>,
}

impl Packed for Panels {
    fn add_row(&self, row: Strand, _wanted: &dyn Fn(usize) -> bool, out: &mut [f64]) {
        let isa = self.isa;
        for (panel, out) in self.panels.iter().zip(out.chunks_mut(RunPanel::lanes(isa))) {
            panel.add_matches(isa, row.letters, self.degree, out);
        }
    }
}

/// For each position, a tree of the n-grams that start there. Its root is the node of that number.
struct Trees {
    positions: usize,
    children: HashMap<(u32, u32), u32>,
    /// For each node, its weight in each function.
    weights: Vec<f64>,
}

impl Trees {
    fn child(&mut self, node: u32, letter: u32, functions: usize) -> u32 {
        *self.children.entry((node, letter)).or_insert_with(|| {
            self.weights.resize(self.weights.len() + functions, 0.0);
            (self.weights.len() / functions - 1) as u32
        })
    }
}

impl Weights for Trees {
    fn add_values(&self, row: Strand, out: &mut [f64]) {
        for position in 0..row.letters.len().min(self.positions) {
            let mut node = position as u32;
            for &letter in &row.letters[position..] {
                let Some(&child) = self.children.get(&(node, letter)) else { break };
                node = child;
                let weights = &self.weights[node as usize * out.len()..];
                out.iter_mut().zip(weights).for_each(|(value, weight)| *value += weight);
            }
        }
    }
}
