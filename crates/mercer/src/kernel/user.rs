//! Kernels made from the user's own k, or from the user's own Φ.

use std::any::Any;
use std::fmt;
use std::sync::Arc;

use super::{Kernel, Node};
use crate::{Error, Matrix, Result, Samples, cancel};

type Outcome = std::result::Result<Matrix, Box<dyn std::error::Error + Send + Sync>>;

/// A shared function, which equals only itself, and what it was made from.
pub(crate) struct Shared<F: ?Sized>(Arc<F>, Option<Arc<dyn Any + Send + Sync>>);

pub(crate) type UserKernel = Shared<dyn Fn(&Samples, &Samples) -> Outcome + Send + Sync>;
pub(crate) type UserFeatures = Shared<dyn Fn(&Samples) -> Outcome + Send + Sync>;

impl Kernel {
    /// The user's own kernel. `k(x, z)` is called on blocks of rows, from any thread, and gives a
    /// matrix with a row for each row of `x` and a column for each row of `z`.
    ///
    /// A model that holds it cannot be saved to a file.
    pub fn custom(k: impl Fn(&Samples, &Samples) -> Outcome + Send + Sync + 'static) -> Self {
        Self(Node::Custom(Shared(Arc::new(k), None)))
    }

    /// As [`Kernel::custom`], for a function of two rows of numbers.
    pub fn pairwise(k: impl Fn(&[f64], &[f64]) -> f64 + Send + Sync + 'static) -> Self {
        Self::custom(move |x, z| {
            let width = x.numbers().columns().max(z.numbers().columns());
            if width == 0 && !x.is_numeric() {
                let problem = "a pairwise kernel compares numbers, and the rows have none; use \
                               Kernel::custom for strings";
                return Err(problem.into());
            }
            let (mut left, mut right) = (vec![0.0; width], vec![0.0; width]);
            let mut values = Vec::with_capacity(x.rows() * z.rows());
            for i in 0..x.rows() {
                x.numbers().row(i).write_to(&mut left);
                for j in 0..z.rows() {
                    z.numbers().row(j).write_to(&mut right);
                    values.push(k(&left, &right));
                }
            }
            Matrix::dense(x.rows(), z.rows(), values)
                .map_err(|_| "the custom kernel gave a value that is not finite".into())
        })
    }

    /// ⟨Φ(x), Φ(z)⟩, where `phi` gives a row of features for each row of its argument.
    ///
    /// A model that holds it cannot be saved to a file.
    pub fn from_features(phi: impl Fn(&Samples) -> Outcome + Send + Sync + 'static) -> Self {
        Self(Node::Features(Shared(Arc::new(phi), None)))
    }

    /// Records what the user's function was made from, such as an object that can be pickled.
    #[doc(hidden)]
    pub fn with_origin(mut self, origin: Arc<dyn Any + Send + Sync>) -> Self {
        if let Node::Custom(Shared(_, slot)) | Node::Features(Shared(_, slot)) = &mut self.0 {
            *slot = Some(origin);
        }
        self
    }

    /// What [`Kernel::with_origin`] recorded.
    #[doc(hidden)]
    pub fn origin(&self) -> Option<&(dyn Any + Send + Sync)> {
        match &self.0 {
            Node::Custom(Shared(_, origin)) | Node::Features(Shared(_, origin)) => {
                origin.as_deref()
            }
            _ => None,
        }
    }

    /// The parts of this kernel that are the user's own functions, in the order they print.
    #[doc(hidden)]
    pub fn user_functions(&self) -> Vec<Self> {
        if self.0.is_user() {
            return vec![self.clone()];
        }
        self.children().iter().flat_map(Self::user_functions).collect()
    }
}

/// A function that calls back into mercer fails when its job is stopped, which is no fault of its own.
fn failure(cause: Box<dyn std::error::Error + Send + Sync>) -> Error {
    if cancel::requested() { Error::Cancelled } else { Error::Callback(cause) }
}

impl UserKernel {
    pub(crate) fn call(&self, x: &Samples, z: &Samples) -> Result<Matrix> {
        let block = (self.0)(x, z).map_err(failure)?;
        if (block.rows(), block.columns()) == (x.rows(), z.rows()) {
            return Ok(block);
        }
        Err(Error::Kernel(format!(
            "the custom kernel gave a {} × {} matrix for {} rows against {}; it must give one \
             value for each pair",
            block.rows(),
            block.columns(),
            x.rows(),
            z.rows()
        )))
    }
}

impl UserFeatures {
    pub(crate) fn call(&self, x: &Samples) -> Result<Matrix> {
        let features = (self.0)(x).map_err(failure)?;
        if features.rows() == x.rows() {
            return Ok(features);
        }
        Err(Error::Kernel(format!(
            "the feature map gave {} rows for {}; it must give one row of features for each",
            features.rows(),
            x.rows()
        )))
    }
}

impl<F: ?Sized> Clone for Shared<F> {
    fn clone(&self) -> Self {
        Self(Arc::clone(&self.0), self.1.clone())
    }
}

impl<F: ?Sized> PartialEq for Shared<F> {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl<F: ?Sized> fmt::Debug for Shared<F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("<function>")
    }
}
