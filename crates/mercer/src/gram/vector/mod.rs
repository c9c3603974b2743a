//! Gram matrices of kernels on numbers.

use mercer_simd::{Function, Measure};

use super::{Columns, Gram, Precision, Rows};
use crate::{Matrix, Result, Row};

#[derive(Clone)]
pub(crate) struct VectorGram {
    formula: (Measure, Function),
    x: Matrix,
}

impl VectorGram {
    pub(crate) fn new(formula: (Measure, Function), x: &Matrix) -> Self {
        Self { formula, x: x.clone() }
    }

    fn value(&self, x: Row, z: Row) -> f64 {
        let mut columns: Vec<u32> =
            x.non_zeros().iter().chain(&z.non_zeros()).map(|e| e.0).collect();
        columns.sort_unstable();
        columns.dedup();
        let terms =
            columns.iter().map(|&j| self.formula.0.term(x.get(j as usize), z.get(j as usize)));
        self.formula.1.value(terms.sum())
    }

    fn rows<'a>(&'a self, rows: Rows<'a>) -> impl Iterator<Item = Row<'a>> {
        let matrix = if let Rows::New(samples, _) = rows { samples.numbers() } else { &self.x };
        rows.indices().iter().map(|&index| matrix.row(index as usize))
    }
}

impl Gram for VectorGram {
    fn cost(&self) -> f64 {
        self.x.columns() as f64
    }

    fn diagonal(&self, rows: Rows) -> Result<Vec<f64>> {
        Ok(self.rows(rows).map(|row| self.value(row, row)).collect())
    }

    fn columns(&self, columns: &[u32], _: Precision) -> Result<Box<dyn Columns>> {
        Ok(Box::new((self.clone(), columns.to_vec())))
    }
}

impl Columns for (VectorGram, Vec<u32>) {
    fn width(&self) -> usize {
        self.1.len()
    }

    fn fill(&self, rows: Rows, out: &mut [f64]) -> Result<()> {
        let pairs =
            self.0.rows(rows).flat_map(|x| self.0.rows(Rows::Own(&self.1)).map(move |z| (x, z)));
        out.iter_mut().zip(pairs).for_each(|(slot, (x, z))| *slot = self.0.value(x, z));
        Ok(())
    }
}
