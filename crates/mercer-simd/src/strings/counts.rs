//! Products of small counts, for the n-grams that most strings have.

use crate::Isa;
use crate::isa::with_simd;

/// Adds Σ count × `rows[row][j]` to `out[j]`, over the `(row, count)` of `terms`.
///
/// `rows` holds one row of `out.len()` counts after another.
pub fn add_counts(isa: Isa, rows: &[u8], terms: &[(u32, u8)], out: &mut [f64]) {
    /// So many products of two bytes still fit an `i32`.
    const TERMS_AT_ONCE: usize = 1 << 15;
    let width = out.len();
    with_simd!(isa, _simd => {
        for terms in terms.chunks(TERMS_AT_ONCE) {
            let mut sums = vec![0_i32; width];
            let product = |count: u8, other: u8| i32::from(u16::from(count) * u16::from(other));
            let row = |term: &(u32, u8)| &rows[term.0 as usize * width..][..width];
            let (pairs, rest) = terms.as_chunks::<2>();
            for [a, b] in pairs {
                for ((sum, &first), &second) in sums.iter_mut().zip(row(a)).zip(row(b)) {
                    *sum += product(a.1, first) + product(b.1, second);
                }
            }
            for term in rest {
                for (sum, &other) in sums.iter_mut().zip(row(term)) {
                    *sum += product(term.1, other);
                }
            }
            for (value, &sum) in out.iter_mut().zip(&sums) {
                *value += f64::from(sum);
            }
        }
    });
}
