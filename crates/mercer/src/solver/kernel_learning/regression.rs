//! The targets and noise variances that ridge is fitted to, once the kernel has been learned.

use super::{LearnedKernel, Objective, Workspace, locate};
use crate::Result;
use crate::context::Context;
use crate::data::pick;
use crate::parallel::*;

/// The regression that a learned kernel is to be fitted to.
pub(crate) struct Regression {
    pub(crate) targets: Vec<Vec<f64>>,
    pub(crate) noise: Vec<f64>,
}

impl Regression {
    /// Puts the rows of `more` after these.
    pub(crate) fn extend(&mut self, more: Self) {
        self.targets.iter_mut().zip(more.targets).for_each(|(y, more)| y.extend(more));
        self.noise.extend(more.noise);
    }
}

impl LearnedKernel<'_> {
    /// What ridge is to fit on `rows`, which are in random order. It reads no other row's target.
    pub(crate) fn regression(
        &self,
        rows: &[u32],
        batch_rows: usize,
        context: &Context,
    ) -> Result<Regression> {
        let weights = pick(self.problem.weights, rows);
        if self.objective != Objective::Probit {
            let targets = self.problem.targets.iter().map(|y| pick(y, rows)).collect();
            return Ok(Regression {
                targets,
                noise: weights.into_iter().map(self.noise()).collect(),
            });
        }
        let settle = |workspace: &mut Workspace, batch: &[u32]| {
            context.check()?;
            let mut sites = self.sites_of(batch);
            if !context.out_of_time() {
                self.compare(batch, &locate(&self.problem, batch), workspace)?;
                self.probit(batch, 2, &mut sites, workspace);
            }
            Ok(sites)
        };
        let size = rows.len().div_ceil(rows.len().div_ceil(batch_rows).max(1)).max(1);
        let sites = rows
            .par_chunks(size)
            .map_init(Workspace::default, settle)
            .collect::<Result<Vec<_>>>()?
            .concat();
        let noise = sites.iter().zip(weights).map(|(site, weight)| site.noise / weight).collect();
        Ok(Regression { targets: vec![sites.iter().map(|site| site.target).collect()], noise })
    }
}
