//! The numbers in a kernel, each reached by a path such as `k1.gamma`.
//!
//! The paths are those of Python's kernel objects, with `.` for `__`. A sum or product is `k1` and
//! `k2`, and a longer one groups from the left, so `k2` is always its last part. What any other
//! rule wraps is `kernel`, a step that may be left out. A path ends in a name, which stands for
//! every parameter of that name from there down, but for those inside a rule that has one itself.

use super::parameter::{Parameter, Value};
use super::{Kernel, Leaf, Node};
use crate::words::listed;
use crate::{Error, Result};

/// The paths that an error lists.
const MOST_LISTED: usize = 24;

/// A value on its way down the tree.
#[derive(Clone, Copy)]
struct Setting<'a> {
    /// The steps still to take.
    steps: &'a [&'a str],
    name: &'a str,
    value: f64,
    /// The steps of the whole path. Of two settings of one parameter, the longer path wins.
    depth: usize,
}

impl Kernel {
    /// This kernel with a new value at each of the paths.
    #[doc(hidden)]
    pub fn with_parameters(&self, values: &[(&str, f64)]) -> Result<Self> {
        self.check_depth()?;
        let paths: Vec<_> = values.iter().map(|(path, _)| self.split_path(path)).collect();
        let settings =
            Vec::from_iter(paths.iter().zip(values).map(|((steps, name), &(_, value))| Setting {
                steps,
                name,
                value,
                depth: steps.len(),
            }));
        if let Some((lost, _)) = values.iter().find(|(path, _)| !self.has_parameter(path)) {
            return Err(Error::Kernel(format!(
                "{self} has no parameter {lost} that takes a number; it has {}",
                self.list_parameter_paths()
            )));
        }
        let mut changed = self.clone();
        changed.assign(&settings).map(|()| changed)
    }

    /// Whether `path` reaches any parameter that takes a number.
    pub(crate) fn has_parameter(&self, path: &str) -> bool {
        let (steps, name) = self.split_path(path);
        self.reaches(Setting { steps: &steps, name, value: 0.0, depth: 0 })
    }

    /// The whole path of each parameter that takes a number, from left to right.
    pub(crate) fn parameter_paths(&self) -> Vec<String> {
        let mut paths: Vec<_> = self.own_parameters().into_iter().map(String::from).collect();
        for (at, child) in self.children().iter().enumerate() {
            let steps = self.steps_to(at).join(".");
            paths.extend(child.parameter_paths().iter().map(|path| format!("{steps}.{path}")));
        }
        paths
    }

    /// [`Kernel::parameter_paths`] for a message.
    pub(crate) fn list_parameter_paths(&self) -> String {
        let paths = self.parameter_paths();
        if paths.is_empty() { "none".into() } else { listed(paths, MOST_LISTED) }
    }

    /// The steps of a path, and its name.
    fn split_path<'a>(&self, path: &'a str) -> (Vec<&'a str>, &'a str) {
        let mut steps: Vec<_> = path.split('.').flat_map(|step| step.split("__")).collect();
        let name = steps.pop().unwrap_or_default();
        // `kernel.alpha` tells the kernel's parameter from a learner's of the same name.
        if steps.first() == Some(&"kernel") && self.children().len() != 1 {
            steps.remove(0);
        }
        (steps, name)
    }

    /// The steps from this kernel to its child `at`.
    fn steps_to(&self, at: usize) -> Vec<&'static str> {
        match self.children().len() {
            1 => vec!["kernel"],
            parts => {
                let mut steps = vec!["k1"; parts - 1 - at];
                steps.extend((at > 0).then_some("k2"));
                steps
            }
        }
    }

    /// The names of the top node's parameters that take a number.
    fn own_parameters(&self) -> Vec<&'static str> {
        match &self.0 {
            Node::Leaf(leaf) => leaf
                .arguments
                .parameters()
                .iter()
                .filter(|p| p.takes_numbers())
                .map(|p| p.name)
                .collect(),
            Node::Constant(_) => vec!["value"],
            Node::Scaled(..) => vec!["factor"],
            Node::Power(..) => vec!["exponent"],
            Node::Precomputed | Node::Custom(_) | Node::Features(_) => Vec::new(),
            Node::Sum(_) | Node::Product(_) => Vec::new(),
            Node::Exp(_) | Node::Normalized(_) | Node::On(..) | Node::Transformed(..) => Vec::new(),
        }
    }

    fn owns(&self, setting: Setting) -> bool {
        setting.steps.is_empty() && self.own_parameters().contains(&setting.name)
    }

    /// `setting` as the child `at` sees it, if its path leads there.
    fn pass_on<'a>(&self, setting: Setting<'a>, at: usize) -> Option<Setting<'a>> {
        let steps = self.steps_to(at);
        let shared = steps.iter().zip(setting.steps).take_while(|(a, b)| a == b).count();
        let leads_there =
            shared == steps.len() || shared == setting.steps.len() || self.children().len() == 1;
        (leads_there && !self.owns(setting))
            .then(|| Setting { steps: &setting.steps[shared..], ..setting })
    }

    fn reaches(&self, setting: Setting) -> bool {
        let mut children = self.children().iter().enumerate();
        self.owns(setting)
            || children
                .any(|(at, child)| self.pass_on(setting, at).is_some_and(|s| child.reaches(s)))
    }

    fn assign(&mut self, settings: &[Setting]) -> Result<()> {
        for at in 0..self.children().len() {
            let passed: Vec<_> = settings.iter().filter_map(|&s| self.pass_on(s, at)).collect();
            self.children_mut()[at].assign(&passed)?;
        }
        let own: Vec<_> = settings.iter().copied().filter(|&setting| self.owns(setting)).collect();
        let Some(&Setting { value, .. }) = own.iter().max_by_key(|setting| setting.depth) else {
            return Ok(());
        };
        match &mut self.0 {
            Node::Leaf(leaf) => assign_leaf(leaf, &own)?,
            Node::Constant(number) | Node::Scaled(number, _) => *number = value,
            Node::Power(_, exponent) if f64::from(value as u32) == value => {
                *exponent = value as u32;
            }
            Node::Power(..) => {
                return Err(Error::parameter(
                    "a kernel's power",
                    "a whole number, 1 or more",
                    value,
                ));
            }
            _ => unreachable!("{self} has no parameter of its own"),
        }
        self.check_root()
    }
}

