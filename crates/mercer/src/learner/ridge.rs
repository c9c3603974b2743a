//! Kernel least squares for regression.

use super::landmarks::{self, Aim};
use super::methods::{fits_numbers, setters};
use super::sharing::Path;
use super::spec::{LANDMARKS, count, number, positive, switch};
use super::{
    About, BasisKind, Domain, Fitted, KernelSource, Learn, Scale, SearchRange, Settings, Sharing,
    Spec, Training,
};
use crate::context::Context;
use crate::gram::{Precision, Rows};
use crate::model::{Head, Parameter, Task};
use crate::solver::least_squares::{self, System};
use crate::solver::watch::Limits;
use crate::{Error, Kernel, Learner, LearnerKind, Matrix, Model, Report, Result, Samples, Target};

pub(super) const ALPHA: Spec = number("alpha", Domain::NonNegative, 1.0).searched(SearchRange {
    scale: Scale::WithKernel,
    start: -8..=0,
    limits: -24..=14,
});
pub(super) const TOL: Spec = positive("tol", 1e-6);
pub(super) const MAX_ITER: Spec = count("max_iter", 0, 10_000).unrecorded();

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
pub struct Ridge(pub(super) Settings);

impl Learn for Ridge {
    const ABOUT: About = About {
        kind: LearnerKind::Ridge,
        task: Task::Regress,
        kernel: KernelSource::Given,
        basis: BasisKind::TrainingRows,
        has_margin: false,
        always_has_probabilities: false,
        takes_several_targets: true,
        fits_pairs: false,
        parameters: &[
            ALPHA.within(Domain::NonNegativeForEachTarget),
            switch("fit_intercept", false),
            TOL,
            MAX_ITER,
            LANDMARKS,
        ],
    };

    fn fit(&self, data: &Training, context: &Context) -> Result<Fitted> {
        fit(data, &data.target.columns()?, Head::regress(), context)
    }

    fn sharing(&self) -> Option<Sharing> {
        sharing(&self.0)
    }
}

impl Ridge {
    /// Ridge with α = 1 and no intercept.
    pub fn new(kernel: Kernel) -> Self {
        Self(Settings::new(&Self::ABOUT, kernel))
    }

    setters! {
        /// The strength of the penalty, 0 or more.
        alpha(alpha: f64) => "alpha";
        /// A strength for each target.
        alphas(alphas: &[f64]) => "alpha";
        /// Whether to fit an intercept, which is not penalised.
        fit_intercept(intercept: bool) => "fit_intercept";
        /// The residual of the equations, relative to the target, at which a fit that iterates
        /// stops. The default is 1e-6.
        tol(tol: f64) => "tol";
        /// The most iterations, for a fit that iterates. The default is 10,000.
        max_iter(max_iter: u64) => "max_iter";
        /// Fits an approximate model on this many of the rows, drawn at random, in time that grows
        /// with rows × landmarks. It needs α above 0.
        landmarks(count: usize) => "landmarks";
    }

    fits_numbers!(fit_weighted: "As `fit`, with a weight on each row's error.");

    /// Learns several targets, the columns of `y`, for little more than the cost of one.
    pub fn fit_many(
        &self,
        x: impl Into<Samples>,
        y: &Matrix,
        weights: Option<&[f64]>,
    ) -> Result<Model> {
        Learner::from(self.clone()).fit(x, &Target::Values(y.clone()), weights)
    }

    /// For each row and each column of `y`, the target less what a fit on all the other rows
    /// predicts. They are exact, and cost about two fits and memory for the kernel matrix.
    pub fn leave_one_out_residuals(
        &self,
        x: impl Into<Samples>,
        y: &Matrix,
        weights: Option<&[f64]>,
    ) -> Result<Matrix> {
        leave_one_out(&self.0, x.into(), &Target::Values(y.clone()), weights, Target::columns)
    }
}

/// Fits one function to each of `targets`.
pub(super) fn fit(
    data: &Training,
    targets: &[Vec<f64>],
    head: Head,
    context: &Context,
) -> Result<Fitted> {
    let settings = data.settings;
    let (alphas, intercept) = (alphas(settings, targets.len())?, settings.flag("fit_intercept"));
    let limits = Limits { tol: settings.number("tol"), max_iter: settings.count("max_iter") };
    if let Some(count) = settings.optional_count("landmarks") {
        if alphas.contains(&0.0) {
            return Err(Error::parameter("alpha", "above 0 for a fit on landmarks", 0));
        }
        let costs = alphas.iter().map(|alpha| 0.5 / alpha).collect();
        let aim = Aim::Values { targets, costs, epsilon: 0.0, intercept };
        return landmarks::fit(data, (count, &aim, limits), head, context).map(|found| found.0);
    }

    let (gram, rows) = (data.gram()?, data.weighted_rows());
    let gram = (gram.as_ref(), data.kernel.is_valid_on(&data.samples));
    let spectrum = data.shared.and_then(|shared| shared.spectrum.as_ref());
    let (mut functions, mut intercepts) =
        (vec![Vec::new(); targets.len()], vec![0.0; targets.len()]);
    let (mut reports, mut notices) = (Vec::new(), Vec::new());
    for (alpha, members) in by_alpha(&alphas) {
        let mut system = System::new(gram, (&rows, &data.weights), alpha, context)?;
        let values = gather(targets, &members, &rows);
        let shared = spectrum.map(|known| known.solve(&system, &values, intercept, limits.tol));
        let found = match shared.transpose()?.flatten() {
            Some(found) => found,
            None => least_squares::solve(&mut system, &values, intercept, limits)?,
        };
        let each = found.coefficients.chunks(rows.len()).zip(found.intercepts);
        for (&target, (coefficients, intercept)) in members.iter().zip(each) {
            functions[target] = rows.iter().copied().zip(coefficients.iter().copied()).collect();
            intercepts[target] = intercept;
        }
        notices.extend(found.notice);
        reports.push(found.report);
    }
    notices.dedup();
    let report = Report::side_by_side(&reports);
    Ok(Fitted { notices, ..Fitted::of_rows(data, (functions, intercepts), head, report) })
}

