//! The global alignment kernel on time series.

use crate::Kernel;
use crate::data::SERIES;
use crate::kernel::definition::{Definiteness, Definition, Reads};
use crate::kernel::features::Features;
use crate::kernel::parameter::{MEDIAN, Parameter, Value};
use crate::kernel::routine::Routine;

pub(super) static DEFINITION: Definition = Definition {
    names: &["alignment"],
    parameters: &[Parameter::sigma().quiet(), Parameter::whole("band", 0, 0, |_| u32::MAX).quiet()],
    check: |_| Ok(()),
    reads: Reads::One(&SERIES),
    unit_length: None,
    definiteness: |_| Definiteness::Semi,
    routine: |given| Routine::Alignment {
        sigma: given.number("sigma"),
        band: Some(given.whole("band") as usize).filter(|&band| band > 0),
    },
    features: |_| Ok(Features::Infinite),
};

impl Kernel {
    /// The sum over all ways to align two [`Series`](crate::Series) in time, normalised (Cuturi,
    /// 2011). Steps count as alike within about `sigma`, which by default comes from the training
    /// data. Steps that are `band` or more apart in time are never aligned, which bounds the cost.
    pub fn alignment(sigma: Option<f64>, band: Option<u32>) -> Self {
        let sigma = sigma.map_or(MEDIAN, Value::from);
        Self::leaf(&DEFINITION, &[("sigma", sigma), ("band", band.unwrap_or(0).into())])
    }

    /// Whether some part of it compares series.
    #[doc(hidden)]
    pub fn reads_series(&self) -> bool {
        self.any(&|node| node.reads_kind(&SERIES))
    }
}
