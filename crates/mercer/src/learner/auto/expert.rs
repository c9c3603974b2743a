//! One learned kernel, and the ridge regression that is fitted with it.

use super::blend::Fit;
use super::{Outputs, after_share};
use crate::context::Context;
use crate::gram;
use crate::solver::block_ridge::{BlockRidge, Pace, Products};
use crate::solver::kernel_learning::{
    Effort, LearnedKernel, Method, Objective, Priors, Problem, Regression, Shape,
};
use crate::solver::stored_ridge::{self, Solution, StoredRidge};
use crate::{Kernel, Result, Samples, Split, Status};

/// The raw table, the prepared rows and the model's own copy all count against the memory budget.
const COPIES_OF_DATA: f64 = 4.0;

/// The targets for a fit in blocks are made for so many rows at a time, in this share of its time.
const ROWS_OF_A_PART: usize = 16_384;
const TIME_FOR_TARGETS: f64 = 0.2;

const ALL_SHAPES: &[Shape] = &[Shape::Additive, Shape::Manhattan, Shape::Rough, Shape::Smooth];

/// For numbers, and with another objective for many classes.
const FLEXIBLE: Method = Method {
    objective: Objective::Squares,
    shapes: ALL_SHAPES,
    factor: 0.4,
    priors: Priors { overall: 0.0, column: 1.0, segment: 1.0, map: 3.0 },
};

/// Two classes carry little information a row, and the errors of two unlike experts partly cancel.
/// The first finds sharp boundaries, and the second suits classes that overlap.
const FOR_TWO_CLASSES: [Method; 2] = [
    Method {
        objective: Objective::Softmax,
        priors: Priors { overall: 0.0, column: 3.0, segment: 3.0, map: 9.0 },
        ..FLEXIBLE
    },
    Method {
        objective: Objective::Probit,
        shapes: &[Shape::Additive, Shape::Manhattan],
        factor: 1.2,
        priors: Priors { overall: 0.0, column: 0.3, segment: 0.3, map: 0.0 },
    },
];

/// Below this many rows, a kernel with that much freedom learns their noise. It then gets firmer
/// priors, and a linear term to fall back on.
const FEW_ROWS: usize = 400;
const FEW_ROWS_OF_MANY_CLASSES: usize = 800;
const WITH_LINEAR: &[Shape] =
    &[Shape::Linear, Shape::Additive, Shape::Manhattan, Shape::Rough, Shape::Smooth];

const FOR_FEW_NUMBERS: Method = Method {
    objective: Objective::Likelihood,
    shapes: WITH_LINEAR,
    priors: Priors { overall: 0.5, column: 1.0, segment: 5.0, map: 20.0 },
    ..FLEXIBLE
};

/// The second is for two classes alone.
const FOR_FEW_LABELS: [Method; 2] = [
    Method {
        objective: Objective::Softmax,
        priors: Priors { overall: 3.0, column: 10.0, segment: 30.0, map: 100.0 },
        ..FOR_FEW_NUMBERS
    },
    Method {
        shapes: &[Shape::Linear, Shape::Additive, Shape::Manhattan, Shape::Smooth],
        priors: Priors { overall: 0.3, column: 0.5, segment: 3.0, map: 20.0 },
        ..FOR_TWO_CLASSES[1]
    },
];

/// How the experts for `outputs` are learned, on a table of so many `rows`.
pub(super) fn methods(outputs: &Outputs, rows: usize) -> &'static [Method] {
    let few = if outputs.targets.len() > 1 { FEW_ROWS_OF_MANY_CLASSES } else { FEW_ROWS };
    match (outputs.classes.is_empty(), outputs.targets.len(), rows < few) {
        (true, _, false) => &[FLEXIBLE],
        (true, _, true) => &[FOR_FEW_NUMBERS],
        (false, 1, false) => &FOR_TWO_CLASSES,
        (false, 1, true) => &FOR_FEW_LABELS,
        (false, _, false) => &[Method { objective: Objective::Softmax, ..FLEXIBLE }],
        (false, _, true) => &FOR_FEW_LABELS[..1],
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
    learned: LearnedKernel<'a>,
    kernel: Kernel,
    batch_rows: usize,
}

