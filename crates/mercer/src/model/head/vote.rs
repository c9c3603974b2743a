//! The head of a classifier, whose functions vote for classes.

use super::coupling::{self, couple_pairs, normalised};
use crate::Label;

/// Functions that choose among classes.
#[derive(Clone, Debug, PartialEq)]
pub struct Vote {
    /// The classes, in order.
    pub classes: Vec<Label>,
    /// How the functions map to classes. Two classes have one function under either scheme.
    pub scheme: Scheme,
    /// One for each function, if the model has probabilities. It then predicts the most probable
    /// class.
    pub sigmoids: Option<Vec<Sigmoid>>,
    /// With two classes and a sigmoid: the probability of the second from which that is predicted.
    pub threshold: Option<f64>,
}

/// How functions choose among classes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scheme {
    /// One for each pair i < j, in the order (0, 1), (0, 2), …, (1, 2), …. A value of 0 or more is
    /// a vote for j, and a tie in votes goes to the earliest class.
    OneVsOne,
    /// One for each class, and the highest wins.
    OneVsRest,
}

/// Platt's 1 / (1 + exp(a f + b)): the probability of the class that a high value f means.
///
/// So `a` is negative. LIBSVM's f has the other sign and its sigmoid is of the other class, so
/// for the same order of classes its `probA` is `a` and its `probB` is `-b`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sigmoid {
    /// The slope.
    pub a: f64,
    /// The offset.
    pub b: f64,
}

impl Sigmoid {
    /// The probabilities of the low class and the high one, each exact even where it is tiny.
    pub(crate) fn both(self, value: f64) -> [f64; 2] {
        let odds = self.a * value + self.b;
        let small = (-odds.abs()).exp();
        let (likely, unlikely) = (1.0 / (1.0 + small), small / (1.0 + small));
        if odds >= 0.0 { [likely, unlikely] } else { [unlikely, likely] }
    }
}

impl Vote {
    /// Whether each class has a function of its own, and not each pair of classes.
    pub fn has_function_per_class(&self) -> bool {
        self.scheme == Scheme::OneVsRest && self.classes.len() > 2
    }

    /// The functions whose sum speaks for class `a` and against class `b`, each with its sign.
    pub fn contrast(&self, a: usize, b: usize) -> impl Iterator<Item = (usize, f64)> + use<> {
        let terms = if self.has_function_per_class() {
            [Some((a, 1.0)), Some((b, -1.0))]
        } else {
            [Some((self.function_of_pair(a, b), if a > b { 1.0 } else { -1.0 })), None]
        };
        terms.into_iter().flatten()
    }

    /// How far one row's decision `values` favour class `a` over class `b`.
    pub fn lead(&self, values: &[f64], a: usize, b: usize) -> f64 {
        self.contrast(a, b).map(|(function, sign)| sign * values[function]).sum()
    }

    /// The functions that were trained on `class`, each with whether that is its positive class.
    pub(crate) fn functions_of(&self, class: usize) -> Vec<(usize, bool)> {
        let classes = 0..self.classes.len();
        if self.has_function_per_class() {
            return classes.map(|function| (function, function == class)).collect();
        }
        let others = classes.filter(|&other| other != class);
        others.map(|other| (self.function_of_pair(class, other), class > other)).collect()
    }

    fn function_of_pair(&self, a: usize, b: usize) -> usize {
        let (first, second) = (a.min(b), a.max(b));
        first * (2 * self.classes.len() - first - 1) / 2 + second - first - 1
    }

    /// Whether the class that `sums` and `intercepts` vote for would stay the same, were each sum
    /// off by up to `error`.
    pub(crate) fn is_settled(&self, sums: &[f64], intercepts: &[f64], error: f64) -> bool {
        let values = || sums.iter().zip(intercepts).map(|(sum, intercept)| sum + intercept);
        if !values().all(f64::is_finite) {
            return false;
        }
        if self.has_function_per_class() {
            let highest = values().fold(f64::NEG_INFINITY, f64::max);
            return values().filter(|value| highest - value <= 2.0 * error).count() == 1;
        }
        if values().all(|value| value.abs() > error) {
            return true;
        }
        // The votes that each class is sure of, and those that it may get.
        let (count, mut values) = (self.classes.len(), values());
        let (mut sure, mut possible) = (vec![0u32; count], vec![0u32; count]);
        for first in 0..count {
            for (second, value) in (first + 1..count).zip(&mut values) {
                sure[second] += u32::from(value > error);
                sure[first] += u32::from(value < -error);
                possible[second] += u32::from(value >= -error);
                possible[first] += u32::from(value <= error);
            }
        }
        let leader = first_largest(&sure) as usize;
        (0..count).all(|other| {
            other == leader || possible[other] + u32::from(other < leader) <= sure[leader]
        })
    }

