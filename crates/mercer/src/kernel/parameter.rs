//! The parameters of named kernels: their values, ranges and defaults.

use crate::error::{require_non_negative, require_positive};
use crate::{Error, Gamma, Result};

/// The value of a parameter.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Value {
    Number(f64),
    /// A choice, such as `dna` or `true`, or a rule for γ or σ.
    Word(&'static str),
}

/// A σ that is left to the median rule.
pub(super) const MEDIAN: Value = Value::Word("median");

pub(super) struct Parameter {
    pub(super) name: &'static str,
    domain: Domain,
    pub(super) omitted: Omitted,
    /// Whether it prints even at its default.
    pub(super) always_prints: bool,
}

/// The values that a parameter may take.
#[derive(Clone, Copy)]
enum Domain {
    /// Those that the function accepts.
    Numbers(Check),
    /// The upper limit may depend on parameters that come earlier.
    Whole {
        least: u32,
        most: Rule,
    },
    /// A number of 0 or more, `scale` or `auto`.
    Gamma,
    /// A length, or `median`.
    Sigma,
    Words(&'static [&'static str]),
    Switch,
}

/// Refuses a value of the parameter with this name.
type Check = fn(&'static str, f64) -> Result<()>;

/// Works out a whole number from the parameters that come earlier, which it looks up by name.
type Rule = fn(&dyn Fn(&str) -> u32) -> u32;

/// What a parameter is when it is not given.
#[derive(Clone, Copy)]
pub(super) enum Omitted {
    Is(Value),
    /// A function of parameters that come earlier.
    Follows(Rule),
    /// It has no value of its own, and is another way to give the parameter `of`.
    Alias {
        of: &'static str,
        convert: fn(f64) -> f64,
        relation: &'static str,
    },
}

impl Parameter {
    const fn new(name: &'static str, domain: Domain, omitted: Omitted) -> Self {
        Self { name, domain, omitted, always_prints: true }
    }

    pub(super) const fn number(name: &'static str, default: f64, check: Check) -> Self {
        Self::new(name, Domain::Numbers(check), Omitted::Is(Value::Number(default)))
    }

    pub(super) const fn whole(name: &'static str, default: u32, least: u32, most: Rule) -> Self {
        Self::new(name, Domain::Whole { least, most }, Omitted::Is(Value::Number(default as f64)))
    }

    /// A whole number whose default follows other parameters.
    pub(super) const fn following(
        name: &'static str,
        default: Rule,
        least: u32,
        most: Rule,
    ) -> Self {
        Self::new(name, Domain::Whole { least, most }, Omitted::Follows(default)).quiet()
    }

    /// A γ that may be left to the data.
    pub(super) const fn gamma(default: Gamma) -> Self {
        Self::new("gamma", Domain::Gamma, Omitted::Is(Value::of_gamma(default)))
    }

    /// A σ that is by default left to the data.
    pub(super) const fn sigma() -> Self {
        Self::new("sigma", Domain::Sigma, Omitted::Is(MEDIAN))
    }

    /// One of `words`, by default the first.
    pub(super) const fn word(name: &'static str, words: &'static [&'static str]) -> Self {
        Self::new(name, Domain::Words(words), Omitted::Is(Value::Word(words[0]))).quiet()
    }

    /// False by default.
    pub(super) const fn switch(name: &'static str) -> Self {
        Self::new(name, Domain::Switch, Omitted::Is(Value::Word("false"))).quiet()
    }

    /// Another way to give the parameter `of`, as `relation` tells the user.
    pub(super) const fn alias(
        name: &'static str,
        check: Check,
        (of, relation): (&'static str, &'static str),
        convert: fn(f64) -> f64,
    ) -> Self {
        Self::new(name, Domain::Numbers(check), Omitted::Alias { of, convert, relation })
    }

    /// Prints only when it differs from its default.
    pub(super) const fn quiet(mut self) -> Self {
        self.always_prints = false;
        self
    }

    pub(super) fn takes_numbers(&self) -> bool {
        match self.domain {
            Domain::Numbers(_) | Domain::Whole { .. } | Domain::Gamma | Domain::Sigma => true,
            Domain::Words(_) | Domain::Switch => false,
        }
    }

    /// The parameter that this one sets: itself, unless it is an alias.
    pub(super) fn target(&self) -> &'static str {
        match self.omitted {
            Omitted::Alias { of, .. } => of,
            Omitted::Is(_) | Omitted::Follows(_) => self.name,
        }
    }

    /// The value that `text` spells, which may yet be out of range.
    pub(super) fn parse(&self, text: &str) -> Result<Value> {
        let number = || text.parse().ok().map(Value::Number);
        let among = |words: &[&'static str], text: &str| {
            words.iter().copied().find(|&word| word == text).map(Value::Word)
        };
        let (value, expected) = match self.domain {
            Domain::Numbers(_) => (number(), "a number".into()),
            Domain::Whole { .. } => {
                (text.parse::<u32>().ok().map(Value::from), "a whole number, 0 or more".into())
            }
            Domain::Gamma => {
                (among(&["scale", "auto"], text).or_else(number), "a number, scale or auto".into())
            }
            Domain::Sigma => {
                (among(&["median"], text).or_else(number), "a number or median".into())
            }
            Domain::Words(words) => {
                let (last, others) = words.split_last().expect("a choice has words");
                (among(words, text), format!("{} or {last}", others.join(", ")))
            }
            Domain::Switch => {
                (among(&["true", "false"], &text.to_ascii_lowercase()), "true or false".into())
            }
        };
        // The quotes show that a number was given as text.
        let found = if self.takes_numbers() { format!("{text:?}") } else { text.into() };
        value.ok_or_else(|| Error::parameter(self.name, &expected, found))
    }

    /// Refuses a value that is out of range. `whole` looks up the parameters that come earlier.
    pub(super) fn check(&self, value: Value, whole: &dyn Fn(&str) -> u32) -> Result<()> {
        // A word comes only from `parse` or from a typed constructor, so it is a right one.
        let Value::Number(number) = value else { return Ok(()) };
        let expected = match self.domain {
            Domain::Numbers(check) => return check(self.name, number),
            Domain::Gamma => return require_non_negative(self.name, number),
            Domain::Sigma => return require_length(self.name, number),
            Domain::Whole { least, most } => match most(whole) {
                most if number.fract() == 0.0 && (least.into()..=most.into()).contains(&number) => {
                    return Ok(());
                }
                u32::MAX => format!("a whole number, {least} or more"),
                most => format!("a whole number from {least} to {most}"),
            },
            Domain::Words(_) | Domain::Switch => "a word".into(),
        };
        Err(Error::parameter(self.name, &expected, number))
    }
}

impl Value {
    const fn of_gamma(gamma: Gamma) -> Self {
        match gamma {
            Gamma::Value(number) => Self::Number(number),
            Gamma::Scale => Self::Word("scale"),
            Gamma::Auto => Self::Word("auto"),
        }
    }
}

impl From<Gamma> for Value {
    fn from(gamma: Gamma) -> Self {
        Self::of_gamma(gamma)
    }
}

impl From<f64> for Value {
    fn from(number: f64) -> Self {
        Self::Number(number)
    }
}

impl From<u32> for Value {
    fn from(number: u32) -> Self {
        Self::Number(number.into())
    }
}

impl From<bool> for Value {
    fn from(on: bool) -> Self {
        Self::Word(if on { "true" } else { "false" })
    }
}

pub(super) fn require_finite(name: &'static str, value: f64) -> Result<()> {
    value.is_finite().then_some(()).ok_or_else(|| Error::parameter(name, "a finite number", value))
}

/// A length enters its kernel as 1 / length², which has to be finite.
pub(super) fn require_length(name: &'static str, length: f64) -> Result<()> {
    require_positive(name, length)?;
    if length < 1e-150 {
        return Err(Error::parameter(name, "1e-150 or more", format!("{length:e}")));
    }
    Ok(())
}