/// For each row and each of the `targets` of `y`, the residual of a fit on all the other rows.
pub(super) fn leave_one_out(
    settings: &Settings,
    x: Samples,
    y: &Target,
    weights: Option<&[f64]>,
    targets: fn(&Target) -> Result<Vec<Vec<f64>>>,
) -> Result<Matrix> {
    settings.run(x, y, weights, &Context::start(&settings.options), |data, context| {
        residuals(data, &targets(data.target)?, context)
    })
}

fn residuals(data: &Training, targets: &[Vec<f64>], context: &Context) -> Result<Matrix> {
    if data.settings.is_given("landmarks") {
        return Err(Error::Unsupported(
            "leave-one-out residuals need the exact fit; leave landmarks unset, or cross-validate"
                .into(),
        ));
    }
    let alphas = alphas(data.settings, targets.len())?;
    let (gram, rows, all) = (data.gram()?, data.weighted_rows(), data.samples.rows());
    let columns = gram.columns(&rows, Precision::Double)?;
    let gram = (gram.as_ref(), data.kernel.is_valid_on(&data.samples));
    // A row without weight is left out already, so its residual is the ordinary one.
    let idle: Vec<u32> = (0..all as u32).filter(|&row| data.weights[row as usize] == 0.0).collect();
    let (mut residuals, mut sums) = (vec![0.0; all * targets.len()], vec![0.0; idle.len()]);
    for (alpha, members) in by_alpha(&alphas) {
        let system = System::new(gram, (&rows, &data.weights), alpha, context)?;
        let values = gather(targets, &members, &rows);
        let (left_out, fit) =
            least_squares::leave_one_out(&system, &values, data.settings.flag("fit_intercept"))?;
        for (k, &target) in members.iter().enumerate() {
            let at = |row: u32| row as usize * targets.len() + target;
            let span = k * rows.len()..(k + 1) * rows.len();
            rows.iter().zip(&left_out[span.clone()]).for_each(|(&row, &r)| residuals[at(row)] = r);
            columns.times(Rows::Own(&idle), &fit.coefficients[span], &mut sums)?;
            for (&row, sum) in idle.iter().zip(&sums) {
                residuals[at(row)] = targets[target][row as usize] - (sum + fit.intercepts[k]);
            }
        }
    }
    Matrix::dense(all, targets.len(), residuals)
}

/// One eigendecomposition serves every α, in any order.
pub(super) fn sharing(settings: &Settings) -> Option<Sharing> {
    let path = Some(Path { varied: "alpha", place: 0.0 });
    (!settings.is_given("landmarks")).then_some(Sharing { reads_some_rows: false, path })
}

/// The α of each target.
fn alphas(settings: &Settings, targets: usize) -> Result<Vec<f64>> {
    match settings.get("alpha") {
        Some(Parameter::PerClass(each)) if each.len() == targets => Ok(each),
        Some(Parameter::PerClass(each)) => {
            let expected = format!("one number, or one for each of the {targets} targets");
            Err(Error::parameter("alpha", &expected, format!("{each:?}")))
        }
        _ => Ok(vec![settings.number("alpha"); targets]),
    }
}

/// Each different α, with the targets that have it.
fn by_alpha(alphas: &[f64]) -> Vec<(f64, Vec<usize>)> {
    let mut groups: Vec<(f64, Vec<usize>)> = Vec::new();
    for (target, &alpha) in alphas.iter().enumerate() {
        match groups.iter_mut().find(|group| group.0 == alpha) {
            Some(group) => group.1.push(target),
            None => groups.push((alpha, vec![target])),
        }
    }
    groups
}

/// The given rows of the given targets, target after target.
fn gather(targets: &[Vec<f64>], members: &[usize], rows: &[u32]) -> Vec<f64> {
    members.iter().flat_map(|&k| rows.iter().map(move |&row| targets[k][row as usize])).collect()
}
