//! A model that needs no settings, because it learns its own kernel.
//!
//! One or two experts each [learn a kernel](crate::solver::kernel_learning) and fit ridge with it,
//! and the model is their mean. Held-out rows take no part in any of that. They give the validation
//! score first, and only then the calibration, so nothing that is chosen on them flatters the score.

mod blend;
mod builders;
mod calibrate;
mod columns;
mod expert;
mod given;
mod importance;
mod outputs;
mod rows;
mod screen;
mod validation;

use blend::Fit;
pub use builders::{AutoClassifier, AutoRegressor};
use columns::UsedColumn;
use expert::Expert;
use outputs::Outputs;
use rows::Rows;
use validation::Validation;

use super::{Fitted, HeldOut, Training};
use crate::context::Context;
use crate::model::{Expansion, Learned};
use crate::parallel::*;
use crate::solver::kernel_learning::Problem;
use crate::{Report, Result, Split, Status, gram};

/// The most rows that batches are drawn from. A descent does not see more than that anyway.
const MOST_ROWS_TO_LEARN_FROM: usize = 50_000;
/// The shares of a time limit by which the fits have to end, and of a fit's time for its kernel.
const TIME_FOR_FITS: f64 = 0.85;
const TIME_FOR_KERNEL: f64 = 0.4;

struct Auto<'a> {
    data: &'a Training<'a>,
    rows: Rows,
    outputs: Outputs,
}

/// The experts of one split, fitted to its training rows and perhaps to all.
struct Outcome {
    on_train: Vec<Fit>,
    on_all: Option<Vec<Fit>>,
    used: Vec<UsedColumn>,
    /// Whether the time limit cost a kernel some of its steps, or the validation some splits.
    is_cut_short: bool,
}

fn fit(data: &Training, context: &Context) -> Result<Fitted> {
    let metric = validation::metric(data)?;
    data.settings.threshold.iter().try_for_each(|threshold| threshold.check(data.target))?;
    let rows = Rows::new(data, context.seed())?;
    let auto = Auto { outputs: Outputs::new(data.target, &rows.order, &rows.weights)?, rows, data };
    let outcome = context.in_time(auto.validate_and_fit(context))?;
    let (Outcome { on_train, on_all, used, mut is_cut_short }, validation) =
        outcome.unwrap_or_else(|| (auto.constant(), Validation::default()));
    let fits = on_all.unwrap_or(on_train);

    // How far a forecast missed is no reason to shift a model that has since seen those rows.
    let is_forecast = auto.outputs.classes.is_empty() && auto.rows.are_ordered();
    let judged = if is_forecast { &[] } else { &validation.rows[..] };
    let link = calibrate::calibrate(&auto.outputs, &auto.rows.weights, judged, &validation.values);
    let unit = auto.outputs.unit;
    let shifts: Vec<f64> = link[1..].iter().map(|&shift| unit.undo(shift)).collect();
    let expansion = blend::mean_of(&fits, &data.samples, link[0] * unit.scale, &shifts);

    let mut learned = validation.judge(&auto.outputs, &auto.rows, (metric, data.target))?;
    if learned.beats_chance {
        let changes = importance::importances(&fits, &data.samples, &auto.rows.order, &used);
        let changes = context.in_time(changes)?;
        is_cut_short |= changes.is_none();
        learned.set_importances(changes.unwrap_or_default());
    }
    let mut fitted = auto.finish(&fits, expansion, learned);
    if is_cut_short {
        fitted.report.status = Status::TimeLimit;
    }
    auto.decide(&mut fitted, &validation, &link, context).map(|()| fitted)
}

