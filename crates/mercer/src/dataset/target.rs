//! From the target's column to classes or numbers.

use std::collections::HashSet;

use crate::data::{Values, Vocabulary, numbers_of};
use crate::model::Task;
use crate::planning::Role;
use crate::words::{counted, grouped, listed};
use crate::{Error, Label, Learner, LearnerKind, Matrix, Result, Table, TableColumn, Target};

/// A target of more whole numbers than this is for regression, unless the learner says otherwise.
const MOST_NUMBERED_CLASSES: usize = 30;
/// A learner that fits each pair of classes would make millions of fits for more than this.
const MOST_CLASSES_IN_PAIRS: usize = 2000;
/// Texts that are longer than this on average, in bytes, and that hardly repeat are not labels.
const LONGEST_LABELS: usize = 20;

/// What is to be learned, and by which learner.
pub(super) struct Goal {
    pub(super) learner: LearnerKind,
    /// Why that learner, if the caller left it open.
    pub(super) reason: Option<&'static str>,
    /// In the table's own units.
    pub(super) target: Target,
}

impl Goal {
    /// Reads the target from `columns` of `table`, which have no missing values. `role` is what the
    /// caller said of the first.
    pub(super) fn new(
        table: &Table,
        columns: &[usize],
        role: Option<Role>,
        learner: Option<LearnerKind>,
    ) -> Result<Self> {
        if let Some(learner) = learner.filter(|&learner| !needs_target(learner)) {
            return Ok(Self { learner, reason: None, target: Target::None });
        }
        let columns: Vec<_> = columns.iter().map(|&at| &table.columns()[at]).collect();
        if columns.len() > 1 && !learner.is_some_and(takes_several_targets) {
            let able = LearnerKind::ALL.iter().filter(|&&kind| takes_several_targets(kind));
            let problem = format!(
                "names several columns, and only `learner` {} takes several targets; add it, or \
                 name one",
                able.map(|kind| kind.to_string()).collect::<Vec<_>>().join(" or ")
            );
            return Err(Error::Parameter { name: "target", problem });
        }
        let (seems_classes, reason) = match (role, columns[0].as_numbers()) {
            (Some(Role::Number), _) => (false, "the target is a number"),
            (_, None) => (true, "the target is text"),
            (_, Some(values)) if are_few_and_whole(values) => {
                (true, "the target is a few whole numbers")
            }
            (Some(Role::Category | Role::Text), _) => (true, "the target is a category"),
            _ => (false, "the target is a continuous number"),
        };
        let can = |task| learner.is_none_or(|learner| learner.about(task).is_some());
        let classify =
            can(Task::Classify) && (!can(Task::Regress) || (seems_classes && columns.len() == 1));
        let usual = if classify { LearnerKind::Svc } else { LearnerKind::Svr };
        let (reason, learner) = (learner.is_none().then_some(reason), learner.unwrap_or(usual));
        let target = if classify {
            if role.is_none() {
                check_classes(table, columns[0], learner)?;
            }
            Target::Classes(columns[0].to_labels())
        } else {
            Target::Values(numbers(table, &columns)?)
        };
        Ok(Self { learner, reason, target })
    }

    /// Refuses a learner that needs another kind of target.
    pub(super) fn check(&self, learner: &Learner) -> Result<()> {
        let task = learner.about().task;
        let (suits, read_as) = match self.target {
            Target::Classes(_) => (task == Task::Classify, "a target of classes"),
            Target::Values(_) => (task == Task::Regress, "a regression target"),
            Target::None => (!task.needs_target(), "no target"),
        };
        if suits {
            return Ok(());
        }
        let why = self.reason.map_or(String::new(), |reason| format!(" (as {reason})"));
        Err(Error::Data(format!(
            "the data set has {read_as}{why}, which does not suit this {}; name the `learner` when \
             you build the data set, or give the target a role with `treat_as`",
            learner.about().kind
        )))
    }

    /// Makes `label` the class that high scores mean.
    pub(super) fn set_positive(&mut self, label: &str) -> Result<()> {
        let Target::Classes(labels) = &mut self.target else {
            let problem = format!("names a class, and {} has none", self.learner);
            return Err(Error::Parameter { name: "positive", problem });
        };
        let names: Vec<_> = labels.classes().iter().map(Label::to_string).collect();
        let found = Vocabulary::new(names.iter().map(String::as_str)).find(label);
        *labels = labels.clone().with_positive(found.map_or(label, |at| &names[at]))?;
        Ok(())
    }

    /// Names the classes that may be one class, typed in two ways.
    pub(super) fn lookalike_warning(&self) -> Option<String> {
        let Target::Classes(labels) = &self.target else { return None };
        let names: Vec<_> = labels.classes().iter().map(Label::to_string).collect();
        let lookalikes = Vocabulary::lookalikes(names.iter().map(String::as_str));
        let pairs = listed(lookalikes.into_iter().map(|(a, b)| format!("{a:?} and {b:?}")), 5);
        (!pairs.is_empty()).then(|| {
            format!(
                "the labels {pairs} differ only in case, spacing or a full stop, and are kept as \
                 different classes; spell them alike if they are one"
            )
        })
    }
}

pub(super) fn needs_target(learner: LearnerKind) -> bool {
    learner.tasks().any(Task::needs_target)
}

fn takes_several_targets(learner: LearnerKind) -> bool {
    learner.abouts().iter().any(|about| about.takes_several_targets)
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

/// Refuses measurements or free text as classes, since the fit would be very slow and useless.
fn check_classes(table: &Table, column: &TableColumn, learner: LearnerKind) -> Result<()> {
    let (text, name) = (column.to_text(), column.name());
    let distinct = text.categories().0;
    let fits_pairs = learner.about(Task::Classify).is_some_and(|about| about.fits_pairs);
    let is_measured = column.as_numbers().is_some_and(|values| {
        (fits_pairs && distinct.rows() > MOST_CLASSES_IN_PAIRS)
            || values.iter().any(|value| value.fract() != 0.0)
    });
    if distinct.rows() > MOST_NUMBERED_CLASSES && (is_measured || is_too_varied_for_classes(&text))
    {
        return Err(Error::Data(format!(
            "the target {name:?} of {} has {} different values in {}, too many for classes; name \
             another column with `target`, use `learner` svr for regression, or insist with \
             `treat_as` {name:?}=category",
            table.source(),
            grouped(distinct.rows()),
            counted(column.rows(), "row")
        )));
    }
    Ok(())
}

fn numbers(table: &Table, columns: &[&TableColumn]) -> Result<Matrix> {
    let values = columns.iter().map(|column| numbers_of(table, column, false));
    let values = values.collect::<Result<Vec<_>>>()?;
    let by_row = (0..table.rows()).flat_map(|row| values.iter().map(move |column| column[row]));
    Matrix::dense(table.rows(), columns.len(), by_row.collect())
}
