//! Guessing what a column is from its name and cells.

use super::Role;
use super::cells::{alphabet, mean_of};
use crate::data::{Values, loose_key};
use crate::{Alphabet, Strings, TableColumn};

/// With fewer rows than this, a column whose values all differ need not be an identifier.
const FEWEST_ROWS_TO_JUDGE: usize = 20;
/// What a column seems to be.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Guess {
    Useful(Role),
    Identifier,
    Constant,
}

pub(super) fn guess(column: &TableColumn) -> Guess {
    let declared = column.declared();
    match column.values() {
        _ if declared.is_index => Guess::Identifier,
        Values::Numbers(values) | Values::Dates(values) if is_constant(values) => Guess::Constant,
        Values::Numbers(values) if identifies_rows(column.name(), values) => Guess::Identifier,
        Values::Numbers(_) => Guess::Useful(Role::Number),
        Values::Dates(_) => Guess::Useful(Role::Date),
        Values::Block(block) => Guess::Useful(Role::Block(block.kind())),
        Values::Text { distinct, codes } => {
            let filled = codes.iter().filter(|&&code| code != TableColumn::MISSING).count();
            let seldom_repeats = 2 * distinct.rows() > filled;
            // A category that is either there or blank does tell rows apart.
            if distinct.rows() + usize::from(filled < codes.len()) <= 1 {
                Guess::Constant
            } else if declared.is_category && distinct.rows() < filled {
                Guess::Useful(Role::Category)
            } else if (seldom_repeats || distinct.rows() > 500) && is_writing(distinct) {
                Guess::Useful(Role::Text)
            } else if seldom_repeats
                && (filled >= FEWEST_ROWS_TO_JUDGE || is_id_name(column.name()))
            {
                Guess::Identifier
            } else {
                Guess::Useful(Role::Category)
            }
        }
    }
}

fn is_constant(values: &[f64]) -> bool {
    let mut filled = values.iter().filter(|value| !value.is_nan());
    filled.next().is_none_or(|first| filled.all(|value| value == first))
}

/// Whether whole numbers count the rows, or are all different under a name such as `customer_id`.
fn identifies_rows(name: &str, values: &[f64]) -> bool {
    if !values.iter().all(|value| value.fract() == 0.0) {
        return false;
    }
    if is_id_name(name) {
        let mut sorted = values.to_vec();
        sorted.sort_unstable_by(f64::total_cmp);
        sorted.dedup();
        return 2 * sorted.len() > values.len();
    }
    let measures_time =
        |word| ["time", "t", "x", "step", "day", "week", "month", "year", "age"].contains(&word);
    let steps_of_one = values.windows(2).filter(|pair| pair[1] - pair[0] == 1.0).count();
    values.len() >= FEWEST_ROWS_TO_JUDGE
        && (0.0..=1.0).contains(&values[0])
        && 100 * steps_of_one >= 95 * (values.len() - 1)
        && values.iter().any(|&value| 4.0 * value >= values.len() as f64)
        && !loose_key(name).split(' ').any(measures_time)
}

fn is_id_name(name: &str) -> bool {
    let key = loose_key(name);
    let in_camel_case = |suffix| {
        name.strip_suffix(suffix).is_some_and(|start: &str| start.ends_with(char::is_lowercase))
    };
    matches!(
        key.as_str(),
        "index" | "row" | "rowid" | "rownames" | "no" | "no." | "#" | "unnamed: 0"
    ) || key.split([' ', '.', '-']).any(|word| matches!(word, "id" | "uuid"))
        || in_camel_case("Id")
        || in_camel_case("ID")
}

/// Whether the cells are sentences or sequences, and not names.
fn is_writing(cells: &Strings) -> bool {
    let words = mean_of(cells, |cell| cell.split_whitespace().count());
    // Chinese, Japanese and Thai have no spaces between words.
    let unspaced = mean_of(cells, |cell| cell.chars().filter(|&c| c >= '\u{e00}').count());
    words >= 3.0 || unspaced >= 8.0 || alphabet(cells) != Alphabet::Text
}
