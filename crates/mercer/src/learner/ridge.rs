//! Kernel least squares for regression.

use super::fit_methods::fits_numbers;
use super::landmarks::{self, Aim};
use super::{LearnerKind, Target, Training};
use crate::error::{require_non_negative, require_positive};
use crate::gram::{Precision, Rows};
use crate::model::{Head, Parameter, Parameters};
use crate::solver::least_squares::{self, System};
use crate::solver::watch::Limits;
use crate::threads::in_pool;
use crate::{Error, Kernel, Matrix, Model, Options, Report, Result, Samples};

/// Kernel ridge regression, which minimises Σ wᵢ (yᵢ − f(xᵢ))² + α‖f‖².
///
/// ```
/// use mercer::{Kernel, Matrix, Ridge};
///
/// let x = Matrix::from_rows(&[[0.0], [1.0], [2.0]])?;
/// let ridge = Ridge::new(Kernel::linear()).alpha(2.0).fit_intercept(true);
/// let predicted = ridge.fit(&x, &[1.0, 3.0, 5.0])?.predict_values(&x)?;
/// assert!((predicted[2] - 4.0).abs() < 1e-9);
/// # Ok::<(), mercer::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Ridge {
    pub(super) kernel: Kernel,
    /// One for all targets, or one for each.
    alphas: Vec<f64>,
    intercept: bool,
    limits: Limits,
    pub(super) landmarks: Option<usize>,
    pub(super) options: Options,
}

impl Ridge {
    /// Ridge with α = 1 and no intercept.
    pub fn new(kernel: Kernel) -> Self {
        let limits = Limits { tol: 1e-6, max_iter: 10_000 };
        Self {
            kernel,
            alphas: vec![1.0],
            intercept: false,
            limits,
            landmarks: None,
            options: Options::new(),
        }
    }

    /// The strength of the penalty, 0 or more.
    pub fn alpha(self, alpha: f64) -> Self {
        self.alphas(&[alpha])
    }

    /// A strength for each target.
    pub fn alphas(self, alphas: &[f64]) -> Self {
        Self { alphas: alphas.to_vec(), ..self }
    }

    /// Whether to fit an intercept, which is not penalised.
    pub fn fit_intercept(self, intercept: bool) -> Self {
        Self { intercept, ..self }
    }

    /// The residual of the equations, relative to the target, at which a fit that iterates stops.
    /// The default is 1e-6.
    pub fn tol(mut self, tol: f64) -> Self {
        self.limits.tol = tol;
        self
    }

    /// The most iterations, for a fit that iterates. The default is 10,000.
    pub fn max_iter(mut self, max_iter: u64) -> Self {
        self.limits.max_iter = max_iter;
        self
    }

    /// Fits an approximate model on this many of the rows, drawn at random, in time that grows with
    /// rows × landmarks. It needs α above 0.
    pub fn landmarks(self, count: usize) -> Self {
        Self { landmarks: Some(count), ..self }
    }

    /// The memory budget, time limit, seed and observer.
    pub fn options(self, options: Options) -> Self {
        Self { options, ..self }
    }

    fits_numbers!("As `fit`, with a weight on each row's error.");

    /// Learns several targets, the columns of `y`, for little more than the cost of one.
    pub fn fit_many(
        &self,
        x: impl Into<Samples>,
        y: &Matrix,
        weights: Option<&[f64]>,
    ) -> Result<Model> {
        let (x, targets) = (x.into(), columns_of(y));
        in_pool(|| {
            let training = Training::new(&self.kernel, x, weights, &self.options)?;
            self.solve(training, &targets, Head::regress(), self.parameters())
        })
    }

    /// For each row and each column of `y`, the target less what a fit on all the other rows
    /// predicts. They are exact, and cost about two fits and memory for the kernel matrix.
    pub fn leave_one_out_residuals(
        &self,
        x: impl Into<Samples>,
        y: &Matrix,
        weights: Option<&[f64]>,
    ) -> Result<Matrix> {
        if self.landmarks.is_some() {
            return Err(Error::Unsupported(
                "leave-one-out residuals need the exact fit; leave landmarks unset, or cross-validate"
                    .into(),
            ));
        }
        let (x, targets) = (x.into(), columns_of(y));
        in_pool(|| {
            let training = Training::new(&self.kernel, x, weights, &self.options)?;
            let groups = self.groups(&training, &targets)?;
            let (gram, rows) = (training.gram()?, training.weighted_rows());
            // A row without weight is left out already, so its residual is the ordinary one.
            let idle = |&row: &u32| training.weights[row as usize] == 0.0;
            let idle: Vec<u32> = (0..y.rows() as u32).filter(idle).collect();
            let columns = gram.columns(&rows, Precision::Double)?;
            let (mut residuals, mut sums) = (y.to_vec(), vec![0.0; idle.len()]);
            for (alpha, members) in groups {
                let weighted = (&rows[..], &training.weights[..]);
                let system = System::new(gram.as_ref(), weighted, alpha, &training.context)?;
                let values = gather(&targets, &members, &rows);
                let (left_out, fit) =
                    least_squares::leave_one_out(&system, &values, self.intercept)?;
                for (k, &target) in members.iter().enumerate() {
                    let at = |row: u32| row as usize * y.columns() + target;
                    let span = k * rows.len()..(k + 1) * rows.len();
                    rows.iter()
                        .zip(&left_out[span.clone()])
                        .for_each(|(&row, &r)| residuals[at(row)] = r);
                    columns.times(Rows::Own(&idle), &fit.coefficients[span], &mut sums)?;
                    for (&row, sum) in idle.iter().zip(&sums) {
                        residuals[at(row)] -= sum + fit.intercepts[k];
                    }
                }
            }
            Matrix::dense(y.rows(), y.columns(), residuals)
        })
    }

