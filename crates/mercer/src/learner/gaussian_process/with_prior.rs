//! For a caller that states more of a Gaussian process than a learner's parameters can, as
//! scikit-learn's kernel objects do.

use super::problem::{Prior, Problem};
use crate::context::Context;
use crate::learner::{Training, constant};
use crate::solver::gaussian_process::Covariance;
use crate::{Learner, Model, Result, Samples, Target};

#[doc(hidden)]
impl Learner {
    /// The model, and the θ of each of its processes.
    pub fn fit_process(
        &self,
        x: &Samples,
        y: &Target,
        prior: &Prior,
    ) -> Result<(Model, Vec<Vec<f64>>)> {
        self.with_problem(x, y, prior, |problem, data, context| {
            let (fitted, thetas) = match context.in_time(problem.fit(context))? {
                Some(found) => found,
                None => (constant::fit(data)?, Vec::new()),
            };
            Ok((fitted.into_model(data, context)?, thetas))
        })
    }

    /// The hyperparameters that a fit would learn.
    pub fn covariance(&self, x: &Samples, y: &Target, prior: &Prior) -> Result<Covariance> {
        self.with_problem(x, y, prior, |problem, _, _| Ok(problem.covariance.clone()))
    }

    /// The log marginal likelihood of one process at θ, and its gradient if that is wanted.
    pub fn log_marginal_likelihood(
        &self,
        (x, y, prior): (&Samples, &Target, &Prior),
        process: usize,
        theta: &[f64],
        with_gradient: bool,
    ) -> Result<(f64, Vec<f64>)> {
        self.with_problem(x, y, prior, |problem, _, context| {
            problem.log_likelihood(process, theta, with_gradient, context)
        })
    }

    fn with_problem<T: Send>(
        &self,
        x: &Samples,
        y: &Target,
        prior: &Prior,
        work: impl FnOnce(&Problem, &Training, &Context) -> Result<T> + Send,
    ) -> Result<T> {
        let context = Context::start(self.options()).with_deadline();
        self.settings().run(x.clone(), y, None, &context, |data, context| {
            work(&Problem::new(data, prior)?, data, context)
        })
    }
}
