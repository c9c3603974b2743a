//! Tiles for string kernels. Most hold one string in each lane, and run one more against them all.

mod counts;
mod packed;
mod runs;
mod sliding;
mod subsequence;

pub use counts::add_counts;
pub use packed::PackedNgrams;
pub use runs::RunPanel;
pub use sliding::WindowPanel;
pub use subsequence::SubsequenceTape;

use crate::Aligned;

/// A letter that matches nothing, itself included.
pub const UNKNOWN: u32 = u32::MAX;

/// Letter j of string s at j × `lanes` + s, with `padding` where a string has ended.
fn transpose<L: Copy, T: Copy + Default>(
    strings: &[&[L]],
    lanes: usize,
    padding: T,
    convert: impl Fn(L) -> T,
) -> Aligned<T> {
    assert!(strings.len() <= lanes, "a panel holds one string in each lane");
    let longest = strings.iter().map(|string| string.len()).max().unwrap_or(0);
    let mut letters = Aligned::zeros(longest * lanes);
    letters.fill(padding);
    for (lane, string) in strings.iter().enumerate() {
        for (slots, &letter) in letters.chunks_exact_mut(lanes).zip(*string) {
            slots[lane] = convert(letter);
        }
    }
    letters
}

#[cfg(test)]
mod tests;
