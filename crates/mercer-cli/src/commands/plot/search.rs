//! Cross-validated scores on a grid around a model's own settings.

use anyhow::{Result, bail};
use mercer::internal::{ClassicKernel, Parameter, Scale, learner};
use mercer::{Folds, Labels, Matrix, Metric, Model, Target};
use mercer_plot::{Picture, Trial};

use crate::input::Batch;
use crate::session::Session;
use crate::text::rounded;

const FACTORS: [f64; 5] = [1.0 / 16.0, 0.25, 1.0, 4.0, 16.0];
/// A share cannot be multiplied as freely, so it takes fixed values.
const SHARES: [f64; 5] = [0.05, 0.1, 0.2, 0.4, 0.6];
const FOLDS: usize = 5;

pub(super) fn around(model: &Model, batch: &Batch, session: &Session) -> Result<Picture> {
    let target = as_trained(model, &batch.truth)?;
    let (strengths, gammas) = (strengths(model), gammas(model));
    if strengths.len() * gammas.len() == 1 {
        bail!(
            "this model has no C, nu, alpha or gamma to vary; choose a grid with `mercer tune --plot`"
        );
    }
    let mut parameters = model.record().parameters.clone();
    parameters.remove("probability");
    let (mut learners, mut settings) = (Vec::new(), Vec::new());
    for (&strength, &gamma) in strengths.iter().flat_map(|s| gammas.iter().map(move |g| (s, g))) {
        parameters.extend(strength.map(|(name, value)| (name.into(), Parameter::Number(value))));
        let kernel = model.kernel().with_parameters(gamma.as_slice())?;
        let (classify, options) = (!model.classes().is_empty(), session.options(false));
        learners.push(learner(model.learner(), kernel, &parameters, classify, options)?);
        let spelled =
            strength.into_iter().chain(gamma).map(|(name, value)| (name.into(), rounded(value, 4)));
        settings.push(spelled.collect());
    }
    let (rows, options) = (batch.samples.rows(), session.options(false));
    let metric = if model.classes().is_empty() { Metric::R2 } else { Metric::Accuracy };
    let folds = Folds::for_target(&target, rows, FOLDS.min(rows), session.seed)?;
    let scores =
        mercer::cross_validate(&learners, &batch.samples, &target, None, &folds, metric, &options)?;
    let trial = |(settings, scores): (_, mercer::Result<mercer::Scores>)| Trial {
        settings,
        score: scores.map_or(f64::NAN, |scores| scores.mean()),
        round: 0,
    };
    let trials: Vec<_> = settings.into_iter().zip(scores).map(trial).collect();
    Ok(mercer_plot::search(&trials, &metric.to_string(), metric.higher_is_better())?)
}

/// The true values as the model's learner saw them.
fn as_trained(model: &Model, truth: &Target) -> Result<Target> {
    let scales = model.preparation().map_or(&[][..], |preparation| preparation.targets());
    Ok(match truth {
        _ if !model.task().needs_target() => {
            bail!("a {} model has no target to score a search by", model.learner())
        }
        Target::Classes(labels) => {
            Target::Classes(Labels::from_indices(model.classes().into(), labels.indices().into())?)
        }
        Target::Values(values) if !scales.is_empty() => {
            let scaled = values
                .to_vec()
                .into_iter()
                .zip(scales.iter().cycle())
                .map(|(y, scale)| scale.apply(y));
            Target::Values(Matrix::dense(values.rows(), values.columns(), scaled.collect())?)
        }
        other => other.clone(),
    })
}

/// The values to try for a parameter, or one `None` if the model lacks it.
type Values = Vec<Option<(&'static str, f64)>>;

fn strengths(model: &Model) -> Values {
    let about = model.learner().about(model.task());
    let Some((spec, range)) = about.and_then(|about| about.strength()) else { return vec![None] };
    let own = model.record().number(spec.name).filter(|value| value.is_normal()).unwrap_or(1.0);
    let values = match range.scale {
        Scale::Odds => SHARES,
        Scale::AgainstKernel | Scale::WithKernel => FACTORS.map(|factor| factor * own),
    };
    values.map(|value| Some((spec.name, value))).into()
}

fn gammas(model: &Model) -> Values {
    use ClassicKernel::{Polynomial, Rbf, Sigmoid};
    match ClassicKernel::of(model.kernel()) {
        Some(Rbf { gamma } | Polynomial { gamma, .. } | Sigmoid { gamma, .. }) => {
            FACTORS.map(|factor| Some(("gamma", factor * gamma))).into()
        }
        _ => vec![None],
    }
}
