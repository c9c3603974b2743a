//! The MinMax kernel, which carries Tanimoto's from bits to counts.

use mercer_simd::Measure;

use crate::Kernel;
use crate::kernel::definition::{Definiteness, Definition, Reads};
use crate::kernel::features::Features;
use crate::kernel::routine::Routine;

pub(super) static DEFINITION: Definition = Definition {
    names: &["minmax"],
    parameters: &[],
    check: |_| Ok(()),
    reads: Reads::Histograms,
    unit_length: None,
    definiteness: |_| Definiteness::Semi,
    routine: |_| Routine::Tanimoto(Measure::Minimum),
    features: |_| Ok(Features::Infinite),
};

impl Kernel {
    /// Σ min(xⱼ, zⱼ) / Σ max(xⱼ, zⱼ), for counts. It is 0 where that is 0/0.
    pub fn minmax() -> Self {
        Self::leaf(&DEFINITION, &[])
    }
}
