//! The Gram matrix of the global alignment kernel, whose recurrence is in `mercer-simd`.

use std::borrow::Cow;
use std::sync::Arc;

use mercer_simd::{Aligned, Aligner, Isa, Normed, SeriesPanel};

use super::{Columns, Gram, Hints, Precision, Rows};
use crate::parallel::*;
use crate::sorting::Sort;
use crate::words::counted;
use crate::{Error, Result, Samples, Series, cancel, memory};

/// A task takes at least about this many cycles.
const CYCLES_PER_TASK: f64 = 1e6;

pub(super) struct AlignmentGram(Arc<Bound>);

struct Bound {
    aligner: Aligner,
    series: Series,
    /// The [`Aligner::factors`] of each series.
    factors: Vec<Vec<f64>>,
    cost: f64,
}

/// Columns from the shortest to the longest, since a panel takes as long as its longest series.
struct Packed {
    bound: Arc<Bound>,
    panels: Vec<SeriesPanel>,
    /// The column that each series in the panels is.
    order: Vec<usize>,
}

impl AlignmentGram {
    pub(super) fn new(
        isa: Isa,
        sigma: f64,
        band: Option<usize>,
        samples: &Samples,
    ) -> Result<Self> {
        let series = only_series(samples)?.clone();
        let aligner =
            Aligner { isa, channels: series.channels(), rate: 0.5 / (sigma * sigma), band };
        (0..series.rows()).try_for_each(|row| check_channels(&aligner, &series, row))?;
        let factors = (0..series.rows()).into_par_iter().map(|row| {
            cancel::check().map(|()| aligner.factors(series.row(row), &cancel::requested))
        });
        let factors: Vec<_> = factors.collect::<Result<_>>()?;
        cancel::check()?;
        let steps = factors.iter().map(Vec::len).sum::<usize>() as f64;
        let cost = aligner.cycles(steps / series.rows().max(1) as f64).max(1.0);
        Ok(Self(Arc::new(Bound { aligner, series, factors, cost })))
    }
}

fn only_series(samples: &Samples) -> Result<&Series> {
    let found = samples.blocks().iter().find_map(|block| block.get());
    found
        .ok_or_else(|| Error::Data("alignment compares time series, and the rows hold none".into()))
}

fn check_channels(aligner: &Aligner, series: &Series, row: usize) -> Result<()> {
    if series.channels_of(row) == aligner.channels || series.steps(row) == 0 {
        return Ok(());
    }
    Err(Error::Data(format!(
        "a series of {} cannot be aligned with those of {}; give every series the same channels, \
         as steps by channels",
        counted(series.channels_of(row), "channel"),
        aligner.channels
    )))
}

impl Bound {
    /// The series that `rows` are among.
    fn source<'a>(&'a self, rows: Rows<'a>) -> Result<&'a Series> {
        let Rows::New(samples, rows) = rows else { return Ok(&self.series) };
        let series = only_series(samples)?;
        // A model with no support vectors has no channels to agree with.
        if self.series.rows() > 0 {
            rows.iter().try_for_each(|&row| check_channels(&self.aligner, series, row as usize))?;
        }
        Ok(series)
    }
}

impl Gram for AlignmentGram {
    fn hints(&self) -> Hints<'_> {
        Hints::plain(self.0.aligner.isa, self.0.cost)
    }

    fn diagonal(&self, rows: Rows) -> Result<Vec<f64>> {
        let series = self.0.source(rows)?;
        Ok(rows.indices().iter().map(|&row| f64::from(series.steps(row as usize) > 0)).collect())
    }

    fn scales(&self, rows: Rows) -> Result<Vec<f64>> {
        self.diagonal(rows)
    }

    fn columns(&self, columns: &[u32], _: Precision) -> Result<Box<dyn Columns>> {
        let Bound { aligner, series, factors, .. } = &*self.0;
        let (lanes, row_of) = (aligner.lanes(), |column: usize| columns[column] as usize);
        let mut order = Vec::from_iter(0..columns.len());
        order.sort_rising(|&column| series.steps(row_of(column)));
        let longest = |some: &[usize]| series.steps(row_of(some[some.len() - 1])) as f64;
        let steps: f64 = order.chunks(lanes).map(longest).sum();
        let bytes = 8.0 * steps * lanes as f64 * (aligner.channels as f64 + 1.0);
        memory::reserve(bytes, "packing the series", "use fewer or shorter ones")?;
        let normed = |&column: &usize| Normed {
            values: series.row(row_of(column)),
            factors: &factors[row_of(column)],
        };
        let pack = |some: &[usize]| aligner.pack(&Vec::from_iter(some.iter().map(normed)));
        let panels = order.chunks(lanes).map(pack).collect();
        Ok(Box::new(Packed { bound: Arc::clone(&self.0), panels, order }))
    }
}

impl Packed {
    /// Writes the values of `x`. Its panels go side by side, since one row may be all there is.
    fn fill_row(&self, x: Normed, out: &mut [f64]) -> Result<()> {
        let (aligner, mut values) = (&self.bound.aligner, vec![0.0; out.len()]);
        let panels_per_task = CYCLES_PER_TASK / (self.bound.cost * aligner.lanes() as f64);
        let tasks = values.par_chunks_mut(aligner.lanes()).zip(&self.panels);
        tasks.with_min_len(1 + panels_per_task as usize).try_for_each_init(
            Aligned::default,
            |scratch, (values, panel)| {
                if panels_per_task < 1.0 {
                    cancel::check()?;
                }
                aligner.values(x, panel, scratch, &cancel::requested, values);
                Ok::<_, Error>(())
            },
        )?;
        self.order.iter().zip(values).for_each(|(&column, value)| out[column] = value);
        cancel::check()
    }
}

impl Columns for Packed {
    fn width(&self) -> usize {
        self.order.len()
    }

    fn fill(&self, rows: Rows, out: &mut [f64]) -> Result<()> {
        let (bound, series) = (&self.bound, self.bound.source(rows)?);
        if self.width() == 0 {
            return Ok(());
        }
        let lines = out.par_chunks_mut(self.width()).zip(rows.indices());
        lines.try_for_each(|(out, &row)| {
            let values = series.row(row as usize);
            let factors: Cow<[f64]> = match rows {
                Rows::Own(_) => bound.factors[row as usize].as_slice().into(),
                Rows::New(..) => bound.aligner.factors(values, &cancel::requested).into(),
            };
            self.fill_row(Normed { values, factors: &factors }, out)
        })
    }
}
