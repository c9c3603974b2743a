//! The features of the spectrum kernel: counts of n-grams.

use hashbrown::HashMap;

use crate::kernel::letters::{Corpus, for_each_ngram, reverse_complement};
use crate::kernel::{Family, StringKernel};
use crate::{Alphabet, Error, Kernel, Result, Strings};

impl Kernel {
    /// The explicit features of a [`Kernel::spectrum`]: each n-gram of `text` and how often it
    /// occurs, in alphabetical order. With [`Alphabet::DnaBothStrands`], both strands are counted.
    ///
    /// ```
    /// use mercer::{Alphabet, Kernel};
    ///
    /// let counts = Kernel::spectrum(4, Alphabet::Dna).counts("GATTACATTAG")?;
    /// assert!(counts.contains(&("ATTA".to_string(), 2)));
    /// # Ok::<(), mercer::Error>(())
    /// ```
    pub fn counts(&self, text: &str) -> Result<Vec<(String, u64)>> {
        let Some(StringKernel { family: Family::Spectrum { min_k, k }, alphabet }) =
            self.string_kernel()
        else {
            return Err(Error::Unsupported("only a spectrum kernel has counts".into()));
        };
        self.check_parameters()?;
        let corpus = Corpus::new(alphabet, &Strings::new([text]));
        let other =
            (alphabet == Alphabet::DnaBothStrands).then(|| reverse_complement(corpus.row(0)));
        let mut counts = HashMap::new();
        for strand in std::iter::once(corpus.row(0)).chain(other.as_deref()) {
            let lengths = (min_k as usize, k as usize);
            for_each_ngram(strand, lengths, |_, ngram| *counts.entry(ngram).or_default() += 1);
        }
        let spell = corpus.speller();
        let mut counts: Vec<_> = counts.into_iter().map(|(ngram, n)| (spell(ngram), n)).collect();
        counts.sort_unstable();
        Ok(counts)
    }
}
