//! What a learner has been told: its kernel, its parameters by name, and how to run.

use std::collections::BTreeMap;

use super::remote::Remote;
use super::{About, ClassWeights, Domain, KernelSource, SharedWork};
use crate::evaluation::Splitting;
use crate::model::{Parameter, Parameters};
use crate::{Error, Folds, Kernel, Metric, Model, Options, Result, Threshold};

/// The one field of every builder.
#[derive(Clone, Debug)]
pub(crate) struct Settings {
    pub(super) about: &'static About,
    pub(super) kernel: Kernel,
    /// The parameters that were set, each in the type that `about` gives it.
    given: BTreeMap<&'static str, Parameter>,
    /// Apart from the other parameters, since a rule may name classes.
    pub(super) class_weights: ClassWeights,
    pub(super) options: Options,
    /// For a learner that validates itself, its score and its splits.
    pub(super) metric: Option<Metric>,
    pub(super) folds: Option<Folds>,
    /// What its splits have to respect if it makes them itself, and the threshold that it is to set.
    pub(super) splitting: Splitting,
    pub(super) threshold: Option<Threshold>,
    /// An earlier model of the same rows, for a learner that can start from one.
    pub(super) start: Option<Model>,
    /// What a search has computed for this fit.
    pub(super) shared: Option<SharedWork>,
    /// The rows to train on, if those given to `fit` are only the landmarks.
    pub(super) remote: Option<Remote>,
}

impl Settings {
    pub(super) fn new(about: &'static About, kernel: Kernel) -> Self {
        Self {
            about,
            kernel,
            given: BTreeMap::new(),
            class_weights: ClassWeights::Equal,
            options: Options::new(),
            metric: None,
            folds: None,
            splitting: Splitting::Shuffled,
            threshold: None,
            start: None,
            shared: None,
            remote: None,
        }
    }

    /// The defaults, with the linear kernel unless the learner is going to learn one.
    pub(super) fn with_own_kernel(about: &'static About) -> Self {
        match about.kernel {
            KernelSource::Given | KernelSource::Linear => Self::new(about, Kernel::linear()),
            KernelSource::Learned => Self::new(about, Kernel::constant(1.0)),
        }
    }

    /// Sets a parameter, if the learner has one of this name and type.
    pub(super) fn set(&mut self, name: &str, value: Parameter) -> Result<()> {
        let spec = self.about.parameter(name).ok_or_else(|| {
            let kind = self.about.kind;
            Error::Unsupported(format!("{kind} takes no parameter {name}; leave it out"))
        })?;
        match (spec.domain, spec.convert(value)?) {
            (Domain::ClassWeights, Parameter::PerClass(each)) => {
                self.class_weights = ClassWeights::InOrder(each);
            }
            (Domain::ClassWeights, _) => self.class_weights = ClassWeights::Balanced,
            (_, value) => drop(self.given.insert(spec.name, value)),
        }
        Ok(())
    }

    /// As [`Settings::set`], for a builder's own setter, whose name and type are right.
    pub(super) fn with(mut self, name: &str, value: Parameter) -> Self {
        self.set(name, value).expect("a builder's setters agree with its description");
        self
    }

    /// Gives a parameter its default again.
    pub(super) fn unset(&mut self, name: &str) {
        if self.holds_class_weights(name) {
            self.class_weights = ClassWeights::Equal;
        }
        self.given.remove(name);
    }

    pub(super) fn is_given(&self, name: &str) -> bool {
        self.given.contains_key(name)
            || (self.holds_class_weights(name) && self.class_weights != ClassWeights::Equal)
    }

    fn holds_class_weights(&self, name: &str) -> bool {
        self.about.parameter(name).is_some_and(|spec| spec.domain == Domain::ClassWeights)
    }

    /// The value that was given, or else the default, if the learner has the parameter and either.
    pub(super) fn get(&self, name: &str) -> Option<Parameter> {
        self.given.get(name).cloned().or_else(|| self.about.parameter(name)?.default())
    }

    /// A number that the description gives a default.
    pub(super) fn number(&self, name: &str) -> f64 {
        let Some(Parameter::Number(number)) = self.get(name) else { self.undescribed(name) };
        number
    }

    /// A switch that the description gives a default.
    pub(super) fn flag(&self, name: &str) -> bool {
        let Some(Parameter::Flag(on)) = self.get(name) else { self.undescribed(name) };
        on
    }

    /// A count that the description gives a default.
    pub(super) fn count(&self, name: &str) -> u64 {
        self.optional_count(name).unwrap_or_else(|| self.undescribed(name))
    }

    pub(super) fn optional_count(&self, name: &str) -> Option<u64> {
        if let Parameter::Count(count) = self.get(name)? { Some(count) } else { None }
    }

    /// The word that a choice has.
    pub(super) fn choice(&self, name: &str) -> String {
        let Some(Parameter::Choice(word)) = self.get(name) else { self.undescribed(name) };
        word
    }

    fn undescribed(&self, name: &str) -> ! {
        panic!("the description of {} gives {name} no default of this type", self.about.kind)
    }

    /// Checks that every parameter is in its range.
    pub(super) fn check(&self) -> Result<()> {
        let mut specs = self.about.parameters.iter();
        specs.try_for_each(|spec| self.given.get(spec.name).map_or(Ok(()), |v| spec.check(v)))
    }

    /// The parameters for a model's record, given the weight that each class had.
    pub(super) fn recorded(&self, class_factors: &[f64]) -> Parameters {
        let specs = self.about.parameters.iter().filter(|spec| spec.is_recorded);
        let named = specs.filter_map(|spec| {
            let value = match spec.domain {
                Domain::ClassWeights => Parameter::PerClass(class_factors.to_vec()),
                _ => self.get(spec.name)?,
            };
            Some((spec.name.into(), value))
        });
        named.collect()
    }

    /// Whether the two state the same problem, but for the parameter `varied`.
    pub(super) fn differ_only_in(&self, other: &Self, varied: &str) -> bool {
        let mut others = self.about.parameters.iter().filter(|spec| spec.name != varied);
        (self.about.kind, self.about.task) == (other.about.kind, other.about.task)
            && (&self.kernel, &self.class_weights) == (&other.kernel, &other.class_weights)
            && others.all(|spec| self.get(spec.name) == other.get(spec.name))
    }
}
