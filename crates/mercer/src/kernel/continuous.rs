//! The numbers in a kernel that can change by any small factor, and so can follow a gradient.

use super::parameter::{Parameter, Value};
use super::{Kernel, Leaf, Node, Transform};
use crate::Result;

/// A whole number, or Matérn's ν, is refused after a change by this factor.
const NUDGE: f64 = 1.0 - 1e-9;

impl Kernel {
    /// The constants, factors, lengths and continuous parameters of this resolved kernel that are
    /// above 0, from left to right.
    pub(crate) fn continuous_values(&self) -> Vec<f64> {
        let mut values = Vec::new();
        let kept = self.clone().change_continuous(&mut |value| {
            values.push(value);
            value
        });
        kept.map_or_else(|_| Vec::new(), |()| values)
    }

    /// This kernel with others in the place of its [`Kernel::continuous_values`].
    pub(crate) fn with_continuous_values(&self, values: &[f64]) -> Result<Self> {
        let (mut changed, mut values) = (self.clone(), values.iter());
        changed.change_continuous(&mut |old| values.next().copied().unwrap_or(old))?;
        Ok(changed)
    }

    /// The length of each column of numbers, if the kernel is a multiple of one that has them.
    #[doc(hidden)]
    pub fn column_lengths(&self) -> Option<&[f64]> {
        match &self.0 {
            Node::Scaled(_, inner) => inner.column_lengths(),
            Node::Transformed(_, Transform::Lengths(lengths)) if lengths.len() > 1 => Some(lengths),
            _ => None,
        }
    }

    fn change_continuous(&mut self, change: &mut dyn FnMut(f64) -> f64) -> Result<()> {
        match &mut self.0 {
            Node::Leaf(leaf) => {
                let parameters = continuous_parameters(leaf);
                let new = parameters
                    .into_iter()
                    .map(|p| (p, change(leaf.arguments.number(p.name)).into()));
                leaf.set(&Vec::from_iter(new))?;
            }
            Node::Constant(value) | Node::Scaled(value, _) if *value > 0.0 => {
                *value = change(*value)
            }
            Node::Transformed(_, Transform::Lengths(lengths)) => {
                *lengths = lengths.iter().map(|&length| change(length)).collect();
            }
            _ => {}
        }
        self.children_mut().iter_mut().try_for_each(|child| child.change_continuous(change))
    }
}

fn continuous_parameters(leaf: &Leaf) -> Vec<&'static Parameter> {
    let numbers =
        leaf.arguments.parameters().iter().filter(|p| p.takes_numbers() && p.target() == p.name);
    let can_move = |parameter: &&Parameter| {
        let value = leaf.arguments.number(parameter.name);
        let accepts = |moved| leaf.clone().set(&[(*parameter, Value::Number(moved))]).is_ok();
        value > 0.0 && (accepts(value * NUDGE) || accepts(value / NUDGE))
    };
    numbers.filter(can_move).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn whole_numbers_and_zeros_stay_as_they_are() {
        let parsed = |text: &str| text.parse::<Kernel>().unwrap();
        let kernel = parsed("2 * poly(gamma=3) + matern(length_scale=4) * subsequence(decay=1)");
        assert_eq!(kernel.continuous_values(), [2.0, 3.0, 4.0, 1.0]);
        assert_eq!(
            kernel.with_continuous_values(&[5.0, 6.0, 7.0, 0.25]).unwrap(),
            parsed("5 * poly(gamma=6) + matern(length_scale=7) * subsequence(decay=0.25)")
        );
        assert!(kernel.with_continuous_values(&[5.0, 6.0, 7.0, 2.0]).is_err());
    }
}
