//! The line or plane through the data on which a model is drawn.

use mercer::internal::{Random, Residuals};
use mercer::{Kernel, Matrix, Result, Samples};

use crate::draw::{Axis, Point, words};
use crate::subject::Subject;

/// Rows with more columns are too expensive to make up by the thousand.
const MOST_COLUMNS: usize = 1024;
/// With more columns, no two say much, and trying each is slow.
const MOST_COLUMNS_TRIED: usize = 64;
const ROWS_TO_JUDGE_BY: usize = 400;
/// A slice is in the user's own units, so a projection has to be this much more faithful to replace it.
const SLICE_PREFERENCE: f64 = 2.0;
const POINTS_AT_A_TIME: usize = 2048;

/// The points `origin + u · first + v · second`, in the prepared units.
pub(crate) struct Plane {
    origin: Vec<f64>,
    /// One or two, orthonormal.
    directions: Vec<Vec<f64>>,
    /// The columns that the directions are. A projection has none.
    columns: Vec<usize>,
}

impl Plane {
    /// Whether points can be made up for the subject's model.
    pub(crate) fn suits(subject: &Subject) -> bool {
        let width = subject.samples.numbers().columns();
        subject.samples.is_numeric()
            && (1..=MOST_COLUMNS).contains(&width)
            && width == subject.model.support_vectors().numbers().columns()
            && *subject.model.kernel() != Kernel::precomputed()
    }

    /// The plane that the user chose, or else the one on which the model is truest to `rows`.
    pub(crate) fn choose(subject: &Subject, rows: &Samples) -> Result<Self> {
        let (x, numeric_columns) = (rows.numbers(), subject.numeric_columns());
        let mut mean = vec![0.0; x.columns()];
        (0..x.rows())
            .for_each(|row| x.row(row).for_each(|j, value| mean[j] += value / x.rows() as f64));
        if !subject.columns.is_empty() {
            return Ok(Self::slice(&mean, &subject.columns));
        }
        if x.columns() <= 2 {
            return Ok(Self::slice(&mean, &[0, 1][..x.columns()]));
        }
        let judge = Judge::new(subject, rows)?;
        let projection = Self::projection(x, &mean, subject.seed);
        // A projection has negative values, which a kernel on histograms refuses.
        let may_project = !subject.model.kernel().needs().histograms;
        let candidates: Vec<usize> = match numeric_columns.len() {
            0 => (0..x.columns()).collect(),
            _ => numeric_columns.iter().map(|column| column.0).collect(),
        };
        if may_project && (numeric_columns.is_empty() || candidates.len() > MOST_COLUMNS_TRIED) {
            return Ok(projection);
        }
        let (mut chosen, mut error) = (Vec::new(), f64::INFINITY);
        for _ in 0..candidates.len().min(2) {
            let mut left =
                Vec::from_iter(candidates.iter().copied().filter(|c| !chosen.contains(c)));
            left.truncate(MOST_COLUMNS_TRIED);
            // Along two columns that are mostly one value, most rows would be a single dot.
            if chosen.iter().any(|&first| !is_spread(x, first))
                && left.iter().any(|&c| is_spread(x, c))
            {
                left.retain(|&column| is_spread(x, column));
            }
            let mut tried = Vec::new();
            for column in left {
                tried.push((
                    judge.error(&Self::slice(&mean, &[&chosen[..], &[column]].concat()))?,
                    column,
                ));
            }
            let best = tried.into_iter().min_by(|a, b| a.0.total_cmp(&b.0)).expect("one is left");
            chosen.push(best.1);
            error = best.0;
        }
        chosen.sort_unstable();
        let is_truer = may_project && SLICE_PREFERENCE * judge.error(&projection)? < error;
        Ok(if is_truer { projection } else { Self::slice(&mean, &chosen) })
    }

    fn slice(mean: &[f64], columns: &[usize]) -> Self {
        let origin =
            mean.iter().enumerate().map(|(j, &m)| if columns.contains(&j) { 0.0 } else { m });
        let along = |&column: &usize| (0..mean.len()).map(|j| f64::from(j == column)).collect();
        Self {
            origin: origin.collect(),
            directions: columns.iter().map(along).collect(),
            columns: columns.into(),
        }
    }

    /// The first two principal components.
    fn projection(x: &Matrix, mean: &[f64], seed: u64) -> Self {
        let mut plane = Self { origin: mean.into(), directions: Vec::new(), columns: Vec::new() };
        for _ in 0..2 {
            let direction = leading_direction(mean.len(), &plane.directions, seed, |direction| {
                let (mut image, offset) = (vec![0.0; mean.len()], dot(mean, direction));
                // The rows' coordinates add up to 0, so the rows need no centring a second time.
                for row in (0..x.rows()).map(|row| x.row(row)) {
                    let mut coordinate = -offset;
                    row.for_each(|j, value| coordinate += value * direction[j]);
                    row.for_each(|j, value| image[j] += coordinate * value);
                }
                image
            });
            plane.directions.push(direction);
        }
        plane
    }

    pub(crate) fn dimensions(&self) -> usize {
        self.directions.len()
    }

    /// Whether the plane is the whole space, so that nothing is lost on it.
    pub(crate) fn is_whole(&self) -> bool {
        self.dimensions() == self.origin.len()
    }

    /// Where each of `rows` falls. On a line, the second coordinate is 0.
    pub(crate) fn locate(&self, rows: &Samples) -> Vec<Point> {
        let starts: Vec<f64> =
            self.directions.iter().map(|direction| dot(&self.origin, direction)).collect();
        let coordinate = |row: usize, axis: usize| {
            let Some(direction) = self.directions.get(axis) else { return 0.0 };
            let mut sum = -starts[axis];
            rows.numbers().row(row).for_each(|j, value| sum += value * direction[j]);
            sum
        };
        (0..rows.rows()).map(|row| (coordinate(row, 0), coordinate(row, 1))).collect()
    }

