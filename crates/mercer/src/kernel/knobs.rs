//! The parameters of a kernel, as a search turns them.

use super::{Gamma, Kernel, Node, StringKernel, VectorKernel};
use crate::{Result, Samples};

impl Kernel {
    /// This kernel with each of `values` set wherever a parameter has that name.
    #[doc(hidden)]
    pub fn with_parameters(&self, values: &[(&str, f64)]) -> Result<Self> {
        let mut changed = self.clone();
        changed.try_each_leaf(&mut |leaf| {
            let own: Vec<_> = values.iter().filter(|given| leaf.has_parameter(given.0)).collect();
            if own.is_empty() {
                return Ok(());
            }
            let text = leaf.to_string();
            let (name, arguments) = text.trim_end_matches(')').split_once('(').unwrap_or_default();
            let replaced = |old: &str| own.iter().any(|&&(new, _)| same_parameter(old, new));
            let kept = arguments.split(", ").filter(|argument| {
                argument.split_once('=').is_some_and(|(parameter, _)| !replaced(parameter))
            });
            let new = own.iter().map(|(parameter, value)| format!("{parameter}={value}"));
            let arguments: Vec<_> = kept.map(String::from).chain(new).collect();
            *leaf = format!("{name}({})", arguments.join(", ")).parse()?;
            Ok(())
        })?;
        Ok(changed)
    }

    /// Whether any part of this kernel has a parameter called `name`.
    #[doc(hidden)]
    pub fn has_parameter(&self, name: &str) -> bool {
        self.any(&|node| match node {
            Node::Vector(VectorKernel::Polynomial { .. }) => {
                ["degree", "gamma", "coef0"].contains(&name)
            }
            Node::Vector(VectorKernel::Rbf { .. }) => ["gamma", "sigma"].contains(&name),
            Node::Vector(VectorKernel::Laplacian { .. } | VectorKernel::ChiSquared { .. }) => {
                name == "gamma"
            }
            Node::Vector(VectorKernel::Matern { .. }) => name == "length_scale",
            Node::Vector(VectorKernel::Sigmoid { .. }) => ["gamma", "coef0"].contains(&name),
            Node::String(leaf) => {
                let text = leaf.to_string();
                let known = StringKernel::parameters(text.split('(').next().unwrap_or_default());
                known.is_some_and(|known| known.contains(&name))
            }
            _ => false,
        })
    }

    /// The γ that `samples` suggest, if this kernel leaves any to the data.
    #[doc(hidden)]
    pub fn open_gamma(&self, samples: &Samples, weights: Option<&[f64]>) -> Result<Option<f64>> {
        fn find(open: &Kernel, resolved: &Kernel) -> Option<f64> {
            match (&open.0, &resolved.0) {
                (Node::Vector(open), Node::Vector(resolved)) if is_open(open.gamma()?) => {
                    resolved.gamma().map(Gamma::value)
                }
                _ => open.children().iter().zip(resolved.children()).find_map(|(a, b)| find(a, b)),
            }
        }
        Ok(find(self, &self.resolve(samples, weights)?))
    }

    /// This kernel with `value` for every γ that it leaves to the data.
    #[doc(hidden)]
    pub fn with_open_gamma(&self, value: f64) -> Self {
        let mut changed = self.clone();
        if let Node::Vector(leaf) = &mut changed.0
            && let Some(gamma) = leaf.gamma_mut().filter(|gamma| is_open(**gamma))
        {
            *gamma = Gamma::Value(value);
        }
        changed.children_mut().iter_mut().for_each(|child| *child = child.with_open_gamma(value));
        changed
    }

    /// Whether the solver ends in the same place from any start. A kernel that is not valid may
    /// have several optima; the user's own is taken to be valid.
    pub(crate) fn has_one_optimum(&self) -> bool {
        !self.any(&|node| match node {
            Node::Vector(VectorKernel::Sigmoid { .. }) => true,
            Node::Vector(VectorKernel::Polynomial { coef0, .. }) => *coef0 < 0.0,
            _ => false,
        })
    }

    fn try_each_leaf(&mut self, visit: &mut impl FnMut(&mut Self) -> Result<()>) -> Result<()> {
        if self.children().is_empty() {
            return visit(self);
        }
        self.children_mut().iter_mut().try_for_each(|child| child.try_each_leaf(visit))
    }
}

fn is_open(gamma: Gamma) -> bool {
    !matches!(gamma, Gamma::Value(_))
}

fn same_parameter(old: &str, new: &str) -> bool {
    old == new || (old, new) == ("gamma", "sigma")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn kernel(text: &str) -> Kernel {
        text.parse().unwrap()
    }

    #[test]
    fn a_parameter_is_set_wherever_it_occurs() {
        let both = kernel("on(rbf(), 1) + normalized(spectrum(k=3, alphabet=dna)) * poly(coef0=1)");
        assert_eq!(
            both.with_parameters(&[("gamma", 0.25), ("k", 5.0)]).unwrap(),
            kernel(
                "on(rbf(gamma=0.25), 1) + normalized(spectrum(k=5, alphabet=dna)) * \
                 poly(gamma=0.25, coef0=1)"
            )
        );
        let by_sigma = Kernel::rbf(3.0).with_parameters(&[("sigma", 2.0)]).unwrap();
        assert_eq!(by_sigma, Kernel::rbf(0.125));
        assert!(both.with_parameters(&[("k", 2.5)]).is_err() && !both.has_parameter("decay"));
    }

    #[test]
    fn only_a_gamma_left_to_the_data_is_open() {
        let x = crate::Matrix::from_rows(&[[0.0], [4.0]]).unwrap().into();
        let mixed = kernel("rbf(gamma=7) + rbf()");
        assert_eq!(mixed.open_gamma(&x, None).unwrap(), Some(0.25));
        assert_eq!(mixed.with_open_gamma(2.0), kernel("rbf(gamma=7) + rbf(gamma=2)"));
        assert_eq!(Kernel::rbf(7.0).open_gamma(&x, None).unwrap(), None);
    }
}
