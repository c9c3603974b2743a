//! pandas' periods, which are stored as a count of months, weeks and so on since 1970.

use crate::read::date::{self, SECONDS_IN_A_DAY};

const MONTHS: [&str; 12] =
    ["JAN", "FEB", "MAR", "APR", "MAY", "JUN", "JUL", "AUG", "SEP", "OCT", "NOV", "DEC"];
const WEEKDAYS: [&str; 7] = ["SUN", "MON", "TUE", "WED", "THU", "FRI", "SAT"];

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Frequency {
    /// Period 0 starts `shift` months after January 1970, as fiscal years and quarters need.
    Months {
        length: i64,
        shift: i64,
    },
    /// Weeks that end this many days after Sunday.
    Weeks {
        end: i64,
    },
    BusinessDays,
    /// A day has this many.
    PerDay(f64),
}

impl Frequency {
    /// From a name such as `M`, `Q-DEC` or `15min`. Whatever the multiple, the count is of single
    /// units.
    pub fn named(name: &str) -> Option<Self> {
        let name = name.trim_start_matches(|c: char| c.is_ascii_digit());
        let (unit, anchor) = name.split_once('-').map_or((name, None), |(u, a)| (u, Some(a)));
        let place = |names: &[&str], usual| {
            names.iter().position(|&name| name == anchor.unwrap_or(usual)).map(|at| at as i64)
        };
        Some(match unit {
            "Y" | "A" | "YE" => Self::Months { length: 12, shift: place(&MONTHS, "DEC")? - 11 },
            "Q" | "QE" => Self::Months { length: 3, shift: place(&MONTHS, "DEC")? - 11 },
            "M" | "ME" => Self::Months { length: 1, shift: 0 },
            "W" => Self::Weeks { end: place(&WEEKDAYS, "SUN")? },
            "B" => Self::BusinessDays,
            "D" => Self::PerDay(1.0),
            "h" | "H" => Self::PerDay(24.0),
            "min" | "T" => Self::PerDay(1440.0),
            "s" | "S" => Self::PerDay(SECONDS_IN_A_DAY),
            "ms" | "L" => Self::PerDay(SECONDS_IN_A_DAY * 1e3),
            "us" | "U" => Self::PerDay(SECONDS_IN_A_DAY * 1e6),
            "ns" | "N" => Self::PerDay(SECONDS_IN_A_DAY * 1e9),
            _ => return None,
        })
    }

    /// When period number `ordinal` starts, in days since 1970.
    pub fn start(self, ordinal: i64) -> Option<f64> {
        // 1 January 1970 was a Thursday, 3 days after a Monday, and lies in week 1.
        match self {
            Self::Months { length, shift } => {
                date::start_of_month(ordinal.checked_mul(length)?.checked_add(shift)?)
            }
            Self::Weeks { end } => Some(7.0 * (ordinal as f64 - 1.0) - 3.0 + end as f64),
            Self::BusinessDays => {
                let since_monday = ordinal.checked_add(3)?;
                Some(
                    7.0 * since_monday.div_euclid(5) as f64 + since_monday.rem_euclid(5) as f64
                        - 3.0,
                )
            }
            Self::PerDay(count) => Some(ordinal as f64 / count),
        }
    }
}
