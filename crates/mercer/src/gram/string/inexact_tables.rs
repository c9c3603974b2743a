//! Mismatch and gapped models as tables of weights, so that a prediction is a few look-ups.
//!
//! The weight of a whole tuple q is Σₚ w(distance(p, q)) c(p), where c(p) sums the coefficients of
//! the support vectors that hold p. Splitting each position into its mean and the rest makes that
//! map diagonal, with Krawtchouk polynomials for eigenvalues. So it takes two passes over the table
//! for each position, however many support vectors there are.

use rayon::prelude::*;

use super::inexact::Inexact;
use super::inexact_weights::{choose, krawtchouk};
use super::letters::{UNKNOWN, for_each_tuple};
use super::method::{MOST_WEIGHTS, Strand, Terms, Weights};

/// Parts of a table from this size on are worth a thread each.
const PARALLEL_FROM: usize = 1 << 14;

/// The cycles of one look-up in a large table, for a whole tuple and for a gapped k-mer.
const LOOK_UP: [f64; 2] = [12.0, 60.0];

#[derive(Clone, Copy)]
pub(super) struct Layout {
    letters: usize,
    length: usize,
    /// `None` for a weight for each whole tuple, or else k, for a weight for each gapped k-mer.
    gapped_k: Option<usize>,
}

impl Layout {
    /// The first layout that fits, if any does.
    pub(super) fn of(kernel: &Inexact, functions: usize) -> Option<Self> {
        let letters = kernel.corpus.alphabet.size()? as usize;
        [None, kernel.gapped_k]
            .map(|gapped_k| Self { letters, length: kernel.length, gapped_k })
            .into_iter()
            .find(|layout| functions.max(1) as f64 * layout.size() <= MOST_WEIGHTS)
    }

    /// The look-ups for each tuple.
    fn patterns(self) -> f64 {
        self.gapped_k.map_or(1.0, |k| choose(self.length as u32, k as u32))
    }

    fn size(self) -> f64 {
        self.patterns() * (self.letters as f64).powi(self.gapped_k.unwrap_or(self.length) as i32)
    }

    pub(super) fn cost(self, kernel: &Inexact, functions: usize, terms: usize) -> (f64, f64) {
        let look_up = LOOK_UP[usize::from(self.gapped_k.is_some())];
        let each = look_up * self.patterns() * kernel.corpus.mean_length();
        let per_weight = if self.gapped_k.is_some() { 8.0 } else { 8.0 + 2.0 * self.length as f64 };
        (functions as f64 * self.size() * per_weight + terms as f64 * each, each)
    }

    pub(super) fn fold(self, kernel: &Inexact, functions: &[Terms]) -> Box<dyn Weights> {
        let (length, letters) = (self.length as u32, self.letters as u32);
        let eigenvalue = |n| -> f64 {
            (0..).zip(&kernel.weights).map(|(m, w)| w * krawtchouk(m, n, length, letters)).sum()
        };
        let table = |terms: &Terms| {
            let mut table = vec![0.0; self.size() as usize];
            for &(row, coefficient) in terms {
                self.for_each_place(kernel.corpus.row(row), |place| table[place] += coefficient);
            }
            if self.gapped_k.is_none() {
                let eigenvalues: Vec<f64> = (0..=length).map(eigenvalue).collect();
                match letters {
                    4 => spread::<4>(&mut table, &eigenvalues),
                    _ => spread::<20>(&mut table, &eigenvalues),
                }
            }
            table
        };
        Box::new(Tables { layout: self, tables: functions.par_iter().map(table).collect() })
    }

    /// Calls `visit` with the place in a table of each feature of `string`.
    fn for_each_place(self, string: &[u32], mut visit: impl FnMut(usize)) {
        if let Some(k) = self.gapped_k {
            return for_each_tuple(string, (self.length, self.length), |_, tuple| {
                self.for_each_gapped(tuple, k, 0, &mut 0, &mut visit);
            });
        }
        let first_digit = self.letters.pow(self.length as u32 - 1);
        let (mut place, mut known) = (0, 0);
        for (position, &letter) in string.iter().enumerate() {
            if letter == UNKNOWN {
                (place, known) = (0, 0);
                continue;
            }
            (place, known) = (place * self.letters + letter as usize, known + 1);
            if known >= self.length {
                visit(place);
                place -= string[position + 1 - self.length] as usize * first_digit;
            }
        }
    }

