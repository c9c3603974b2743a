//! The regression of [`stored_ridge`](super::stored_ridge), for more rows than a stored matrix holds.
//!
//! It is approximate, and has two levels. Some thousands of [`Landmarks`] are fitted to all the rows,
//! which gives the broad shape of the function. If a trial shows that finer detail predicts better,
//! a sweep then cuts the rows into neighbourhoods, and solves the equations
//!
//! f(xᵢ) + noiseᵢ βᵢ = yᵢ
//!
//! of one after another. That is a Schwarz method: the function is held in place at the landmarks
//! and at the nearest rows outside, so that a change stays within its neighbourhood.
//!
//! A row whose β comes out small is one that the others predict, and it gets no term. With n rows and
//! t terms, the first sweep takes about n t / 2 kernel values and a later one n t.

mod block;
mod landmarks;
mod pace;
mod products;
#[cfg(test)]
mod tests;

use block::Block;
use landmarks::Landmarks;
pub(crate) use pace::Pace;
pub(crate) use products::Products;

use super::stored_ridge::Solution;
use super::vectors::add_scaled;
use super::{Report, Status};
use crate::Result;
use crate::context::Context;
use crate::data::{all_rows, pick};
use crate::random::Random;

/// The share of the time that the landmarks get before a trial.
const TIME_FOR_LANDMARKS: f64 = 0.2;
/// The neighbourhoods of a trial, and the share of their error that it has to remove.
const TRIALS: usize = 4;
const LEAST_GAIN: f64 = 0.005;
/// A first trial comes after so many rows for each landmark. Further rows could not match this gain.
const FIRST_ROWS: usize = 16;
const CLEAR_GAIN: f64 = 0.15;
/// A row gets no term if its noise β² is under this share of the mean. Some get one all the same,
/// since the rows that are hard to predict would alone give a false picture of the rest.
const NEGLIGIBLE: f64 = 0.15;
const ONE_EASY_ROW_IN: u32 = 6;
/// A row has to keep its term if it would be missed by this share of the landmarks' squared error.
const WORST_MISS: f64 = 0.3;
/// The rows on which the size of the residual is measured.
const PROBES: usize = 1000;

/// Rows go by their position among those of `products`, which are in random order. The first are
/// the landmarks.
pub(crate) struct BlockRidge<'a> {
    products: Products<'a>,
    targets: &'a [Vec<f64>],
    noise: &'a [f64],
    pace: Pace,
    random: Random,
    /// Gone once the sweeps take over.
    landmarks: Option<Landmarks<'a>>,
    /// Those of the trial, which serve the first sweep too.
    regions: Vec<Vec<u32>>,
    /// The rows that have a term, in order.
    terms: Vec<u32>,
    /// For each target, every row's β.
    beta: Vec<Vec<f64>>,
    /// For each target, what the landmarks' coefficients have beside their β.
    broad: Vec<Vec<f64>>,
    intercepts: Vec<f64>,
    /// k(x, x), for the rows that have been in a neighbourhood.
    diagonal: Vec<f32>,
    /// The sum of noise β² over the rows that were solved for, and their number.
    energy: (f64, usize),
    /// The same for the landmarks' squared errors in the trials, in units of the noise.
    error: (f64, usize),
    sweeps: u64,
}

/// What the solution of one neighbourhood changes.
struct Step {
    block: Block,
    change: Solution,
    /// The rows of the neighbourhood that are left with no term, in order.
    dropped: Vec<u32>,
}

