//! The parameters that a search can name: the learner's, its kernel's and the class weights.

use crate::data::Vocabulary;
use crate::learner::Search;
use crate::model::Parameter;
use crate::words::{grouped, listed};
use crate::{ClassWeights, Error, Label, Learner, Result, Target};

/// A larger grid is more likely a mistake than a wish, and would not end.
const MOST_CANDIDATES: usize = 20_000;

const WEIGHT: &str = "class_weight";
const BALANCE: &str = "class_balance";

/// Refuses a grid with a wrong name or list of values, before any fit.
pub(super) fn check(learner: &Learner, grid: &[(String, Vec<f64>)], target: &Target) -> Result<()> {
    check_weights(learner, grid, target)?;
    let (kind, kernel) = (learner.about().kind, learner.kernel());
    for (at, (name, values)) in grid.iter().enumerate() {
        let problem = if grid[..at].iter().any(|earlier| earlier.0 == *name) {
            format!("names {name} twice; list all its values at once")
        } else if !is_own(learner, name) && !names_weights(name) && !kernel.has_parameter(name) {
            let own: String = searchable(learner).map(|own| format!("{own}, ")).collect();
            format!(
                "names {name}, which neither {kind} nor {kernel} has; name {own}or a parameter \
                 of the kernel, which has {}",
                kernel.list_parameter_paths()
            )
        } else if values.is_empty() || values.iter().any(|value| value.is_nan()) {
            format!("must list one or more numbers for {name}, not {values:?}")
        } else {
            continue;
        };
        return Err(grid_error(problem));
    }
    let combinations: f64 = grid.iter().map(|(_, values)| values.len() as f64).product();
    if combinations > MOST_CANDIDATES as f64 {
        let most = grouped(MOST_CANDIDATES);
        return Err(grid_error(format!("lists more than {most} combinations; give fewer values")));
    }
    Ok(())
}

/// A grid sets a parameter of the kernel even where the kernel gives it a value.
pub(super) fn set_listed(
    learner: &Learner,
    setting: &[(&str, f64)],
    target: &Target,
) -> Result<Learner> {
    let (of_classes, others): (Vec<_>, Vec<_>) =
        setting.iter().partition(|(name, _)| names_weights(name));
    let (mut learner, of_kernel) = set_own(learner, &others)?;
    set_weights(&mut learner, &of_classes, target)?;
    let kernel = learner.kernel().with_parameters(&of_kernel);
    let refused = |error| grid_error(format!("has a value that the kernel refuses: {error}"));
    Ok(learner.with_kernel(kernel.map_err(refused)?))
}

/// The automatic search sets only those parameters that the kernel leaves to the data.
pub(super) fn set_automatic(learner: &Learner, setting: &[(&str, f64)]) -> Result<Learner> {
    let (learner, of_kernel) = set_own(learner, setting)?;
    Ok(of_kernel.into_iter().fold(learner, |learner, (name, value)| {
        let kernel = learner.kernel().with_open_value(name, value);
        learner.with_kernel(kernel)
    }))
}

/// Sets the learner's own parameters, and returns the rest, which are its kernel's.
fn set_own<'a>(
    learner: &Learner,
    setting: &[(&'a str, f64)],
) -> Result<(Learner, Vec<(&'a str, f64)>)> {
    let (own, others): (Vec<_>, Vec<_>) =
        setting.iter().partition(|(name, _)| is_own(learner, name));
    let set =
        |learner: Learner, (name, value)| learner.with_parameter(name, Parameter::Number(value));
    Ok((own.into_iter().try_fold(learner.clone(), set)?, others))
}

/// The learner's own parameters that a search may vary.
fn searchable(learner: &Learner) -> impl Iterator<Item = &'static str> {
    let specs = learner.about().parameters.iter();
    specs.filter(|spec| spec.search != Search::Never).map(|spec| spec.name)
}

fn is_own(learner: &Learner, name: &str) -> bool {
    searchable(learner).any(|own| own == name)
}

pub(super) fn grid_error(problem: String) -> Error {
    Error::Parameter { name: "grid", problem }
}

/// Whether a parameter of a grid is about the class weights.
fn names_weights(name: &str) -> bool {
    name == BALANCE || name.split('.').next() == Some(WEIGHT)
}

/// Checks those axes of `grid` that are about the class weights.
fn check_weights(learner: &Learner, grid: &[(String, Vec<f64>)], target: &Target) -> Result<()> {
    let axes: Vec<_> = grid.iter().filter(|axis| names_weights(&axis.0)).collect();
    for (name, values) in &axes {
        let largest = if name == BALANCE { 1.0 } else { f64::MAX };
        let problem = if learner.about().parameter(WEIGHT).is_none() {
            format!("names {name}, and this {} has no classes to weigh", learner.about().kind)
        } else if learner.is_given(WEIGHT) {
            format!("names {name}, and `class_weight` fixes the weights; leave one of them out")
        } else if name == BALANCE && axes.len() > 1 {
            format!("names {BALANCE}, which sets the weight of every class; leave out the others")
        } else if let Some(value) = values.iter().find(|value| !(0.0..=largest).contains(*value)) {
            let range = if name == BALANCE { "from 0 to 1" } else { "finite and 0 or more" };
            format!("lists {value} for {name}, which must be {range}")
        } else {
            continue;
        };
        return Err(grid_error(problem));
    }
    let mut weights = axes.iter().filter(|axis| axis.0 != BALANCE);
    weights.try_for_each(|axis| class_of(&axis.0, target).map(drop))
}

/// Gives `learner` the class weights that `setting` names, if it names any.
fn set_weights(learner: &mut Learner, setting: &[(&str, f64)], target: &Target) -> Result<()> {
    let of_class = |&(name, weight): &(&str, f64)| Ok((class_of(name, target)?, weight));
    *learner.class_weights_mut() = match setting {
        [] => return Ok(()),
        [(BALANCE, power)] => ClassWeights::PartlyBalanced(*power),
        each => ClassWeights::Given(each.iter().map(of_class).collect::<Result<_>>()?),
    };
    Ok(())
}

fn class_of(name: &str, target: &Target) -> Result<Label> {
    let classes = target.labels()?.classes();
    let names: Vec<String> = classes.iter().map(Label::to_string).collect();
    let found = match name.split_once('.') {
        Some((_, label)) => Vocabulary::new(names.iter().map(String::as_str)).find(label),
        None => (classes.len() == 2).then_some(1),
    };
    found.map(|at| classes[at].clone()).ok_or_else(|| {
        grid_error(format!(
            "names {name}, which is the weight of no class; name one as in {WEIGHT}.{}, where the \
             classes are {}",
            names[0],
            listed(names.iter().map(|name| format!("{name:?}")), 20)
        ))
    })
}
