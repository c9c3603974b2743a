//! The kernel on molecules, which compares counts of the neighbourhoods of their atoms.

use crate::Kernel;
use crate::data::TEXT;
use crate::kernel::definition::{Definiteness, Definition, Reads};
use crate::kernel::features::Features;
use crate::kernel::parameter::Parameter;
use crate::kernel::routine::{MOST_ROUNDS, Routine, Substructure};

pub(super) static DEFINITION: Definition = Definition {
    names: &["molecule"],
    parameters: &[Parameter::whole("radius", 2, 0, |_| MOST_ROUNDS)],
    check: |_| Ok(()),
    reads: Reads::One(&TEXT),
    unit_length: None,
    definiteness: |_| Definiteness::Semi,
    routine: |given| Routine::Substructures(Substructure::Atoms { radius: given.whole("radius") }),
    features: |_| Ok(Features::Infinite),
};

impl Kernel {
    /// On SMILES strings, [`Kernel::minmax`] of the counts of what lies within 0 to `radius` bonds
    /// of each atom. Every spelling of a molecule gives the same values.
    ///
    /// ```
    /// use mercer::{Kernel, Strings};
    ///
    /// let phenol = Strings::new(["c1ccccc1O", "OC1=CC=CC=C1"]);
    /// assert_eq!(Kernel::molecule(2).gram(phenol)?.to_vec(), [1.0; 4]);
    /// # Ok::<(), mercer::Error>(())
    /// ```
    pub fn molecule(radius: u32) -> Self {
        Self::leaf(&DEFINITION, &[("radius", radius.into())])
    }
}
