//! What a named kernel can say about its features.

use super::Dimension;
use super::fourier::Draw;
use crate::random::Random;

pub(in crate::kernel) enum Features {
    /// The columns as they are.
    Columns,
    /// Those of (γ⟨x, z⟩ + `coef0`)^`degree`.
    Monomials { gamma: f64, coef0: f64, degree: u32 },
    /// Those of exp(−γ‖x − z‖²), which has a power series as well as random Fourier features.
    Gaussian { gamma: f64 },
    /// Infinitely many, for which random Fourier features stand in.
    Fourier(Draw),
    /// Infinitely many, for which nothing stands in.
    Infinite,
    /// What [`Kernel::counts`](crate::Kernel::counts) gives, out of so many possible n-grams.
    NgramCounts(Dimension),
    /// So many, which are never listed.
    Counted(Dimension),
    /// Neither listed nor counted.
    Unknown,
}

impl Features {
    /// `draw` fills w with one draw from the kernel's Fourier transform.
    pub(in crate::kernel) fn fourier(draw: impl Fn(&mut Random, &mut [f64]) + 'static) -> Self {
        Self::Fourier(Box::new(draw))
    }
}
