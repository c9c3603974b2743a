//! The columns that a number or a date gets beside its value.

use std::f64::consts::TAU;

use chrono::{DateTime, Datelike};

/// A column that is derived from a number or a date.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Added {
    /// 1 where the value is missing, and 0 elsewhere.
    Missing,
    /// The cosine of a date's angle in a cycle, or 0 where the date is missing.
    Cosine(Cycle),
    /// The sine, likewise. With both, the end of a cycle is near its start.
    Sine(Cycle),
}

/// Something in the calendar that repeats.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cycle {
    /// The day of the week.
    Week,
    /// The time of year.
    Year,
    /// The time of day.
    Day,
}

/// sin(2π (tick − `rise`) / `period`), where a date's tick counts whole `seconds` since 1970.
#[derive(Clone, Copy, Debug)]
pub struct Wave {
    /// The length of a tick.
    pub seconds: f64,
    /// The ticks in a cycle.
    pub period: f64,
    /// A tick at which the wave rises through 0.
    pub rise: f64,
}

impl Wave {
    /// The seconds in a day.
    pub const DAY: f64 = 86_400.0;
    /// Heights are rounded to one part in this many, so that equal heights are exactly equal. A
    /// learner that ranks a column would otherwise magnify its rounding errors.
    pub const STEPS: f64 = 1_048_576.0;

    fn height(self, days: f64) -> f64 {
        let ticks = ((days * Self::DAY).round_ties_even() / self.seconds).floor() - self.rise;
        let height = (TAU * ticks.rem_euclid(self.period) / self.period).sin();
        // A missing date, or one so far off that its seconds overflow, is nowhere in the cycle.
        if height.is_nan() { 0.0 } else { (height * Self::STEPS).round_ties_even() / Self::STEPS }
    }
}

impl Cycle {
    /// Each cosine peaks where a threshold on it alone is most useful: between Saturday and
    /// Sunday, in the middle of January, and at midnight.
    fn sine(self) -> Wave {
        match self {
            // Day 0 was a Thursday.
            Self::Week => Wave { seconds: Wave::DAY, period: 7.0, rise: 2.5 },
            Self::Year => Wave { seconds: Wave::DAY, period: 365.2425, rise: 14.0 },
            Self::Day => Wave { seconds: 1.0, period: Wave::DAY, rise: 0.0 },
        }
    }

    /// Within half a cycle, the date itself says as much as its angle.
    fn is_useful(self, days: impl Iterator<Item = f64> + Clone) -> bool {
        let (Wave { seconds, period, .. }, ends) = (self.sine(), (f64::MAX, f64::MIN));
        let (first, last) = days.clone().fold(ends, |ends, day| (day.min(ends.0), day.max(ends.1)));
        // Leap years move the angle of a day such as 1 January, which is no change of season.
        let month_and_day = |days: f64| {
            DateTime::from_timestamp((days * Wave::DAY).round() as i64, 0)
                .map(|date| (date.month(), date.day()))
        };
        last - first > period * seconds / Wave::DAY / 2.0
            && (self != Self::Year || varies(days.map(month_and_day)))
    }
}

impl Added {
    /// The columns that vary over the training `values`, in which NaN is a missing value.
    pub(crate) fn learn(values: impl Iterator<Item = f64> + Clone, is_date: bool) -> Vec<Self> {
        let present = values.clone().filter(|value| !value.is_nan());
        let cycles = [Cycle::Week, Cycle::Year, Cycle::Day].into_iter();
        let waves = cycles
            .filter(|cycle| is_date && cycle.is_useful(present.clone()))
            .flat_map(|cycle| [Self::Cosine(cycle), Self::Sine(cycle)])
            .filter(|wave| varies(present.clone().map(|days| wave.apply(days))));
        varies(values.map(f64::is_nan)).then_some(Self::Missing).into_iter().chain(waves).collect()
    }

    /// The wave that the column follows, unless it marks missing values.
    pub fn wave(self) -> Option<Wave> {
        match self {
            Self::Missing => None,
            Self::Sine(cycle) => Some(cycle.sine()),
            Self::Cosine(cycle) => {
                let sine = cycle.sine();
                Some(Wave { rise: sine.rise - sine.period / 4.0, ..sine })
            }
        }
    }

    /// What the column holds for a raw `value`, which is NaN if it is missing.
    pub(super) fn apply(self, value: f64) -> f64 {
        self.wave().map_or(f64::from(value.is_nan()), |wave| wave.height(value))
    }

    /// Its name, if it is derived from the user's `column`.
    pub(super) fn name(self, column: &str) -> String {
        let (cycle, function) = match self {
            Self::Missing => return format!("{column} (missing)"),
            Self::Cosine(cycle) => (cycle, "cos"),
            Self::Sine(cycle) => (cycle, "sin"),
        };
        let part = match cycle {
            Cycle::Week => "day of week",
            Cycle::Year => "time of year",
            Cycle::Day => "time of day",
        };
        format!("{column} ({part} {function})")
    }
}

fn varies<T: PartialEq>(mut items: impl Iterator<Item = T>) -> bool {
    items.next().is_some_and(|first| items.any(|item| item != first))
}
