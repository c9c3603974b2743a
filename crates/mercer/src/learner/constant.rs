//! The model of a fit whose time ran out before it had learned anything of the rows' columns.

use super::one_vs_one::{balance, check_pairs_fit, pairs_of};
use super::svm::guess_calibration;
use super::{Fitted, Training};
use crate::model::{Head, Parameter, Scheme, Task};
use crate::{Error, Labels, Report, Result, Status, Target};

const NOTICE: &str = "the time limit came before the first step of the fit, so the model predicts \
    the same for every row; allow more time";

/// The commonest class, or the mean of each target, or that every row is ordinary.
pub(super) fn fit(data: &Training) -> Result<Fitted> {
    let (head, intercepts) = match data.target {
        Target::Classes(labels) => classifier(data, labels)?,
        Target::Values(_) => {
            (Head::regress(), data.target.columns()?.iter().map(|y| mean(data, y)).collect())
        }
        Target::None if data.settings.about.task == Task::Embed => {
            let problem = "the time limit came before any component was found; allow more time";
            return Err(Error::TimeLimit(problem.into()));
        }
        Target::None => (Head::detect(), vec![0.0]),
    };
    let functions = (vec![Vec::new(); intercepts.len()], intercepts);
    let mut fitted = Fitted::of_rows(data, functions, head, Report::of(Status::TimeLimit));
    fitted.support = fitted.support.filter(|_| data.remote.is_none());
    fitted.notices.push(NOTICE.into());
    let is_asked = data.settings.get("probability") == Some(Parameter::Flag(true));
    if is_asked || data.settings.about.always_has_probabilities {
        guess_calibration(&mut fitted)?;
    }
    Ok(fitted)
}

fn classifier(data: &Training, labels: &Labels) -> Result<(Head, Vec<f64>)> {
    let (classes, mut totals) = (labels.classes().to_vec(), vec![0.0; labels.classes().len()]);
    labels.indices().iter().zip(&data.weights).for_each(|(&class, w)| totals[class as usize] += w);
    if data.settings.about.fits_pairs {
        check_pairs_fit(totals.len())?;
        let intercepts = pairs_of(totals.len()).map(|[i, j]| balance(totals[i], totals[j]));
        return Ok((Head::vote(classes, Scheme::OneVsOne), intercepts.collect()));
    }
    let all: f64 = totals.iter().sum();
    let own = labels.against_the_rest().map(|class| totals[class as usize]);
    Ok((Head::vote(classes, Scheme::OneVsRest), own.map(|own| balance(all - own, own)).collect()))
}

fn mean(data: &Training, y: &[f64]) -> f64 {
    if data.settings.get("fit_intercept") == Some(Parameter::Flag(false)) {
        return 0.0;
    }
    let total: f64 = data.weights.iter().sum();
    y.iter().zip(&data.weights).map(|(y, weight)| y * (weight / total)).sum()
}
