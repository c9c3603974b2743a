//! The flags that choose a learner and set its parameters.

use anyhow::Result;
use clap::builder::PossibleValuesParser;
use mercer::internal::{Domain, KernelSource, Parameter, Parameters, Task, Vocabulary};
use mercer::{Dataset, Kernel, Label, Learner, LearnerKind, Options, Target};

use crate::choices::choices;
use crate::failure::{flag, usage};
use crate::text::listed;

#[derive(clap::Args)]
#[command(next_help_heading = "Learner (parameters apply to the scaled data)")]
pub(crate) struct LearnerArgs {
    /// The kind of model [default: svc for classes, svr for regression]
    #[arg(long, short, value_name = "NAME")]
    #[arg(value_parser = choices(LearnerKind::NAMES, str::parse::<LearnerKind>))]
    pub(crate) learner: Option<LearnerKind>,
    /// A kernel expression, such as 'poly(degree=2)' [default: rbf(), and a string kernel for text]
    #[arg(long, short, value_name = "EXPR")]
    kernel: Option<String>,
    /// The regularisation parameter C; larger values fit the training set more closely [default: 1]
    #[arg(
        short = 'C',
        long = "cost",
        alias = "C",
        value_name = "N",
        allow_negative_numbers = true
    )]
    c: Option<f64>,
    /// Allow no row inside the margin; the same as -C inf
    #[arg(long, conflicts_with = "c")]
    hard_margin: bool,
    /// In regression, errors up to this size cost nothing [default: 0.1; linear-svr: 0]
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    epsilon: Option<f64>,
    /// A lower bound on the fraction of support vectors, and an upper bound on the fraction of
    /// margin errors [default: 0.5]
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    nu: Option<f64>,
    /// The regularisation strength of ridge [default: 1]; for gp, a known noise variance
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    alpha: Option<f64>,
    /// The tolerance at which the solver stops [default: 0.001; linear learners: 0.0001;
    /// ridge: 1e-6; gp: 1e-7]
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    tol: Option<f64>,
    /// The maximum number of iterations, or of passes over the data
    #[arg(long, value_name = "N")]
    max_iter: Option<u64>,
    /// Class weights: `balanced`, or pairs such as yes=5,no=1
    #[arg(long, value_name = "WEIGHTS", allow_hyphen_values = true)]
    class_weight: Option<String>,
    /// Fit an approximate model on this many landmark rows (the Nyström method), for large data
    #[arg(long, value_name = "N")]
    landmarks: Option<u64>,
    /// The number of components for pca or nystroem [default: 2; nystroem: 100]
    #[arg(long, value_name = "N")]
    components: Option<u64>,
    /// Also learn probabilities, for `predict --probabilities`
    #[arg(long, alias = "probability")]
    pub(crate) probabilities: bool,
    /// Also learn prediction intervals for a regression, for `predict --interval`
    #[arg(long)]
    pub(crate) intervals: bool,
    /// A linear learner's loss [default: squared_hinge; linear-svr: epsilon_insensitive]
    #[arg(long, value_name = "NAME", value_parser = words_for("loss"))]
    loss: Option<String>,
    /// linear-svc's penalty [default: l2]
    #[arg(long, value_name = "NAME", value_parser = words_for("penalty"))]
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
    /// The kernel that `--kernel` gives, if the learner takes it.
    pub(crate) fn kernel(&self) -> Result<Option<Kernel>> {
        let kernel = self.kernel.as_deref().map(parse_kernel).transpose()?;
        match self.learner.filter(|kind| kind.abouts()[0].kernel != KernelSource::Given) {
            Some(kind) if kernel.as_ref().is_some_and(|kernel| *kernel != Kernel::linear()) => {
                Err(usage(format!("{kind} takes no kernel; leave out --kernel, or use svc or svr")))
            }
            _ => Ok(kernel),
        }
    }

    /// The learner that the flags describe.
    pub(crate) fn learner(&self, dataset: &Dataset, options: Options) -> Result<Learner> {
        let (kind, kernel) = (dataset.learner(), dataset.kernel().clone());
        let classify = matches!(dataset.target(), Target::Classes(_));
        Ok(mercer::internal::learner(kind, kernel, &self.parameters(dataset)?, classify, options)?)
    }

    /// Whether `--landmarks` would make a slow fit quicker.
    pub(crate) fn could_use_landmarks(&self, dataset: &Dataset) -> bool {
        self.landmarks.is_none() && dataset.learner().parameter("landmarks").is_some()
    }

    /// The parameters that were given, by their Python names. One that the learner lacks is refused.
    pub(crate) fn parameters(&self, dataset: &Dataset) -> Result<Parameters> {
        use Parameter::{Choice, Count, Flag, Number};
        let kind = dataset.learner();
        let c = if self.hard_margin { Some(f64::INFINITY) } else { self.c };
        let class_weight = self.class_weight.as_deref().map(|text| class_weights(text, dataset));
        // A classifier without this parameter has probabilities already, or gets them after the fit.
        let is_spared = matches!(dataset.target(), Target::Classes(_))
            && kind.parameter("probability").is_none();
        let flags = [
            ("C", c.map(Number)),
            ("epsilon", self.epsilon.map(Number)),
            ("nu", self.nu.map(Number)),
            ("alpha", self.alpha.map(Number)),
            ("tol", self.tol.map(Number)),
            ("max_iter", self.max_iter.map(Count)),
            ("class_weight", class_weight.transpose()?),
            ("landmarks", self.landmarks.map(Count)),
            ("n_components", self.components.map(Count)),
            ("probability", (self.probabilities && !is_spared).then_some(Flag(true))),
            ("loss", self.loss.clone().map(Choice)),
            ("penalty", self.penalty.clone().map(Choice)),
            ("fit_intercept", self.fit_intercept.map(Flag)),
            ("average", self.average.map(Flag)),
            ("shuffle", self.shuffle.map(Flag)),
        ];
        if self.probabilities && matches!(dataset.target(), Target::Values(_)) {
            return Err(usage(format!(
                "--probabilities is for classification, and this {kind} is a regression; leave the \
                 flag out, or use --learner svc if the target holds classes"
            )));
        }
        let given = flags.into_iter().filter_map(|(name, value)| Some((name, value?)));
        let checked = given.map(|(name, value)| match takes_flag(kind, name) {
            true => Ok((name.into(), value)),
            false => Err(does_not_apply(name, dataset)),
        });
        checked.collect()
    }
}

