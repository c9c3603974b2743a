//! The values that a named kernel has for its parameters.

use super::Gamma;
use super::parameter::{MEDIAN, Omitted, Parameter, Value};
use crate::{Error, Result};

#[derive(Clone)]
pub(super) struct Arguments {
    parameters: &'static [Parameter],
    /// One for each parameter. A value at its default is always `None`, so that equal kernels
    /// compare equal, and a default that follows another parameter goes on following it.
    values: Vec<Option<Value>>,
}

impl Arguments {
    pub(super) fn defaults(parameters: &'static [Parameter]) -> Self {
        Self { parameters, values: vec![None; parameters.len()] }
    }

    pub(super) fn parameters(&self) -> &'static [Parameter] {
        self.parameters
    }

    pub(super) fn parameter(&self, name: &str) -> Option<&'static Parameter> {
        self.parameters.iter().find(|parameter| parameter.name == name)
    }

    /// The parameters that an expression shows, with their values.
    pub(super) fn printed(&self) -> impl Iterator<Item = (&'static str, Value)> {
        let shown = self.parameters.iter().zip(&self.values);
        let shown = shown.filter(|(parameter, value)| parameter.always_prints || value.is_some());
        shown.filter_map(|(parameter, _)| Some((parameter.name, self.value(parameter.name)?)))
    }

    /// Sets some parameters, which may be aliases. Only the aliases are checked.
    pub(super) fn set(&mut self, given: &[(&Parameter, Value)]) -> Result<()> {
        let mut plain = Vec::new();
        for &(parameter, value) in given {
            plain.push(match (parameter.omitted, value) {
                (Omitted::Alias { of, convert, relation }, Value::Number(number)) => {
                    if given.iter().any(|(other, _)| other.name == of) {
                        let problem =
                            format!("and {of} say the same thing, as {relation}; give only one");
                        return Err(Error::Parameter { name: parameter.name, problem });
                    }
                    parameter.check(value, &|name| self.whole(name))?;
                    (of, convert(number).into())
                }
                _ => (parameter.name, value),
            });
        }
        self.store(&plain);
        Ok(())
    }

    /// Refuses the first value that is out of range.
    pub(super) fn check(&self) -> Result<()> {
        self.parameters.iter().try_for_each(|parameter| match self.value(parameter.name) {
            Some(value) => parameter.check(value, &|name| self.whole(name)),
            None => Ok(()),
        })
    }

    /// The rule by which γ is still to be taken from the data.
    pub(super) fn open_gamma(&self) -> Option<Gamma> {
        match self.value(self.parameter("gamma")?.name)? {
            value if value == Gamma::Scale.into() => Some(Gamma::Scale),
            value if value == Gamma::Auto.into() => Some(Gamma::Auto),
            _ => None,
        }
    }

    /// Whether σ is still to be taken from the data.
    pub(super) fn has_open_sigma(&self) -> bool {
        self.parameter("sigma").is_some() && self.is("sigma", MEDIAN)
    }

    /// The parameter that is still to be taken from the data.
    pub(super) fn open_parameter(&self) -> Option<&'static str> {
        self.open_gamma().map(|_| "gamma").or(self.has_open_sigma().then_some("sigma"))
    }

    /// Gives a parameter that was left to the data this value.
    pub(super) fn close(&mut self, value: f64) {
        if let Some(name) = self.open_parameter() {
            self.store(&[(name, value.into())]);
        }
    }

    /// The value of a parameter that is a number, as every γ is once it is resolved.
    pub(super) fn number(&self, name: &str) -> f64 {
        match self.value(name) {
            Some(Value::Number(number)) => number,
            _ => unreachable!("{name} is not a number"),
        }
    }

    pub(super) fn whole(&self, name: &str) -> u32 {
        self.number(name) as u32
    }

    /// Whether the parameter `name` has this value.
    pub(super) fn is(&self, name: &str, value: impl Into<Value>) -> bool {
        self.value(name) == Some(value.into())
    }

    /// `None` for an alias.
    fn value(&self, name: &str) -> Option<Value> {
        let at = self.position(name);
        self.values[at].or_else(|| self.default(at))
    }

    fn default(&self, at: usize) -> Option<Value> {
        match self.parameters[at].omitted {
            Omitted::Is(value) => Some(value),
            Omitted::Follows(rule) => Some(rule(&|name| self.whole(name)).into()),
            Omitted::Alias { .. } => None,
        }
    }

    /// Sets some parameters, without checking them.
    pub(super) fn store(&mut self, given: &[(&str, Value)]) {
        for &(name, value) in given {
            let at = self.position(name);
            self.values[at] = Some(value);
        }
        for at in 0..self.values.len() {
            if self.values[at] == self.default(at) {
                self.values[at] = None;
            }
        }
    }

    fn position(&self, name: &str) -> usize {
        let at = self.parameters.iter().position(|parameter| parameter.name == name);
        at.unwrap_or_else(|| unreachable!("there is no parameter {name}"))
    }
}

impl PartialEq for Arguments {
    fn eq(&self, other: &Self) -> bool {
        self.values == other.values
    }
}