impl Auto<'_> {
    /// Predicts each split's held-out rows, and fits the final experts.
    fn validate_and_fit(&self, context: &Context) -> Result<(Outcome, Validation)> {
        let (splits, all) = (&self.rows.splits, self.rows.order.len());
        let end = context.time_limit().map(|limit| TIME_FOR_FITS * limit.as_secs_f64());
        let mut validation = Validation::default();
        // The kernel of a lone split that leaves out few rows is as good as one from all of them.
        if let [split] = &splits[..]
            && split.train.len() + split.test.len() == all
            && split.test.len() <= all / 4
        {
            let outcome = self.learn(split, true, end, context)?;
            validation.add(&split.test, self.predict(&outcome.on_train, &split.test)?);
            return Ok((outcome, validation));
        }
        let mut is_cut_short = false;
        for (done, split) in splits.iter().enumerate() {
            if done > 0 && end.is_some_and(|end| context.seconds() > 0.8 * end) {
                is_cut_short = true;
                break;
            }
            context.progress("validating", done as f64 / splits.len() as f64, None);
            let end = after_share(1.0 / (splits.len() + 1 - done) as f64, end, context);
            let outcome = self.learn(split, false, end, &context.part(context.memory))?;
            is_cut_short |= outcome.is_cut_short;
            validation.add(&split.test, self.predict(&outcome.on_train, &split.test)?);
        }
        let whole = Split { train: self.rows.order.clone(), test: Vec::new() };
        let mut outcome = self.learn(&whole, false, end, context)?;
        outcome.is_cut_short |= is_cut_short;
        Ok((outcome, validation))
    }

    /// Learns the experts from `split.train`, to be done by `end` on the context's clock.
    fn learn(
        &self,
        split: &Split,
        is_final: bool,
        end: Option<f64>,
        context: &Context,
    ) -> Result<Outcome> {
        let (samples, Outputs { targets, classes, .. }) = (&self.data.samples, &self.outputs);
        let rows = &split.train[..split.train.len().min(MOST_ROWS_TO_LEARN_FROM)];
        let (axes, has_more) = screen::choose_axes(samples.numbers(), targets, rows, context);
        let used = columns::used(samples, &axes, has_more);
        let given = given::kernels(samples, &used, (axes.len(), has_more))?;
        let grams =
            given.iter().map(|kernel| gram::build(kernel, samples)).collect::<Result<Vec<_>>>()?;
        let grams: Vec<_> = grams.iter().map(AsRef::as_ref).collect();
        let (numbers, weights) = (samples.numbers(), &self.rows.weights);
        let problem = Problem { numbers, axes: &axes, given: &grams, targets, classes, weights };

        let methods = expert::methods(&self.outputs, self.rows.order.len());
        let effort =
            expert::effort(rows.len(), methods.len(), after_share(TIME_FOR_KERNEL, end, context));
        let learn = |(at, &method)| {
            let context = if at == 0 { context.clone() } else { context.part(context.memory) };
            Expert::learn((problem, &given), rows, (method, effort), &context)
        };
        let experts = methods.par_iter().enumerate().map(learn).collect::<Result<Vec<_>>>()?;
        let (mut on_train, mut on_all) = (Vec::new(), Vec::new());
        for (done, expert) in experts.iter().enumerate() {
            let end = after_share(1.0 / (experts.len() - done) as f64, end, context);
            let (first, second) = expert.fit(samples, (split, is_final), end, context)?;
            on_train.push(first);
            on_all.push(second);
        }
        let is_cut_short = experts.iter().any(Expert::is_cut_short);
        Ok(Outcome { on_train, on_all: on_all.into_iter().collect(), used, is_cut_short })
    }

    /// What is left when the time limit cuts off even the first fit.
    fn constant(&self) -> Outcome {
        let fit = Fit {
            kernel: expert::no_kernel(),
            coefficients: Vec::new(),
            intercepts: self.outputs.baseline(&self.rows.order, &self.rows.weights),
            rows: Vec::new(),
            report: Report::of(Status::TimeLimit),
        };
        Outcome { on_train: vec![fit], on_all: None, used: Vec::new(), is_cut_short: true }
    }

    fn predict(&self, fits: &[Fit], rows: &[u32]) -> Result<Vec<f64>> {
        let samples = &self.data.samples;
        let rows = samples.select(rows);
        Ok(blend::values(fits, samples, 1, &|_| Ok(rows.clone()))?.concat())
    }

    fn finish(&self, fits: &[Fit], expansion: Expansion, learned: Learned) -> Fitted {
        let report = fits.iter().fold(Report::default(), |report, fit| report.join(&fit.report));
        let support = Some(blend::support(fits));
        Fitted {
            support,
            learned: Some(learned),
            ..Fitted::new(expansion, self.outputs.head.clone(), report)
        }
    }

    /// Adds a regression's intervals or a classifier's threshold, from the calibrated held-out values.
    fn decide(
        &self,
        fitted: &mut Fitted,
        validation: &Validation,
        link: &[f64],
        context: &Context,
    ) -> Result<()> {
        let Self { data, rows, outputs } = self;
        // A class's weight shifts the probabilities, and has no part in a metric.
        let mut weights = rows.weights.clone();
        let factors = outputs.classes.iter().map(|&class| data.class_factors[class as usize]);
        weights.iter_mut().zip(factors).for_each(|(weight, factor)| *weight /= factor);
        let mut held_out =
            HeldOut::new(&data.samples, data.target, Some(&weights), rows.folds.as_ref());
        let linked = validation
            .values
            .chunks(outputs.targets.len())
            .flat_map(|row| calibrate::linked(link, row));
        held_out
            .add(&validation.rows, &Vec::from_iter(linked.map(|value| outputs.unit.undo(value))));
        if outputs.classes.is_empty() {
            fitted.intervals = held_out.intervals(&fitted.expansion.kernel, context)?;
        } else if let Some(threshold) = data.settings.threshold {
            fitted.notices.extend(held_out.set_threshold(&mut fitted.head, threshold)?);
        }
        Ok(())
    }
}

/// The time on the context's clock at which `share` of what is left until `end` will have passed.
fn after_share(share: f64, end: Option<f64>, context: &Context) -> Option<f64> {
    let now = context.seconds();
    end.map(|end| now + share * (end - now))
}
