//! Kernel values and distances, as whole matrices for the user.

use mercer_simd::{Function, Measure};

use super::vector::VectorGram;
use super::{Gram, Precision, Rows, build, planner};
use crate::context::Context;
use crate::data::all_rows;
use crate::kernel::Node;
use crate::threads::in_pool;
use crate::{Error, Kernel, Matrix, Options, Result, Samples, cancel, memory};

impl Kernel {
    /// The Gram matrix: k(xᵢ, xⱼ) for every pair of rows.
    ///
    /// ```
    /// use mercer::{Kernel, Matrix};
    ///
    /// let x = Matrix::from_rows(&[[1.0, 2.0], [3.0, 1.0]])?;
    /// assert_eq!(Kernel::polynomial(2, 1.0, 0.0).gram(&x)?.to_vec(), [25.0, 25.0, 25.0, 100.0]);
    /// # Ok::<(), mercer::Error>(())
    /// ```
    pub fn gram(&self, x: impl Into<Samples>) -> Result<Matrix> {
        let x = x.into();
        Ok(Matrix::from_finite(x.rows(), x.rows(), self.gram_values(&x, None, &Options::new())?))
    }

    /// k(xᵢ, zⱼ), with a row for each row of `x`. A γ that depends on the data comes from `z`, so
    /// that `gram_between(test, train)` goes with `gram(train)`.
    pub fn gram_between(&self, x: impl Into<Samples>, z: impl Into<Samples>) -> Result<Matrix> {
        let (x, z) = (x.into(), z.into());
        Ok(Matrix::from_finite(
            x.rows(),
            z.rows(),
            self.gram_values(&x, Some(&z), &Options::new())?,
        ))
    }

    /// ‖Φ(xᵢ) − Φ(zⱼ)‖ = √(k(x, x) − 2 k(x, z) + k(z, z)), laid out as [`Kernel::gram_between`].
    pub fn distance(&self, x: impl Into<Samples>, z: impl Into<Samples>) -> Result<Matrix> {
        let (x, z) = (x.into(), z.into());
        let values = self.distance_values(&x, Some(&z), &Options::new())?;
        Ok(Matrix::from_finite(x.rows(), z.rows(), values))
    }

    /// The values of [`Kernel::gram`] or [`Kernel::gram_between`], watched by the observer in
    /// `options`.
    #[doc(hidden)]
    pub fn gram_values(
        &self,
        x: &Samples,
        z: Option<&Samples>,
        options: &Options,
    ) -> Result<Vec<f64>> {
        Ok(in_pool(|| self.values(x, z, &Context::start(options)))?.1)
    }

    /// The values of [`Kernel::distance`], watched by the observer in `options`.
    #[doc(hidden)]
    pub fn distance_values(
        &self,
        x: &Samples,
        z: Option<&Samples>,
        options: &Options,
    ) -> Result<Vec<f64>> {
        let (left, right) = (all_rows(x.rows()), all_rows(z.unwrap_or(x).rows()));
        in_pool(|| {
            let (gram, mut values) = self.values(x, z, &Context::start(options))?;
            let own = gram.diagonal(Rows::Own(&right))?;
            let new = if z.is_some() { gram.diagonal(Rows::New(x, &left))? } else { own.clone() };
            for (at, value) in values.iter_mut().enumerate() {
                let (i, j) = (at / right.len(), at % right.len());
                if j == 0 {
                    cancel::check()?;
                }
                let (square, size) = (new[i] - 2.0 * *value + own[j], new[i].abs() + own[j].abs());
                if square < -1e-6 * size {
                    return Err(Error::Kernel(format!(
                        "the squared distance of rows {i} and {j} (counting from 0) is {square}, \
                         so {self} is not a valid kernel and has no Φ"
                    )));
                }
                *value = if square <= 4.0 * f64::EPSILON * size { 0.0 } else { square.sqrt() };
            }
            require_finite(&values)?;
            Ok(values)
        })
    }

    fn values(
        &self,
        x: &Samples,
        z: Option<&Samples>,
        context: &Context,
    ) -> Result<(std::sync::Arc<dyn Gram>, Vec<f64>)> {
        let own = z.unwrap_or(x);
        require_alike(x, own)?;
        let what = format!("a Gram matrix of {} × {}", x.rows(), own.rows());
        memory::reserve(8.0 * x.rows() as f64 * own.rows() as f64, &what, "pass fewer rows")?;
        let gram = build(&self.resolve(own, None)?, own)?;
        let (rows, columns) = (all_rows(x.rows()), all_rows(own.rows()));
        let values = match z {
            None => self.square(gram.as_ref(), &rows, context)?,
            Some(_) => block(gram.as_ref(), Rows::New(x, &rows), &columns, context)?,
        };
        Ok((gram, values))
    }

