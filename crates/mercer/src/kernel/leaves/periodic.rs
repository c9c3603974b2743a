//! The periodic kernel, which scikit-learn calls `ExpSineSquared`.
//!
//! On one column it is an RBF kernel on a circle, and so valid. On more, two rows that each lie a
//! whole period from a third are both the same as it, and need not be like each other.

use mercer_simd::{Function, Measure};

use crate::Kernel;
use crate::kernel::arguments::Arguments;
use crate::kernel::definition::{Definiteness, Definition, Reads};
use crate::kernel::features::Features;
use crate::kernel::parameter::{Parameter, require_length};
use crate::kernel::routine::Routine;

pub(super) static DEFINITION: Definition = Definition {
    names: &["periodic"],
    parameters: &[
        Parameter::number("period", 1.0, require_length),
        Parameter::number("length_scale", 1.0, require_length),
    ],
    check: |_| Ok(()),
    reads: Reads::Numbers,
    unit_length: None,
    definiteness: |_| Definiteness::OnOneColumn,
    routine,
    features: |_| Ok(Features::Infinite),
};

impl Kernel {
    /// exp(−2 sin²(π‖x − z‖ / `period`) / `length_scale`²), which is valid only on one column. For
    /// several, multiply one such kernel [`on`](Kernel::on) each.
    pub fn periodic(period: f64, length_scale: f64) -> Self {
        Self::leaf(&DEFINITION, &[("period", period.into()), ("length_scale", length_scale.into())])
    }
}

fn routine(given: &Arguments) -> Routine {
    let (period, gamma) = (given.number("period"), 2.0 / given.number("length_scale").powi(2));
    Routine::Formula(Measure::SquaredDistance, Function::Periodic { period, gamma })
}
