//! Splits that keep groups whole, or that test only on rows that come after the training rows.

use std::sync::Arc;

use super::folds::{Folds, Split, reserve_lists};
use crate::data::{all_rows, pick};
use crate::random::Random;
use crate::sorting::Sort;
use crate::words::counted;
use crate::{Error, Labels, Result, Target};

const USUAL_FOLDS: usize = 5;

/// What a split has to respect.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) enum Splitting {
    /// Nothing: any row may be on either side.
    #[default]
    Shuffled,
    /// The group of each row.
    Grouped(Arc<[u32]>),
    /// The rank in time of each row. Rows of one moment share a rank.
    Ordered(Arc<[u32]>),
}

impl Splitting {
    pub(crate) fn grouped(groups: &Labels) -> Self {
        Self::Grouped(groups.indices().into())
    }

    pub(crate) fn ordered(times: &[f64]) -> Self {
        let mut sorted = times.to_vec();
        sorted.sort_unstable_by(f64::total_cmp);
        Self::Ordered(
            times.iter().map(|time| sorted.partition_point(|t| t < time) as u32).collect(),
        )
    }

    /// The same, for some of the rows.
    pub(crate) fn select(&self, rows: &[u32]) -> Self {
        match self {
            Self::Shuffled => Self::Shuffled,
            Self::Grouped(groups) => Self::Grouped(pick(groups, rows).into()),
            Self::Ordered(ranks) => Self::Ordered(pick(ranks, rows).into()),
        }
    }

    /// The group or the time of each row, unless the rows are shuffled.
    pub(crate) fn keys(&self) -> Option<&Arc<[u32]>> {
        match self {
            Self::Shuffled => None,
            Self::Grouped(keys) | Self::Ordered(keys) => Some(keys),
        }
    }

    /// How many groups or moments there are, unless rows are shuffled.
    pub(crate) fn distinct(&self) -> Option<usize> {
        self.keys().map(|keys| rows_by_key(keys).len())
    }

    /// The most folds that there can be of so many rows.
    fn most_folds(&self, rows: usize) -> usize {
        // The first moment is only ever trained on.
        self.distinct().unwrap_or(rows).saturating_sub(matches!(self, Self::Ordered(_)).into())
    }

    /// Five folds, or as many as there can be.
    pub(crate) fn usual_folds(&self, rows: usize) -> usize {
        self.most_folds(rows).clamp(2, USUAL_FOLDS)
    }

    /// `count` folds, over which each class is spread as evenly as groups and time allow.
    pub(crate) fn folds(
        &self,
        target: &Target,
        rows: usize,
        count: usize,
        seed: u64,
    ) -> Result<Folds> {
        let (keys, limit) = match self {
            Self::Shuffled => return Folds::for_target(target, rows, count, seed),
            Self::Grouped(groups) => (groups, "the number of groups"),
            Self::Ordered(ranks) => (ranks, "one less than the number of different times"),
        };
        require_one_for_each(keys, target, rows)?;
        let most = self.most_folds(rows);
        if !(2..=most).contains(&count) {
            let expected = format!("at least 2 and at most {most}, {limit}");
            return Err(Error::parameter("folds", &expected, count));
        }
        reserve_lists(rows, count)?;
        let splits = match self {
            Self::Ordered(_) => Timeline::new(keys).folds(count, target)?,
            _ => Groups::new(keys, target, seed).folds(count),
        };
        Ok(Folds::made_by(self.clone(), rows, splits))
    }

    /// Holds out about `share` of the rows, and none if no split leaves each class a training row.
    pub(crate) fn hold_out(
        &self,
        target: &Target,
        rows: usize,
        share: f64,
        seed: u64,
    ) -> Result<Split> {
        Ok(match self {
            Self::Shuffled => Split::hold_out(target, rows, share, seed),
            Self::Grouped(groups) => {
                require_one_for_each(groups, target, rows)?;
                Groups::new(groups, target, seed).hold_out(share)
            }
            Self::Ordered(ranks) => Timeline::new(ranks).hold_out(share),
        })
    }
}

fn require_one_for_each(keys: &[u32], target: &Target, rows: usize) -> Result<()> {
    if keys.len() == rows && target.rows().is_none_or(|targets| targets == rows) {
        return Ok(());
    }
    Err(Error::parameter("groups", &format!("one for each of the {rows} rows"), keys.len()))
}

/// The rows that have each key, in the order of the keys.
fn rows_by_key(keys: &[u32]) -> Vec<Vec<u32>> {
    let (mut order, key) = (all_rows(keys.len()), |row: &u32| keys[*row as usize]);
    order.sort_rising(key);
    order.chunk_by(|a, b| key(a) == key(b)).map(<[u32]>::to_vec).collect()
}

fn split_of<'a>(
    train: impl IntoIterator<Item = &'a Vec<u32>>,
    test: impl IntoIterator<Item = &'a Vec<u32>>,
) -> Split {
    let mut train: Vec<u32> = train.into_iter().flatten().copied().collect();
    let mut test: Vec<u32> = test.into_iter().flatten().copied().collect();
    train.sort_unstable();
    test.sort_unstable();
    Split { train, test }
}

