//! A named kernel with its arguments, such as `rbf(gamma=0.5)`.

use super::scanner::{Fault, Parsed, Token};
use crate::kernel::parameter::Parameter;
use crate::kernel::{Leaf, Node, leaves};
use crate::{Error, Kernel};

/// The names that are not those of leaves.
const OTHER_NAMES: [&str; 6] = ["precomputed", "normalized", "exp", "on", "projected", "warped"];

/// `name=value`
pub(super) struct Argument<'a> {
    pub(super) name: Token<'a>,
    pub(super) value: String,
    /// The numbers, if the value is a list.
    pub(super) list: Option<Vec<f64>>,
    pub(super) whole: Token<'a>,
}

pub(super) fn build(name: Token, mut arguments: Vec<Argument>) -> Parsed<Kernel> {
    let mut seen = std::collections::HashSet::new();
    if let Some(again) = arguments.iter().find(|argument| !seen.insert(argument.name.text)) {
        return Err(again.whole.fault(format!("{} is given twice", again.name.text)));
    }
    if name.text == "precomputed" {
        let refuse = |argument: &Argument| Err(unknown_parameter(name, argument.name, &[]));
        return arguments.first().map_or(Ok(Kernel::precomputed()), refuse);
    }
    let definition = leaves::ALL.iter().find(|known| known.names.contains(&name.text));
    let definition = definition.ok_or_else(|| unknown_kernel(name))?;
    let (mut leaf, mut given) = (Leaf::with_defaults(definition), Vec::new());
    let lengths = definition.unit_length.and_then(|unit| take_lengths(&leaf, &mut arguments, unit));
    for argument in &arguments {
        let unknown = || unknown_parameter(name, argument.name, leaf.arguments.parameters());
        let parameter = leaf.arguments.parameter(argument.name.text).ok_or_else(unknown)?;
        let value =
            parameter.parse(&argument.value).map_err(|error| argument.whole.fault(error))?;
        given.push((parameter, value));
    }
    leaf.set(&given).map_err(|error| blame(name, &arguments, error))?;
    Ok(lengths.into_iter().fold(Kernel(Node::Leaf(leaf)), |kernel, all| kernel.with_lengths(&all)))
}

/// Takes out a `length_scale` that the leaf does not hold itself, and leaves the setting `unit` in
/// its place unless another argument gives that.
fn take_lengths(
    leaf: &Leaf,
    arguments: &mut Vec<Argument>,
    unit: (&'static str, f64),
) -> Option<Vec<f64>> {
    let at = arguments.iter().position(|argument| argument.name.text == "length_scale")?;
    let lone = || {
        arguments[at]
            .value
            .parse()
            .ok()
            .filter(|_| leaf.arguments.parameter("length_scale").is_none())
    };
    let lengths = arguments[at].list.clone().or_else(|| lone().map(|length| vec![length]))?;
    let mut setting = arguments.remove(at);
    if unit.0 == "length_scale" || arguments.is_empty() {
        (setting.name.text, setting.value) = (unit.0, unit.1.to_string());
        arguments.push(setting);
    }
    Some(lengths)
}

/// Points at the argument that `error` is about, or else at the kernel's name.
fn blame(kernel: Token, arguments: &[Argument], error: Error) -> Fault {
    let argument = match &error {
        Error::Parameter { name, .. } => arguments.iter().find(|given| given.name.text == *name),
        _ => None,
    };
    argument.map_or(kernel, |argument| argument.whole).fault(error)
}

fn unknown_parameter(kernel: Token, name: Token, known: &[Parameter]) -> Fault {
    let known: Vec<_> = known.iter().map(|parameter| parameter.name).collect();
    let known = if known.is_empty() { "none".into() } else { known.join(", ") };
    name.fault(format!("{} has no parameter {} (it takes {known})", kernel.text, name.text))
}

fn unknown_kernel(name: Token) -> Fault {
    let typed = name.text.to_lowercase();
    let names: Vec<_> = leaves::ALL.iter().map(|known| known.names[0]).chain(OTHER_NAMES).collect();
    let scored = names.iter().map(|known| (edit_distance(&typed, known), known));
    let hint = match scored.filter(|&(edits, known)| edits <= 2 && edits < known.len()).min() {
        Some((_, nearest)) => format!("did you mean {nearest}?"),
        None => format!("the names are {}", names.join(", ")),
    };
    name.fault(format!("there is no kernel called {} ({hint})", name.text))
}

fn edit_distance(a: &str, b: &str) -> usize {
    let mut costs: Vec<usize> = (0..=b.len()).collect();
    for (i, left) in a.bytes().enumerate() {
        let mut corner = std::mem::replace(&mut costs[0], i + 1);
        for (j, right) in b.bytes().enumerate() {
            let best = (corner + usize::from(left != right)).min(costs[j].min(costs[j + 1]) + 1);
            corner = std::mem::replace(&mut costs[j + 1], best);
        }
    }
    costs[b.len()]
}
