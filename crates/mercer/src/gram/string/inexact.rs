//! The mismatch and gapped kernels: Σ w(m) over the pairs of n-grams that differ in m places.
//!
//! The pairs at each distance are counted exactly, and only then weighed. So a value is the same
//! whichever tile counted it.

use hashbrown::HashMap;
use mercer_simd::strings::{PackedNgrams, WindowPanel};

use super::inexact_kernel::Inexact;
use super::inexact_tables::Layout;
use super::method::{Method, Packed, Strand, Terms, Weights};
use crate::kernel::letters::{UNKNOWN, known_runs};
use crate::sorting::Sort;
use crate::{Result, cancel};

/// The n-grams of a string that meet all those of another between two checks for cancellation.
const NGRAMS_BETWEEN_CHECKS: usize = 1024;

impl Inexact {
    fn weigh(&self, pairs: &[u64]) -> f64 {
        pairs.iter().zip(&self.weights).map(|(&count, weight)| count as f64 * weight).sum()
    }

    /// Cuts the stretches of known letters into overlapping pieces that fit a lane. Each n-gram
    /// lies in exactly one piece.
    fn pieces<'a>(&self, letters: &'a [u32]) -> impl Iterator<Item = &'a [u32]> + use<'a> {
        let length = self.length;
        known_runs(letters).filter(move |run| run.len() >= length).flat_map(move |run| {
            let windows = run.len() + 1 - length;
            let step = windows.div_ceil(windows.div_ceil(WindowPanel::MOST_WINDOWS));
            let piece = move |start: usize| &run[start..run.len().min(start + step + length - 1)];
            (0..windows).step_by(step).map(piece)
        })
    }
}

impl Method for Inexact {
    fn cost(&self) -> f64 {
        let step = 1.5 + 0.3 * self.weights.len() as f64;
        let lanes = WindowPanel::lanes(self.isa) as f64;
        10.0 + self.corpus.mean_length().powi(2) * step / lanes
    }

    fn between(&self, x: Strand, other: Option<&[u32]>) -> f64 {
        let known = x.letters.iter().chain(other.unwrap_or(&[])).filter(|&&c| c != UNKNOWN);
        let bits = u32::BITS - known.fold(0, |all, letter| all | letter).leading_zeros();
        let pack = |letters| PackedNgrams::new(letters, self.length, bits);
        let (theirs, mut pairs) = (pack(other.unwrap_or(x.letters)), vec![0; self.weights.len()]);
        let starts = (0..x.letters.len()).step_by(NGRAMS_BETWEEN_CHECKS);
        for start in starts.take_while(|_| !cancel::requested()) {
            let end = x.letters.len().min(start + NGRAMS_BETWEEN_CHECKS + self.length - 1);
            let ours = (end - start < x.letters.len() || other.is_some())
                .then(|| pack(&x.letters[start..end]));
            ours.as_ref().unwrap_or(&theirs).count_distances(self.isa, &theirs, &mut pairs);
        }
        self.weigh(&pairs)
    }

    fn pack(&self, columns: &[u32]) -> Result<Box<dyn Packed>> {
        let sliding = Sliding::new(self, columns);
        cancel::check()?;
        Ok(match sliding {
            Some(sliding) => Box::new(sliding),
            None => Box::new(PairByPair { kernel: self.clone(), columns: columns.to_vec() }),
        })
    }

    fn primal_cost(&self, functions: usize, terms: usize) -> Option<(f64, f64)> {
        Layout::of(self, functions).map(|layout| layout.cost(self, functions, terms))
    }

    fn primal(&self, functions: &[Terms]) -> Option<Box<dyn Weights>> {
        Layout::of(self, functions.len()).map(|layout| layout.primal(self, functions))
    }
}

/// Pieces of the columns, in order of length, in panels of byte-sized letters.
struct Sliding {
    kernel: Inexact,
    bytes: HashMap<u32, u8>,
    /// Each panel, and the column of each of its lanes.
    panels: Vec<(WindowPanel, Vec<usize>)>,
}

impl Sliding {
    /// `None` if there are too many different letters or distances, or if the job is cancelled.
    fn new(kernel: &Inexact, columns: &[u32]) -> Option<Self> {
        if kernel.weights.len() > WindowPanel::MOST_DISTANCES {
            return None;
        }
        let mut pieces = Vec::new();
        for (column, &row) in columns.iter().enumerate() {
            pieces.extend(kernel.pieces(kernel.corpus.row(row)).map(|piece| (piece, column)));
        }
        pieces.sort_rising(|(piece, _)| piece.len());
        let (isa, mut bytes) = (kernel.isa, HashMap::new());
        let mut to_byte = |&letter: &u32| {
            let next = bytes.len() as u8;
            Some(*bytes.entry(letter).or_insert(next)).filter(|&byte| byte < WindowPanel::ABSENT)
        };
        let mut panels = Vec::new();
        for group in pieces.chunks(WindowPanel::lanes(isa)) {
            cancel::check().ok()?;
            let strings = group.iter().map(|(piece, _)| piece.iter().map(&mut to_byte).collect());
            let strings: Vec<Vec<u8>> = strings.collect::<Option<_>>()?;
            let strings: Vec<&[u8]> = strings.iter().map(Vec::as_slice).collect();
            let columns = group.iter().map(|&(_, column)| column).collect();
            panels.push((WindowPanel::new(isa, &strings, kernel.length), columns));
        }
        Some(Self { kernel: kernel.clone(), bytes, panels })
    }
}

impl Packed for Sliding {
    fn add_row(&self, row: Strand, wanted: &dyn Fn(usize) -> bool, out: &mut [f64]) {
        let (isa, distances) = (self.kernel.isa, self.kernel.weights.len());
        let (lanes, shape) = (WindowPanel::lanes(isa), (self.kernel.length, distances));
        let mut pairs = vec![0_u64; out.len() * distances];
        for piece in self.kernel.pieces(row.letters).take_while(|_| !cancel::requested()) {
            let to_byte = |letter| self.bytes.get(letter).copied().unwrap_or(WindowPanel::ABSENT);
            let piece: Vec<u8> = piece.iter().map(to_byte).collect();
            let mut panels = (self.panels.iter().enumerate())
                .filter(|(_, (_, columns))| columns.iter().any(|&column| wanted(column)))
                .map(|(number, (panel, _))| (number, panel));
            WindowPanel::count_distances(isa, &piece, shape, &mut panels, &mut |number, counts| {
                for (lane, &column) in self.panels[number].1.iter().enumerate() {
                    for (m, total) in
                        pairs[column * distances..][..distances].iter_mut().enumerate()
                    {
                        *total += u64::from(counts[m * lanes + lane]);
                    }
                }
            });
        }
        for (value, pairs) in out.iter_mut().zip(pairs.chunks(distances)) {
            *value += self.kernel.weigh(pairs);
        }
    }
}

struct PairByPair {
    kernel: Inexact,
    columns: Vec<u32>,
}

impl Packed for PairByPair {
    fn add_row(&self, row: Strand, wanted: &dyn Fn(usize) -> bool, out: &mut [f64]) {
        for (column, value) in out.iter_mut().enumerate().filter(|(column, _)| wanted(*column)) {
            *value += self.kernel.between(row, Some(self.kernel.corpus.row(self.columns[column])));
        }
    }
}
