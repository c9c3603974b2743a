//! Notices of the strings to predict in which a kernel finds no features.

use mercer::internal::ShortStrings;
use mercer::{Kernel, Result, Samples, Strings};

/// The bytes of each string that are tried first.
const OPENING: usize = 64;

pub(crate) fn notices(kernel: &Kernel, x: &Samples) -> Result<Vec<String>> {
    let count = |samples: &Samples| {
        let mut short = ShortStrings::default();
        short.include(kernel, samples).map(|()| short.notices())
    };
    // Reading long texts can cost as much as predicting them, and their openings mostly settle it.
    let cut = |texts: &Strings| {
        Strings::new(texts.iter().map(|text| &text[..text.floor_char_boundary(OPENING)]))
    };
    if count(&x.map_texts(cut)?)?.is_empty() { Ok(Vec::new()) } else { count(x) }
}
