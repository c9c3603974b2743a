//! The checks and the set-up that every fit begins with.

use std::sync::Arc;

use super::checks::{check_finite_targets, check_length, check_weights};
use super::remote::Remote;
use super::{KernelSource, Settings, SharedWork};
use crate::context::Context;
use crate::data::Kind;
use crate::gram::{self, Gram};
use crate::model::Task;
use crate::{Error, Kernel, Labels, Matrix, Result, Samples, Target, memory};

/// Checked training data, with the kernel resolved on it.
#[derive(Clone)]
pub(super) struct Training<'a> {
    /// The learner's settings, with every parameter in its range.
    pub(super) settings: &'a Settings,
    pub(super) samples: Samples,
    /// Of the kind that the learner's task needs, with one for each row.
    pub(super) target: &'a Target,
    /// Each row's weight times its class's: finite, not negative, and not all 0.
    pub(super) weights: Vec<f64>,
    /// The weights of the rows as they were given, if they were.
    pub(super) row_weights: Option<&'a [f64]>,
    /// The weight of each class, if there are classes.
    pub(super) class_factors: Vec<f64>,
    pub(super) kernel: Kernel,
    /// Warnings about the data and the kernel, which end up in the model.
    pub(super) notices: Vec<String>,
    /// What a search has computed for these samples.
    pub(super) shared: Option<&'a SharedWork>,
    /// The rows to train on, if `samples` are only the landmarks.
    pub(super) remote: Option<&'a Remote>,
}

impl Settings {
    /// Checks the parameters and the data, and does `work` in the thread pool.
    pub(super) fn run<T: Send>(
        &self,
        x: Samples,
        y: &Target,
        weights: Option<&[f64]>,
        context: &Context,
        work: impl FnOnce(&Training, &Context) -> Result<T> + Send,
    ) -> Result<T> {
        self.check()?;
        context.run(|| work(&Training::new(self, x, y, weights, context)?, context))
    }
}

impl<'a> Training<'a> {
    fn new(
        settings: &'a Settings,
        samples: Samples,
        target: &'a Target,
        row_weights: Option<&'a [f64]>,
        context: &Context,
    ) -> Result<Self> {
        memory::require_room_to_work()?;
        check_samples(&samples, settings.about.kernel)?;
        let checked = row_weights.map(|given| check_weights(given, samples.rows())).transpose()?;
        let kernel = match settings.about.kernel {
            KernelSource::Learned => settings.kernel.clone(),
            _ => settings.kernel.resolve(&samples, row_weights)?,
        };
        let weights = checked.unwrap_or_else(|| vec![1.0; samples.rows()]);
        let mut notices = kernel.notices(&samples, &weights, context)?;
        notices.extend(super::scale_notice::outsized_column(&kernel, &samples));
        let mut data = Self {
            settings,
            samples,
            target,
            weights,
            row_weights,
            class_factors: Vec::new(),
            kernel,
            notices,
            shared: settings.shared.as_ref(),
            remote: settings.remote.as_ref(),
        };
        match settings.about.task {
            Task::Classify => data.weigh_classes(target.labels()?)?,
            Task::Regress => data.check_values()?,
            Task::Detect | Task::Embed if *target == Target::None => {}
            Task::Detect | Task::Embed => {
                let kind = settings.about.kind;
                return Err(Error::Data(format!("{kind} takes no target; leave it out")));
            }
        }
        Ok(data)
    }

    pub(super) fn gram(&self) -> Result<Arc<dyn Gram>> {
        match self.shared {
            Some(shared) => Ok(Arc::clone(&shared.gram)),
            None => gram::build(&self.kernel, &self.samples),
        }
    }

    /// The rows whose weight is above 0.
    pub(super) fn weighted_rows(&self) -> Vec<u32> {
        (0..).zip(&self.weights).filter(|(_, weight)| **weight > 0.0).map(|(row, _)| row).collect()
    }

    /// Checks that there are as many targets as the learner takes, each finite on every row.
    fn check_values(&self) -> Result<()> {
        let columns = match self.settings.about.takes_several_targets {
            true => self.target.columns()?,
            false => vec![self.target.single()?],
        };
        if columns.is_empty() {
            return Err(Error::Data("the target has no columns; give it one or more".into()));
        }
        check_length("targets", columns[0].len(), self.samples.rows())?;
        columns.iter().try_for_each(|y| check_finite_targets(y))
    }

    /// Checks the labels, and multiplies each row's weight by its class's.
    fn weigh_classes(&mut self, y: &Labels) -> Result<()> {
        check_length("labels", y.indices().len(), self.samples.rows())?;
        if let Some(class) =
            y.classes().iter().position(|c| c.as_number().is_some_and(|v| !v.is_finite()))
        {
            let row = y.indices().iter().position(|&index| index as usize == class).unwrap_or(0);
            return Err(Error::Data(format!(
                "the label of row {row} (counting from 0) is {}; give it a class or drop the row",
                y.classes()[class]
            )));
        }
        let mut totals = vec![0.0; y.classes().len()];
        y.indices().iter().zip(&self.weights).for_each(|(&class, w)| totals[class as usize] += w);
        let factors = self.settings.class_weights.factors(y.classes(), &totals)?;
        let present: Vec<_> = (0..totals.len()).filter(|&c| totals[c] * factors[c] > 0.0).collect();
        if present.len() < 2 {
            let which = if totals.len() > 1 { " with a weight above 0" } else { "" };
            return Err(Error::Data(match present.first() {
                Some(&class) => format!(
                    "the rows{which} have only one class, {:?}; a classifier needs two or more",
                    y.classes()[class].to_string()
                ),
                None => "every class has weight zero; give two or more a weight above 0".into(),
            }));
        }
        self.weights.iter_mut().zip(y.indices()).for_each(|(w, &c)| *w *= factors[c as usize]);
        self.class_factors = factors;
        Ok(())
    }

    /// The given rows as a model holds them.
    pub(super) fn basis(&self, rows: &[u32]) -> Samples {
        if self.kernel != Kernel::precomputed() {
            return self.samples.select(rows);
        }
        Matrix::from_entries(self.samples.rows(), rows.iter().map(|&row| [(row, 1.0)])).into()
    }
}

fn check_samples(samples: &Samples, kernel: KernelSource) -> Result<()> {
    if let Some(block) = samples.blocks().first().filter(|_| kernel == KernelSource::Linear) {
        let Kind { name, kernels, usual_kernel, .. } = block.kind();
        return Err(Error::Data(format!(
            "a linear learner takes numbers only, and the rows hold {name}; use an SVM with \
             {kernels}, such as {usual_kernel}"
        )));
    }
    let problem = if samples.rows() == 0 {
        "there are no rows to train on"
    } else if samples.shape().columns() == 0 {
        "the rows have no columns to learn from"
    } else {
        return Ok(());
    };
    Err(Error::Data(problem.into()))
}
