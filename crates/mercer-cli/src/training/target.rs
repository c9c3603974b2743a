//! From the target's column to what is learned.

use std::collections::HashSet;

use anyhow::{Result, bail};
use mercer::internal::{Role, Values, Vocabulary, numbers_of};
use mercer::{Label, LearnerKind, Matrix, Table, TableColumn, Target};

use crate::Session;
use crate::failure::usage;
use crate::text::{counted, grouped, listed};

/// A target of more whole numbers than this is a quantity, unless the learner says otherwise.
const MOST_NUMBERED_CLASSES: usize = 30;
/// More whole numbers than this are a quantity even to a learner that fits each pair of classes.
const MOST_CLASSES_IN_PAIRS: usize = 2000;
/// The mean length, in bytes, past which a few rows' texts are no labels.
const LONGEST_LABELS: usize = 20;

/// What is to be learned, and by which learner.
pub(crate) struct Goal {
    pub(crate) learner: LearnerKind,
    /// Why that learner, if the user left it open.
    pub(crate) reason: Option<&'static str>,
    /// In the file's own units.
    pub(crate) target: Target,
}

impl Goal {
    /// The goal that `columns` of `table` set, which have no gaps. `role` is their `--type`.
    pub(super) fn new(
        table: &Table,
        columns: &[usize],
        role: Option<Role>,
        learner: Option<LearnerKind>,
    ) -> Result<Self> {
        let columns: Vec<_> = columns.iter().map(|&at| &table.columns()[at]).collect();
        if learner == Some(LearnerKind::OneClass) {
            return Ok(Self { learner: LearnerKind::OneClass, reason: None, target: Target::None });
        }
        if columns.len() > 1 && learner != Some(LearnerKind::Ridge) {
            return Err(usage("only --learner ridge takes several targets; add it, or name one"));
        }
        let (seems_classes, reason) = match (role, columns[0].as_numbers()) {
            (Some(Role::Number), _) => (false, "the target is a number"),
            (_, None) => (true, "the target is text"),
            (_, Some(values)) if are_few_and_whole(values) => {
                (true, "the target is a few whole numbers")
            }
            _ => (false, "the target is a quantity"),
        };
        let classify = match learner {
            None | Some(LearnerKind::Ridge) => seems_classes && columns.len() == 1,
            Some(LearnerKind::Svr | LearnerKind::NuSvr | LearnerKind::LinearSvr) => false,
            Some(_) => true,
        };
        let target = if classify {
            if role.is_none() {
                check_classes(table, columns[0], learner)?;
            }
            Target::Classes(columns[0].to_labels())
        } else {
            Target::Values(quantities(table, &columns)?)
        };
        Ok(Self {
            learner: learner.unwrap_or(if classify { LearnerKind::Svc } else { LearnerKind::Svr }),
            reason: learner.is_none().then_some(reason),
            target,
        })
    }

    /// Makes `label` the class that high scores mean.
    pub(super) fn set_positive(&mut self, label: &str) -> Result<()> {
        let Target::Classes(labels) = &mut self.target else {
            return Err(usage(format!("--positive names a class, and {} has none", self.learner)));
        };
        let names: Vec<_> = labels.classes().iter().map(Label::to_string).collect();
        let found = Vocabulary::new(names.iter().map(String::as_str)).find(label);
        *labels = labels.clone().with_positive(found.map_or(label, |at| &names[at]))?;
        Ok(())
    }

    pub(super) fn warn_of_lookalikes(&self, session: &Session) {
        let Target::Classes(labels) = &self.target else { return };
        let names: Vec<_> = labels.classes().iter().map(Label::to_string).collect();
        let lookalikes = Vocabulary::lookalikes(names.iter().map(String::as_str));
        let lookalikes = lookalikes.into_iter().map(|(a, b)| format!("{a:?} and {b:?}"));
        let pairs = listed(lookalikes, 5);
        if !pairs.is_empty() {
            session.warn(format_args!(
                "the labels {pairs} differ only in case, spacing or a full stop, and are kept as \
                 different classes; spell them alike if they are one"
            ));
        }
    }
}

/// Whether, of a table's only two columns, `label` is the class of `text`.
pub(super) fn is_label_of(label: &TableColumn, text: &TableColumn) -> bool {
    let Values::Text { distinct, codes } = text.values() else { return false };
    // A few short texts could be classes too, but not if they hardly repeat and the labels do.
    let labels_repeat_more = || {
        let labels: HashSet<_> = (0..label.rows()).map(|row| label.spelled(row)).collect();
        4 * distinct.rows() > 3 * codes.len() && labels.len() < distinct.rows()
    };
    !is_too_varied_for_classes(label) && (is_too_varied_for_classes(text) || labels_repeat_more())
}

/// Whether most rows have a text of their own, as messages and sequences do and classes do not.
fn is_too_varied_for_classes(column: &TableColumn) -> bool {
    let Values::Text { distinct, codes } = column.values() else { return false };
    let is_long =
        || distinct.iter().map(str::len).sum::<usize>() > LONGEST_LABELS * distinct.rows();
    2 * distinct.rows() > codes.len() && (distinct.rows() > MOST_NUMBERED_CLASSES || is_long())
}

fn are_few_and_whole(values: &[f64]) -> bool {
    let mut seen = HashSet::new();
    values.iter().all(|value| {
        seen.insert((value + 0.0).to_bits());
        value.fract() == 0.0 && seen.len() <= MOST_NUMBERED_CLASSES
    })
}

/// Refuses a column whose many values are a quantity or a text, and would take an age as classes.
fn check_classes(table: &Table, column: &TableColumn, learner: Option<LearnerKind>) -> Result<()> {
    let (text, name) = (column.to_text(), column.name());
    let Values::Text { distinct, .. } = text.values() else { unreachable!("it was made text") };
    let in_pairs = !matches!(learner, Some(LearnerKind::LinearSvc | LearnerKind::Ridge));
    let is_quantity = column.as_numbers().is_some_and(|values| {
        (in_pairs && distinct.rows() > MOST_CLASSES_IN_PAIRS)
            || values.iter().any(|value| value.fract() != 0.0)
    });
    if distinct.rows() > MOST_NUMBERED_CLASSES && (is_quantity || is_too_varied_for_classes(&text))
    {
        bail!(
            "the target {name:?} of {} has {} different values in {}, too many for classes; name \
             another column with --target, use --learner svr for a quantity, or insist with --type \
             {name:?}=category",
            table.source(),
            grouped(distinct.rows()),
            counted(column.rows(), "row")
        );
    }
    Ok(())
}

fn quantities(table: &Table, columns: &[&TableColumn]) -> Result<Matrix> {
    let values = columns.iter().map(|column| numbers_of(table, column, false));
    let values = values.collect::<mercer::Result<Vec<_>>>()?;
    let by_row = (0..table.rows()).flat_map(|row| values.iter().map(move |column| column[row]));
    Ok(Matrix::dense(table.rows(), columns.len(), by_row.collect())?)
}
