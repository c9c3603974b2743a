//! Strings in which a kernel finds no features, so that the user can be told of them once.

use super::only_text;
use crate::data::all_rows;
use crate::kernel::letters::{Corpus, UNKNOWN, known_runs};
use crate::kernel::{Family, Node, Projection, StringKernel};
use crate::words::shortened;
use crate::{Alphabet, Kernel, Result, Samples, Strings};

/// The characters of an example that a notice shows.
const SHOWN: usize = 20;

/// The strings without features, counted over any number of batches.
#[derive(Debug, Default)]
pub struct ShortStrings(Vec<Tally>);

#[derive(Debug)]
struct Tally {
    kernel: StringKernel,
    count: usize,
    /// An example, since the caller may have held out, reordered or batched the rows.
    first: String,
}

impl ShortStrings {
    /// Counts those of `samples`, which are as the resolved `kernel` sees them.
    pub fn include(&mut self, kernel: &Kernel, samples: &Samples) -> Result<()> {
        if let Some(leaf) = kernel.string_kernel()
            && !samples.texts().is_empty()
        {
            return only_text(leaf, samples).map(|text| self.count(leaf, text));
        }
        match &kernel.0 {
            _ if samples.texts().is_empty() || !kernel.any(&Node::reads_text) => Ok(()),
            Node::On(inner, columns) => {
                let rows = all_rows(samples.rows());
                self.include(inner, &Projection::new(columns, samples)?.apply(samples, &rows))
            }
            _ => kernel.children().iter().try_for_each(|part| self.include(part, samples)),
        }
    }

    /// One notice for each string kernel that met any.
    pub fn notices(&self) -> Vec<String> {
        self.0.iter().map(Tally::notice).collect()
    }

    fn count(&mut self, kernel: StringKernel, strings: &Strings) {
        let (corpus, (least, in_a_row)) = (Corpus::new(kernel.alphabet, strings), needs(kernel));
        let mut short = (0..corpus.rows() as u32).filter(|&row| match corpus.row(row) {
            letters if in_a_row => known_runs(letters).all(|run| run.len() < least),
            letters => letters.iter().filter(|&&letter| letter != UNKNOWN).count() < least,
        });
        let Some(first) = short.next().map(|row| strings.row(row as usize)) else { return };
        let count = 1 + short.count();
        match self.0.iter_mut().find(|tally| tally.kernel == kernel) {
            Some(tally) => tally.count += count,
            None => self.0.push(Tally { kernel, count, first: shortened(first, SHOWN) }),
        }
    }
}

/// The known letters that make a feature, and whether they have to be next to each other.
fn needs(kernel: StringKernel) -> (usize, bool) {
    match kernel.family {
        Family::Spectrum { min_k: k, .. }
        | Family::Mismatch { k, .. }
        | Family::Gapped { length: k, .. } => (k as usize, k > 1),
        Family::Subsequence { k, .. } => (k as usize, false),
        Family::WeightedDegree { .. } => (1, false),
    }
}

impl Tally {
    fn notice(&self) -> String {
        let Self { kernel, count, first } = self;
        let (least, in_a_row) = needs(*kernel);
        let which = match count {
            1 => format!("1 string, {first:?}, is"),
            _ => format!("{count} strings, such as {first:?}, are"),
        };
        let plural = if least == 1 { "" } else { "s" };
        let units = match kernel.alphabet {
            Alphabet::Text => format!("character{plural}"),
            Alphabet::Words => format!("word{plural}"),
            _ if in_a_row => "known letters in a row".into(),
            _ => format!("known letter{plural}"),
        };
        format!(
            "{which} too short for {kernel}, which needs {least} {units}; such a string has no \
             features, so this kernel adds nothing to its prediction"
        )
    }
}
