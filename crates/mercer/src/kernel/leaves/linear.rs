//! The linear kernel, which is the dot product itself.

use mercer_simd::{Function, Measure};

use crate::Kernel;
use crate::kernel::definition::{Definiteness, Definition, Reads};
use crate::kernel::features::Features;
use crate::kernel::routine::Routine;

pub(super) static DEFINITION: Definition = Definition {
    names: &["linear"],
    parameters: &[],
    check: |_| Ok(()),
    reads: Reads::Numbers,
    unit_length: None,
    definiteness: |_| Definiteness::Semi,
    routine: |_| Routine::Formula(Measure::Dot, Function::Identity),
    features: |_| Ok(Features::Columns),
};

impl Kernel {
    /// ⟨x, z⟩
    pub fn linear() -> Self {
        Self::leaf(&DEFINITION, &[])
    }
}