/// The groups in random order. A target of numbers counts as one class.
struct Groups {
    all: Vec<Group>,
    /// The rows of each class.
    totals: Vec<f64>,
}

struct Group {
    rows: Vec<u32>,
    /// Each class that it has, with its number of rows.
    classes: Vec<(usize, f64)>,
}

impl Groups {
    fn new(keys: &[u32], target: &Target, seed: u64) -> Self {
        let labels = target.labels().ok();
        let class = |row: &u32| labels.map_or(0, |labels| labels.indices()[*row as usize] as usize);
        let group = |mut rows: Vec<u32>| {
            rows.sort_rising(class);
            let alike = rows.chunk_by(|a, b| class(a) == class(b));
            Group {
                classes: alike.map(|rows| (class(&rows[0]), rows.len() as f64)).collect(),
                rows,
            }
        };
        // By their first rows, so that the split does not depend on what the groups are called.
        let mut members = rows_by_key(keys);
        members.sort_unstable();
        let mut all: Vec<Group> = members.into_iter().map(group).collect();
        Random::new(seed).shuffle(&mut all);
        let mut totals = vec![0.0; labels.map_or(1, |labels| labels.classes().len())];
        all.iter().flat_map(|group| &group.classes).for_each(|&(at, rows)| totals[at] += rows);
        Self { all, totals }
    }

    /// Gives each group, the largest first, to the fold that has the least of its classes so far.
    fn folds(mut self, count: usize) -> Vec<Split> {
        self.all.sort_falling(|group| group.rows.len());
        let (mut held, mut sizes) = (vec![vec![0.0; self.totals.len()]; count], vec![0; count]);
        let mut fold_of = Vec::new();
        for group in &self.all {
            let crowding = |fold: usize| {
                let each = |&(at, rows): &(usize, f64)| held[fold][at] * rows / self.totals[at];
                (group.classes.iter().map(each).sum::<f64>(), sizes[fold])
            };
            let fold = (1..count).fold(0, |a, b| if crowding(b) < crowding(a) { b } else { a });
            group.classes.iter().for_each(|&(at, rows)| held[fold][at] += rows);
            sizes[fold] += group.rows.len();
            fold_of.push(fold);
        }
        (0..count).map(|fold| self.split(|group| fold_of[group] == fold)).collect()
    }

    /// Takes each group that brings the held-out rows of its classes nearer to their share.
    fn hold_out(self, share: f64) -> Split {
        let (mut held, mut is_held) = (vec![0.0; self.totals.len()], vec![false; self.all.len()]);
        let is_spare = |group: &Group, held: &[f64]| {
            group.classes.iter().all(|&(at, rows)| held[at] + rows < self.totals[at])
        };
        for (group, is_held) in self.all.iter().zip(&mut is_held) {
            let excess = |&(at, rows): &(usize, f64)| {
                rows * ((held[at] + rows / 2.0) / self.totals[at] - share)
            };
            *is_held =
                is_spare(group, &held) && group.classes.iter().map(excess).sum::<f64>() < 0.0;
            if *is_held {
                group.classes.iter().for_each(|&(at, rows)| held[at] += rows);
            }
        }
        if !is_held.contains(&true) {
            let spare = (0..self.all.len()).filter(|&at| is_spare(&self.all[at], &held));
            let smallest = spare.min_by_key(|&at| self.all[at].rows.len());
            return self.split(|group| Some(group) == smallest);
        }
        self.split(|group| is_held[group])
    }

    fn split(&self, is_held_out: impl Fn(usize) -> bool) -> Split {
        let is_held_out = &is_held_out;
        let side = |held: bool| {
            let groups = (0..self.all.len()).filter(move |&at| is_held_out(at) == held);
            groups.map(|at| &self.all[at].rows)
        };
        split_of(side(false), side(true))
    }
}

/// The rows of each moment, from the first to the last.
struct Timeline(Vec<Vec<u32>>);

impl Timeline {
    fn new(ranks: &[u32]) -> Self {
        Self(rows_by_key(ranks))
    }

    /// How many moments it takes to come nearest to `share` of the rows.
    fn moments_in(&self, share: f64) -> usize {
        let mut left = share * self.0.iter().map(Vec::len).sum::<usize>() as f64;
        let fits = |moment: &&Vec<u32>| {
            left -= moment.len() as f64;
            left + moment.len() as f64 / 2.0 > 0.0
        };
        self.0.iter().take_while(fits).count()
    }

