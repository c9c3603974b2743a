//! Prints a kernel with just the brackets that its parse needs.

use std::fmt::{self, Display, Formatter};

use crate::kernel::parameter::Value;
use crate::kernel::{Leaf, Node, Transform};
use crate::words::Exact;
use crate::{Column, Gamma, Kernel};

/// How tightly a kernel's outermost operator holds it together.
#[derive(PartialEq, PartialOrd)]
enum Binding {
    Sum,
    Product,
    Power,
    Atom,
}

/// A kernel in a place that needs at least this binding.
struct Operand<'a>(&'a Kernel, Binding);

/// The expression that parses back to this kernel, unless it holds the user's own function.
impl Display for Kernel {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match &self.0 {
            Node::Leaf(leaf) => write!(f, "{leaf}"),
            Node::Precomputed => write!(f, "precomputed()"),
            Node::Custom(_) => write!(f, "custom()"),
            Node::Features(_) => write!(f, "from_features()"),
            Node::Constant(value) => write!(f, "{}", Exact(*value)),
            Node::Sum(terms) => {
                write!(f, "{}", terms[0])?;
                terms[1..].iter().try_for_each(|term| write!(f, " + {term}"))
            }
            Node::Product(factors) => {
                write!(f, "{}", Operand(&factors[0], Binding::Product))?;
                let mut rest = factors[1..].iter().map(|factor| Operand(factor, Binding::Power));
                rest.try_for_each(|factor| write!(f, " * {factor}"))
            }
            Node::Scaled(factor, inner) => {
                write!(f, "{} * {}", Exact(*factor), Operand(inner, Binding::Power))
            }
            Node::Power(base, power) => write!(f, "{} ^ {power}", Operand(base, Binding::Atom)),
            Node::Exp(inner) => write!(f, "exp({inner})"),
            Node::Normalized(inner) => write!(f, "normalized({inner})"),
            Node::On(inner, columns) => {
                write!(f, "on({inner}")?;
                columns.iter().try_for_each(|column| write!(f, ", {column}"))?;
                write!(f, ")")
            }
            Node::Transformed(inner, Transform::Lengths(lengths)) => {
                let leaf = inner.0.leaf().expect("only a leaf is given lengths");
                let (own, mut others): (Vec<_>, Vec<_>) =
                    leaf.arguments.printed().partition(|given| given.0 == "length_scale");
                // Beside lengths, a γ that is left out is a fixed number and not the default rule.
                let rule = leaf.arguments.open_gamma().filter(|_| others.is_empty());
                others.extend(rule.map(|rule| ("gamma", rule.into())));
                let unit = if own.is_empty() { 1.0 } else { leaf.arguments.number("length_scale") };
                write!(f, "{}(", leaf.name())?;
                others.iter().try_for_each(|(name, value)| write!(f, "{name}={value}, "))?;
                write!(
                    f,
                    "length_scale={})",
                    list(lengths.iter().map(|length| Exact(unit * length)))
                )
            }
            Node::Transformed(inner, Transform::Linear(rows)) => {
                write!(f, "projected({inner}, {})", list(rows.iter().map(|row| numbers(row))))
            }
            Node::Transformed(inner, Transform::Curves(curves)) => {
                let columns = list(curves.iter().map(|curve| curve.column.saturating_add(1)));
                let knots = list(curves.iter().map(|curve| numbers(&curve.knots)));
                let heights = list(curves.iter().map(|curve| numbers(&curve.heights)));
                write!(f, "warped({inner}, {columns}, {knots}, {heights})")
            }
        }
    }
}

fn list(items: impl Iterator<Item = impl Display>) -> String {
    format!("[{}]", items.map(|item| item.to_string()).collect::<Vec<_>>().join(", "))
}

fn numbers(values: &[f64]) -> String {
    list(values.iter().map(|&value| Exact(value)))
}

impl Display for Operand<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Self(kernel, needed) = self;
        let binding = match kernel.0 {
            Node::Sum(_) => Binding::Sum,
            Node::Product(_) | Node::Scaled(..) => Binding::Product,
            Node::Power(..) => Binding::Power,
            _ => Binding::Atom,
        };
        if binding < *needed { write!(f, "({kernel})") } else { write!(f, "{kernel}") }
    }
}

impl Display for Leaf {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let arguments: Vec<_> =
            self.arguments.printed().map(|(name, value)| format!("{name}={value}")).collect();
        write!(f, "{}({})", self.name(), arguments.join(", "))
    }
}

impl Display for Value {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Number(number) => write!(f, "{}", Exact(number)),
            Self::Word(word) => write!(f, "{word}"),
        }
    }
}

/// The number, `scale` or `auto`.
impl Display for Gamma {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "{}", Value::from(*self))
    }
}

/// As in an expression: a position counts from 1, and a name is quoted unless it is one word.
impl Display for Column {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let is_word = |name: &str| {
            name.starts_with(|c: char| c.is_alphabetic() || c == '_')
                && name.chars().all(|c| c.is_alphanumeric() || c == '_')
        };
        match self {
            Self::Position(position) => write!(f, "{}", position.saturating_add(1)),
            Self::Name(name) if is_word(name) => write!(f, "{name}"),
            Self::Name(name) => write!(f, "{name:?}"),
        }
    }
}
