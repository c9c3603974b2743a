//! A model in a few lines, for a person.

use std::collections::{BTreeSet, HashSet};
use std::fmt;

use mercer::internal::{Added, BasisKind, Input, InputColumn, Parameter, Reason, Spec, Step, Task};
use mercer::{Kernel, Model, Status};

use super::{learned, posterior};
use crate::model::target_names;
use crate::text::{aligned, counted, grouped, listed, rounded, with_short_numbers};

/// The parameters that shape a model. The others only steer its solver.
const MAIN_PARAMETERS: [&str; 7] = ["C", "nu", "epsilon", "alpha", "loss", "penalty", "landmarks"];
const NAMES_SHOWN: usize = 6;

/// Lines of a heading and some text.
#[derive(Default)]
pub(crate) struct Summary(Vec<Vec<String>>);

impl Summary {
    pub(crate) fn add(&mut self, heading: &str, text: impl Into<String>) {
        self.0.push(vec![heading.into(), text.into()]);
    }

    /// Adds what there is to say of `model`. `reason` is why its learner was chosen.
    pub(crate) fn add_model(&mut self, model: &Model, reason: Option<&str>) {
        self.add("target", target(model));
        for (at, line) in columns(model).into_iter().enumerate() {
            self.add(if at == 0 { "columns" } else { "" }, line);
        }
        let mut learner = model.learner().to_string();
        learner.extend(reason.map(|reason| format!(" (chosen as {reason})")));
        for name in MAIN_PARAMETERS {
            let value = model.record().parameters.get(name);
            // A Gaussian process's default only guards against rounding.
            let value = value.filter(|&value| {
                model.posterior().is_err()
                    || model.learner().parameter(name).and_then(Spec::default).as_ref()
                        != Some(value)
            });
            learner.extend(value.map(|value| format!(", {name} = {}", spelled(value))));
        }
        self.add("learner", learner);
        if let Some(weights) = class_weights(model) {
            self.add("weights", weights);
        }
        self.add("kernel", kernel(model));
        let lines = model.posterior().into_iter().flat_map(|found| posterior::lines(model, found));
        lines.for_each(|(heading, text)| self.add(heading, text));
        self.add("model", size(model));
        if let Some(shares) = model.variance_shares() {
            let percent = |share: &f64| format!("{}%", rounded(100.0 * share, 3));
            let (each, all) = (listed(shares.iter().map(percent), 10), shares.iter().sum());
            self.add("variance", format!("{each}; together {}", percent(&all)));
        }
        if let Some(fit) = fit(model) {
            self.add("fit", fit);
        }
        let lines = model.learned().into_iter().flat_map(|found| learned::lines(model, found));
        lines.for_each(|(heading, text)| self.add(heading, text));
        if let (Some(threshold), [_, high]) = (model.threshold(), model.classes()) {
            self.add(
                "threshold",
                format!(
                    "predicts {high} when its probability is at least {}",
                    rounded(threshold, 4)
                ),
            );
        }
        if let Some(intervals) = &model.parts().intervals {
            let rows = counted(intervals.errors[0].scores.len(), "held-out row");
            self.add("intervals", format!("from the errors on {rows}"));
        }
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&aligned(&self.0, 2))
    }
}

fn target(model: &Model) -> String {
    let what = match (model.task(), model.classes()) {
        (Task::Detect, _) => return "none; 1 marks an ordinary row and -1 an outlier".into(),
        (Task::Embed, _) if target_names(model).is_empty() => return "none".into(),
        (Task::Embed, _) => "left out of the fit, and used to mark rows in pictures".into(),
        (Task::Regress, _) if model.preparation().is_some_and(|p| !p.targets().is_empty()) => {
            "regression, standardised for the fit and predicted in its own units".into()
        }
        (Task::Regress, _) => "regression".into(),
        (_, [low, high]) => format!("2 classes ({low}, {high}); high scores mean {high}"),
        (_, classes) => {
            format!("{} classes ({})", grouped(classes.len()), listed(classes, NAMES_SHOWN))
        }
    };
    match listed(target_names(model), NAMES_SHOWN) {
        names if names.is_empty() => what,
        names => format!("{names}: {what}"),
    }
}

