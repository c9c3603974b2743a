//! Nyström features (Williams and Seeger, 2001).

use mercer_linalg::{Eigen, View, product};

use super::methods::setters;
use super::spec::count;
use super::{About, BasisKind, Fitted, KernelSource, Learn, Settings, Training, landmarks};
use crate::context::Context;
use crate::model::{Embed, Expansion, Head, Task};
use crate::solver::eigen::{decompose, symmetric_matrix};
use crate::{Error, Kernel, Learner, LearnerKind, Matrix, Model, Report, Result, Samples};
use crate::{Target, memory};

/// Features whose dot products approximate a kernel, so that a linear method can stand in for it.
///
/// Some rows are the landmarks. With W for their kernel matrix, the features of x are W^(−1/2) times
/// its kernel values against them. They are exact wherever one of two rows is a landmark.
///
/// ```
/// use mercer::{Kernel, Matrix, Nystroem};
///
/// let x = Matrix::from_rows(&[[0.0], [1.0], [2.0]])?;
/// let features = Nystroem::new(Kernel::rbf(1.0)).fit_on(&x, &[0])?.transform(&x)?.to_vec();
/// assert!((features[0] * features[1] - (-1f64).exp()).abs() < 1e-12);
/// # Ok::<(), mercer::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Nystroem(pub(super) Settings);

impl Learn for Nystroem {
    const ABOUT: About = About {
        kind: LearnerKind::Nystroem,
        task: Task::Embed,
        kernel: KernelSource::Given,
        basis: BasisKind::Landmarks,
        has_margin: false,
        always_has_probabilities: false,
        takes_several_targets: false,
        fits_pairs: false,
        parameters: &[count("n_components", 1, 100)],
    };

    fn fit(&self, data: &Training, context: &Context) -> Result<Fitted> {
        let count = self.0.count("n_components").min(data.weights.len() as u64) as usize;
        features(data, landmarks::choose(&data.weights, count, context.seed()), context)
    }
}

impl Nystroem {
    /// Makes 100 features.
    pub fn new(kernel: Kernel) -> Self {
        Self(Settings::new(&Self::ABOUT, kernel))
    }

    setters! {
        /// How many landmarks to draw, and so how many features there are: at most one for each row.
        components(count: usize) => "n_components";
    }

    /// Draws the landmarks from the rows `x`, by the seed in the options.
    pub fn fit(&self, x: impl Into<Samples>) -> Result<Model> {
        Learner::from(self.clone()).fit(x, &Target::None, None)
    }

    /// As `fit`, with these rows of `x`, counted from 0, as the landmarks.
    pub fn fit_on(&self, x: impl Into<Samples>, landmarks: &[u32]) -> Result<Model> {
        let (x, settings) = (x.into(), self.clone().components(landmarks.len()).0);
        if let Some(row) = landmarks.iter().find(|&&row| row as usize >= x.rows()) {
            return Err(Error::parameter("landmarks", &format!("rows below {}", x.rows()), row));
        }
        let context = Context::start(&settings.options);
        settings.run(x, &Target::None, None, &context, |data, context| {
            features(data, landmarks.to_vec(), context)?.into_model(data, context)
        })
    }
}

fn features(data: &Training, landmarks: Vec<u32>, context: &Context) -> Result<Fitted> {
    let m = landmarks.len();
    memory::reserve(48.0 * (m as f64).powi(2), &format!("making {m} features"), "ask for fewer")?;
    let matrix = symmetric_matrix(&data.kernel, data.gram()?.as_ref(), &landmarks, context)?;
    let Eigen { values, vectors } = decompose(matrix, m, context)?;
    // Directions that are all rounding error are left out, as in a pseudo-inverse. A negative
    // eigenvalue keeps its sign, as it does in scikit-learn.
    let least = m as f64 * f64::EPSILON * values[m - 1].max(-values[0]);
    let mut scaled = vectors.clone();
    for (vector, value) in scaled.chunks_mut(m).zip(values) {
        let factor = if value.abs() > least { value.signum() / value.abs().sqrt() } else { 0.0 };
        vector.iter_mut().for_each(|entry| *entry *= factor);
    }
    let root = product(View::new(&vectors, m, m).transposed(), View::new(&scaled, m, m));
    let (basis, coefficients) = (data.basis(&landmarks), Matrix::from_finite(m, m, root));
    let expansion = Expansion::new(data.kernel.clone(), basis, coefficients, vec![0.0; m]);
    let report = Report { iterations: Some(0), ..Report::default() };
    let fitted = Fitted::new(expansion, Head::Embed(Embed { spectrum: None }), report);
    Ok(Fitted { support: Some(landmarks), ..fitted })
}