impl<'a> Expert<'a> {
    /// Learns a kernel from `rows`. `given` are the kernels behind [`Problem::given`].
    pub(super) fn learn(
        (problem, given): (Problem<'a>, &[Kernel]),
        rows: &[u32],
        (method, effort): (Method, Effort),
        context: &Context,
    ) -> Result<Self> {
        let learned = LearnedKernel::learn(problem, rows, method, effort, context)?;
        let given = learned
            .factors()
            .into_iter()
            .zip(given)
            .map(|(factor, kernel)| factor * kernel.clone());
        let kernel = learned.kernel().into_iter().chain(given).reduce(|sum, term| sum + term);
        Ok(Self {
            learned,
            kernel: kernel.unwrap_or_else(no_kernel),
            batch_rows: effort.batch_rows,
        })
    }

    /// Whether the time ran out before the kernel was learned.
    pub(super) fn is_cut_short(&self) -> bool {
        self.learned.is_cut_short
    }

    /// Fits `split.train`, and then all of `split` if it `is_final`, as far as `deadline` allows.
    pub(super) fn fit(
        &self,
        samples: &Samples,
        (split, is_final): (&Split, bool),
        deadline: Option<f64>,
        context: &Context,
    ) -> Result<(Fit, Option<Fit>)> {
        let (train, test) = (&split.train[..], if is_final { &split.test[..] } else { &[] });
        let (most, all) = (self.most_stored(samples, context), train.len() + test.len());
        if all > most {
            let products = Products { kernel: &self.kernel, samples, rows: train };
            let pace = Pace::measure(products, most, (deadline, split.test.len()), context)?;
            if pace.outlasts(most, context) {
                return self.fit_in_blocks(samples, (train, test), (pace, deadline), context);
            }
        }
        let train = &train[..most.min(train.len())];
        let test = &test[..most.min(all) - train.len()];
        let (mut first, mut second) = self.fit_stored(samples, (train, test), deadline, context)?;
        let last = second.as_mut().unwrap_or(&mut first);
        if last.rows.len() < all {
            last.report.status = Status::TimeLimit;
        }
        Ok((first, second))
    }

    /// The most rows whose matrix the memory budget holds, beside the data.
    fn most_stored(&self, samples: &Samples, context: &Context) -> usize {
        let x = samples.numbers();
        let data = x.sparse_parts().map_or(8 * x.rows() * x.columns(), |parts| 12 * parts.2.len());
        let (data, budget) = (data as f64, context.memory as f64);
        let free = (budget - COPIES_OF_DATA * data).max(budget / 2.0);
        // A `Gram` has a copy of each row, and another for each learned term.
        let of_a_row = data / x.rows() as f64 + (8 * self.learned.embedded_width()) as f64;
        stored_ridge::most_rows(free, of_a_row, self.learned.link().1.len())
    }

    fn fit_in_blocks(
        &self,
        samples: &Samples,
        (train, test): (&[u32], &[u32]),
        (pace, deadline): (Pace, Option<f64>),
        context: &Context,
    ) -> Result<(Fit, Option<Fit>)> {
        let end = after_share(TIME_FOR_TARGETS, deadline, context);
        let mut regression = self.learned.regression(&[], self.batch_rows, context)?;
        // No target of `test` may reach those of `train`.
        for rows in train.chunks(ROWS_OF_A_PART).chain(test.chunks(ROWS_OF_A_PART)) {
            regression.extend(self.learned.regression(rows, self.batch_rows, context)?);
            if end.is_some_and(|end| context.seconds() > end) {
                break;
            }
        }
        let (mut rows, Regression { targets, noise }) = ([train, test].concat(), regression);
        rows.truncate(noise.len());
        let (products, size) =
            (Products { kernel: &self.kernel, samples, rows: &rows }, train.len().min(rows.len()));
        let mut ridge = BlockRidge::new(products, (&targets, &noise), size, pace, context)?;
        let (terms, solution) = ridge.solve(size, context)?;
        let mut first = self.to_fit(&terms, solution);
        if size < train.len() {
            first.report.status = Status::TimeLimit;
        }
        let is_whole = first.report.status == Status::Converged;
        if rows.len() == size || !is_whole || !ridge.can_go_on(rows.len(), context) {
            return Ok((first, None));
        }
        let (terms, solution) = ridge.solve(rows.len(), context)?;
        Ok((first, Some(self.to_fit(&terms, solution))))
    }

    fn fit_stored(
        &self,
        samples: &Samples,
        (train, test): (&[u32], &[u32]),
        deadline: Option<f64>,
        context: &Context,
    ) -> Result<(Fit, Option<Fit>)> {
        let mut regression = self.learned.regression(train, self.batch_rows, context)?;
        regression.extend(self.learned.regression(test, self.batch_rows, context)?);
        let (rows, Regression { targets, noise }) = ([train, test].concat(), regression);
        let basis = samples.select(&rows);
        let (gram, positions) =
            (gram::build(&self.kernel, &basis)?, crate::data::all_rows(rows.len()));
        let mut ridge = StoredRidge::new(gram.as_ref(), &positions, &noise);
        let started = context.seconds();
        // Solving takes about as long again as the matrix did.
        let is_late =
            || deadline.is_some_and(|end| context.seconds() - started > (end - started) / 3.0);
        let size = ridge.take_in(train.len(), &is_late, context)?;
        let first = self.to_fit(&rows[..size], ridge.solve(size, &targets, context)?);
        let has_time =
            deadline.is_none_or(|end| context.seconds() - started < 0.6 * (end - started));
        if size < train.len() || test.is_empty() || !has_time {
            return Ok((first, None));
        }
        ridge.take_in(rows.len(), &|| false, context)?;
        Ok((first, Some(self.to_fit(&rows, ridge.solve(rows.len(), &targets, context)?))))
    }

    fn to_fit(&self, rows: &[u32], solution: Solution) -> Fit {
        let (factor, offsets) = self.learned.link();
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
