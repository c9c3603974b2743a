//! The flags that choose a learner and set its parameters.

use anyhow::Result;
use mercer::LearnerKind::{
    self, LinearSvc, LinearSvr, NuSvc, NuSvr, OneClass, Perceptron, Ridge, Svc, Svr,
};
use mercer::internal::{Parameter, Parameters, Vocabulary};
use mercer::{Kernel, Label, Learner, Target};

use super::{DataArgs, Dataset};
use crate::Session;
use crate::choices::choices;
use crate::failure::{flag, usage};
use crate::text::listed;

const LEARNERS: &[&str] = &[
    "svc",
    "nu-svc",
    "svr",
    "nu-svr",
    "one-class",
    "ridge",
    "perceptron",
    "linear-svc",
    "linear-svr",
];
const LOSSES: [&str; 4] =
    ["hinge", "squared_hinge", "epsilon_insensitive", "squared_epsilon_insensitive"];
const TAKES_C: &[LearnerKind] = &[Svc, Svr, NuSvr, LinearSvc, LinearSvr];
const TAKES_LANDMARKS: &[LearnerKind] = &[Svc, Svr, Ridge, OneClass];

#[derive(clap::Args)]
#[command(next_help_heading = "Learning (parameters are in the scaled units)")]
pub(crate) struct LearnerArgs {
    /// The kind of model [default: svc for classes, svr for a quantity]
    #[arg(long, short, value_name = "NAME")]
    #[arg(value_parser = choices(LEARNERS, str::parse::<LearnerKind>))]
    pub(crate) learner: Option<LearnerKind>,
    /// A kernel expression, such as 'poly(degree=2)' [default: rbf(), and a string kernel for text]
    #[arg(long, short, value_name = "EXPR")]
    pub(crate) kernel: Option<String>,
    /// The cost of a row on the wrong side of its margin [default: 1]
    #[arg(
        short = 'C',
        long = "cost",
        alias = "C",
        value_name = "N",
        allow_negative_numbers = true
    )]
    c: Option<f64>,
    /// Allow no row inside the margin: -C inf
    #[arg(long, conflicts_with = "c")]
    hard_margin: bool,
    /// The half-width of the tube inside which an error costs nothing [default: 0.1; linear-svr: 0]
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    epsilon: Option<f64>,
    /// The least share of support vectors, and the largest of errors [default: 0.5]
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    nu: Option<f64>,
    /// The strength of ridge's penalty [default: 1]
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    alpha: Option<f64>,
    /// How close to the optimum a fit has to come [default: 0.001; linear learners: 0.0001;
    /// ridge: 1e-6]
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    tol: Option<f64>,
    /// The most iterations, or passes over the data
    #[arg(long, value_name = "N")]
    max_iter: Option<u64>,
    /// `balanced`, or LABEL=WEIGHT pairs with commas between
    #[arg(long, value_name = "WEIGHTS", allow_hyphen_values = true)]
    class_weight: Option<String>,
    /// Fit an approximate model on this many landmarks, for very large data
    #[arg(long, value_name = "N")]
    landmarks: Option<u64>,
    /// Also learn probabilities, for `predict --probabilities`
    #[arg(long, alias = "probability")]
    probabilities: bool,
    /// A linear learner's loss [default: squared_hinge; linear-svr: epsilon_insensitive]
    #[arg(long, value_name = "NAME", value_parser = LOSSES)]
    loss: Option<String>,
    /// linear-svc's penalty [default: l2]
    #[arg(long, value_name = "NAME", value_parser = ["l2", "l1"])]
    penalty: Option<String>,
    /// Whether ridge, the perceptron or a linear learner has an intercept
    #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    fit_intercept: Option<bool>,
    /// Whether the perceptron averages over all its steps [default: false]
    #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    average: Option<bool>,
    /// Whether the perceptron shuffles the rows before each pass [default: true]
    #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    shuffle: Option<bool>,
}

impl LearnerArgs {
    /// Reads `data` for this learner and kernel.
    pub(crate) fn load(&self, data: &DataArgs, session: &Session) -> Result<Dataset> {
        let kernel = self.kernel.as_deref().map(parse_kernel).transpose()?;
        let kernel = match self.learner {
            Some(linear @ (LinearSvc | LinearSvr)) => match kernel {
                Some(kernel) if kernel != Kernel::linear() => {
                    return Err(usage(format!(
                        "{linear} takes no kernel; leave out --kernel, or use svc or svr"
                    )));
                }
                _ => Some(Kernel::linear()),
            },
            _ => kernel,
        };
        data.load(self.learner, kernel.as_ref(), session)
    }