fn columns(model: &Model) -> Vec<String> {
    let basis = model.support_vectors();
    let Some(preparation) = model.preparation() else {
        let mut kinds = basis.shape().other_kinds();
        kinds.insert(0, ("number", basis.numbers().columns()));
        let kinds =
            kinds.into_iter().filter(|kind| kind.1 > 0).map(|(noun, count)| counted(count, noun));
        return vec![format!("{}, as given", listed(kinds, NAMES_SHOWN))];
    };
    let scaled = preparation.scaling();
    if let Input::Indexed(indexed) = preparation.input() {
        return vec![format!(
            "{} counted from {}, {scaled}",
            counted(indexed.width, "feature"),
            indexed.base
        )];
    }
    let group = |belongs: &dyn Fn(&Step) -> bool, words: &dyn Fn(usize, usize) -> String| {
        let members = || preparation.columns().iter().filter(|column| belongs(&column.step));
        let (count, width) = (members().count(), members().map(|column| column.step.width()).sum());
        let names = listed(members().map(|column| &column.name), NAMES_SHOWN);
        (count > 0).then(|| format!("{}: {names}", words(count, width)))
    };
    let is_unused = |step: &Step| matches!(step, Step::LeftOut(why) if ![Reason::Target, Reason::Weights].contains(why));
    let is_number = |step: &Step| matches!(step, Step::Number { .. });
    // Dates never go through a curve.
    let is_set_apart =
        |step: &Step| scaled.has_curves() && matches!(step, Step::Number { is_date: true, .. });
    let texts = model.kernel().texts_are_read_as();
    let block_of =
        |step: &Step| if let Step::Block(kind) = step { Some(kind.name()) } else { None };
    let blocks =
        BTreeSet::from_iter(preparation.columns().iter().filter_map(|c| block_of(&c.step)));
    let groups = [
        group(&|step| is_number(step) && !is_set_apart(step), &|count, _| {
            format!("{} {scaled}", grouped(count))
        }),
        group(&is_set_apart, &|count, _| format!("{} standardised", grouped(count))),
        group(&|step| is_number(step) && step.width() > 1, &|count, width| {
            let added = counted(width - count, "column");
            format!("{added} added for {}", purpose_of_added(preparation.columns()))
        }),
        group(&|step| matches!(step, Step::Category(_)), &|count, width| {
            format!("{} one-hot encoded as {}", grouped(count), counted(width, "column"))
        }),
        group(&|step| *step == Step::Text, &|count, _| format!("{count} compared as {texts}")),
        group(&|step| block_of(step).is_some(), &|count, _| {
            format!("{count} compared as {}", listed(&blocks, NAMES_SHOWN))
        }),
        group(&|step| *step == Step::LeftOut(Reason::Weights), &|_, _| "row weights".into()),
        group(&is_unused, &|count, _| format!("{} left out", grouped(count))),
    ];
    groups.into_iter().flatten().collect()
}

/// What the columns that were derived from numbers and dates are for.
fn purpose_of_added(columns: &[InputColumn]) -> &'static str {
    let added = columns.iter().flat_map(|column| match &column.step {
        Step::Number { added, .. } => &added[..],
        _ => &[],
    });
    match [true, false].map(|missing| added.clone().any(|a| (*a == Added::Missing) == missing)) {
        [true, true] => "missing values and calendar cycles",
        [true, false] => "missing values",
        _ => "calendar cycles",
    }
}

/// How much each class counts, unless they all count once.
fn class_weights(model: &Model) -> Option<String> {
    let Parameter::PerClass(weights) = model.record().parameters.get("class_weight")? else {
        return None;
    };
    let each = model.classes().iter().zip(weights);
    let each = each.map(|(class, &weight)| format!("{class} = {}", rounded(weight, 3)));
    weights.iter().any(|&weight| weight != 1.0).then(|| listed(each, NAMES_SHOWN))
}

fn kernel(model: &Model) -> String {
    match (model.learned(), model.posterior()) {
        (Some(_), _) => "learned from the data; --json gives its expression".into(),
        (_, Ok(_)) if model.classes().len() > 2 => {
            "one for each decision function; --json gives their sum".into()
        }
        // An optimiser chose these numbers, and their later digits mean nothing.
        (_, Ok(_)) => with_short_numbers(&model.kernel().outline(), 3),
        _ => brief(model.kernel()),
    }
}

/// A γ that the data chose has 17 digits, of which a person needs few.
pub(super) fn brief(kernel: &Kernel) -> String {
    with_short_numbers(&kernel.outline(), 6)
}

fn size(model: &Model) -> String {
    let rows = model.support_vectors().rows();
    let size = match model.basis_kind() {
        _ if model.task() == Task::Embed => {
            let components = counted(model.intercepts().len(), "component");
            format!("{components}, from {}", counted(rows, "row"))
        }
        BasisKind::Weights => counted(rows, "weight vector"),
        BasisKind::Landmarks => format!("approximate, on {}", counted(rows, "landmark")),
        BasisKind::SupportVectors => counted(rows, "support vector"),
        BasisKind::TrainingRows => {
            // Each term of a sum has its own copy of a row.
            let distinct = model.support().map(|all| HashSet::<&u32>::from_iter(all).len());
            format!("keeps {}", counted(distinct.unwrap_or(rows), "training row"))
        }
    };
    if model.has_probabilities() { size + ", with probabilities" } else { size }
}

/// A LIBSVM model says nothing of its fit.
pub(super) fn has_report(model: &Model) -> bool {
    *model.report() != mercer::Report::default()
}

fn fit(model: &Model) -> Option<String> {
    let report = Some(model.report()).filter(|_| has_report(model))?;
    let ending = match report.status {
        Status::Converged => "converged in",
        Status::TimeLimit => "not converged: stopped at the time limit after",
        Status::IterationLimit => "not converged: stopped at the iteration limit after",
        _ => "not converged: stalled after",
    };
    let mut line = format!("{ending} {} s", rounded(report.seconds, 2));
    line.extend(report.objective.map(|objective| format!(", objective {}", rounded(objective, 7))));
    line.extend(report.duality_gap.map(|gap| format!(", duality gap {}", rounded(gap, 2))));
    Some(line)
}

pub(super) fn spelled(parameter: &Parameter) -> String {
    match parameter {
        Parameter::Flag(on) => on.to_string(),
        Parameter::Count(count) => count.to_string(),
        Parameter::Number(value) => rounded(*value, 6),
        Parameter::Choice(name) => name.clone(),
        Parameter::PerClass(values) => {
            format!("[{}]", listed(values.iter().map(|&v| rounded(v, 3)), NAMES_SHOWN))
        }
    }
}
