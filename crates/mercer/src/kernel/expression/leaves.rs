//! The named kernels, their parameters and their defaults.

use super::scanner::{Fault, Parsed, Token};
use crate::kernel::vector::require_length;
use crate::kernel::{Node, StringKernel};
use crate::{Error, Gamma, Kernel};

const VECTOR_NAMES: [&str; 8] =
    ["linear", "poly", "rbf", "laplacian", "matern", "chi2", "intersection", "sigmoid"];
const OTHER_NAMES: [&str; 4] = ["precomputed", "normalized", "exp", "on"];

/// `name=value`
pub(super) struct Argument<'a> {
    pub(super) name: Token<'a>,
    pub(super) value: String,
    pub(super) whole: Token<'a>,
}

/// A kernel's name with its arguments.
struct Call<'a> {
    name: Token<'a>,
    arguments: Vec<Argument<'a>>,
    /// The parameters that the kernel has asked for.
    known: Vec<&'static str>,
}

pub(super) fn build(name: Token, arguments: Vec<Argument>) -> Parsed<Kernel> {
    let mut seen = std::collections::HashSet::new();
    if let Some(again) = arguments.iter().find(|argument| !seen.insert(argument.name.text)) {
        return Err(again.whole.fault(format!("{} is given twice", again.name.text)));
    }
    let mut call = Call { name, arguments, known: Vec::new() };
    let one = Gamma::Value(1.0);
    let kernel = match name.text {
        "linear" => Kernel::linear(),
        "poly" | "polynomial" => Kernel::polynomial(
            call.value("degree", "a whole number, 0 or more")?.unwrap_or(3),
            call.gamma()?.unwrap_or(one),
            call.number("coef0", 0.0)?,
        ),
        "rbf" => Kernel::rbf(call.gamma_or_sigma()?),
        "laplacian" => Kernel::laplacian(call.gamma()?.unwrap_or(Gamma::Auto)),
        "matern" => Kernel::matern(call.number("nu", 1.5)?, call.number("length_scale", 1.0)?),
        "chi2" => Kernel::chi_squared(call.number("gamma", 1.0)?),
        "intersection" => Kernel::intersection(),
        "sigmoid" => Kernel::sigmoid(call.gamma()?.unwrap_or(one), call.number("coef0", 0.0)?),
        "precomputed" => Kernel::precomputed(),
        _ => call.string_kernel()?,
    };
    call.require_all_known()?;
    kernel.check_root().map_err(|error| call.blame(error))?;
    Ok(kernel)
}

impl Call<'_> {
    fn find(&self, name: &str) -> Option<&Argument<'_>> {
        self.arguments.iter().find(|argument| argument.name.text == name)
    }

    fn value<T: std::str::FromStr>(&mut self, name: &'static str, kind: &str) -> Parsed<Option<T>> {
        self.known.push(name);
        let parse = |Argument { value, .. }: &Argument| {
            value
                .parse()
                .map_err(|_| self.blame(Error::parameter(name, kind, format!("{value:?}"))))
        };
        self.find(name).map(parse).transpose()
    }

    fn number(&mut self, name: &'static str, default: f64) -> Parsed<f64> {
        Ok(self.value(name, "a number")?.unwrap_or(default))
    }

    fn gamma(&mut self) -> Parsed<Option<Gamma>> {
        let rule = match self.find("gamma").map(|argument| argument.value.as_str()) {
            Some("scale") => Gamma::Scale,
            Some("auto") => Gamma::Auto,
            _ => return Ok(self.value("gamma", "a number, scale or auto")?.map(Gamma::Value)),
        };
        self.known.push("gamma");
        Ok(Some(rule))
    }

    fn gamma_or_sigma(&mut self) -> Parsed<Gamma> {
        match (self.gamma()?, self.value::<f64>("sigma", "a number")?) {
            (gamma, None) => Ok(gamma.unwrap_or(Gamma::Scale)),
            (None, Some(sigma)) => {
                require_length("sigma", sigma).map_err(|error| self.blame(error))?;
                Ok(Gamma::Value(0.5 / (sigma * sigma)))
            }
            (Some(_), Some(_)) => Err(self.blame(Error::Parameter {
                name: "sigma",
                problem: "and gamma say the same thing, as γ = 1/(2σ²); give only one".into(),
            })),
        }
    }

    fn string_kernel(&mut self) -> Parsed<Kernel> {
        let known = StringKernel::parameters(self.name.text);
        self.known.extend(known.ok_or_else(|| unknown_kernel(self.name))?);
        self.require_all_known()?;
        let given: Vec<_> = self.arguments.iter().map(|a| (a.name.text, &*a.value)).collect();
        let leaf = StringKernel::from_arguments(self.name.text, &given);
        Ok(Kernel(Node::String(leaf.map_err(|error| self.blame(error))?)))
    }

    /// Points at the argument that `error` is about, or else at the kernel's name.
    fn blame(&self, error: Error) -> Fault {
        let argument = match &error {
            Error::Parameter { name, .. } => self.find(name),
            _ => None,
        };
        argument.map_or(self.name, |argument| argument.whole).fault(error)
    }

    fn require_all_known(&self) -> Parsed<()> {
        let mut names = self.arguments.iter().map(|argument| argument.name);
        let Some(odd) = names.find(|name| !self.known.contains(&name.text)) else { return Ok(()) };
        let known = if self.known.is_empty() { "none".into() } else { self.known.join(", ") };
        let (kernel, name) = (self.name.text, odd.text);
        Err(odd.fault(format!("{kernel} has no parameter {name} (it takes {known})")))
    }
}

fn unknown_kernel(name: Token) -> Fault {
    let typed = name.text.to_lowercase();
    let names = [&VECTOR_NAMES[..], &StringKernel::NAMES, &OTHER_NAMES].concat();
    let scored = names.iter().map(|known| (edit_distance(&typed, known), known));
    let hint = match scored.min().filter(|&(edits, _)| edits <= 2) {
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