    /// Visits every choice of `k` more letters of `rest`, after those that make up `digits`.
    fn for_each_gapped(
        self,
        rest: &[u32],
        k: usize,
        digits: usize,
        pattern: &mut usize,
        visit: &mut impl FnMut(usize),
    ) {
        let stride = self.letters.pow(self.gapped_k.unwrap_or(0) as u32);
        for (position, &letter) in rest[..=rest.len() - k].iter().enumerate() {
            let digits = digits * self.letters + letter as usize;
            if k == 1 {
                visit(*pattern * stride + digits);
                *pattern += 1;
            } else {
                self.for_each_gapped(&rest[position + 1..], k - 1, digits, pattern, visit);
            }
        }
    }
}

/// Multiplies by `eigenvalues[n]` the component of `table` that varies along n of its positions.
fn spread<const LETTERS: usize>(table: &mut [f64], eigenvalues: &[f64]) {
    if let Ok(last) = <&mut [f64; LETTERS]>::try_from(&mut *table) {
        return spread_last(last, eigenvalues[0], eigenvalues[1]);
    }
    let size = table.len() / LETTERS;
    // The first part becomes the mean, and each other its difference from the mean.
    across::<LETTERS>(table, |values| {
        let mean = values.iter().sum::<f64>() * (1.0 / LETTERS as f64);
        values.iter_mut().for_each(|value| *value -= mean);
        values[0] = mean;
    });
    let rest = |part: usize| &eigenvalues[usize::from(part > 0)..];
    if size == LETTERS {
        for (part, last) in table.as_chunks_mut::<LETTERS>().0.iter_mut().enumerate() {
            spread_last(last, rest(part)[0], rest(part)[1]);
        }
    } else if size < PARALLEL_FROM {
        table.chunks_mut(size).enumerate().for_each(|(i, part)| spread::<LETTERS>(part, rest(i)));
    } else {
        let parts = table.par_chunks_mut(size).enumerate();
        parts.for_each(|(i, part)| spread::<LETTERS>(part, rest(i)));
    }
    across::<LETTERS>(table, |values| {
        let mean = values[0];
        values[0] = -values[1..].iter().sum::<f64>();
        values.iter_mut().for_each(|value| *value += mean);
    });
}

#[inline(always)]
fn spread_last<const LETTERS: usize>(values: &mut [f64; LETTERS], constant: f64, varying: f64) {
    let shift = values.iter().sum::<f64>() * ((constant - varying) * (1.0 / LETTERS as f64));
    values.iter_mut().for_each(|value| *value = varying * *value + shift);
}

/// Applies `change` to each set of entries that differ only in their first letter.
#[inline(always)]
fn across<const LETTERS: usize>(table: &mut [f64], change: impl Fn(&mut [f64; LETTERS])) {
    let size = table.len() / LETTERS;
    let mut parts = table.chunks_exact_mut(size);
    let mut parts: [&mut [f64]; LETTERS] =
        std::array::from_fn(|_| parts.next().expect("a table has a part for each letter"));
    for index in 0..size {
        let mut values = std::array::from_fn(|letter| parts[letter][index]);
        change(&mut values);
        parts.iter_mut().zip(values).for_each(|(part, value)| part[index] = value);
    }
}

struct Tables {
    layout: Layout,
    tables: Vec<Vec<f64>>,
}

impl Weights for Tables {
    fn add_values(&self, row: Strand, out: &mut [f64]) {
        for (value, table) in out.iter_mut().zip(&self.tables) {
            let mut sum = 0.0;
            self.layout.for_each_place(row.letters, |place| sum += table[place]);
            *value += sum;
        }
    }
}
