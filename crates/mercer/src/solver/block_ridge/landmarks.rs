//! Ridge over the functions f = Σ βⱼ k(zⱼ, ·) + b of the first rows zⱼ, by its normal equations.
//!
//! They are summed in one pass, so every target shares the work, and rows can be added at any time.

use mercer_linalg::{Cholesky, View, add_product, add_upper_product};

use super::Products;
use crate::Result;
use crate::context::Context;
use crate::data::all_rows;
use crate::gram::{Columns, Precision, Rows};
use crate::solver::stored_ridge::{LEAST_NOISE, too_little_noise};

const ROWS_OF_A_TILE: usize = 1024;
/// Shares of the diagonal that are added to it in turn, until they outweigh its rounding.
const JITTERS: [f64; 4] = [1e-13, 1e-11, 1e-9, 1e-6];

pub(super) struct Landmarks<'a> {
    products: Products<'a>,
    targets: &'a [Vec<f64>],
    noise: &'a [f64],
    columns: Box<dyn Columns>,
    /// The upper triangle of the equations, of which b's is the last.
    matrix: Vec<f64>,
    /// Target after target.
    sides: Vec<f64>,
    rows: usize,
}

impl<'a> Landmarks<'a> {
    pub(super) fn new(
        products: Products<'a>,
        count: usize,
        (targets, noise): (&'a [Vec<f64>], &'a [f64]),
    ) -> Result<Self> {
        let (own, size) = (all_rows(count), count + 1);
        let gram = products.gram(&own)?;
        let mut among = vec![0.0; count * count];
        gram.columns(&own, Precision::Double)?.fill(Rows::Own(&own), &mut among)?;
        // This keeps β small enough for sums in single precision.
        let least = LEAST_NOISE * among.iter().step_by(size).copied().fold(0.0, f64::max);
        let mut matrix = vec![0.0; size * size];
        for (at, (row, values)) in matrix.chunks_mut(size).zip(among.chunks(count)).enumerate() {
            row[..count].copy_from_slice(values);
            row[at] += least;
        }
        let (columns, sides) =
            (gram.columns(&own, Precision::Single)?, vec![0.0; targets.len() * size]);
        Ok(Self { products, targets, noise, columns, matrix, sides, rows: 0 })
    }

    /// How many rows have been taken in.
    pub(super) fn rows(&self) -> usize {
        self.rows
    }

    /// Takes in the first `size` rows, or fewer once it is `end` on the context's clock.
    pub(super) fn take_in(
        &mut self,
        size: usize,
        end: Option<f64>,
        context: &Context,
    ) -> Result<()> {
        let count = self.columns.width();
        let (mut values, mut scaled) = (Vec::new(), Vec::new());
        while self.rows < size && (self.rows == 0 || end.is_none_or(|end| context.seconds() < end))
        {
            context.check()?;
            context.progress("fitting landmarks", self.rows as f64 / size as f64, None);
            let span = self.rows..size.min(self.rows + ROWS_OF_A_TILE);
            values.resize(span.len() * count, 0.0);
            let rows = Rows::New(self.products.samples, &self.products.rows[span.clone()]);
            self.columns.fill_single(rows, &mut values)?;
            let scales: Vec<f64> =
                self.noise[span.clone()].iter().map(|v| v.sqrt().recip()).collect();
            scaled.clear();
            for (values, &scale) in values.chunks(count).zip(&scales) {
                scaled.extend(values.iter().map(|&value| scale * f64::from(value)));
                scaled.push(scale);
            }
            let each = self.targets.iter().flat_map(|y| y[span.clone()].iter().zip(&scales));
            let targets: Vec<f64> = each.map(|(y, scale)| y * scale).collect();
            let tile = View::new(&scaled, span.len(), count + 1);
            add_upper_product(&mut self.matrix, 1.0, tile.transposed(), tile);
            add_product(
                &mut self.sides,
                1.0,
                View::new(&targets, self.targets.len(), span.len()),
                tile,
            );
            self.rows = span.end;
        }
        Ok(())
    }

    /// Each target's β, and each one's b.
    pub(super) fn solve(&self, context: &Context) -> Result<(Vec<Vec<f64>>, Vec<f64>)> {
        let count = self.columns.width();
        for jitter in JITTERS {
            context.check()?;
            let mut matrix = self.matrix.clone();
            matrix.iter_mut().step_by(count + 2).for_each(|entry| *entry *= 1.0 + jitter);
            if let Ok(factor) = Cholesky::new(matrix, count + 1, &mut |_| false) {
                let mut solved = self.sides.clone();
                factor.solve(&mut solved);
                return Ok(solved
                    .chunks(count + 1)
                    .map(|all| (all[..count].into(), all[count]))
                    .unzip());
            }
        }
        Err(too_little_noise())
    }
}
