//! A Gram matrix that the user has computed: each row holds its values against the training rows.

use mercer_simd::Isa;

use super::rounding::scales_of_valid;
use super::{Columns, Gram, Hints, Precision, Rows};
use crate::data::all_rows;
use crate::kernel::indicated_columns;
use crate::{Error, Matrix, Result};

pub(super) struct Precomputed {
    isa: Isa,
    values: Matrix,
    /// Which training row each sample is.
    training_rows: Vec<u32>,
}

struct Chosen {
    values: Matrix,
    training_rows: Vec<u32>,
}

impl Precomputed {
    pub(super) fn new(isa: Isa, values: &Matrix) -> Self {
        let training_rows = indicated_columns(values).unwrap_or_else(|| all_rows(values.rows()));
        Self { isa, values: values.clone(), training_rows }
    }
}

impl Gram for Precomputed {
    fn hints(&self) -> Hints<'_> {
        Hints::plain(self.isa, if self.values.is_sparse() { 20.0 } else { 2.0 })
    }

    fn diagonal(&self, rows: Rows) -> Result<Vec<f64>> {
        let Rows::Own(rows) = rows else {
            return Err(Error::Unsupported(
                "a precomputed kernel does not hold k(x, x) for new rows".into(),
            ));
        };
        let own = |i: usize| self.values.row(i).get(self.training_rows[i] as usize);
        Ok(rows.iter().map(|&row| own(row as usize)).collect())
    }

    fn scales(&self, rows: Rows) -> Result<Vec<f64>> {
        match rows {
            Rows::Own(_) => self.diagonal(rows).map(scales_of_valid),
            Rows::New(..) => Ok(vec![f64::INFINITY; rows.len()]),
        }
    }

    fn columns(&self, columns: &[u32], _: Precision) -> Result<Box<dyn Columns>> {
        let training_rows = columns.iter().map(|&j| self.training_rows[j as usize]).collect();
        Ok(Box::new(Chosen { values: self.values.clone(), training_rows }))
    }
}

impl Columns for Chosen {
    fn width(&self) -> usize {
        self.training_rows.len()
    }

    fn fill(&self, rows: Rows, out: &mut [f64]) -> Result<()> {
        let values = if let Rows::New(new, _) = rows { new.numbers() } else { &self.values };
        // A LIBSVM model knows of no training row past its last support vector.
        let has_spare = values.is_sparse() && values.columns() > self.values.columns();
        if values.columns() != self.values.columns() && !has_spare {
            return Err(Error::Data(format!(
                "a precomputed kernel needs a column for each of the {} training rows, not {}",
                self.values.columns(),
                values.columns()
            )));
        }
        for (&index, out) in rows.indices().iter().zip(out.chunks_mut(self.width().max(1))) {
            let row = values.row(index as usize);
            out.iter_mut().zip(&self.training_rows).for_each(|(k, &j)| *k = row.get(j as usize));
        }
        Ok(())
    }
}
