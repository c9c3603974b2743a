//! The histogram intersection kernel.

use mercer_simd::{Function, Measure};

use crate::Kernel;
use crate::kernel::definition::{Definiteness, Definition, Reads};
use crate::kernel::features::Features;
use crate::kernel::routine::Routine;

pub(super) static DEFINITION: Definition = Definition {
    names: &["intersection"],
    parameters: &[],
    check: |_| Ok(()),
    reads: Reads::Histograms,
    unit_length: None,
    definiteness: |_| Definiteness::Semi,
    routine: |_| Routine::Formula(Measure::Minimum, Function::Identity),
    features: |_| Ok(Features::Infinite),
};

impl Kernel {
    /// Σ min(xⱼ, zⱼ), for histograms.
    pub fn intersection() -> Self {
        Self::leaf(&DEFINITION, &[])
    }
}
