//! How large the blocks are, and how many rows there is time for.

use super::Products;
use crate::Result;
use crate::context::Context;
use crate::data::all_rows;

/// Half of a block is its neighbourhood, a quarter the landmarks, and a quarter the rows nearby.
const BLOCK_ROWS: usize = 8192;
/// A solve costs about as much as this many kernel values for each of its rows squared.
const COST_OF_SOLVING: f64 = 2.0;
/// A trial is only of use if there is time for this many blocks.
const FEWEST_BLOCKS: f64 = 5.0;
/// A prediction may need double precision, and so costs this many times what a residual does.
const COST_OF_PREDICTING: f64 = 1.5;
/// With no time limit, a sweep after the first may take this many kernel values. They take about a
/// minute on two cores, and a count keeps the fit repeatable.
const MOST_VALUES_OF_A_LATER_SWEEP: f64 = 5e9;
/// The first timing has this many columns, and rows for about this many cycles.
const TIMED_COLUMNS: usize = 1024;
const TIMED_CYCLES: f64 = 5e7;

#[derive(Default)]
struct Timing {
    count: f64,
    seconds: f64,
}

impl Timing {
    fn add(&mut self, count: usize, seconds: f64) {
        (self.count, self.seconds) = (self.count + count as f64, self.seconds + seconds);
    }

    fn each(&self) -> f64 {
        self.seconds.max(1e-9) / self.count.max(1.0)
    }
}

pub(crate) struct Pace {
    /// The time on the context's clock by which the fit has to end.
    deadline: Option<f64>,
    /// The rows that have to be predicted by then.
    predictions: usize,
    block_rows: usize,
    /// By the kernel value.
    sums: Timing,
    /// By the row of a neighbourhood.
    blocks: Timing,
    /// How many of those rows got a term.
    kept: usize,
    kernel_values: u64,
}

impl Pace {
    /// Times the kernel if there is a `deadline`. The memory holds a matrix of `most_stored` rows.
    pub(crate) fn measure(
        products: Products,
        most_stored: usize,
        (deadline, predictions): (Option<f64>, usize),
        context: &Context,
    ) -> Result<Self> {
        let mut sums = Timing::default();
        if deadline.is_some() {
            let columns = all_rows(products.rows.len().min(TIMED_COLUMNS));
            let cycles = products.gram(&columns)?.cost() * columns.len() as f64;
            let terms = all_rows(((TIMED_CYCLES / cycles) as usize).clamp(1, products.rows.len()));
            let started = context.seconds();
            products.sums(&columns, &terms, &vec![1.0; terms.len()], None)?;
            sums.add(columns.len() * terms.len(), context.seconds() - started);
        }
        // A second solve and the landmarks' equations take the rest of the memory.
        let block_rows = BLOCK_ROWS.min(most_stored * 2 / 3);
        let blocks = Timing::default();
        Ok(Self { deadline, predictions, block_rows, sums, blocks, kept: 0, kernel_values: 0 })
    }

    /// Whether there is time for more than a stored matrix of so many `rows`.
    pub(crate) fn outlasts(&self, rows: usize, context: &Context) -> bool {
        self.values_left(0, context) > COST_OF_SOLVING * (rows as f64).powi(2)
    }

    pub(super) fn landmarks(&self) -> usize {
        self.block_rows / 4
    }

    pub(super) fn near_rows(&self) -> usize {
        self.block_rows / 4
    }

    pub(super) fn region_rows(&self) -> usize {
        self.block_rows - self.landmarks() - self.near_rows()
    }

    pub(super) fn note_values(&mut self, values: usize) {
        self.kernel_values += values as u64;
    }

    pub(super) fn note_sums(&mut self, values: usize, seconds: f64) {
        self.note_values(values);
        self.sums.add(values, seconds);
    }

    pub(super) fn note_block(&mut self, rows: usize, kept: usize, seconds: f64) {
        self.blocks.add(rows, seconds);
        self.kept += kept;
    }

    pub(super) fn kernel_values(&self) -> u64 {
        self.kernel_values
    }

    /// When this `share` of the time will have passed, for a model of so many `terms`.
    pub(super) fn after_share(&self, share: f64, terms: usize, context: &Context) -> Option<f64> {
        let left = self.values_left(terms, context) * self.sums.each();
        self.deadline.map(|_| context.seconds() + share * left)
    }

    /// How many rows there is time for, at so many `seconds` each.
    pub(super) fn rows_in_time(&self, seconds: f64, context: &Context) -> usize {
        self.deadline.map_or(usize::MAX, |end| ((end - context.seconds()) / seconds) as usize)
    }

    pub(super) fn allows_trial(&self, context: &Context) -> bool {
        let block = COST_OF_SOLVING * (self.block_rows as f64).powi(2);
        self.values_left(self.landmarks(), context) > FEWEST_BLOCKS * block
    }

    /// How many rows there is time to sweep over, beginning with so many `terms`.
    pub(super) fn new_rows_in_time(&self, terms: usize, context: &Context) -> usize {
        let kept = (self.kept as f64 / self.blocks.count.max(1.0)).max(0.01);
        // k rows cost k (each + kept k / 2).
        let each = terms as f64 + self.solving_a_row() + kept * self.predicting_a_term();
        let left = self.values_left(terms, context).max(0.0);
        (((each * each + 2.0 * kept * left).sqrt() - each) / kept) as usize
    }

    pub(super) fn allows_block(&self, rows: usize, terms: usize, context: &Context) -> bool {
        self.cost(rows, terms) <= self.values_left(terms, context)
    }

    /// Whether a later sweep over so many `rows` is affordable.
    pub(super) fn allows_sweep(&self, rows: usize, terms: usize, context: &Context) -> bool {
        match self.deadline {
            Some(_) => self.allows_block(rows, terms, context),
            None => rows as f64 * terms as f64 <= MOST_VALUES_OF_A_LATER_SWEEP,
        }
    }

    /// All costs are in the kernel values that could be summed in the same time.
    fn cost(&self, rows: usize, terms: usize) -> f64 {
        rows as f64 * (terms as f64 + self.solving_a_row())
    }

    fn solving_a_row(&self) -> f64 {
        self.blocks.each() / self.sums.each()
    }

    fn predicting_a_term(&self) -> f64 {
        COST_OF_PREDICTING * self.predictions as f64
    }

    /// What there is time for, if a model of so many `terms` is still to predict.
    fn values_left(&self, terms: usize, context: &Context) -> f64 {
        let seconds = self.deadline.map_or(f64::INFINITY, |end| end - context.seconds());
        seconds / self.sums.each() - self.predicting_a_term() * terms as f64
    }
}
