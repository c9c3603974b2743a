//! The range files of `svm-scale`.

use std::collections::BTreeMap;
use std::fmt;

use mercer::{Error, Matrix, Result};

use super::General;
use super::number::{finite, whole};

/// The numbers from `low` to `high`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Interval {
    /// The lower end.
    pub low: f64,
    /// The upper end.
    pub high: f64,
}

impl Interval {
    /// The interval that holds nothing.
    pub const EMPTY: Self = Self { low: f64::INFINITY, high: f64::NEG_INFINITY };

    /// The interval widened to hold `value`.
    #[must_use]
    pub fn including(self, value: f64) -> Self {
        Self { low: self.low.min(value), high: self.high.max(value) }
    }

    /// Where `value` goes when this interval is stretched over `target`. The ends go exactly.
    pub fn map_to(self, target: Self, value: f64) -> f64 {
        match value {
            _ if value == self.low => target.low,
            _ if value == self.high => target.high,
            _ => {
                target.low
                    + (target.high - target.low) * (value - self.low) / (self.high - self.low)
            }
        }
    }
}

impl fmt::Display for Interval {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", General(self.low, 17), General(self.high, 17))
    }
}

/// How `svm-scale` maps features, and perhaps labels.
#[derive(Clone, Debug, PartialEq)]
pub struct Ranges {
    /// If labels are scaled, the interval that they had and the one that they get.
    pub labels: Option<(Interval, Interval)>,
    /// The interval that features get.
    pub target: Interval,
    /// The interval that each index had. One that is not here is left out of the result.
    pub features: BTreeMap<usize, Interval>,
}

impl Ranges {
    /// The interval of each column of `rows` that is not constant. An absent value is 0.
    pub fn measure(rows: &Matrix) -> BTreeMap<usize, Interval> {
        let mut seen = BTreeMap::new();
        for row in 0..rows.rows() {
            rows.row(row).for_each(|index, value| {
                let (interval, count) = seen.entry(index).or_insert((Interval::EMPTY, 0));
                (*interval, *count) = (interval.including(value), *count + 1);
            });
        }
        let with_absent = seen.into_iter().map(|(index, (interval, count))| {
            (index, if count < rows.rows() { interval.including(0.0) } else { interval })
        });
        with_absent.filter(|(_, interval)| interval.low != interval.high).collect()
    }

    /// Reads the text of a range file. Messages call it `name`.
    pub fn parse(name: &str, text: &str) -> Result<Self> {
        let lines = text.trim_start_matches('\u{feff}').lines();
        let mut lines = lines.map(|line| line.split_ascii_whitespace().take(4).collect::<Vec<_>>());
        let mut number = 0;
        let next = || lines.by_ref().inspect(|_| number += 1).find(|words| !words.is_empty());
        Self::from_lines(next).map_err(|why| {
            Error::Data(format!(
                "{name}, line {number}: {why}; give a file that svm-scale -s wrote"
            ))
        })
    }

    fn from_lines<'a>(mut next: impl FnMut() -> Option<Vec<&'a str>>) -> Result<Self, String> {
        let interval = |words: &[&str]| match words {
            [low, high] => Ok(Interval { low: finite(low)?, high: finite(high)? }),
            _ => Err("a lower and an upper limit are expected".to_owned()),
        };
        let mut words = || next().unwrap_or_default();
        let (mut section, mut labels) = (words(), None);
        if section == ["y"] {
            let target = interval(&words())?;
            labels = Some((interval(&words())?, target));
            section = words();
        }
        if section != ["x"] {
            return Err("a line that holds only x is expected".into());
        }
        let (target, mut features) = (interval(&words())?, BTreeMap::new());
        while let [index, limits @ ..] = &words()[..] {
            let limits = interval(limits)?;
            if limits.low != limits.high {
                features.insert(whole(index)?, limits);
            }
        }
        Ok(Self { labels, target, features })
    }
}

impl fmt::Display for Ranges {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some((found, target)) = self.labels {
            writeln!(f, "y\n{target}\n{found}")?;
        }
        writeln!(f, "x\n{}", self.target)?;
        self.features.iter().try_for_each(|(index, interval)| writeln!(f, "{index} {interval}"))
    }
}
