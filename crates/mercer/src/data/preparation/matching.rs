//! Finding the training file's columns, categories and labels in a later file.

use std::cell::OnceCell;
use std::collections::HashMap;

use super::{Findings, Input, InputColumn, Preparation, Reason, Step};
use crate::data::loose_key;
use crate::words::quoted;
use crate::{Error, Result, Table};

/// Column names, categories or labels, which can be found even if spelled a little differently.
pub struct Vocabulary<'a> {
    exact: HashMap<&'a str, usize>,
    /// `None` where two words share a key, so that neither can be meant.
    loose: OnceCell<HashMap<String, Option<usize>>>,
}

impl<'a> Vocabulary<'a> {
    /// The words, in order.
    pub fn new(words: impl IntoIterator<Item = &'a str>) -> Self {
        Self { exact: words.into_iter().zip(0..).collect(), loose: OnceCell::new() }
    }

    /// The pairs among distinct `words` that [`Vocabulary::find`] could take for one another.
    pub fn lookalikes(words: impl IntoIterator<Item = &'a str>) -> Vec<(&'a str, &'a str)> {
        let mut first_of = HashMap::new();
        let pair = |word| (*first_of.entry(key(word)).or_insert(word), word);
        words.into_iter().map(pair).filter(|(first, word)| first != word).collect()
    }

    /// The position of `word`, or else of the only word that differs from it just in case, spacing,
    /// a final full stop or the way that a number is written.
    pub fn find(&self, word: &str) -> Option<usize> {
        let loose = || {
            let mut keys = HashMap::new();
            for (word, &at) in &self.exact {
                keys.entry(key(word)).and_modify(|shared| *shared = None).or_insert(Some(at));
            }
            keys
        };
        self.exact.get(word).copied().or_else(|| *self.loose.get_or_init(loose).get(&key(word))?)
    }
}

fn key(word: &str) -> String {
    let key = loose_key(word);
    // Past 15 digits, different whole numbers can be one double.
    match key.parse::<f64>() {
        Ok(number) if number.abs() < 1e15 => (number + 0.0).to_string(),
        _ => key.strip_suffix('.').unwrap_or(&key).into(),
    }
}

impl Preparation {
    /// For each of [`Preparation::columns`], its position in `table`. All that are used have one.
    #[doc(hidden)]
    pub fn locate(&self, table: &Table, findings: &mut Findings) -> Result<Vec<Option<usize>>> {
        let Input::Table { columns, has_header } = self.input() else { return Ok(Vec::new()) };
        if *has_header && table.has_header() {
            return by_name(columns, table);
        }
        findings.matched_by_position |= *has_header != table.has_header();
        by_position(columns, table)
    }

    /// The positions of the targets among [`Preparation::columns`].
    #[doc(hidden)]
    pub fn target_columns(&self) -> Vec<usize> {
        let is_target = |at: &usize| self.columns()[*at].step == Step::LeftOut(Reason::Target);
        (0..self.columns().len()).filter(is_target).collect()
    }
}

fn by_name(columns: &[InputColumn], table: &Table) -> Result<Vec<Option<usize>>> {
    let theirs = || table.columns().iter().map(|column| column.name());
    let ours = || columns.iter().map(|column| column.name.as_str());
    let (in_table, in_model) = (Vocabulary::new(theirs()), Vocabulary::new(ours()));
    // The match must hold both ways, or the table's `Mass` would serve for `Mass` and `mass`.
    let has_other_spellings = theirs().any(|name| !in_model.exact.contains_key(name));
    let place = |(at, name)| {
        let found = if has_other_spellings {
            in_table.find(name)
        } else {
            in_table.exact.get(name).copied()
        };
        found.filter(|&found| in_model.find(table.columns()[found].name()) == Some(at))
    };
    let places: Vec<_> = ours().enumerate().map(place).collect();
    let lost = columns.iter().zip(&places).filter(|(c, place)| c.step.is_used() && place.is_none());
    let lost = quoted(lost.map(|(column, _)| &column.name));
    if lost.is_empty() {
        return Ok(places);
    }
    Err(Error::Data(format!(
        "{} has no column {lost}, which the model was trained on; its columns are {}; add or \
         rename what is missing",
        table.source(),
        quoted(theirs())
    )))
}

/// The table has all the training columns, or all but the target, or only those that are used.
fn by_position(columns: &[InputColumn], table: &Table) -> Result<Vec<Option<usize>>> {
    let selections: [fn(&Step) -> bool; 4] = [
        |_| true,
        |step| *step != Step::LeftOut(Reason::Target),
        |step| !matches!(step, Step::LeftOut(Reason::Target | Reason::Weights)),
        Step::is_used,
    ];
    let count = |has: fn(&Step) -> bool| columns.iter().filter(|column| has(&column.step)).count();
    let found = table.columns().len();
    let Some(has) = selections.into_iter().find(|&has| count(has) == found) else {
        let (all, inputs) = (columns.len(), count(selections[1]));
        let with_target =
            if all > inputs { format!(", or {all} with the target") } else { "".into() };
        return Err(Error::Data(format!(
            "{} has {found} columns, and the model was trained on {inputs}{with_target}; give it \
             the same columns in the same order",
            table.source()
        )));
    };
    let mut next = 0..;
    Ok(columns.iter().map(|column| has(&column.step).then(|| next.next()).flatten()).collect())
}