impl<'a> BlockRidge<'a> {
    /// Fits the landmarks, and tries on the first `size` rows whether they are enough.
    pub(crate) fn new(
        products: Products<'a>,
        (targets, noise): (&'a [Vec<f64>], &'a [f64]),
        size: usize,
        pace: Pace,
        context: &Context,
    ) -> Result<Self> {
        let count = pace.landmarks().min(size);
        let mut ridge = Self {
            products,
            targets,
            noise,
            pace,
            random: Random::new(context.seed()),
            landmarks: Some(Landmarks::new(products, count, (targets, noise))?),
            regions: Vec::new(),
            terms: all_rows(count),
            beta: vec![vec![0.0; noise.len()]; targets.len()],
            broad: Vec::new(),
            intercepts: Vec::new(),
            diagonal: vec![0.0; noise.len()],
            energy: (0.0, 0),
            error: (0.0, 0),
            sweeps: 0,
        };
        let (started, first) = (context.seconds(), size.min(FIRST_ROWS * count));
        let fitted = ridge.fit_landmarks(first, TIME_FOR_LANDMARKS, context)?;
        // A sweep takes at least twice as long over a row as the landmarks do.
        let in_time =
            ridge.pace.rows_in_time(2.0 * (context.seconds() - started) / fitted as f64, context);
        let mut gain = ridge.gain_from_detail(size.min(in_time), context)?;
        if gain < CLEAR_GAIN
            && ridge.fit_landmarks(size, TIME_FOR_LANDMARKS, context)? > fitted
            && gain > LEAST_GAIN
        {
            gain = ridge.gain_from_detail(size.min(in_time), context)?;
        }
        if gain > LEAST_GAIN {
            ridge.landmarks = None;
        }
        Ok(ridge)
    }

    /// Whether there is time to solve again, for the first `size` rows.
    pub(crate) fn can_go_on(&self, size: usize, context: &Context) -> bool {
        self.landmarks.is_some() || self.pace.allows_sweep(size, self.terms.len(), context)
    }

    /// Solves for the first `size` rows, or as many as there is time for. The solution has a
    /// coefficient for each of the rows that come with it.
    pub(crate) fn solve(&mut self, size: usize, context: &Context) -> Result<(Vec<u32>, Solution)> {
        let fitted = match self.landmarks {
            Some(_) => self.fit_landmarks(size, 1.0, context)?,
            None => self.sweep(size, context)?,
        };
        let report = Report {
            violation: Some(self.violation(context)?),
            iterations: Some(self.sweeps),
            kernel_evaluations: Some(self.pace.kernel_values()),
            ..Report::of(if fitted < size { Status::TimeLimit } else { Status::Converged })
        };
        let solution = Solution {
            coefficients: self.coefficients(),
            intercepts: self.intercepts.clone(),
            report,
        };
        Ok((self.products.sample_rows(&self.terms), solution))
    }

    /// Fits the landmarks to the first `size` rows, in this `share` of the time. Returns how many.
    fn fit_landmarks(&mut self, size: usize, share: f64, context: &Context) -> Result<usize> {
        let Some(landmarks) = &mut self.landmarks else { return Ok(0) };
        let before = landmarks.rows();
        landmarks.take_in(
            size,
            self.pace.after_share(share, self.terms.len(), context),
            context,
        )?;
        if landmarks.rows() > before {
            self.pace.note_values((landmarks.rows() - before) * self.terms.len());
            (self.broad, self.intercepts) = landmarks.solve(context)?;
        }
        Ok(landmarks.rows())
    }

    /// The share of the landmarks' squared error that solving a neighbourhood removes, on rows of it
    /// that are held out.
    fn gain_from_detail(&mut self, size: usize, context: &Context) -> Result<f64> {
        if !self.pace.allows_trial(context) {
            return Ok(0.0);
        }
        if self.regions.is_empty() {
            self.regions =
                self.products.regions(size, self.pace.region_rows(), &mut self.random)?;
        }
        let step = self.regions.len().div_ceil(TRIALS);
        let (mut before, mut after) = (0.0, 0.0);
        for region in self.regions.iter().step_by(step).cloned().collect::<Vec<_>>() {
            if region.len() < 2 || !self.pace.allows_trial(context) {
                break;
            }
            let (rows, probes) = region.split_at(region.len() * 3 / 4);
            let mut errors = self.residuals(probes, context)?.0;
            let missed = self.squares(probes, &errors);
            before += missed;
            self.error = (self.error.0 + missed, self.error.1 + probes.len());
            let Step { block, change, .. } = self.step(rows, context)?;
            let moves = self.products.sums(probes, &block.rows, &change.coefficients, None)?.0;
            for ((errors, moves), b) in errors.iter_mut().zip(moves).zip(change.intercepts) {
                errors.iter_mut().zip(moves).for_each(|(error, by)| *error -= by + b);
            }
            after += self.squares(probes, &errors);
        }
        Ok((before - after) / before.max(f64::MIN_POSITIVE))
    }

