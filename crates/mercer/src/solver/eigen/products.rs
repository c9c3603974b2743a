//! S K S times a block of vectors, with no matrix stored.

use mercer_linalg::{View, product};

use super::Problem;
use crate::gram::{Rows, Tile, Triangle};
use crate::solver::vectors::add_scaled;
use crate::{Matrix, Result};

pub(super) struct Products<'a> {
    problem: &'a Problem<'a>,
    /// Made once the kernel turns out to have no quicker way, through feature space.
    triangle: Option<Triangle<'a>>,
}

impl<'a> Products<'a> {
    pub(super) fn new(problem: &'a Problem<'a>) -> Self {
        Self { problem, triangle: None }
    }

    /// S K S v for one of `vectors` after another.
    pub(super) fn times(&mut self, vectors: &[f64]) -> Result<Vec<f64>> {
        let Problem { gram, rows, roots, context, .. } = self.problem;
        let (n, count) = (rows.len(), vectors.len() / rows.len());
        let explicit = if self.triangle.is_none() { self.in_feature_space(vectors)? } else { None };
        let by_row = match (explicit, &self.triangle) {
            (Some(sums), _) => sums,
            (None, Some(triangle)) => self.in_tiles(triangle, vectors)?,
            (None, None) => {
                let triangle = Triangle::new(*gram, rows)?.kept_within(context.memory / 2);
                let sums = self.in_tiles(&triangle, vectors)?;
                self.triangle = Some(triangle);
                sums
            }
        };
        let mut images = vec![0.0; vectors.len()];
        for (row, (sums, root)) in by_row.chunks(count).zip(roots).enumerate() {
            images[row..].iter_mut().step_by(n).zip(sums).for_each(|(out, sum)| *out = root * sum);
        }
        Ok(images)
    }

    /// K S v, for one row after another, if the kernel can make explicit weights of each S v.
    fn in_feature_space(&self, vectors: &[f64]) -> Result<Option<Vec<f64>>> {
        let Problem { gram, rows, roots, samples, .. } = self.problem;
        let functions = vectors.chunks(rows.len()).map(|vector| {
            rows.iter().zip(roots).zip(vector).map(|((&row, root), entry)| (row, root * entry))
        });
        let Some(primal) = gram.primal(&Matrix::from_entries(*samples, functions))? else {
            return Ok(None);
        };
        let mut sums = vec![0.0; vectors.len()];
        primal.evaluate(Rows::Own(rows), &mut sums).map(|()| Some(sums))
    }

    /// K S v, for one row after another. Each value above the diagonal serves its row and its column.
    fn in_tiles(&self, triangle: &Triangle, vectors: &[f64]) -> Result<Vec<f64>> {
        let Problem { roots, diagonal, context, .. } = self.problem;
        let (n, count) = (roots.len(), vectors.len() / roots.len());
        let (mut scaled, mut sums) = (vec![0.0; vectors.len()], vec![0.0; vectors.len()]);
        for (row, (out, sums)) in scaled.chunks_mut(count).zip(sums.chunks_mut(count)).enumerate() {
            let entries = vectors[row..].iter().step_by(n);
            out.iter_mut().zip(entries).for_each(|(out, entry)| *out = roots[row] * entry);
            add_scaled(sums, diagonal[row], out);
        }
        let work = |Tile { rows, columns, values }: Tile| {
            let [of_rows, of_columns] = [&rows, &columns].map(|span| {
                View::new(&scaled[span.start * count..span.end * count], span.len(), count)
            });
            [
                (rows.start, product(values, of_columns)),
                (columns.start, product(values.transposed(), of_rows)),
            ]
        };
        triangle.pass(context, work, |parts, _| {
            for (first, part) in parts {
                add_scaled(&mut sums[first * count..], 1.0, &part);
            }
        })?;
        Ok(sums)
    }
}
