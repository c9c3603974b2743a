//! One parameter of a learner: its name, the values that it takes, its default and its search range.

use super::{Scale, Search, SearchRange};
use crate::error::{require_non_negative, require_positive};
use crate::model::Parameter;
use crate::{Error, Result};

/// The description of a parameter.
#[derive(Clone, Debug, PartialEq)]
pub struct Spec {
    /// Its name in Python, in a model's record and in error messages.
    pub name: &'static str,
    /// The values that it takes.
    pub domain: Domain,
    /// How a search treats it.
    pub search: Search,
    /// Whether a model's record holds its value.
    pub is_recorded: bool,
    default: Option<Literal>,
}

/// The values that a parameter takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Domain {
    /// On or off.
    Flag,
    /// A whole number, this or more.
    Count(u64),
    /// A finite number above 0.
    Positive,
    /// A number above 0, which may be infinite.
    PositiveOrInfinite,
    /// A finite number, 0 or more.
    NonNegative,
    /// A finite number, 0 or more, or a list with one for each target.
    NonNegativeForEachTarget,
    /// A number above 0 and at most 1.
    Share,
    /// A number whose range depends on other parameters, so that the learner checks it.
    Number,
    /// One of these words.
    Choice(&'static [&'static str]),
    /// `balanced`, or a weight for each class.
    ClassWeights,
}

/// A [`Parameter`] that a constant can hold.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Literal {
    Flag(bool),
    Count(u64),
    Number(f64),
    Choice(&'static str),
}

/// The cost of the loss against the penalty.
pub(super) const C: Spec = number("C", Domain::Positive, 1.0).searched(SearchRange {
    scale: Scale::AgainstKernel,
    start: -2..=6,
    limits: -12..=16,
});
/// A record holds the factor that each class ended up with, whichever rule gave it.
pub(super) const CLASS_WEIGHT: Spec = optional("class_weight", Domain::ClassWeights);
pub(super) const LANDMARKS: Spec = optional("landmarks", Domain::Count(1));

/// A parameter that has no value unless it is given one.
pub(super) const fn optional(name: &'static str, domain: Domain) -> Spec {
    Spec { name, domain, search: Search::Never, is_recorded: true, default: None }
}

pub(super) const fn number(name: &'static str, domain: Domain, default: f64) -> Spec {
    Spec { default: Some(Literal::Number(default)), ..optional(name, domain) }
}

pub(super) const fn positive(name: &'static str, default: f64) -> Spec {
    number(name, Domain::Positive, default)
}

pub(super) const fn switch(name: &'static str, default: bool) -> Spec {
    Spec { default: Some(Literal::Flag(default)), ..optional(name, Domain::Flag) }
}

pub(super) const fn count(name: &'static str, least: u64, default: u64) -> Spec {
    Spec { default: Some(Literal::Count(default)), ..optional(name, Domain::Count(least)) }
}

/// The first of `words` is the default.
pub(super) const fn choice(name: &'static str, words: &'static [&'static str]) -> Spec {
    Spec { default: Some(Literal::Choice(words[0])), ..optional(name, Domain::Choice(words)) }
}

impl Spec {
    /// The same parameter, taking other values.
    pub(super) const fn within(self, domain: Domain) -> Self {
        Self { domain, ..self }
    }

    /// Lets a search try the values that the user lists.
    pub(super) const fn listed(self) -> Self {
        Self { search: Search::Listed, ..self }
    }

    /// Makes this the parameter that an automatic search varies.
    pub(super) const fn searched(self, range: SearchRange) -> Self {
        Self { search: Search::Automatic(range), ..self }
    }

    /// Keeps the value out of the model's record.
    pub(super) const fn unrecorded(self) -> Self {
        Self { is_recorded: false, ..self }
    }

    /// The value that the parameter has unless it is given one.
    pub fn default(&self) -> Option<Parameter> {
        Some(match self.default? {
            Literal::Flag(on) => Parameter::Flag(on),
            Literal::Count(count) => Parameter::Count(count),
            Literal::Number(number) => Parameter::Number(number),
            Literal::Choice(word) => Parameter::Choice(word.into()),
        })
    }

    /// `value` in the type that this parameter holds, or an error if it is of another. Whether it is
    /// in range is left to [`Spec::check`], so that one bad value in a search fails only its own fit.
    pub(super) fn convert(&self, value: Parameter) -> Result<Parameter> {
        use Parameter::{Choice, Count, Flag, Number, PerClass};
        let is_number = !matches!(
            self.domain,
            Domain::Flag | Domain::Count(_) | Domain::Choice(_) | Domain::ClassWeights
        );
        match (self.domain, value) {
            (_, Count(whole)) if is_number => Ok(Number(whole as f64)),
            (_, Number(number)) if is_number => Ok(Number(number)),
            (Domain::NonNegativeForEachTarget, PerClass(each)) => {
                Ok(if let [one] = each[..] { Number(one) } else { PerClass(each) })
            }
            (Domain::Flag, value @ Flag(_))
            | (Domain::Count(_), value @ Count(_))
            | (Domain::ClassWeights, value @ PerClass(_)) => Ok(value),
            (Domain::Choice(words), Choice(word)) if words.contains(&&*word) => Ok(Choice(word)),
            (Domain::ClassWeights, Choice(word)) if word == "balanced" => Ok(Choice(word)),
            (_, other) => {
                Err(Error::parameter(self.name, &self.domain.type_name(), spelled(&other)))
            }
        }
    }

    /// Checks that a value of the right type is in range.
    pub(super) fn check(&self, value: &Parameter) -> Result<()> {
        match value {
            Parameter::Number(number) => self.check_number(*number),
            Parameter::PerClass(each) => each.iter().try_for_each(|&one| self.check_number(one)),
            Parameter::Count(count) => match self.domain {
                Domain::Count(least) if *count < least => {
                    Err(Error::parameter(self.name, &format!("{least} or more"), count))
                }
                _ => Ok(()),
            },
            Parameter::Flag(_) | Parameter::Choice(_) => Ok(()),
        }
    }

    fn check_number(&self, value: f64) -> Result<()> {
        match self.domain {
            Domain::PositiveOrInfinite if value == f64::INFINITY => Ok(()),
            Domain::Positive | Domain::PositiveOrInfinite => require_positive(self.name, value),
            Domain::NonNegative | Domain::NonNegativeForEachTarget | Domain::ClassWeights => {
                require_non_negative(self.name, value)
            }
            Domain::Share if value > 0.0 && value <= 1.0 => Ok(()),
            Domain::Share => Err(Error::parameter(self.name, "above 0 and at most 1", value)),
            Domain::Number | Domain::Flag | Domain::Count(_) | Domain::Choice(_) => Ok(()),
        }
    }
}

impl Domain {
    fn type_name(self) -> String {
        match self {
            Self::Flag => "true or false".into(),
            Self::Count(_) => "a whole number".into(),
            Self::Choice(words) => words.join(" or "),
            Self::ClassWeights => "balanced, or a weight for each class".into(),
            Self::NonNegativeForEachTarget => "a number, or one for each target".into(),
            Self::Positive
            | Self::PositiveOrInfinite
            | Self::NonNegative
            | Self::Share
            | Self::Number => "a number".into(),
        }
    }
}

fn spelled(value: &Parameter) -> String {
    match value {
        Parameter::Flag(on) => on.to_string(),
        Parameter::Count(count) => count.to_string(),
        Parameter::Number(number) => number.to_string(),
        Parameter::Choice(word) => format!("{word:?}"),
        Parameter::PerClass(each) => format!("{each:?}"),
    }
}
