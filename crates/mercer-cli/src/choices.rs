//! A flag's values, for `--help` and completions, where a parser other than clap's reads them.

use std::ffi::OsStr;

use clap::builder::{PossibleValue, TypedValueParser};
use clap::{Arg, Command};

pub(crate) const METRICS: &[&str] = &[
    "accuracy",
    "balanced-accuracy",
    "f1",
    "auc",
    "average-precision",
    "log-loss",
    "brier",
    "r2",
    "rmse",
    "mae",
];

#[derive(Clone)]
pub(crate) struct Choices<P> {
    names: &'static [&'static str],
    parser: P,
}

pub(crate) fn choices<P: TypedValueParser>(
    names: &'static [&'static str],
    parser: P,
) -> Choices<P> {
    Choices { names, parser }
}

impl<P: TypedValueParser> TypedValueParser for Choices<P> {
    type Value = P::Value;

    fn parse_ref(
        &self,
        command: &Command,
        flag: Option<&Arg>,
        value: &OsStr,
    ) -> Result<Self::Value, clap::Error> {
        self.parser.parse_ref(command, flag, value)
    }

    fn possible_values(&self) -> Option<Box<dyn Iterator<Item = PossibleValue> + '_>> {
        Some(Box::new(self.names.iter().copied().map(PossibleValue::new)))
    }
}