    /// Cuts time into `count` + 1 spans, and tests on each but the first after training on all the
    /// earlier ones. The first span goes on until it has two classes to learn from.
    fn folds(&self, count: usize, target: &Target) -> Result<Vec<Split>> {
        let (moments, fewest) = (&self.0, self.moments_to_two_classes(target));
        let Some(most) = moments.len().checked_sub(count).filter(|&most| most >= fewest) else {
            return Err(Error::Data(format!(
                "a second class comes only in the last {} of `ordered`, which leaves too few to \
                 test {count} folds on; use fewer `folds`, or more rows of that class",
                counted(moments.len() + 1 - fewest, "time")
            )));
        };
        let first = self.moments_in(1.0 / (count + 1) as f64).clamp(fewest, most);
        let rows = |moments: &[Vec<u32>]| moments.iter().map(Vec::len).sum::<usize>() as f64;
        let (start, mut cuts) = (rows(&moments[..first]) / rows(moments), vec![first]);
        for span in 1..=count {
            let cut = self.moments_in(start + (1.0 - start) * span as f64 / count as f64);
            cuts.push(cut.clamp(cuts[span - 1] + 1, most + span));
        }
        let split = |cut: &[usize]| split_of(&moments[..cut[0]], &moments[cut[0]..cut[1]]);
        Ok(cuts.windows(2).map(split).collect())
    }

    /// It is 1 for a target that has no two classes.
    fn moments_to_two_classes(&self, target: &Target) -> usize {
        let Ok(labels) = target.labels() else { return 1 };
        let class = |row: &u32| labels.indices()[*row as usize];
        let differs = |rows: &Vec<u32>| rows.iter().any(|row| class(row) != class(&self.0[0][0]));
        self.0.iter().position(differs).map_or(1, |at| at + 1)
    }

    fn hold_out(&self, share: f64) -> Split {
        let cut = self.moments_in(1.0 - share).min(self.0.len().saturating_sub(1)).max(1);
        split_of(self.0.iter().take(cut), self.0.iter().skip(cut))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn ordered_folds_match_a_hand_count() {
        let folds = Folds::ordered(&[5.0, 1.0, 3.0, 3.0, 2.0, 9.0], 2).unwrap();
        let sides: Vec<_> = folds.splits().iter().map(|s| (&s.train[..], &s.test[..])).collect();
        assert_eq!(sides, [(&[1, 4][..], &[2, 3][..]), (&[1, 2, 3, 4], &[0, 5])]);
        assert!(Folds::ordered(&[1.0, 1.0, 2.0], 2).is_err());
        assert!(Folds::ordered(&[1.0, f64::NAN, 2.0, 3.0], 2).is_err());
    }

    #[test]
    fn the_first_ordered_fold_waits_for_a_second_class() {
        let times = Splitting::Ordered((0..12).collect());
        let target = |at| Target::Classes(Labels::new((0..12).map(|row| row == at)));
        let folds = times.folds(&target(5), 12, 3, 0).unwrap();
        let tested = Vec::from_iter(folds.splits().iter().map(|split| &split.test[..]));
        assert_eq!(tested, [[6, 7], [8, 9], [10, 11]]);
        let error = times.folds(&target(9), 12, 3, 0).unwrap_err();
        assert!(error.to_string().contains("last 3 times"), "{error}");
    }

    #[test]
    fn a_rare_class_is_spread_over_groups_of_folds() {
        let groups = Splitting::Grouped((0..400).map(|row| row / 4).collect());
        let target = Target::Classes(Labels::new((0..400).map(|row| row < 40)));
        let rare =
            |split: &Split| (split.test.iter().filter(|&&row| row < 40).count(), split.test.len());
        let folds = groups.folds(&target, 400, 5, 3).unwrap();
        assert!(folds.splits().iter().all(|split| rare(split) == (8, 80)));
        assert_eq!(rare(&groups.hold_out(&target, 400, 0.2, 3).unwrap()), (8, 80));
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: proptest::test_runner::RngSeed::Fixed(1),
            ..ProptestConfig::default()
        })]

        #[test]
        fn no_split_parts_a_group_or_looks_back(
            rest in prop::collection::vec(0..9u32, 0..40),
            count in 2..4usize,
            share in 0.01..0.99,
        ) {
            let keys: Arc<[u32]> = (0..4).chain(rest).collect();
            let of = |rows: &[u32]| Vec::from_iter(rows.iter().map(|&row| keys[row as usize]));
            for splitting in [Splitting::Grouped(keys.clone()), Splitting::Ordered(keys.clone())] {
                let folds = splitting.folds(&Target::None, keys.len(), count, 0).unwrap();
                let held = splitting.hold_out(&Target::None, keys.len(), share, 0).unwrap();
                prop_assert_eq!(held.train.len() + held.test.len(), keys.len());
                let mut tested: Vec<_> = folds.splits().iter().flat_map(|s| s.test.clone()).collect();
                for split in folds.splits().iter().chain([&held]) {
                    let (train, test) = (of(&split.train), of(&split.test));
                    prop_assert!(!train.is_empty() && !test.is_empty());
                    prop_assert!(train.iter().all(|key| !test.contains(key)));
                    let is_grouped = matches!(splitting, Splitting::Grouped(_));
                    prop_assert!(is_grouped || train.iter().max() < test.iter().min());
                }
                if let Splitting::Ordered(_) = splitting {
                    tested.extend(&folds.splits()[0].train);
                }
                tested.sort_unstable();
                prop_assert_eq!(tested, all_rows(keys.len()));
            }
        }
    }
}