fn assign_leaf(leaf: &mut Leaf, settings: &[Setting]) -> Result<()> {
    let named: Vec<(&Parameter, &Setting)> =
        settings.iter().filter_map(|s| Some((leaf.arguments.parameter(s.name)?, s))).collect();
    let is_overruled = |parameter: &Parameter, depth: usize| {
        named.iter().any(|(other, s)| other.target() == parameter.target() && s.depth > depth)
    };
    let kept = named.iter().filter(|(parameter, s)| !is_overruled(parameter, s.depth));
    leaf.set(&Vec::from_iter(kept.map(|&(parameter, s)| (parameter, Value::Number(s.value)))))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn kernel(text: &str) -> Kernel {
        text.parse().unwrap()
    }

    #[track_caller]
    fn assert_sets(before: &str, values: &[(&str, f64)], after: &str) {
        assert!(values.iter().all(|(path, _)| kernel(before).has_parameter(path)));
        assert_eq!(kernel(before).with_parameters(values).unwrap(), kernel(after));
    }

    #[test]
    fn a_bare_name_is_set_wherever_it_occurs() {
        assert_sets(
            "on(rbf(), 1) + normalized(spectrum(k=3, alphabet=dna)) * poly(coef0=1)",
            &[("gamma", 0.25), ("k", 5.0)],
            "on(rbf(gamma=0.25), 1) + normalized(spectrum(k=5, alphabet=dna)) * \
             poly(gamma=0.25, coef0=1)",
        );
        assert_sets("rbf(gamma=3)", &[("sigma", 2.0)], "rbf(gamma=0.125)");
        assert_sets("2 * rbf() + 3 * linear()", &[("factor", 5.0)], "5 * rbf() + 5 * linear()");
        // Neither value would suit the other's old one.
        assert_sets("gapped()", &[("k", 11.0), ("length", 12.0)], "gapped(length=12, k=11)");
    }

    #[test]
    fn a_path_reaches_one_part() {
        let halves = [("k1.gamma", 1.0), ("k2__gamma", 2.0)];
        assert_sets("rbf() + rbf()", &halves, "rbf(gamma=1) + rbf(gamma=2)");
        assert_sets("exp(rbf() * rbf())", &halves, "exp(rbf(gamma=1) * rbf(gamma=2))");
        assert_sets("rbf + rbf + rbf", &halves, "rbf(gamma=1) + rbf(gamma=1) + rbf(gamma=2)");
        assert_sets("rbf + rbf + rbf", &[("k1.k2.gamma", 1.0)], "rbf + rbf(gamma=1) + rbf");
        let rules = [("k1.k1.factor", 4.0), ("k1.k2.exponent", 3.0), ("k2.value", 0.5)];
        assert_sets("2 * rbf + linear ^ 2 + 1", &rules, "4 * rbf + linear ^ 3 + 0.5");
        assert_sets("2 * (3 * rbf + 1)", &[("factor", 4.0)], "4 * (3 * rbf + 1)");
        assert_sets("2 * (3 * rbf + 1)", &[("kernel.factor", 4.0)], "2 * (4 * rbf + 1)");
        assert_sets("matern()", &[("kernel.nu", 0.5)], "matern(nu=0.5)");
    }

    #[test]
    fn the_longer_path_wins() {
        let values = [("k1.sigma", 2.0), ("gamma", 3.0)];
        assert_sets("rbf() + rbf()", &values, "rbf(gamma=0.125) + rbf(gamma=3)");
    }

    #[test]
    fn a_wrong_path_or_value_is_refused() {
        let both = kernel("2 * rbf() + spectrum() ^ 2");
        let refusal =
            |values: &[(&str, f64)]| both.with_parameters(values).unwrap_err().to_string();
        let paths = "k1.factor, k1.kernel.gamma, k1.kernel.sigma, k2.exponent, k2.kernel.k, \
                     k2.kernel.min_k";
        for path in ["k3.gamma", "k2.gamma", "k1.k1.gamma", "alphabet", "k1", "", "k1..gamma"] {
            assert!(!both.has_parameter(path), "{path}");
            assert!(refusal(&[(path, 1.0)]).ends_with(paths), "{path}");
        }
        assert!(refusal(&[("k", 2.5)]).contains("whole number"));
        assert!(refusal(&[("exponent", 0.0)]).contains("1 or more"));
        assert!(refusal(&[("exponent", 1.5)]).contains("1 or more"));
        assert!(refusal(&[("factor", -1.0)]).contains("0 or more"));
        assert!(refusal(&[("gamma", 1.0), ("sigma", 1.0)]).contains("only one"));
    }
}
