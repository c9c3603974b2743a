//! Gauss–Legendre rules on [0, 1], for products of linear factors.

use std::f64::consts::PI;
use std::sync::OnceLock;

/// A rule's nodes come in groups of this many, which fill the vector registers.
pub(crate) const GROUP: usize = 5;

/// The largest rule is exact for 2,560 factors, and beyond that its error is still below rounding.
const MOST_GROUPS: usize = 256;

/// An error this small is lost in the rounding of a value near 1.
const NEGLIGIBLE: f64 = 1e-16;

pub(crate) struct Rule {
    /// Each node with its weight.
    pub(crate) nodes: Vec<(f64, f64)>,
    /// The largest L for which the error is negligible.
    reach: f64,
}

/// The smallest rule that integrates a product of fewer than `factors` linear functions from
/// [0, 1] to [0, 1], whose slopes add up in size to at most Λ = `slopes`.
///
/// A rule of n nodes is exact up to degree 2n − 1. Above that, Maclaurin's inequality bounds the
/// 2n-th derivative of m factors by L²ⁿ, where L = Λ (1 − (2n − 1) / 2m), so the error is at most
/// L²ⁿ (n!)⁴ / ((2n + 1) ((2n)!)³). That is below rounding long before n reaches m / 2.
pub(crate) fn rule_for(factors: usize, slopes: f64) -> &'static Rule {
    static RULES: [OnceLock<Rule>; MOST_GROUPS] = [const { OnceLock::new() }; MOST_GROUPS];
    let rule = |groups: usize| RULES[groups - 1].get_or_init(|| Rule::new(groups * GROUP));
    let exact = factors.div_ceil(2 * GROUP).clamp(1, MOST_GROUPS);
    let suffices = |rule: &&Rule| {
        slopes * (factors as f64 + 0.5 - rule.nodes.len() as f64) <= rule.reach * factors as f64
    };
    (1..exact).map(rule).find(suffices).unwrap_or_else(|| rule(exact))
}

impl Rule {
    fn new(n: usize) -> Self {
        let ln_factorial = |n: usize| (1..=n).map(|i| (i as f64).ln()).sum::<f64>();
        let twice = 2.0 * n as f64;
        let ln_error = 4.0 * ln_factorial(n) - (twice + 1.0).ln() - 3.0 * ln_factorial(2 * n);
        let reach = ((NEGLIGIBLE.ln() - ln_error) / twice).exp();
        Self { nodes: (0..n).map(|index| node(n, index)).collect(), reach }
    }
}

/// Finds a root of the Legendre polynomial Pₙ by Newton's method.
fn node(n: usize, index: usize) -> (f64, f64) {
    let (mut x, mut slope) = ((PI * (index as f64 + 0.75) / (n as f64 + 0.5)).cos(), 1.0);
    for _ in 0..6 {
        let (mut before, mut value) = (1.0, x);
        for k in (1..n).map(|k| k as f64) {
            (before, value) = (value, ((2.0 * k + 1.0) * x * value - k * before) / (k + 1.0));
        }
        slope = n as f64 * (x * value - before) / (x * x - 1.0);
        x -= value / slope;
    }
    (0.5 - 0.5 * x, 1.0 / ((1.0 - x * x) * slope * slope))
}
