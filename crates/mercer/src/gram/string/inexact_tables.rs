//! Mismatch and gapped models as tables of weights, so that a prediction is a few look-ups.
//!
//! The weight of a whole n-gram q is Σₚ w(distance(p, q)) c(p), where c(p) sums the coefficients of
//! the support vectors that hold p. Splitting each position into its mean and the rest makes that
//! map diagonal, with Krawtchouk polynomials for eigenvalues. So it takes two passes over the table
//! for each position, however many support vectors there are.

use super::inexact_kernel::Inexact;
use super::inexact_weights::krawtchouk;
use super::method::{MOST_WEIGHTS, Strand, Terms, Weights};
use crate::cancel;
use crate::kernel::binomial;
use crate::kernel::letters::known_runs;
use crate::parallel::*;

/// Parts of a table from this size on are worth a thread each.
const PARALLEL_FROM: usize = 1 << 14;

/// The cycles of one look-up in a large table, for a whole n-gram and for a gapped k-mer.
const LOOK_UP: [f64; 2] = [12.0, 25.0];

/// The positions in an n-gram that a gapped k-mer keeps.
type Pattern = Vec<usize>;

#[derive(Clone, Copy)]
pub(super) struct Layout {
    letters: usize,
    length: usize,
    /// `None` for a weight for each whole n-gram, or else k, for a weight for each gapped k-mer.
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

    /// The look-ups for each n-gram.
    fn patterns(self) -> f64 {
        self.gapped_k.map_or(1.0, |k| binomial(self.length as u32, k as u32))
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

    pub(super) fn primal(self, kernel: &Inexact, functions: &[Terms]) -> Box<dyn Weights> {
        let patterns = self.gapped_k.map_or_else(Vec::new, |k| choices(self.length, k));
        let table = |terms: &Terms| match self.gapped_k {
            None => self.whole_table(kernel, terms),
            Some(_) => self.gapped_table(kernel, terms, &patterns),
        };
        let tables = functions.par_iter().map(table).collect();
        Box::new(Tables { layout: self, patterns, tables })
    }

    fn whole_table(self, kernel: &Inexact, terms: &Terms) -> Vec<f64> {
        let mut table = vec![0.0; self.size() as usize];
        for &(row, coefficient) in terms.iter().take_while(|_| !cancel::requested()) {
            self.for_each_whole(kernel.corpus.row(row), |place| table[place] += coefficient);
        }
        let (length, letters) = (self.length as u32, self.letters as u32);
        let eigenvalue = |n| -> f64 {
            (0..).zip(&kernel.weights).map(|(m, w)| w * krawtchouk(m, n, length, letters)).sum()
        };
        let eigenvalues: Vec<f64> = (0..=length).map(eigenvalue).collect();
        match letters {
            4 => spread::<4>(&mut table, &eigenvalues),
            _ => spread::<20>(&mut table, &eigenvalues),
        }
        table
    }

    /// One part for each pattern, filled at one go while it is in the cache.
    fn gapped_table(self, kernel: &Inexact, terms: &Terms, patterns: &[Pattern]) -> Vec<f64> {
        let mut table = vec![0.0; self.size() as usize];
        let parts = table.par_chunks_mut(self.size() as usize / patterns.len()).zip(patterns);
        parts.for_each_init(Vec::new, |places, (part, pattern)| {
            for &(row, coefficient) in terms.iter().take_while(|_| !cancel::requested()) {
                self.gapped_places(kernel.corpus.row(row), pattern, places);
                places.iter().for_each(|&place| part[place as usize] += coefficient);
            }
        });
        table
    }

    /// Calls `visit` with the place in a table of each n-gram of `string`.
    fn for_each_whole(self, string: &[u32], mut visit: impl FnMut(usize)) {
        let first_digit = self.letters.pow(self.length as u32 - 1);
        for run in known_runs(string) {
            let mut place = 0;
            for (position, &letter) in run.iter().enumerate() {
                place = place * self.letters + letter as usize;
                if let Some(start) = (position + 1).checked_sub(self.length) {
                    visit(place);
                    place -= run[start] as usize * first_digit;
                }
            }
        }
    }

    /// Sets `places` to those, within the part for `pattern`, of the n-grams of `string`.
    fn gapped_places(self, string: &[u32], pattern: &Pattern, places: &mut Vec<u32>) {
        places.clear();
        for run in known_runs(string).filter(|run| run.len() >= self.length) {
            let first = places.len();
            places.resize(first + run.len() + 1 - self.length, 0);
            for &offset in pattern {
                for (place, letter) in places[first..].iter_mut().zip(&run[offset..]) {
                    *place = *place * self.letters as u32 + letter;
                }
            }
        }
    }
}

/// Every way to choose `k` of `length` positions.
fn choices(length: usize, k: usize) -> Vec<Pattern> {
    (0..k).fold(vec![Vec::new()], |shorter, chosen| {
        let longer = |pattern: Pattern| {
            let next = pattern.last().map_or(0, |last| last + 1)..=length - (k - chosen);
            next.map(move |position| [&pattern[..], &[position]].concat())
        };
        shorter.into_iter().flat_map(longer).collect()
    })
}

/// Multiplies by `eigenvalues[n]` the component of `table` that varies along n of its positions.
fn spread<const LETTERS: usize>(table: &mut [f64], eigenvalues: &[f64]) {
    if let Ok(last) = <&mut [f64; LETTERS]>::try_from(&mut *table) {
        return spread_last(last, eigenvalues[0], eigenvalues[1]);
    }
    let size = table.len() / LETTERS;
    if size >= PARALLEL_FROM && cancel::requested() {
        return;
    }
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
    /// None for tables of whole n-grams.
    patterns: Vec<Pattern>,
    tables: Vec<Vec<f64>>,
}

impl Weights for Tables {
    fn add_values(&self, row: Strand, out: &mut [f64]) {
        let mut places = Vec::new();
        for (value, table) in out.iter_mut().zip(&self.tables) {
            let mut sum = 0.0;
            if self.patterns.is_empty() {
                self.layout.for_each_whole(row.letters, |place| sum += table[place]);
            }
            let parts = table.chunks(table.len() / self.patterns.len().max(1));
            for (part, pattern) in parts.zip(&self.patterns) {
                self.layout.gapped_places(row.letters, pattern, &mut places);
                sum += places.iter().map(|&place| part[place as usize]).sum::<f64>();
            }
            *value += sum;
        }
    }
}