    /// The matrix of this resolved kernel, or of one term of such a kernel, among all the samples.
    pub(crate) fn matrix(&self, samples: &Samples, context: &Context) -> Result<Vec<f64>> {
        self.square(build(self, samples)?.as_ref(), &all_rows(samples.rows()), context)
    }

    /// The matrix among some of the rows of `gram`, which is this kernel's.
    pub(crate) fn square(
        &self,
        gram: &dyn Gram,
        rows: &[u32],
        context: &Context,
    ) -> Result<Vec<f64>> {
        let (n, whole) = (rows.len(), || block(gram, Rows::Own(rows), rows, context));
        if self.any(&Node::is_unknown) {
            return whole();
        }
        let mut values =
            if planner::mirrors(gram.cost()) { upper_part(gram, rows, context)? } else { whole()? };
        mercer_linalg::mirror_upper(&mut values, n);
        Ok(values)
    }
}

/// ‖xᵢ − xⱼ‖² for every pair of rows.
pub(crate) fn squared_distances(x: &Matrix, context: &Context) -> Result<Vec<f64>> {
    let gram = VectorGram::new(context.isa, (Measure::SquaredDistance, Function::Identity), x);
    let rows = all_rows(x.rows());
    block(&gram, Rows::Own(&rows), &rows, context)
}

/// The measure between each pair of rows, of which only the upper triangle may be read.
pub(crate) fn measures(measure: Measure, x: &Matrix, context: &Context) -> Result<Vec<f64>> {
    let gram = VectorGram::new(context.isa, (measure, Function::Identity), x);
    upper_part(&gram, &all_rows(x.rows()), context)
}

/// The upper triangle and a little more, in a few bands of columns.
fn upper_part(gram: &dyn Gram, rows: &[u32], context: &Context) -> Result<Vec<f64>> {
    let n = rows.len();
    let (mut values, step) = (vec![0.0; n * n], n.div_ceil(12).next_multiple_of(16).max(16));
    for (start, columns) in (0..).step_by(step).zip(rows.chunks(step)) {
        let band = block(gram, Rows::Own(&rows[..start + columns.len()]), columns, context)?;
        for (row, part) in values.chunks_mut(n).zip(band.chunks(columns.len())) {
            row[start..][..part.len()].copy_from_slice(part);
        }
    }
    Ok(values)
}

fn block(gram: &dyn Gram, rows: Rows, columns: &[u32], context: &Context) -> Result<Vec<f64>> {
    let mut values = vec![0.0; rows.len() * columns.len()];
    if values.is_empty() {
        return Ok(values);
    }
    let packed = gram.columns(columns, Precision::Double)?;
    let step = Context::between_checks(gram.cost().max(1.0) * columns.len() as f64).max(8);
    for (start, out) in (0..).step_by(step).zip(values.chunks_mut(step * columns.len())) {
        context.check()?;
        packed.fill(rows.slice(start..start + out.len() / columns.len()), out)?;
    }
    require_finite(&values)?;
    Ok(values)
}

fn require_finite(values: &[f64]) -> Result<()> {
    let finite = values.iter().fold(true, |all, value| all & value.is_finite());
    finite.then_some(()).ok_or_else(|| Error::Data("the kernel overflows; scale the rows".into()))
}

pub(crate) fn require_alike(x: &Samples, z: &Samples) -> Result<()> {
    let (first, second) = (x.shape(), z.shape());
    if first != second {
        return Err(Error::Data(format!(
            "the first rows have {first}, and the second have {second}; give both the same columns"
        )));
    }
    let mut pairs = x.fields().zip(z.fields()).into_iter().flat_map(|(a, b)| a.iter().zip(&**b));
    match pairs.find(|(a, b)| a.name != b.name) {
        None => Ok(()),
        Some((a, b)) => Err(Error::Data(format!(
            "the first rows have the column {:?} where the second have {:?}; give both the same \
             columns, in the same order",
            a.name, b.name
        ))),
    }
}
