//! A column of time series.

use std::sync::Arc;

use super::{Block, Kind, Values};
use crate::random::mix;
use crate::tensors::{ArraysIn, ArraysOut, damaged};
use crate::words::counted;
use crate::{Error, Result, Samples, TableColumn};

pub(crate) static SERIES: Kind = Kind {
    name: "series",
    values: "time series",
    kernels: "a kernel on series",
    usual_kernel: "alignment()",
    blank: || Arc::new(Series(Arc::new([Trace { channels: 1, values: Arc::new([]) }]))),
    decode,
};

/// One time series for each row. They may differ in length. A clone shares them.
///
/// ```
/// use mercer::{Kernel, Series};
///
/// let series = Series::new(1, [vec![0.0, 1.0, 0.0, 0.0], vec![0.0, 0.0, 1.0, 0.0], vec![1.0; 5]])?;
/// let gram = Kernel::alignment(Some(1.0), None).gram(&series)?;
/// assert!(gram.row(0).get(1) > 0.6 && gram.row(0).get(2) < 0.1);
/// # Ok::<(), mercer::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Series(Arc<[Trace]>);

/// One row. It has its own count of channels, since an explanation joins rows before any kernel
/// has checked that they agree.
#[derive(Clone, Debug, PartialEq)]
struct Trace {
    channels: usize,
    values: Arc<[f64]>,
}

impl Series {
    /// Copies `rows`, each of which lists the `channels` values of one step after another.
    ///
    /// Steps at the end whose values are all NaN are padding, and are dropped. Every other value
    /// must be finite, and a series needs at least one step.
    pub fn new<R: AsRef<[f64]>>(
        channels: usize,
        rows: impl IntoIterator<Item = R>,
    ) -> Result<Self> {
        if channels == 0 {
            return Err(Error::Data("a series has no channels; give it one or more".into()));
        }
        let trace = |(row, values): (usize, R)| {
            Trace::new(channels, values.as_ref())
                .map_err(|problem| Error::Data(format!("series {row} (counting from 0) {problem}")))
        };
        rows.into_iter().enumerate().map(trace).collect::<Result<_>>().map(Self)
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.0.len()
    }

    /// The number of values in each step.
    pub fn channels(&self) -> usize {
        self.0.first().map_or(1, |trace| trace.channels)
    }

    /// The values of row `index`, counted from 0, step by step.
    ///
    /// # Panics
    /// If there is no such row.
    pub fn row(&self, index: usize) -> &[f64] {
        &self.0[index].values
    }

    /// The number of steps of row `index`.
    pub(crate) fn steps(&self, index: usize) -> usize {
        self.row(index).len() / self.channels_of(index)
    }

    pub(crate) fn channels_of(&self, index: usize) -> usize {
        self.0[index].channels
    }
}

impl Trace {
    fn new(channels: usize, values: &[f64]) -> Result<Self, String> {
        if !values.len().is_multiple_of(channels) {
            let count = counted(values.len(), "value");
            return Err(format!("has {count}, which are not whole steps of {channels} channels"));
        }
        let Some(last) = values.iter().rposition(|value| !value.is_nan()) else {
            return Err("has no steps; give it one or more, or drop the row".into());
        };
        let values = &values[..(last + 1).next_multiple_of(channels)];
        match values.iter().position(|value| !value.is_finite()) {
            None => Ok(Self { channels, values: values.into() }),
            Some(at) => Err(format!(
                "has {} at step {}; fill in a finite number, by interpolation for example, or \
                 drop the step",
                values[at],
                at / channels
            )),
        }
    }
}

impl From<Series> for Samples {
    fn from(series: Series) -> Self {
        Self::of_block(Arc::new(series))
    }
}

impl From<&Series> for Samples {
    fn from(series: &Series) -> Self {
        series.clone().into()
    }
}

impl TableColumn {
    /// A column of time series.
    pub fn series(name: impl Into<String>, series: Series) -> Self {
        Self::of_block(name, Arc::new(series))
    }

    /// The time series, if that is what the column holds.
    pub fn as_series(&self) -> Option<&Series> {
        if let Values::Block(block) = self.values() { block.get() } else { None }
    }
}

impl Block for Series {
    fn kind(&self) -> &'static Kind {
        &SERIES
    }

    fn rows(&self) -> usize {
        self.0.len()
    }

    fn select(&self, rows: &[u32]) -> Arc<dyn Block> {
        Arc::new(Self(rows.iter().map(|&row| self.0[row as usize].clone()).collect()))
    }

    fn followed_by(&self, other: &dyn Block) -> Arc<dyn Block> {
        Arc::new(Self(self.0.iter().chain(&*other.expect::<Self>().0).cloned().collect()))
    }

    fn hash_row(&self, row: usize, state: u64) -> u64 {
        // Adding 0 makes −0 and 0 one.
        let words = self.row(row).iter().map(|value| (value + 0.0).to_bits());
        words.fold(mix(state, self.steps(row) as u64), mix)
    }

    fn row_equals(&self, row: usize, other: &dyn Block, other_row: usize) -> bool {
        self.0[row] == other.expect::<Self>().0[other_row]
    }

    fn show_row(&self, row: usize) -> String {
        let steps = counted(self.steps(row), "step");
        match self.channels_of(row) {
            1 => steps,
            channels => format!("{steps} of {channels} channels"),
        }
    }

    fn encode(&self, name: &str, arrays: &mut ArraysOut) -> Result<()> {
        let (mut offsets, mut values) = (vec![0], Vec::new());
        for trace in &*self.0 {
            values.extend_from_slice(&trace.values);
            offsets.push((values.len() / self.channels()) as u64);
        }
        arrays.vector(&format!("{name}.offsets"), offsets.into_iter());
        let shape = [values.len() / self.channels(), self.channels()];
        arrays.array(&format!("{name}.values"), &shape, values);
        Ok(())
    }
}

fn decode(name: &str, arrays: &ArraysIn) -> Result<Arc<dyn Block>> {
    let ([steps, channels], values) = arrays.array::<f64, 2>(&format!("{name}.values"))?;
    let offsets = arrays.offsets(name)?;
    if !(offsets.first() == Some(&0) && offsets.last() == Some(&steps) && offsets.is_sorted()) {
        return Err(damaged(format!("the offsets of {name:?} do not span its steps")));
    }
    let rows = offsets.windows(2).map(|at| &values[at[0] * channels..at[1] * channels]);
    Ok(Arc::new(Series::new(channels, rows).map_err(damaged)?))
}