    /// Solves each neighbourhood of the first `size` rows once. Returns how many rows that was.
    fn sweep(&mut self, size: usize, context: &Context) -> Result<usize> {
        self.sweeps += 1;
        let is_first = self.sweeps == 1;
        let in_time = |ridge: &Self| match is_first {
            true => ridge.pace.new_rows_in_time(ridge.terms.len(), context),
            false => usize::MAX,
        };
        // The first estimate is rough, so a few more rows are kept at hand.
        let mut waiting = size.min((1.2 * in_time(self) as f64) as usize);
        let mut regions = std::mem::take(&mut self.regions);
        if regions.iter().map(Vec::len).sum::<usize>() != waiting {
            regions = self.products.regions(waiting, self.pace.region_rows(), &mut self.random)?;
        }
        let (count, mut fitted) = (regions.len(), 0);
        for (done, region) in regions.into_iter().enumerate() {
            context.progress("solving", done as f64 / count as f64, None);
            // All regions are thinned alike, so that the last one is reached in time.
            let taken = (region.len() * in_time(self).min(waiting)).div_ceil(waiting.max(1));
            waiting -= region.len();
            if taken > 0 && self.pace.allows_block(taken, self.terms.len(), context) {
                let step = self.step(&region[..taken], context)?;
                self.take(step, &region[..taken]);
                fitted += taken;
            }
        }
        Ok(fitted)
    }

    /// Solves the equations of `region`, and then again without the rows that hardly count.
    fn step(&mut self, region: &[u32], context: &Context) -> Result<Step> {
        let (residuals, nearest) = self.residuals(region, context)?;
        let (started, count) = (context.seconds(), self.broad[0].len());
        let outside = self.terms.iter().zip(nearest).skip(count);
        let outside = outside.filter(|(row, _)| region.binary_search(row).is_err());
        let mut near: Vec<_> = outside.map(|(&row, distance)| (distance, row)).collect();
        near.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
        let near = near.iter().take(self.pace.near_rows()).map(|near| near.1);
        let held = (0..count as u32).chain(near);
        let block = Block::new(self.products, (region, &residuals), held, (self.noise, count))?;

        let (beta, noise, energy) = (&self.beta, self.noise, &mut self.energy);
        let drop_small = |change: &mut [f64]| {
            let places: Vec<usize> = region.iter().map(|&row| block.place(row)).collect();
            let of_row = |(&row, &at): (&u32, &usize)| {
                let each = beta.iter().zip(change.chunks(block.rows.len()));
                let squares = each.map(|(beta, change)| (beta[row as usize] + change[at]).powi(2));
                noise[row as usize] * squares.sum::<f64>()
            };
            let energies: Vec<f64> = region.iter().zip(&places).map(of_row).collect();
            *energy = (energy.0 + energies.iter().sum::<f64>(), energy.1 + region.len());
            let least = NEGLIGIBLE * energy.0 / energy.1 as f64;
            let mut fixed = Vec::new();
            for ((&row, at), own) in region.iter().zip(places).zip(energies) {
                let is_kept = (row as usize) < count || row.is_multiple_of(ONE_EASY_ROW_IN);
                if own <= least && !is_kept {
                    let each = beta.iter().zip(change.chunks_mut(block.rows.len()));
                    each.for_each(|(beta, change)| change[at] = -beta[row as usize]);
                    fixed.push(at as u32);
                }
            }
            fixed
        };
        let worst = WORST_MISS * self.error.0 / self.error.1 as f64;
        let (change, fixed) = block.solve(drop_small, worst, context)?;
        let dropped: Vec<u32> = fixed.iter().map(|&at| block.rows[at as usize]).collect();
        self.pace.note_values(change.report.kernel_evaluations.unwrap_or(0) as usize);
        let kept = region.len() - dropped.len();
        self.pace.note_block(region.len(), kept, context.seconds() - started);
        Ok(Step { block, change, dropped })
    }

