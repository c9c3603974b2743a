//! The weight w(m) that the mismatch and gapped kernels give two n-grams that differ in m places.

use crate::kernel::binomial;

/// The Krawtchouk polynomial Kₙ(m), for n-grams of `length` over so many `letters`.
pub(super) fn krawtchouk(n: u32, m: u32, length: u32, letters: u32) -> f64 {
    let term = |j: u32| {
        let ways = binomial(m, j) as i128 * binomial(length - m, n - j) as i128;
        (-1_i128).pow(j) * ways * i128::from(letters - 1).pow(n - j)
    };
    (0..=n).map(term).sum::<i128>() as f64
}

/// The number of n-grams within `m` letters of both.
pub(super) fn mismatch(k: u32, m: u32, letters: u32) -> Vec<f64> {
    overlap(&vec![1.0; m as usize + 1], k, letters, k.min(2 * m))
}

/// The number of ways to choose `k` of the places where the two agree.
pub(super) fn count(length: u32, k: u32, most: u32) -> Vec<f64> {
    (0..=most.min(length - k)).map(|m| binomial(length - m, k)).collect()
}

/// The overlap of two truncated filters, each of which estimates the counts of whole n-grams from
/// those of gapped k-mers (Ghandi et al., 2014).
pub(super) fn filter(length: u32, k: u32, most: u32) -> Vec<f64> {
    let scale = 0.25_f64.powi(length as i32);
    let value = |m| scale * (0..=k).map(|n| krawtchouk(n, m, length, 4)).sum::<f64>();
    let filter: Vec<f64> = (0..=length).map(value).take_while(|&value| value > 0.0).collect();
    overlap(&filter, length, 4, most.min(2 * (filter.len() as u32 - 1)))
}

/// w(m) = Σᵤ g(distance(u, p)) g(distance(u, q)) over all n-grams u, for m up to `most`.
fn overlap(g: &[f64], length: u32, letters: u32, most: u32) -> Vec<f64> {
    let g = |distance: u32| g.get(distance as usize).copied().unwrap_or(0.0);
    let ways = |places, chosen, options: u32| {
        binomial(places, chosen) * f64::from(options).powi(chosen as i32)
    };
    let weight = |m: u32| {
        let mut sum = 0.0;
        // Where p and q agree, u departs from both in some places. Where they differ, it follows
        // neither, or p, or q.
        for departures in 0..=length - m {
            for neither in 0..=m {
                let both =
                    ways(length - m, departures, letters - 1) * ways(m, neither, letters - 2);
                for like_p in 0..=m - neither {
                    let ngrams = both * binomial(m - neither, like_p);
                    sum += ngrams * g(departures + m - like_p) * g(departures + neither + like_p);
                }
            }
        }
        sum
    };
    (0..=most).map(weight).collect()
}