    pub(crate) fn train(&self, x: Samples, y: &Target, weights: Option<&[f64]>) -> Result<Model> {
        self.fit_many(x, y.values()?, weights)
    }

    /// Fits one function to each of `targets`.
    pub(super) fn solve(
        &self,
        mut training: Training,
        targets: &[Vec<f64>],
        head: Head,
        parameters: Parameters,
    ) -> Result<Model> {
        let groups = self.groups(&training, targets)?;
        if let Some(count) = self.landmarks {
            if self.alphas.contains(&0.0) {
                return Err(Error::parameter("alpha", "above 0 for a fit on landmarks", 0));
            }
            let costs =
                self.alphas.iter().cycle().take(targets.len()).map(|alpha| 0.5 / alpha).collect();
            let aim = Aim::Values { targets, costs, epsilon: 0.0, intercept: self.intercept };
            let learner = (LearnerKind::Ridge, parameters);
            return landmarks::fit(training, (count, aim, self.limits), learner, head);
        }
        let (gram, rows) = (training.gram()?, training.weighted_rows());
        let mut functions = vec![Vec::new(); targets.len()];
        let (mut intercepts, mut reports) = (vec![0.0; targets.len()], Vec::new());
        for (alpha, members) in groups {
            let weighted = (&rows[..], &training.weights[..]);
            let mut system = System::new(gram.as_ref(), weighted, alpha, &training.context)?;
            let values = gather(targets, &members, &rows);
            let spectrum = training.loan.as_ref().and_then(|loan| loan.spectrum.as_ref());
            let shared = spectrum.map(|spectrum| spectrum.solve(&system, &values, self.intercept));
            let found = match shared.transpose()?.flatten() {
                Some(found) => found,
                None => least_squares::solve(&mut system, &values, self.intercept, self.limits)?,
            };
            let each = found.coefficients.chunks(rows.len()).zip(found.intercepts);
            for (&target, (coefficients, intercept)) in members.iter().zip(each) {
                functions[target] =
                    rows.iter().copied().zip(coefficients.iter().copied()).collect();
                intercepts[target] = intercept;
            }
            training.notices.extend(found.notice);
            reports.push(found.report);
        }
        training.notices.dedup();
        let report = Report::side_by_side(&reports);
        training.finish((LearnerKind::Ridge, parameters), head, functions, intercepts, report)
    }

    /// Checks the settings and the targets, and lists the targets that share each α.
    fn groups(&self, training: &Training, targets: &[Vec<f64>]) -> Result<Vec<(f64, Vec<usize>)>> {
        require_positive("tol", self.limits.tol)?;
        if targets.is_empty() {
            return Err(Error::Data("the target has no columns; give it one or more".into()));
        }
        targets.iter().try_for_each(|y| training.check_values(y))?;
        if ![1, targets.len()].contains(&self.alphas.len()) {
            let expected = format!("one number, or one for each of the {} targets", targets.len());
            return Err(Error::parameter("alpha", &expected, format!("{:?}", self.alphas)));
        }
        let mut groups: Vec<(f64, Vec<usize>)> = Vec::new();
        for (target, &alpha) in (0..targets.len()).zip(self.alphas.iter().cycle()) {
            require_non_negative("alpha", alpha)?;
            match groups.iter_mut().find(|group| group.0 == alpha) {
                Some(group) => group.1.push(target),
                None => groups.push((alpha, vec![target])),
            }
        }
        Ok(groups)
    }

    pub(super) fn parameters(&self) -> Parameters {
        let alpha = match self.alphas[..] {
            [alpha] => Parameter::Number(alpha),
            _ => Parameter::PerClass(self.alphas.clone()),
        };
        Parameters::from([
            ("alpha".into(), alpha),
            ("fit_intercept".into(), Parameter::Flag(self.intercept)),
            ("tol".into(), Parameter::Number(self.limits.tol)),
        ])
    }
}

fn columns_of(y: &Matrix) -> Vec<Vec<f64>> {
    (0..y.columns()).map(|j| (0..y.rows()).map(|i| y.row(i).get(j)).collect()).collect()
}

/// The given rows of the given targets, target after target.
fn gather(targets: &[Vec<f64>], members: &[usize], rows: &[u32]) -> Vec<f64> {
    members.iter().flat_map(|&k| rows.iter().map(move |&row| targets[k][row as usize])).collect()
}
