//! Tanimoto's kernel, which on bits is Jaccard's index.
//!
//! It is valid on any numbers, being the sum over n ≥ 1 of (⟨x, z⟩ / (‖x‖² + ‖z‖²))ⁿ.

use mercer_simd::Measure;

use crate::Kernel;
use crate::kernel::definition::{Definiteness, Definition, Reads};
use crate::kernel::features::Features;
use crate::kernel::routine::Routine;

pub(super) static DEFINITION: Definition = Definition {
    names: &["tanimoto"],
    parameters: &[],
    check: |_| Ok(()),
    reads: Reads::Fingerprints,
    unit_length: None,
    definiteness: |_| Definiteness::Semi,
    routine: |_| Routine::Tanimoto(Measure::Dot),
    features: |_| Ok(Features::Infinite),
};

impl Kernel {
    /// ⟨x, z⟩ / (‖x‖² + ‖z‖² − ⟨x, z⟩), for fingerprints. It is 0 where that is 0/0.
    pub fn tanimoto() -> Self {
        Self::leaf(&DEFINITION, &[])
    }
}
