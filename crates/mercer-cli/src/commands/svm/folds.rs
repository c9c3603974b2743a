//! The folds that LIBSVM draws on Linux, so that `-v` gives the same figures and `grid.py` makes
//! the same choice.

use std::collections::VecDeque;

/// The rows of each of `count` folds. Each of `groups` is spread evenly over them.
pub(super) fn draw(mut groups: Vec<Vec<u32>>, count: usize) -> Vec<Vec<u32>> {
    let mut random = GnuRand::new();
    for group in &mut groups {
        for at in 0..group.len() {
            let other = at + random.next() % (group.len() - at);
            group.swap(at, other);
        }
    }
    let fold = |index: usize| {
        let share =
            |group: &Vec<u32>| index * group.len() / count..(index + 1) * group.len() / count;
        groups.iter().flat_map(|group| &group[share(group)]).copied().collect()
    };
    (0..count).map(fold).collect()
}

/// The GNU C library's `rand` when unseeded: r[i] = r[i − 31] + r[i − 3], less its lowest bit.
struct GnuRand(VecDeque<u32>);

impl GnuRand {
    fn new() -> Self {
        let seeds = std::iter::successors(Some(1u64), |r| Some(r * 16_807 % 2_147_483_647));
        let mut random = Self(seeds.take(31).map(|r| r as u32).collect());
        random.0.rotate_left(3);
        for _ in 0..310 {
            random.next();
        }
        random
    }

    fn next(&mut self) -> usize {
        let sum = self.0[0].wrapping_add(self.0[28]);
        self.0.pop_front();
        self.0.push_back(sum);
        (sum >> 1) as usize
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_sequence_is_that_of_the_c_library() {
        let mut random = super::GnuRand::new();
        assert_eq!([(); 3].map(|()| random.next()), [1_804_289_383, 846_930_886, 1_681_692_777]);
    }
}