    /// The model's decision values at one of `points` after another.
    pub(crate) fn evaluate(&self, subject: &Subject, points: &[Point]) -> Result<Vec<f64>> {
        let mut values = Vec::new();
        for points in points.chunks(POINTS_AT_A_TIME) {
            values.extend(subject.bare.decision_values(self.rows(subject, points)?)?.to_vec());
        }
        Ok(values)
    }

    /// The prepared row at each of `points`.
    pub(crate) fn rows(&self, subject: &Subject, points: &[Point]) -> Result<Matrix> {
        let floor = if subject.model.kernel().needs().histograms { 0.0 } else { f64::MIN };
        let mut rows = self.origin.repeat(points.len());
        for (row, &(u, v)) in rows.chunks_mut(self.origin.len()).zip(points) {
            for (direction, along) in self.directions.iter().zip([u, v]) {
                row.iter_mut().zip(direction).for_each(|(x, d)| *x = (*x + along * d).max(floor));
            }
        }
        Matrix::dense(points.len(), self.origin.len(), rows)
    }

    /// Axis 0 or 1 around `points`, labelled in the user's own names and units.
    pub(crate) fn axis(&self, subject: &Subject, axis: usize, points: &[Point]) -> Axis {
        let values = points.iter().map(|point| [point.0, point.1][axis]);
        let Some(&column) = self.columns.get(axis) else {
            return Axis::around(format!("principal component {}", axis + 1), values);
        };
        let (name, units, is_date) = subject.units(column);
        Axis { units, is_date, ..Axis::around(name, values) }
    }

    /// What the plane is, and how far the model on it can be trusted for `rows`.
    pub(crate) fn caption(&self, subject: &Subject, rows: &Samples) -> Result<String> {
        if self.is_whole() {
            return Ok(String::new());
        }
        let what = match self.columns[..] {
            [] => {
                "A projection on the first two principal components, with the model drawn on their plane."
            }
            _ => "A slice, with the other columns held at their means.",
        };
        let (flat, full) = (
            self.evaluate(subject, &self.locate(rows))?,
            subject.bare.decision_values(rows)?.to_vec(),
        );
        if subject.is_regression() {
            let share = words::percent(Residuals::of(&full, &flat).r2().max(0.0));
            return Ok(format!(
                "{what} It accounts for {share} of the variance of the predictions."
            ));
        }
        let decide = |values: &[f64]| -> Vec<u32> {
            values
                .chunks(subject.model.intercepts().len())
                .map(|row| subject.model.head().decide(row))
                .collect()
        };
        let labels = subject.model.head().labels().len();
        let agreement = mercer::Confusion::new(labels, &decide(&full), &decide(&flat));
        let share = words::percent(agreement.accuracy());
        Ok(format!(
            "{what} Of the rows, {share} lie in the region of the class that the model gives them."
        ))
    }
}

/// Whether no one value is in most of the rows.
fn is_spread(x: &Matrix, column: usize) -> bool {
    let mut values: Vec<f64> =
        (0..x.rows().min(ROWS_TO_JUDGE_BY)).map(|row| x.row(row).get(column)).collect();
    values.sort_unstable_by(f64::total_cmp);
    values.chunk_by(|a, b| a == b).all(|run| 2 * run.len() <= values.len())
}

/// Measures how much the model's values change when rows are flattened onto a plane.
struct Judge<'a> {
    subject: &'a Subject,
    rows: Samples,
    values: Vec<f64>,
}

impl<'a> Judge<'a> {
    fn new(subject: &'a Subject, shuffled: &Samples) -> Result<Self> {
        let rows =
            shuffled.select(&(0..shuffled.rows().min(ROWS_TO_JUDGE_BY) as u32).collect::<Vec<_>>());
        Ok(Self { values: subject.bare.decision_values(&rows)?.to_vec(), subject, rows })
    }

    fn error(&self, plane: &Plane) -> Result<f64> {
        let flat = plane.evaluate(self.subject, &plane.locate(&self.rows))?;
        Ok(Residuals::of(&self.values, &flat).mse())
    }
}

pub(crate) fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

/// The unit vector that the symmetric map `apply` stretches most, among those at right angles to
/// the unit vectors `taken`. Power iteration gets as near as a picture needs.
pub(crate) fn leading_direction(
    size: usize,
    taken: &[Vec<f64>],
    seed: u64,
    apply: impl Fn(&[f64]) -> Vec<f64>,
) -> Vec<f64> {
    let unit = |mut vector: Vec<f64>| {
        let before = dot(&vector, &vector).sqrt();
        for other in taken {
            let overlap = dot(&vector, other);
            vector.iter_mut().zip(other).for_each(|(v, o)| *v -= overlap * o);
        }
        let length = dot(&vector, &vector).sqrt();
        (length > 1e-9 * before && length.is_finite())
            .then(|| vector.iter().map(|v| v / length).collect::<Vec<_>>())
    };
    let mut start: Vec<f64> = (0..size).map(|at| at as f64 - size as f64 / 3.0).collect();
    Random::new(seed.wrapping_add(taken.len() as u64)).shuffle(&mut start);
    let mut direction = unit(start).unwrap_or_else(|| vec![0.0; size]);
    for _ in 0..40 {
        let Some(next) = unit(apply(&direction)) else { break };
        direction = next;
    }
    direction
}
