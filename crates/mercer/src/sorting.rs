//! Sorts that compile quickly.
//!
//! The standard library compiles its whole sort anew for every closure. These sorts share one copy.

/// Stable sorts by a number, which is computed once for each item.
pub trait Sort<T> {
    /// The lowest `key` first. Floats are in the order of [`f64::total_cmp`].
    fn sort_rising<K: Key>(&mut self, key: impl Fn(&T) -> K);
    /// The highest `key` first.
    fn sort_falling<K: Key>(&mut self, key: impl Fn(&T) -> K);
}

impl<T> Sort<T> for Vec<T> {
    fn sort_rising<K: Key>(&mut self, key: impl Fn(&T) -> K) {
        let ranks = self.iter().map(|item| key(item).rank()).collect();
        rearrange(self, rising_order(ranks));
    }

    fn sort_falling<K: Key>(&mut self, key: impl Fn(&T) -> K) {
        let ranks = self.iter().map(|item| !key(item).rank()).collect();
        rearrange(self, rising_order(ranks));
    }
}

/// A number to sort by.
pub trait Key {
    /// An integer in the same order.
    fn rank(self) -> u64;
}

impl Key for u32 {
    fn rank(self) -> u64 {
        self.into()
    }
}

impl Key for usize {
    fn rank(self) -> u64 {
        self as u64
    }
}

impl Key for f64 {
    fn rank(self) -> u64 {
        if self.is_sign_negative() { !self.to_bits() } else { self.to_bits() | 1 << 63 }
    }
}

fn rising_order(ranks: Vec<u64>) -> Vec<usize> {
    let mut placed: Vec<(u64, usize)> = ranks.into_iter().zip(0..).collect();
    placed.sort_by_key(|item| item.0);
    placed.into_iter().map(|item| item.1).collect()
}

#[inline(never)]
fn rearrange<T>(items: &mut Vec<T>, order: Vec<usize>) {
    let mut old: Vec<Option<T>> = items.drain(..).map(Some).collect();
    items.extend(order.into_iter().map(|at| old[at].take().expect("a place is listed once")));
}

/// Sorts the entries of a sparse row in place, by their columns, which all differ.
pub(crate) fn sort_entries(entries: &mut [(u32, f64)]) {
    entries.sort_unstable_by_key(|entry| entry.0);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_order_is_that_of_a_stable_sort() {
        let keys = [0.0, -0.0, 2.5, -2.5, 5e-324, -1e300, f64::INFINITY, f64::NAN, -f64::NAN];
        let key = |at: &usize| keys[at * 4 % keys.len()];
        let (mut ours, mut expected) = (Vec::from_iter(0..100), Vec::from_iter(0..100));
        ours.sort_rising(key);
        expected.sort_by(|a, b| key(a).total_cmp(&key(b)));
        assert_eq!(ours, expected);
        ours.sort_falling(|at| at % 7);
        expected.sort_by_key(|at| std::cmp::Reverse(at % 7));
        assert_eq!(ours, expected);
        ours.sort_falling(key);
        expected.sort_by(|a, b| key(b).total_cmp(&key(a)));
        assert_eq!(ours, expected);
    }
}
