//! m(x, z) / (m(x, x) + m(z, z) − m(x, z)), or 0 where that is 0/0.
//!
//! With the dot product for m this is Tanimoto's kernel, and with Σ min(x, z) it is Σ min / Σ max.
//! On rows of 0 and 1 both measures count the bits that the rows share. Single precision holds such
//! counts exactly, and lets the layouts in `vector` multiply whole words of bits.

use std::sync::{Arc, OnceLock};

use mercer_simd::{Function, Isa, Measure};

use super::vector::VectorGram;
use super::{Columns, Gram, Hints, Precision, Rows};
use crate::data::all_rows;
use crate::parallel::*;
use crate::threads::get_or_build;
use crate::{Error, Matrix, Result};

/// Single precision holds every whole number up to this.
const MOST_BITS: f64 = (1 << 24) as f64;
/// The cycles of a division and the pass over the values.
const COST_OF_RATIO: f64 = 3.0;
const VALUES_PER_TASK: usize = 1 << 15;

#[derive(Clone)]
pub(super) struct Tanimoto {
    overlaps: Arc<dyn Gram>,
    /// The dot products, if the samples hold only 0 and 1.
    shared_bits: Option<Arc<dyn Gram>>,
    /// m(x, x) for each sample.
    sizes: Arc<[f64]>,
}

impl Tanimoto {
    pub(super) fn new(isa: Isa, measure: Measure, x: &Matrix) -> Result<Self> {
        let gram = |measure| -> Arc<dyn Gram> {
            Arc::new(VectorGram::new(isa, (measure, Function::Identity), x))
        };
        let (overlaps, rows) = (gram(measure), all_rows(x.rows()));
        let sizes = finite(overlaps.diagonal(Rows::Own(&rows))?)?;
        let are_bits = rows.iter().all(|&row| sizes[row as usize] <= MOST_BITS && is_bits(x, row));
        let shared_bits = are_bits.then(|| gram(Measure::Dot));
        Ok(Self { overlaps, shared_bits, sizes: sizes.into() })
    }

    fn sizes(&self, rows: Rows) -> Result<Vec<f64>> {
        match rows {
            Rows::Own(rows) => Ok(rows.iter().map(|&row| self.sizes[row as usize]).collect()),
            Rows::New(..) => finite(self.overlaps.diagonal(rows)?),
        }
    }
}

fn is_bits(x: &Matrix, row: u32) -> bool {
    let mut all = true;
    x.row(row as usize).for_each(|_, value| all &= value == 0.0 || value == 1.0);
    all
}

fn finite(sizes: Vec<f64>) -> Result<Vec<f64>> {
    let are_finite = sizes.iter().all(|size| (2.0 * size).is_finite());
    are_finite.then_some(sizes).ok_or(Error::Data("the kernel overflows; scale the rows".into()))
}

impl Gram for Tanimoto {
    fn hints(&self) -> Hints<'_> {
        let inner = self.shared_bits.as_ref().unwrap_or(&self.overlaps).hints();
        Hints::plain(inner.isa, inner.cost + COST_OF_RATIO)
    }

    fn diagonal(&self, rows: Rows) -> Result<Vec<f64>> {
        Ok(self.sizes(rows)?.into_iter().map(|size| ratio(size, 2.0 * size)).collect())
    }

    fn scales(&self, rows: Rows) -> Result<Vec<f64>> {
        Ok(vec![1.0; rows.len()])
    }

    fn columns(&self, columns: &[u32], _: Precision) -> Result<Box<dyn Columns>> {
        let bits = self.shared_bits.as_ref().map(|gram| gram.columns(columns, Precision::Single));
        Ok(Box::new(Chosen {
            gram: self.clone(),
            columns: columns.to_vec(),
            sizes: self.sizes(Rows::Own(columns))?,
            shared_bits: bits.transpose()?,
            overlaps: OnceLock::new(),
        }))
    }
}

#[inline]
fn ratio(overlap: f64, both_sizes: f64) -> f64 {
    overlap / (both_sizes - overlap).max(f64::MIN_POSITIVE)
}

struct Chosen {
    gram: Tanimoto,
    columns: Vec<u32>,
    sizes: Vec<f64>,
    shared_bits: Option<Box<dyn Columns>>,
    /// Packed when the first row comes that `shared_bits` cannot serve.
    overlaps: OnceLock<Box<dyn Columns>>,
}

impl Chosen {
    fn fill_overlaps(&self, rows: Rows, out: &mut [f64]) -> Result<()> {
        let in_general = |rows: Rows, out: &mut [f64]| {
            let pack = || self.gram.overlaps.columns(&self.columns, Precision::Double);
            get_or_build(&self.overlaps, pack)?.fill(rows, out)
        };
        match (&self.shared_bits, rows) {
            (None, _) => in_general(rows, out),
            (Some(bits), Rows::Own(_)) => bits.fill(rows, out),
            (Some(bits), Rows::New(new, indices)) => {
                let (binary, others): (Vec<_>, Vec<_>) =
                    (0..indices.len()).partition(|&at| is_bits(new.numbers(), indices[at]));
                rows.write_some(&binary, (out, self.width()), |rows, out| bits.fill(rows, out))?;
                rows.write_some(&others, (out, self.width()), in_general)
            }
        }
    }
}

impl Columns for Chosen {
    fn width(&self) -> usize {
        self.columns.len()
    }

    fn fill(&self, rows: Rows, out: &mut [f64]) -> Result<()> {
        self.fill_overlaps(rows, out)?;
        let width = self.width().max(1);
        let lines = out.par_chunks_mut(width).zip(self.gram.sizes(rows)?);
        lines.with_min_len(VALUES_PER_TASK / width).for_each(|(values, own)| {
            values.iter_mut().zip(&self.sizes).for_each(|(m, other)| *m = ratio(*m, own + other));
        });
        Ok(())
    }
}
