//! The tuples of columns that make up monomials.

/// Visits in dictionary order each tuple of `length` numbers below `count`: all of them if
/// `ordered`, and otherwise those that never fall.
pub(crate) fn for_each_tuple(
    count: usize,
    length: u32,
    ordered: bool,
    mut visit: impl FnMut(&[usize]),
) {
    if count == 0 && length > 0 {
        return;
    }
    let mut tuple = vec![0; length as usize];
    loop {
        visit(&tuple);
        let Some(at) = tuple.iter().rposition(|&index| index + 1 < count) else { return };
        tuple[at] += 1;
        let restart = if ordered { 0 } else { tuple[at] };
        tuple[at + 1..].fill(restart);
    }
}

/// The number of ordered tuples that sort to `tuple`: its multinomial coefficient.
pub(crate) fn arrangements(tuple: &[usize]) -> f64 {
    let mut placed = 0;
    let choose = |run: &[usize]| {
        placed += run.len() as u32;
        binomial(placed, run.len() as u32)
    };
    tuple.chunk_by(|a, b| a == b).map(choose).product()
}

/// The number of ways to choose `k` of `n` things.
pub(crate) fn binomial(n: u32, k: u32) -> f64 {
    let Some(rest) = n.checked_sub(k) else { return 0.0 };
    (1..=k.min(rest)).fold(1.0, |count, step| count * f64::from(n - step + 1) / f64::from(step))
}
