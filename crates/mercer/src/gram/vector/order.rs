//! Puts near rows together, so that a narrow RBF kernel can skip whole buckets.
//!
//! Rows are first grouped by their values in the separating columns, and each group is then sorted
//! by k-d splits for as long as it is wide compared with the kernel.

use super::Formula;
use super::sides::{Separator, Sides};
use super::slots::Slots;
use super::survey::{FEWEST_ROWS_TO_SORT, MOST_COLUMNS_TO_SORT};
use crate::Matrix;
use crate::data::all_rows;
use crate::parallel::*;

const ROWS_PER_TASK: usize = 4096;
const SMALLEST_CELL: usize = 256;
const ROWS_SAMPLED_PER_SPLIT: usize = 64;
/// A cell is split while γ × the variance of one of its columns is at least this.
const WIDE_VARIANCE: f64 = 1.0;
/// Groups share a bucket while together they have no more rows than one panel.
const SHARED_BUCKET_ROWS: usize = 64;

pub(super) struct Order {
    rank: Vec<u32>,
    group: Vec<u64>,
}

impl Order {
    /// The order of the rows, unless the kernel is so wide that none could be skipped.
    pub(super) fn new(
        formula: Formula,
        x: &Matrix,
        slots: &Slots,
        separators: &[Separator],
    ) -> Option<Self> {
        let worthwhile = x.rows() >= FEWEST_ROWS_TO_SORT && slots.len() <= MOST_COLUMNS_TO_SORT;
        let gamma = formula.rbf_gamma().filter(|_| worthwhile)?;
        let key = |row| {
            let values = slots.spread(x.row(row), formula.measure).0;
            Sides::new(separators, &values, &values).high
        };
        let group: Vec<u64> =
            (0..x.rows()).into_par_iter().with_min_len(ROWS_PER_TASK).map(key).collect();
        let mut rows = all_rows(x.rows());
        rows.sort_by_key(|&row| group[row as usize]);
        let splitter = Splitter { formula, gamma, x, slots, columns: slots.columns() };
        let cells = rows.chunk_by_mut(|&a, &b| group[a as usize] == group[b as usize]);
        let cells = Vec::from_iter(cells).into_par_iter().with_max_len(1);
        let are_split: Vec<bool> = cells.map(|cell| splitter.sort(cell)).collect();
        let sorted = !separators.is_empty() || are_split.contains(&true);
        let mut rank = vec![0; x.rows()];
        rows.iter().zip(0..).for_each(|(&row, position)| rank[row as usize] = position);
        sorted.then_some(Self { rank, group })
    }

    pub(super) fn ranks(&self) -> &[u32] {
        &self.rank
    }

    /// The positions in `rows` with near rows together, and the lengths of the runs in that list
    /// that should not share a bucket.
    pub(super) fn arrange(&self, rows: &[u32]) -> (Vec<u32>, Vec<usize>) {
        let placed = rows.par_iter().enumerate().with_min_len(ROWS_PER_TASK);
        let mut ranked: Vec<_> = placed
            .map(|(at, &row)| (self.rank[row as usize], at as u32, self.group[row as usize]))
            .collect();
        ranked.sort_unstable();
        let mut runs: Vec<usize> = Vec::new();
        for run in ranked.chunk_by(|a, b| a.2 == b.2) {
            match runs.last_mut() {
                Some(last) if *last + run.len() <= SHARED_BUCKET_ROWS => *last += run.len(),
                _ => runs.push(run.len()),
            }
        }
        (ranked.into_iter().map(|entry| entry.1).collect(), runs)
    }
}

struct Splitter<'a> {
    formula: Formula,
    gamma: f64,
    x: &'a Matrix,
    slots: &'a Slots,
    columns: Vec<u32>,
}

impl Splitter<'_> {
    /// Sorts a cell by splits at the median, and says whether it made any.
    fn sort(&self, cell: &mut [u32]) -> bool {
        let Some(column) =
            (cell.len() >= 2 * SMALLEST_CELL).then(|| self.widest_column(cell)).flatten()
        else {
            return false;
        };
        let mut keyed: Vec<_> =
            cell.iter().map(|&row| (self.x.row(row as usize).get(column), row)).collect();
        keyed.select_nth_unstable_by(cell.len() / 2, |a, b| a.0.total_cmp(&b.0));
        cell.iter_mut().zip(keyed).for_each(|(slot, (_, row))| *slot = row);
        let (lower, upper) = cell.split_at_mut(cell.len() / 2);
        rayon::join(|| self.sort(lower), || self.sort(upper));
        true
    }

    fn widest_column(&self, cell: &[u32]) -> Option<usize> {
        let spread =
            |&row: &u32| self.slots.spread(self.x.row(row as usize), self.formula.measure).0;
        let sample: Vec<_> =
            cell.iter().step_by(cell.len() / ROWS_SAMPLED_PER_SPLIT).map(spread).collect();
        // Half the mean squared difference between neighbours estimates the variance.
        let mut variance = vec![0.0; self.slots.len()];
        for pair in sample.windows(2) {
            for ((sum, a), b) in variance.iter_mut().zip(pair[0].iter()).zip(pair[1].iter()) {
                *sum += (a - b) * (a - b);
            }
        }
        let (slot, sum) = variance.iter().enumerate().max_by(|a, b| a.1.total_cmp(b.1))?;
        let wide = self.gamma * sum >= WIDE_VARIANCE * 2.0 * sample.len() as f64;
        wide.then_some(self.columns[slot] as usize)
    }
}