    /// The learner that the flags describe.
    pub(crate) fn learner(&self, dataset: &Dataset, session: &Session) -> Result<Learner> {
        let (kind, parameters) = (dataset.goal.learner, self.parameters(dataset)?);
        let options = session.options(self.landmarks.is_none() && TAKES_LANDMARKS.contains(&kind));
        let classify = matches!(dataset.goal.target, Target::Classes(_));
        Ok(mercer::internal::learner(kind, dataset.kernel.clone(), &parameters, classify, options)?)
    }

    /// The parameters that were given, by their Python names. One that the learner lacks is refused.
    pub(crate) fn parameters(&self, dataset: &Dataset) -> Result<Parameters> {
        use Parameter::{Choice, Count, Flag, Number};
        let kind = dataset.goal.learner;
        let c = if self.hard_margin { Some(f64::INFINITY) } else { self.c };
        let class_weight = self.class_weight.as_deref().map(|text| class_weights(text, dataset));
        let given: [(&str, _, &[LearnerKind]); _] = [
            ("C", c.map(Number), TAKES_C),
            ("epsilon", self.epsilon.map(Number), &[Svr, LinearSvr]),
            ("nu", self.nu.map(Number), &[NuSvc, NuSvr, OneClass]),
            ("alpha", self.alpha.map(Number), &[Ridge]),
            (
                "tol",
                self.tol.map(Number),
                &[Svc, NuSvc, Svr, NuSvr, OneClass, Ridge, LinearSvc, LinearSvr],
            ),
            ("max_iter", self.max_iter.map(Count), &[kind]),
            (
                "class_weight",
                class_weight.transpose()?,
                &[Svc, NuSvc, Ridge, Perceptron, LinearSvc],
            ),
            ("landmarks", self.landmarks.map(Count), TAKES_LANDMARKS),
            ("probability", self.probabilities.then_some(Flag(true)), &[Svc, NuSvc, OneClass]),
            ("loss", self.loss.clone().map(Choice), &[LinearSvc, LinearSvr]),
            ("penalty", self.penalty.clone().map(Choice), &[LinearSvc]),
            (
                "fit_intercept",
                self.fit_intercept.map(Flag),
                &[Ridge, Perceptron, LinearSvc, LinearSvr],
            ),
            ("average", self.average.map(Flag), &[Perceptron]),
            ("shuffle", self.shuffle.map(Flag), &[Perceptron]),
        ];
        if self.probabilities && matches!(dataset.goal.target, Target::Values(_)) {
            return Err(usage(format!(
                "--probabilities are those of classes, and this {kind} predicts a quantity; leave \
                 the flag out, or set --learner to svc if the target holds classes"
            )));
        }
        let mut parameters = Parameters::new();
        for (name, value, learners) in given {
            let Some(value) = value else { continue };
            if !learners.contains(&kind) {
                let why =
                    dataset.goal.reason.map_or(String::new(), |why| format!(" (chosen as {why})"));
                return Err(usage(format!(
                    "{} does not apply to {kind}{why}; leave it out, or set --learner to one of {}",
                    flag(name),
                    listed(learners, learners.len())
                )));
            }
            parameters.insert(name.into(), value);
        }
        Ok(parameters)
    }
}

fn parse_kernel(text: &str) -> Result<Kernel> {
    let kernel = text.parse::<Kernel>().and_then(|k| k.check_parameters().map(|()| k));
    kernel.map_err(|error| usage(format!("--kernel: {error}")))
}

fn class_weights(text: &str, dataset: &Dataset) -> Result<Parameter> {
    let Target::Classes(labels) = &dataset.goal.target else {
        let learner = dataset.goal.learner;
        return Err(usage(format!("--class-weight needs classes, and this {learner} has none")));
    };
    if text == "balanced" {
        return Ok(Parameter::Choice(text.into()));
    }
    let names: Vec<_> = labels.classes().iter().map(Label::to_string).collect();
    let known = Vocabulary::new(names.iter().map(String::as_str));
    let mut weights = vec![1.0; names.len()];
    for pair in text.split(',') {
        let parsed = pair.rsplit_once('=').and_then(|(l, w)| Some((l, w.trim().parse().ok()?)));
        let (label, weight) = parsed.ok_or_else(|| {
            usage(format!(
                "--class-weight must be `balanced` or pairs such as yes=5,no=1, not {pair:?}"
            ))
        })?;
        let class = known.find(label).ok_or_else(|| {
            let classes = listed(names.iter().map(|name| format!("{name:?}")), 20);
            usage(format!("--class-weight names {label:?}, and the classes are {classes}"))
        })?;
        weights[class] = weight;
    }
    Ok(Parameter::PerClass(weights))
}
