//! The Gram matrix of the user's own k, which is called on blocks.

use mercer_simd::Isa;

use super::rounding::scales_of_valid;
use super::{BLOCK_VALUES, Columns, Gram, Hints, Precision, Rows};
use crate::kernel::UserKernel;
use crate::{Result, Samples, cancel};

/// The diagonal comes from square blocks of this size: few calls, and little waste.
const DIAGONAL_BLOCK: usize = 16;

/// Nothing is known of the function, so its values are taken to be worth keeping.
const ASSUMED_COST: f64 = 2000.0;

#[derive(Clone)]
pub(super) struct Custom {
    isa: Isa,
    k: UserKernel,
    samples: Samples,
}

impl Custom {
    pub(super) fn new(isa: Isa, k: &UserKernel, samples: &Samples) -> Self {
        Self { isa, k: k.clone(), samples: samples.clone() }
    }

    fn source<'a>(&'a self, rows: Rows<'a>) -> &'a Samples {
        if let Rows::New(new, _) = rows { new } else { &self.samples }
    }
}

impl Gram for Custom {
    fn hints(&self) -> Hints<'_> {
        Hints::plain(self.isa, ASSUMED_COST)
    }

    fn diagonal(&self, rows: Rows) -> Result<Vec<f64>> {
        let mut diagonal = Vec::with_capacity(rows.len());
        for some in rows.indices().chunks(DIAGONAL_BLOCK) {
            cancel::check()?;
            let x = self.source(rows).select(some);
            let block = self.k.call(&x, &x)?;
            diagonal.extend((0..some.len()).map(|i| block.row(i).get(i)));
        }
        Ok(diagonal)
    }

    fn scales(&self, rows: Rows) -> Result<Vec<f64>> {
        self.diagonal(rows).map(scales_of_valid)
    }

    fn columns(&self, columns: &[u32], _: Precision) -> Result<Box<dyn Columns>> {
        Ok(Box::new(Chosen { gram: self.clone(), z: self.samples.select(columns) }))
    }
}

struct Chosen {
    gram: Custom,
    z: Samples,
}

impl Columns for Chosen {
    fn width(&self) -> usize {
        self.z.rows()
    }

    fn fill(&self, rows: Rows, out: &mut [f64]) -> Result<()> {
        let width = self.width();
        if width == 0 {
            return Ok(());
        }
        let step = (BLOCK_VALUES / width).max(1);
        for (some, out) in rows.indices().chunks(step).zip(out.chunks_mut(step * width)) {
            cancel::check()?;
            let block = self.gram.k.call(&self.gram.source(rows).select(some), &self.z)?;
            (0..some.len()).zip(out.chunks_mut(width)).for_each(|(i, k)| block.row(i).write_to(k));
        }
        Ok(())
    }
}
