//! Class weights as parameters of a grid.

use super::tuner::grid_error;
use crate::data::Vocabulary;
use crate::words::listed;
use crate::{ClassWeights, Label, Learner, Result, Target};

const WEIGHT: &str = "class_weight";
const BALANCE: &str = "class_balance";

/// Whether a parameter of a grid is about the class weights.
pub(super) fn is_named(name: &str) -> bool {
    name == BALANCE || name.split('.').next() == Some(WEIGHT)
}

/// Checks those axes of `grid` that are about the class weights.
pub(super) fn check(learner: &Learner, grid: &[(String, Vec<f64>)], target: &Target) -> Result<()> {
    let axes: Vec<_> = grid.iter().filter(|axis| is_named(&axis.0)).collect();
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
pub(super) fn set(learner: &mut Learner, setting: &[(&str, f64)], target: &Target) -> Result<()> {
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