/// Whether a learner of this `kind` takes the flag for the parameter `name`.
fn takes_flag(kind: LearnerKind, name: &str) -> bool {
    // A regressor's `probability` fits LIBSVM's noise model, which `predict` has no use for.
    let is_of_use = |task| name != "probability" || task != Task::Regress;
    kind.abouts().iter().any(|about| about.parameter(name).is_some() && is_of_use(about.task))
}

fn does_not_apply(name: &str, dataset: &Dataset) -> anyhow::Error {
    let why = dataset.learner_reason().map_or(String::new(), |why| format!(" (chosen as {why})"));
    let able = LearnerKind::ALL.iter().filter(|&&kind| takes_flag(kind, name));
    usage(format!(
        "{} does not apply to {}{why}; leave it out, or set --learner to one of {}",
        flag(name),
        dataset.learner(),
        listed(able, usize::MAX)
    ))
}

pub(crate) fn parse_kernel(text: &str) -> Result<Kernel> {
    let kernel = text.parse::<Kernel>().and_then(|k| k.check_parameters().map(|()| k));
    kernel.map_err(|error| usage(format!("--kernel: {error}")))
}

/// The words that any learner takes for this parameter.
fn words_for(name: &str) -> PossibleValuesParser {
    let mut all: Vec<&str> = Vec::new();
    for spec in LearnerKind::ALL.iter().filter_map(|kind| kind.parameter(name)) {
        if let Domain::Choice(words) = spec.domain {
            all.retain(|known| !words.contains(known));
            all.extend(words);
        }
    }
    PossibleValuesParser::new(all)
}

pub(crate) fn class_weights(text: &str, dataset: &Dataset) -> Result<Parameter> {
    let Target::Classes(labels) = dataset.target() else {
        let learner = dataset.learner();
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
            usage(format!("--class-weight names {label:?}, but the classes are {classes}"))
        })?;
        weights[class] = weight;
    }
    Ok(Parameter::PerClass(weights))
}
