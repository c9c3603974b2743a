//! Files with a time series and its label on each line. Each is read whole, as a table.

pub(super) mod ts;
pub(super) mod ucr;

use mercer::internal::{Origin, counted};
use mercer::{Error, Result, Series, Table, TableColumn};

use super::limits::{self, excerpt};
use super::missing::MissingValues;
use super::{ReadOptions, number};

/// What is wrong with a line, and what to do about it.
type Problem = String;

/// The series of a file so far.
struct Gathered {
    source: String,
    missing: MissingValues,
    channels: Option<usize>,
    rows: Vec<Vec<f64>>,
    labels: Vec<Option<String>>,
    lines: Vec<u64>,
    bytes: usize,
    /// How many missing values have been filled in, and the line of the first.
    filled: Option<(usize, u64)>,
}

impl Gathered {
    fn new(source: &str, options: &ReadOptions) -> Self {
        Self {
            source: source.into(),
            missing: MissingValues::new(options),
            channels: None,
            rows: Vec::new(),
            labels: Vec::new(),
            lines: Vec::new(),
            bytes: 0,
            filled: None,
        }
    }

    fn fault(&self, line: u64, problem: Problem) -> Error {
        Error::Data(format!("{}, line {line}: {problem}", self.source))
    }

    /// The numbers in `cells`, with NaN for a missing value.
    fn numbers<'a>(&self, cells: impl Iterator<Item = &'a str>) -> Result<Vec<f64>, Problem> {
        let number = |(cell, step): (&str, usize)| {
            let missing = || self.missing.in_numbers(cell).then_some(f64::NAN);
            number::plain(cell).or_else(missing).ok_or_else(|| {
                format!(
                    "step {step} is {}; write a finite number such as -1.5, or NaN for a missing \
                     value",
                    excerpt(cell)
                )
            })
        };
        let mut values =
            cells.map(str::trim).zip(1..).map(number).collect::<Result<Vec<_>, _>>()?;
        self.missing.mark_numbers(&mut values);
        Ok(values)
    }

    /// Adds the series with these `channels`, of which there is at least one.
    fn push(&mut self, line: u64, channels: Vec<Vec<f64>>, label: Option<&str>) -> Result<()> {
        let values = self.by_step(line, channels).map_err(|problem| self.fault(line, problem))?;
        let label = label.filter(|label| !matches!(*label, "" | "?"));
        self.bytes += size_of_val(&values[..]) + label.map_or(0, str::len);
        self.rows.push(values);
        self.labels.push(label.map(String::from));
        self.lines.push(line);
        limits::check_held(&self.source, self.rows.len(), self.bytes)
    }

    /// The values of one step after another, without padding at the end or missing values.
    fn by_step(&mut self, line: u64, mut channels: Vec<Vec<f64>>) -> Result<Vec<f64>, Problem> {
        let expected = *self.channels.get_or_insert(channels.len());
        if channels.len() != expected {
            return Err(format!(
                "the series has {}, and should have {expected}; the line may be cut short",
                counted(channels.len(), "channel")
            ));
        }
        if let Some(odd) = channels.iter().position(|channel| channel.len() != channels[0].len()) {
            return Err(format!(
                "channel {} has {}, and the first has {}; give all channels the same steps",
                odd + 1,
                counted(channels[odd].len(), "step"),
                channels[0].len()
            ));
        }
        let ends = channels.iter().map(|channel| channel.iter().rposition(|value| !value.is_nan()));
        let Some(last) = ends.collect::<Option<Vec<_>>>().and_then(|ends| ends.into_iter().max())
        else {
            return Err("the series has a channel with no values; remove the line".into());
        };
        for channel in &mut channels {
            if let filled @ 1.. = interpolate(&mut channel[..=last]) {
                self.filled.get_or_insert((0, line)).0 += filled;
            }
        }
        Ok((0..=last).flat_map(|step| channels.iter().map(move |channel| channel[step])).collect())
    }

    /// The series, and the `labels` beside them if there are any.
    fn into_table(self, labels: Option<TableColumn>, notices: &mut Vec<String>) -> Result<Table> {
        let Self { source, channels, rows, lines, filled, .. } = self;
        notices.extend(filled.map(|(count, line)| {
            let values = counted(count, "missing value");
            format!("{source}: filled in {values} by interpolation, the first on line {line}")
        }));
        let series = TableColumn::series("series", Series::new(channels.unwrap_or(1), rows)?);
        let origin = Origin { source, unit: "line", lines, has_header: true };
        Table::with_origin([series].into_iter().chain(labels).collect(), origin)
    }

    fn classes(&self) -> TableColumn {
        TableColumn::text("class", self.labels.iter().map(Option::as_deref))
    }
}

/// Puts each missing value on the line between its known neighbours, or level with the only one,
/// and returns how many there were. Some value is known.
fn interpolate(values: &mut [f64]) -> usize {
    let known: Vec<_> = (0..values.len()).filter(|&at| !values[at].is_nan()).collect();
    let (first, last) = (known[0], known[known.len() - 1]);
    let (start, end) = (values[first], values[last]);
    values[..first].fill(start);
    values[last..].fill(end);
    for pair in known.windows(2) {
        let (from, to) = (pair[0], pair[1]);
        for at in from + 1..to {
            let share = (at - from) as f64 / (to - from) as f64;
            values[at] = (1.0 - share) * values[from] + share * values[to];
        }
    }
    values.len() - known.len()
}

/// The lines at the start of a file that are not blank or comments.
fn first_lines(head: &str) -> impl Iterator<Item = &str> {
    head.split(['\n', '\r']).map(str::trim).filter(|line| !is_blank_or_comment(line))
}

fn is_blank_or_comment(line: &str) -> bool {
    line.is_empty() || line.starts_with(['#', '%'])
}
