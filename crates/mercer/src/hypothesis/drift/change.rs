//! How a column differs between two tables, in a few words.

use std::collections::BTreeMap;
use std::ops::Range;

use crate::TableColumn;
use crate::data::iso_date;
use crate::planning::Role;
use crate::words::{rounded, shortened};

/// Numbers with at most this many different values are told of as categories are.
const FEW_VALUES: usize = 5;
const DIGITS: usize = 4;
const LONGEST_NAME: usize = 30;

/// `column` has the `old_rows` of the old table, and then those of the new one.
pub(super) fn describe(column: &TableColumn, role: Role, old_rows: usize) -> String {
    let sides = [0..old_rows, old_rows..column.rows()];
    let mut parts = Vec::from_iter(match (role, column.as_numbers()) {
        (Role::Number | Role::Date, Some(values)) if !has_few_values(values) => {
            let [old, new] = sides.clone().map(|rows| quartiles(&values[rows], role));
            old.zip(new).map(|(old, new)| format!("quartiles {old} → {new}"))
        }
        (Role::Number | Role::Date | Role::Category, _) => most_changed_value(column, &sides),
        (Role::Text, _) => {
            let length = |row| column.spelled(row).map_or(0, |text| text.chars().count());
            let [old, new] = sides.clone().map(|rows| mean(rows, length));
            Some(format!("mean length {} → {}", rounded(old, DIGITS), rounded(new, DIGITS)))
        }
        _ => None,
    });
    let [old, new] = sides.map(|rows| mean(rows, |row| column.is_missing(row).into()));
    if percent(old) != percent(new) {
        parts.push(format!("missing {} → {}", percent(old), percent(new)));
    }
    parts.join("; ")
}

fn has_few_values(values: &[f64]) -> bool {
    let mut seen = Vec::new();
    values.iter().filter(|value| !value.is_nan()).all(|value| {
        if !seen.contains(value) {
            seen.push(*value);
        }
        seen.len() <= FEW_VALUES
    })
}

fn quartiles(values: &[f64], role: Role) -> Option<String> {
    let mut known: Vec<f64> = values.iter().copied().filter(|value| !value.is_nan()).collect();
    known.sort_unstable_by(f64::total_cmp);
    let last = known.len().checked_sub(1)?;
    let spell = |value: f64| {
        if role == Role::Date { iso_date(value.floor()) } else { rounded(value, DIGITS) }
    };
    Some([1, 2, 3].map(|quarter| spell(known[(last * quarter + 2) / 4])).join(", "))
}

fn most_changed_value(column: &TableColumn, sides: &[Range<usize>; 2]) -> Option<String> {
    let mut counts = BTreeMap::<_, [usize; 2]>::new();
    for (side, rows) in sides.iter().enumerate() {
        let cells = rows.clone().filter_map(|row| column.spelled(row));
        cells.for_each(|cell| counts.entry(cell).or_default()[side] += 1);
    }
    let sizes = [sides[0].len(), sides[1].len()];
    let change = |[old, new]: [usize; 2]| (old * sizes[1]).abs_diff(new * sizes[0]);
    let (value, counts) = counts.into_iter().max_by_key(|entry| change(entry.1))?;
    let [old, new] = [0, 1].map(|side| percent(counts[side] as f64 / sizes[side] as f64));
    let name = shortened(&value, LONGEST_NAME);
    Some(format!("{name:?} {old} → {new}"))
}

fn mean(rows: Range<usize>, measure: impl Fn(usize) -> usize) -> f64 {
    rows.clone().map(measure).sum::<usize>() as f64 / rows.len() as f64
}

fn percent(share: f64) -> String {
    format!("{:.1}%", 100.0 * share)
}
