//! One learned kernel, and the ridge regression that is fitted with it.

use super::Goal;
use super::blend::Fit;
use crate::context::Context;
use crate::gram;
use crate::solver::metric::{
    Effort, Method, Metric, Objective, Priors, Problem, Regression, Shape,
};
use crate::solver::stored_ridge::{self, Solution, StoredRidge};
use crate::{Kernel, Result, Samples, Status};

const ALL_SHAPES: &[Shape] = &[Shape::Additive, Shape::Manhattan, Shape::Rough, Shape::Smooth];

/// For numbers, and with another objective for many classes.
const FLEXIBLE: Method = Method {
    objective: Objective::Squares,
    shapes: ALL_SHAPES,
    factor: 0.4,
    priors: Priors { column: 1.0, segment: 1.0, map: 3.0 },
};

/// Two classes carry little information a row, and the errors of two unlike experts partly cancel.
/// The first finds sharp boundaries, and the second suits classes that overlap.
const FOR_TWO_CLASSES: [Method; 2] = [
    Method {
        objective: Objective::Softmax,
        priors: Priors { column: 3.0, segment: 3.0, map: 9.0 },
        ..FLEXIBLE
    },
    Method {
        objective: Objective::Probit,
        shapes: &[Shape::Additive, Shape::Manhattan],
        factor: 1.2,
        priors: Priors { column: 0.3, segment: 0.3, map: 0.0 },
    },
];

/// How the experts for `goal` are learned.
pub(super) fn methods(goal: &Goal) -> &'static [Method] {
    match (goal.classes.is_empty(), goal.targets.len()) {
        (true, _) => &[FLEXIBLE],
        (false, 1) => &FOR_TWO_CLASSES,
        (false, _) => &[Method { objective: Objective::Softmax, ..FLEXIBLE }],
    }
}

/// A descent that suits this many rows, shared among `experts`.
pub(super) fn effort(rows: usize, experts: usize, deadline: Option<f64>) -> Effort {
    // More rows determine more detail, and their final fit takes longer than the descent anyway.
    let growth = (rows as f64 / 5000.0).clamp(0.1, 9.0);
    let batch_rows = match rows {
        ..1500 => 256,
        1500..10_000 => 384,
        _ => 512,
    };
    Effort {
        steps: (150.0 * growth.sqrt()) as usize,
        batches_per_step: 2 / experts,
        batch_rows,
        deadline,
    }
}

/// A kernel that reads no column, and so leaves nothing but the intercept.
pub(super) fn no_kernel() -> Kernel {
    Kernel::constant(1.0).exp()
}

pub(super) struct Expert<'a> {
    metric: Metric<'a>,
    kernel: Kernel,
    batch_rows: usize,
}

impl<'a> Expert<'a> {
    /// Learns a kernel from `rows`. `given` are the kernels of the problem's given Gram matrices.
    pub(super) fn learn(
        (problem, given): (Problem<'a>, &[Kernel]),
        rows: &[u32],
        (method, effort): (Method, Effort),
        context: &Context,
    ) -> Result<Self> {
        let metric = Metric::learn(problem, rows, method, effort, context)?;
        let given =
            metric.factors().into_iter().zip(given).map(|(factor, kernel)| factor * kernel.clone());
        let kernel = metric.kernel().into_iter().chain(given).reduce(|sum, term| sum + term);
        Ok(Self { metric, kernel: kernel.unwrap_or_else(no_kernel), batch_rows: effort.batch_rows })
    }

    /// Fits `train`, and then `test` with it, as far as `deadline` allows.
    pub(super) fn fit(
        &self,
        samples: &Samples,
        (train, test): (&[u32], &[u32]),
        deadline: Option<f64>,
        context: &Context,
    ) -> Result<(Fit, Option<Fit>)> {
        let most = stored_ridge::most_rows(context.memory);
        let train = &train[..train.len().min(most)];
        let test = &test[..test.len().min(most - train.len())];
        let rows = [train, test].concat();
        let Regression { mut targets, mut noise } =
            self.metric.regression(train, self.batch_rows, context)?;
        let later = self.metric.regression(test, self.batch_rows, context)?;
        targets.iter_mut().zip(later.targets).for_each(|(y, more)| y.extend(more));
        noise.extend(later.noise);

        let basis = samples.select(&rows);
        let (gram, positions) =
            (gram::build(&self.kernel, &basis)?, crate::data::all_rows(rows.len()));
        let mut ridge = StoredRidge::new(gram.as_ref(), &positions, &noise);
        let started = context.seconds();
        // Solving takes about as long again as the matrix did.
        let is_late =
            || deadline.is_some_and(|end| context.seconds() - started > (end - started) / 3.0);
        let size = ridge.take_in(train.len(), &is_late, context)?;
        let mut first = self.to_fit(&rows[..size], ridge.solve(size, &targets, context)?);
        let has_time =
            deadline.is_none_or(|end| context.seconds() - started < 0.6 * (end - started));
        let is_cut_short = size < train.len() || !(test.is_empty() || has_time);
        if is_cut_short {
            first.report.status = Status::TimeLimit;
        }
        if is_cut_short || test.is_empty() {
            return Ok((first, None));
        }
        ridge.take_in(rows.len(), &|| false, context)?;
        Ok((first, Some(self.to_fit(&rows, ridge.solve(rows.len(), &targets, context)?))))
    }

    fn to_fit(&self, rows: &[u32], solution: Solution) -> Fit {
        let (factor, offsets) = self.metric.link();
        let coefficients = solution.coefficients.iter().map(|beta| factor * beta).collect();
        let intercepts = solution
            .intercepts
            .iter()
            .zip(&offsets)
            .map(|(b, offset)| factor * b + offset)
            .collect();
        Fit {
            kernel: self.kernel.clone(),
            coefficients,
            intercepts,
            rows: rows.into(),
            report: solution.report,
        }
    }
}
