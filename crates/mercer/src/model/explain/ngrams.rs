//! The weights of n-grams. Spectrum, mismatch and gapped kernels are sums over a string's windows,
//! so a window's exact share is the model's raw value on that window alone.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::explanation::largest_first;
use super::function::Function;
use super::kernel_sum::KernelSum;
use super::terms::Term;
use super::words::Words;
use crate::context::Context;
use crate::data::all_rows;
use crate::gram::{self, Gram, Rows};
use crate::kernel::letters_of;
use crate::kernel::{Family, Node, StringKernel};
use crate::{Alphabet, Error, Kernel, Result, Samples, Strings};

/// A term that is a sum over the windows of one column of text.
pub(super) struct Windows {
    column: usize,
    alphabet: Alphabet,
    /// The raw kernel, if the term is normalized.
    norm: Option<Arc<dyn Gram>>,
    /// The raw expansion for each length of window.
    lengths: Vec<(usize, KernelSum)>,
}

impl Windows {
    pub(super) fn new(term: &Term, function: &Function) -> Result<Option<Self>> {
        let (mut kernel, mut factor, mut normalized) = (&term.kernel, 1.0, false);
        let leaf = loop {
            if let Some(leaf) = kernel.string_kernel() {
                break leaf;
            }
            match kernel.0 {
                Node::On(..) => {}
                Node::Normalized(_) => normalized = true,
                Node::Scaled(by, _) if !normalized || by == 0.0 => factor *= by,
                Node::Scaled(..) => {}
                _ => return Ok(None),
            }
            kernel = &kernel.children()[0];
        };
        let parts: Vec<_> = match leaf.family {
            Family::Spectrum { min_k, k } => {
                (min_k..=k).map(|k| (k, Family::Spectrum { min_k: k, k })).collect()
            }
            Family::Mismatch { k: length, .. } | Family::Gapped { length, .. } => {
                vec![(length, leaf.family)]
            }
            Family::Subsequence { .. } | Family::WeightedDegree { .. } => return Ok(None),
        };
        let text_at =
            |&index: &usize| Some((index, function.basis.blocks()[index].get::<Strings>()?));
        let Some((column, strings)) = term.leaves[0].blocks.iter().find_map(text_at) else {
            return Ok(None);
        };
        let basis = Samples::from(strings);
        let norm = normalized.then(|| gram::build(kernel, &basis)).transpose()?;
        let scales = scales(norm.as_deref(), Rows::Own(&all_rows(basis.rows())))?;
        let beta: Vec<_> = function.beta.iter().zip(scales).map(|(c, s)| factor * c * s).collect();
        let expand = |(length, family): (u32, Family)| {
            let kernel = Kernel::from(StringKernel { family, ..leaf });
            Ok((length as usize, KernelSum::new(&kernel, &basis, &beta)?))
        };
        let lengths = parts.into_iter().map(expand).collect::<Result<_>>()?;
        Ok(Some(Self { column, alphabet: leaf.alphabet, norm, lengths }))
    }

    /// Adds what each window of `text` gives to the share of its n-gram, and to those of its words.
    pub(super) fn add_shares(
        &self,
        text: &str,
        shares: &mut BTreeMap<String, f64>,
        words: &mut Words,
        context: &Context,
    ) -> Result<()> {
        let scale = scales(self.norm.as_deref(), Rows::New(&Strings::new([text]).into(), &[0]))?[0];
        let letters = letters_of(self.alphabet, text);
        for (length, kernel_sum) in &self.lengths {
            let ngrams = letters.windows(*length).map(|ngram| joined(self.alphabet, ngram));
            let values = add_values(kernel_sum, ngrams.collect(), scale, shares, context)?;
            let windows =
                values.iter().enumerate().map(|(at, value)| (at..at + length, scale * value));
            words.spread(self.alphabet, windows);
        }
        Ok(())
    }
}

pub(super) fn of_model(function: &Function, context: &Context) -> Result<Vec<(String, f64)>> {
    let (mut weights, mut found) = (BTreeMap::new(), false);
    for term in Term::all(function)? {
        let Some(windows) = Windows::new(&term, function)? else { continue };
        found = true;
        for (length, kernel_sum) in &windows.lengths {
            let mut ngrams = BTreeSet::new();
            for text in function.basis.blocks()[windows.column].expect::<Strings>().iter() {
                context.check()?;
                let letters = letters_of(windows.alphabet, text);
                ngrams.extend(letters.windows(*length).map(|t| joined(windows.alphabet, t)));
            }
            add_values(kernel_sum, Vec::from_iter(ngrams), 1.0, &mut weights, context)?;
        }
    }
    found.then(|| largest_first(weights)).ok_or_else(|| {
        Error::Unsupported(format!(
            "n-grams have weights only under a spectrum, mismatch or gapped kernel, not {}",
            function.model.kernel()
        ))
    })
}

/// The string that these letters make.
pub(super) fn joined<S: std::borrow::Borrow<str>>(alphabet: Alphabet, letters: &[S]) -> String {
    letters.join(if alphabet == Alphabet::Words { " " } else { "" })
}

/// Adds `scale` times the value of each of `ngrams` to its total, and gives the values.
fn add_values(
    kernel_sum: &KernelSum,
    ngrams: Vec<String>,
    scale: f64,
    totals: &mut BTreeMap<String, f64>,
    context: &Context,
) -> Result<Vec<f64>> {
    let values = kernel_sum.values(&Strings::new(&ngrams).into(), context)?;
    for (ngram, value) in ngrams.into_iter().zip(&values).filter(|pair| *pair.1 != 0.0) {
        *totals.entry(ngram).or_default() += scale * value;
    }
    Ok(values)
}

/// 1 / √k(x, x) under `norm`, or 1 without one.
fn scales(norm: Option<&dyn Gram>, rows: Rows) -> Result<Vec<f64>> {
    let Some(gram) = norm else { return Ok(vec![1.0; rows.len()]) };
    Ok(gram.diagonal(rows)?.iter().map(|&k| if k > 0.0 { k.sqrt().recip() } else { 0.0 }).collect())
}
