//! k(x, z) = c

use mercer_simd::Isa;

use crate::Result;
use crate::gram::{Columns, Gram, Hints, Precision, Rows};

pub(in crate::gram) struct Constant {
    pub(in crate::gram) isa: Isa,
    pub(in crate::gram) value: f64,
}

struct Chosen {
    value: f64,
    width: usize,
}

impl Gram for Constant {
    fn hints(&self) -> Hints<'_> {
        Hints::plain(self.isa, 0.5)
    }

    fn diagonal(&self, rows: Rows) -> Result<Vec<f64>> {
        Ok(vec![self.value; rows.len()])
    }

    fn scales(&self, rows: Rows) -> Result<Vec<f64>> {
        Ok(vec![self.value.abs().sqrt(); rows.len()])
    }

    fn columns(&self, columns: &[u32], _: Precision) -> Result<Box<dyn Columns>> {
        Ok(Box::new(Chosen { value: self.value, width: columns.len() }))
    }
}

impl Columns for Chosen {
    fn width(&self) -> usize {
        self.width
    }

    fn fill(&self, _: Rows, out: &mut [f64]) -> Result<()> {
        out.fill(self.value);
        Ok(())
    }

    fn fill_single(&self, _: Rows, out: &mut [f32]) -> Result<()> {
        out.fill(self.value as f32);
        Ok(())
    }

    fn add_weighted_rows(&self, rows: Rows, weights: &[f64], out: &mut [f64]) -> Result<()> {
        let total = self.value * weights[..rows.len()].iter().sum::<f64>();
        out.iter_mut().for_each(|sum| *sum += total);
        Ok(())
    }

    fn times(&self, _: Rows, coefficients: &[f64], out: &mut [f64]) -> Result<()> {
        out.fill(self.value * coefficients.iter().sum::<f64>());
        Ok(())
    }
}