    fn take(&mut self, Step { block, change, dropped }: Step, region: &[u32]) {
        let changes = change.coefficients.chunks(block.rows.len());
        for ((beta, broad), changes) in self.beta.iter_mut().zip(&mut self.broad).zip(changes) {
            for (&row, change) in block.rows.iter().zip(changes) {
                match broad.get_mut(row as usize) {
                    Some(broad) if region.binary_search(&row).is_err() => *broad += change,
                    _ => beta[row as usize] += change,
                }
            }
        }
        add_scaled(&mut self.intercepts, 1.0, &change.intercepts);
        for (&row, &own) in block.rows.iter().zip(&block.diagonal) {
            self.diagonal[row as usize] = own as f32;
        }
        self.terms.extend(region);
        self.terms.sort();
        self.terms.dedup();
        self.terms.retain(|row| dropped.binary_search(row).is_err());
    }

    /// One for each term, target after target.
    fn coefficients(&self) -> Vec<f64> {
        let each = self.beta.iter().zip(&self.broad).flat_map(|(beta, broad)| {
            let of_row = |&row: &u32| beta[row as usize] + broad.get(row as usize).unwrap_or(&0.0);
            self.terms.iter().map(of_row)
        });
        each.collect()
    }

    /// y − f(x) − noise β on `rows` for each target, and each term's distance from the nearest of them.
    fn residuals(&mut self, rows: &[u32], context: &Context) -> Result<(Vec<Vec<f64>>, Vec<f32>)> {
        let (started, diagonal) = (context.seconds(), Some(&self.diagonal[..]));
        let (mut sums, nearest) =
            self.products.sums(rows, &self.terms, &self.coefficients(), diagonal)?;
        self.pace.note_sums(rows.len() * self.terms.len(), context.seconds() - started);
        for (at, sums) in sums.iter_mut().enumerate() {
            for (sum, &row) in sums.iter_mut().zip(rows) {
                let own = self.noise[row as usize] * self.beta[at][row as usize];
                *sum = self.targets[at][row as usize] - *sum - own - self.intercepts[at];
            }
        }
        Ok((sums, nearest))
    }

    /// The sum of the squares of each target's `values` on `rows`, in units of the noise.
    fn squares(&self, rows: &[u32], values: &[Vec<f64>]) -> f64 {
        let each = values.iter().flat_map(|values| values.iter().zip(rows));
        each.map(|(value, &row)| value * value / self.noise[row as usize]).sum()
    }

    /// How far the equations of some rows with a term are from holding, as a share of their targets.
    /// Those of the landmarks alone are solved exactly.
    fn violation(&mut self, context: &Context) -> Result<f64> {
        let rows = &self.terms[self.broad[0].len()..];
        if rows.is_empty() {
            return Ok(0.0);
        }
        let probes: Vec<u32> = rows.iter().step_by(rows.len().div_ceil(PROBES)).copied().collect();
        let targets = Vec::from_iter(self.targets.iter().map(|y| pick(y, &probes)));
        let whole = self.squares(&probes, &targets);
        let residuals = self.residuals(&probes, context)?.0;
        Ok((self.squares(&probes, &residuals) / whole.max(f64::MIN_POSITIVE)).sqrt())
    }
}
