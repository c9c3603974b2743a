//! Guessing what a column is from its name and cells.

use super::Role;
use super::molecules::are_smiles;
use crate::data::{Values, loose_key};
use crate::{Alphabet, GapWeights, Kernel, Strings, TableColumn};

/// With fewer rows than this, a column whose values all differ need not be an identifier.
const FEWEST_ROWS_TO_JUDGE: usize = 20;
/// The cells that are read to tell text from sequences.
const CELLS_SAMPLED: usize = 2000;
/// Up to this many letters in all, the gapped and mismatch kernels train in seconds.
const MOST_LETTERS_FOR_GAPPED: usize = 500_000;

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

pub(super) fn sampled(cells: &Strings) -> impl Iterator<Item = &str> + Clone {
    cells.iter().step_by(cells.rows().div_ceil(CELLS_SAMPLED).max(1))
}

fn mean_of(cells: &Strings, measure: impl Fn(&str) -> usize) -> f64 {
    sampled(cells).map(measure).sum::<usize>() as f64 / sampled(cells).count().max(1) as f64
}

pub(super) fn mean_length(cells: &Strings) -> f64 {
    mean_of(cells, str::len)
}

/// Whether the cells are sentences or sequences, and not names.
fn is_writing(cells: &Strings) -> bool {
    let words = mean_of(cells, |cell| cell.split_whitespace().count());
    // Chinese, Japanese and Thai have no spaces between words.
    let unspaced = mean_of(cells, |cell| cell.chars().filter(|&c| c >= '\u{e00}').count());
    words >= 3.0 || unspaced >= 8.0 || alphabet(cells) != Alphabet::Text
}

fn alphabet(cells: &Strings) -> Alphabet {
    let length = mean_length(cells);
    let share = |letters: &[u8]| {
        let known = |byte: &u8| letters.contains(&byte.to_ascii_uppercase());
        mean_of(cells, |cell| cell.bytes().filter(known).count()) / length
    };
    if length >= 6.0 && share(b"ACGTUN-") >= 0.95 {
        Alphabet::Dna
    } else if length >= 8.0 && share(b"ACDEFGHIKLMNPQRSTVWYX-*") >= 0.98 {
        Alphabet::Protein
    } else {
        Alphabet::Text
    }
}

/// A kernel that suits these distinct strings.
pub(crate) fn string_kernel(cells: &Strings) -> Kernel {
    if are_smiles(cells) {
        return Kernel::molecule(2);
    }
    let (alphabet, length) = (alphabet(cells), mean_length(cells));
    let is_small = length * cells.rows() as f64 <= MOST_LETTERS_FOR_GAPPED as f64;
    let kernel = match alphabet {
        Alphabet::Dna | Alphabet::Protein if are_aligned(cells) => {
            Kernel::weighted_degree(3, alphabet)
        }
        Alphabet::Dna if length < 30.0 => Kernel::spectrum_range(1, 4, alphabet),
        Alphabet::Dna if is_small => {
            Kernel::gapped(10, 6, 4, GapWeights::Count, Alphabet::DnaBothStrands)
        }
        Alphabet::Dna => Kernel::spectrum(6, Alphabet::DnaBothStrands),
        Alphabet::Protein if is_small && length >= 30.0 => Kernel::mismatch(5, 1, alphabet),
        Alphabet::Protein => Kernel::spectrum_range(1, 3, alphabet),
        _ if mean_of(cells, |cell| cell.chars().count()) < 20.0 => {
            Kernel::spectrum_range(1, 3, alphabet)
        }
        _ => Kernel::spectrum_range(3, 5, alphabet),
    };
    kernel.normalized()
}

/// Whether sequences seem aligned: they have one length, and at some position a letter is much
/// more common than it is overall.
fn are_aligned(cells: &Strings) -> bool {
    let length = cells.row(0).len();
    if length > 10_000 || cells.iter().any(|cell| cell.len() != length || !cell.is_ascii()) {
        return false;
    }
    let rows = sampled(cells).count() as f64;
    let (mut at_position, mut overall) = (vec![[0.0; 32]; length], [0.0; 32]);
    for cell in sampled(cells) {
        for (shares, byte) in at_position.iter_mut().zip(cell.bytes()) {
            // The low five bits tell letters apart, whatever their case.
            shares[usize::from(byte & 31)] += 1.0 / rows;
            overall[usize::from(byte & 31)] += 1.0 / (rows * length as f64);
        }
    }
    let by_chance = 2.0 / rows.sqrt();
    let stands_out = |shares: &[f64; 32]| {
        shares.iter().zip(overall).any(|(here, anywhere)| here - anywhere > 0.15 + by_chance)
    };
    // The first position does not count, since nearly all proteins begin with M.
    at_position.iter().skip(1).any(stands_out)
}