    /// How many of its pairs each class wins.
    fn votes(&self, values: &[f64]) -> Vec<u32> {
        let (mut votes, mut rest) = (vec![0u32; self.classes.len()], values);
        for first in 0..votes.len() {
            let (against, later) = rest.split_at(votes.len() - first - 1);
            let mut lost = 0;
            for (vote, &value) in votes[first + 1..].iter_mut().zip(against) {
                *vote += u32::from(value >= 0.0);
                lost += u32::from(value >= 0.0);
            }
            votes[first] += against.len() as u32 - lost;
            rest = later;
        }
        votes
    }

    pub(super) fn calibrated(
        &self,
        sigmoids: &[Sigmoid],
        values: &[f64],
        tolerance: f64,
    ) -> Vec<f64> {
        let each = sigmoids.iter().zip(values).map(|(sigmoid, &value)| sigmoid.both(value));
        match self.scheme {
            _ if self.classes.len() == 2 => each.flatten().collect(),
            Scheme::OneVsOne => couple_pairs(self.classes.len(), each, tolerance),
            Scheme::OneVsRest => normalised(each.map(|p| p[1].max(1e-300)).collect()),
        }
    }

    /// How many functions these classes need.
    pub(super) fn functions(&self) -> usize {
        let count = self.classes.len();
        if self.has_function_per_class() { count } else { count * count.saturating_sub(1) / 2 }
    }

    pub(super) fn is_calibration_sound(&self) -> bool {
        let Some(all) = &self.sigmoids else { return self.threshold.is_none() };
        let is_usable = |threshold| self.classes.len() == 2 && (0.0..=1.0).contains(&threshold);
        all.len() == self.functions()
            && all.iter().all(|sigmoid| sigmoid.a.is_finite() && sigmoid.b.is_finite())
            && self.threshold.is_none_or(is_usable)
    }

    /// The position of the class that one row's decision `values` point to.
    pub(in crate::model) fn decide(&self, values: &[f64]) -> u32 {
        if let (Some(threshold), Some(all)) = (self.threshold, &self.sigmoids) {
            return u32::from(all[0].both(values[0])[1] >= threshold);
        }
        match (&self.sigmoids, values, self.scheme) {
            (Some(all), ..) => first_largest(&self.calibrated(all, values, coupling::TOLERANCE)),
            (None, [only], _) => u32::from(*only >= 0.0),
            (None, _, Scheme::OneVsOne) => first_largest(&self.votes(values)),
            (None, _, Scheme::OneVsRest) => first_largest(values),
        }
    }
}

fn first_largest<T: PartialOrd>(values: &[T]) -> u32 {
    (1..values.len()).fold(0, |best, at| if values[at] > values[best] { at } else { best }) as u32
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_settled_vote_survives_every_change_within_the_error() {
        let (mut random, mut settled) = (crate::random::Random::new(0), 0);
        for (scheme, functions) in [(Scheme::OneVsOne, 6), (Scheme::OneVsRest, 4)].repeat(300) {
            let classes = (0..4).map(Label::Integer).collect();
            let vote = Vote { classes, scheme, sigmoids: None, threshold: None };
            let values: Vec<f64> = (0..functions).map(|_| random.normal()).collect();
            let moved = |signs: u32| -> Vec<f64> {
                (0..functions)
                    .map(|at| values[at] + [-0.3, 0.3][signs as usize >> at & 1])
                    .collect()
            };
            let holds = (0..1 << functions).all(|s| vote.decide(&moved(s)) == vote.decide(&values));
            let is_settled = vote.is_settled(&values, &[0.0; 6], 0.3);
            assert!(holds || !is_settled, "{values:?}");
            settled += usize::from(is_settled);
        }
        assert!((200..500).contains(&settled), "{settled}");
    }

    #[test]
    fn a_sigmoid_keeps_its_tails() {
        let sigmoid = Sigmoid { a: -2.0, b: 1.0 };
        assert_eq!(sigmoid.both(0.5), [0.5, 0.5]);
        assert_eq!(sigmoid.both(50.5), [(-100f64).exp(), 1.0]);
        assert_eq!(sigmoid.both(-1e300), [1.0, 0.0]);
    }
}
