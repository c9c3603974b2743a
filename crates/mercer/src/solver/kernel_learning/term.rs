//! One term of the learned kernel: a curve for each column, perhaps a linear map, then a profile.

use mercer_linalg::{View, product_single};
use mercer_simd::batch::{manhattan_distances, signed_sums, squared_distances};
use mercer_simd::{Function, Isa, PADDING, Real};

use super::adam::Adam;
use super::axes::{Axis, Position, spans};
use crate::Kernel;
use crate::kernel::Warp;

/// How a term compares two rows, once their columns have been through its curves.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Shape {
    /// ⟨u, v⟩, on curves that start straight: the most that a few noisy rows can show.
    Linear,
    /// A sum of one-column functions: −‖u − v‖₁, and a constant that makes that a valid kernel.
    Additive,
    /// exp(−‖u − v‖₁), whose functions bend along the axes as a tree's do.
    Manhattan,
    /// exp(−‖u − v‖₂), for fine detail.
    Rough,
    /// Matérn 5/2 after a learned linear map, for smooth functions of combinations of columns.
    Smooth,
}

/// The precisions of the priors on a term's log factor and log width, a column's log weight, a
/// segment's log rise, and the linear map.
#[derive(Clone, Copy)]
pub(crate) struct Priors {
    pub(crate) overall: f64,
    pub(crate) column: f64,
    pub(crate) segment: f64,
    pub(crate) map: f64,
}

pub(super) struct Term<'a> {
    pub(super) shape: Shape,
    axes: &'a [Axis],
    isa: Isa,
    /// The logarithms of the term's factor, and of a factor on all its rises.
    overall: Adam,
    columns: Adam,
    segments: Adam,
    /// The linear map less the identity, row after row.
    map: Option<Adam>,
}

/// Some rows as a term sees them, column after column.
pub(super) struct Embedded {
    curved: Vec<f32>,
    mapped: Option<Vec<f32>>,
    count: usize,
}

impl Embedded {
    pub(super) fn points(&self) -> &[f32] {
        self.mapped.as_ref().unwrap_or(&self.curved)
    }
}

/// A term's kernel values on a batch, and how fast each falls with distance.
#[derive(Default)]
pub(super) struct Block {
    pub(super) values: Vec<f32>,
    slopes: Vec<f32>,
}

impl<'a> Term<'a> {
    /// `sample` holds the positions of some rows on each axis, which set the first width.
    pub(super) fn new(
        shape: Shape,
        axes: &'a [Axis],
        factor: f64,
        priors: Priors,
        sample: &[Vec<Position>],
        isa: Isa,
    ) -> Self {
        let (width, segments) = (axes.len(), spans(axes).last().map_or(0, |span| span.end));
        let map = || {
            Adam::new(
                vec![0.0; width * width],
                0.6 / (width as f64).sqrt(),
                priors.map * width as f64,
            )
        };
        let mut term = Self {
            shape,
            axes,
            isa,
            overall: Adam::new(vec![0.0; 2], 1.0, 0.0),
            columns: Adam::new(vec![0.0; width], 1.0, priors.column),
            segments: Adam::new(vec![0.0; segments], 0.5, priors.segment),
            map: (shape == Shape::Smooth).then(|| map().in_proportion()),
        };
        let (embedded, mut block) = (term.embed(sample), Block::default());
        term.distances(&embedded, &mut block);
        let length = |&d: &f32| f64::from(if term.is_euclidean() { d.sqrt() } else { d });
        let mean = block.values.iter().map(length).sum::<f64>() / (embedded.count as f64).powi(2);
        let wanted = match shape {
            Shape::Additive => 0.3,
            Shape::Manhattan | Shape::Rough => 0.7,
            Shape::Linear | Shape::Smooth => 1.5,
        };
        let first = vec![factor.ln(), (wanted / mean.max(1e-3)).ln()];
        term.overall = Adam::new(first, 1.0, priors.overall).about_these_values();
        term
    }

    pub(super) fn factor(&self) -> f64 {
        self.overall.values[0].exp()
    }

    /// The largest value that the term can have.
    pub(super) fn size(&self) -> f64 {
        let top = |heights: &Vec<f64>| heights[heights.len() - 1];
        self.factor()
            * match self.shape {
                Shape::Linear => self.curves().iter().map(|heights| top(heights).powi(2)).sum(),
                Shape::Additive => self.rises().iter().sum(),
                Shape::Manhattan | Shape::Rough | Shape::Smooth => 1.0,
            }
    }

    fn is_euclidean(&self) -> bool {
        matches!(self.shape, Shape::Linear | Shape::Rough | Shape::Smooth)
    }

    fn rises(&self) -> Vec<f64> {
        let each = self.axes.iter().zip(&self.columns.values);
        let each = each.flat_map(|(axis, weight)| {
            let first = if self.shape == Shape::Linear { &axis.widths } else { &axis.rises };
            first.iter().map(move |rise| (rise, weight))
        });
        let scale = self.overall.values[1];
        each.zip(&self.segments.values)
            .map(|((rise, weight), own)| rise * (scale + weight + own).exp())
            .collect()
    }

    /// The heights of each axis's curve at its knots.
    fn curves(&self) -> Vec<Vec<f64>> {
        let rises = self.rises();
        let heights = |rises: &[f64]| {
            let sums = rises.iter().scan(0.0, |height, rise| {
                *height += rise;
                Some(*height)
            });
            [0.0].into_iter().chain(sums).collect()
        };
        spans(self.axes).map(|span| heights(&rises[span])).collect()
    }

    fn matrix(&self) -> Option<Vec<f32>> {
        let mut matrix: Vec<f32> =
            self.map.as_ref()?.values.iter().map(|&value| value as f32).collect();
        matrix.iter_mut().step_by(self.axes.len() + 1).for_each(|entry| *entry += 1.0);
        Some(matrix)
    }

    pub(super) fn embed(&self, positions: &[Vec<Position>]) -> Embedded {
        let (width, count) = (self.axes.len(), positions[0].len());
        let mut curved = Vec::with_capacity(width * count);
        for (heights, positions) in self.curves().iter().zip(positions) {
            curved.extend(positions.iter().map(|&(segment, along)| {
                let (low, high) = (heights[segment as usize], heights[segment as usize + 1]);
                (low + f64::from(along) * (high - low)) as f32
            }));
        }
        let mapped = self.matrix().map(|matrix| {
            product_single(
                View::new(&matrix, width, width).transposed(),
                View::new(&curved, width, count),
            )
        });
        Embedded { curved, mapped, count }
    }

    fn distances(&self, rows: &Embedded, block: &mut Block) {
        block.values.clear();
        block.values.resize((rows.count * rows.count).next_multiple_of(PADDING), 0.0);
        let measure = if self.is_euclidean() { squared_distances } else { manhattan_distances };
        measure(self.isa, rows.points(), rows.count, &mut block.values);
    }

    /// Fills `block` with the kernel among `rows`, without the term's factor.
    pub(super) fn compare(&self, rows: &Embedded, block: &mut Block) {
        if self.shape != Shape::Linear {
            self.distances(rows, block);
        }
        let (isa, Block { values, slopes }) = (self.isa, block);
        let matern = |linear, quadratic| Function::Matern { gamma: 1.0, linear, quadratic };
        match self.shape {
            Shape::Linear => {
                let points = View::new(rows.points(), self.axes.len(), rows.count);
                *values = product_single(points.transposed(), points);
            }
            Shape::Additive => {
                let most = self.rises().iter().sum::<f64>() as f32;
                values.iter_mut().for_each(|value| *value = most - *value);
            }
            Shape::Manhattan => f32::apply(isa, Function::Decay { gamma: 1.0 }, values),
            Shape::Rough => {
                slopes.clone_from(values);
                f32::apply(isa, matern(0.0, 0.0), values);
                // The kernel has a cusp at 0, where the slope is capped.
                slopes
                    .iter_mut()
                    .zip(&*values)
                    .for_each(|(slope, k)| *slope = k / slope.max(1e-6).sqrt());
            }
            Shape::Smooth => {
                slopes.clone_from(values);
                f32::apply(isa, matern(1.0, 1.0 / 3.0), values);
                f32::apply(isa, matern(1.0, 0.0), slopes);
            }
        }
    }

    /// Appends the gradient of Σ Wᵢⱼ Kᵢⱼ in the order that [`Term::step`] takes, and spoils `block`.
    pub(super) fn gradient(
        &self,
        (positions, rows): (&[Vec<Position>], &Embedded),
        block: &mut Block,
        weights: &[f32],
        out: &mut Vec<f64>,
    ) {
        let (isa, width, count) = (self.isa, self.axes.len(), rows.count);
        let by_factor = self.factor() * weighted_sum(&block.values, weights);
        let times_weights =
            |values: &mut [f32]| values.iter_mut().zip(weights).for_each(|(k, w)| *k *= w);
        let mut by_point = match self.shape {
            // The rows of W add up to 0, so ⟨u, v⟩ has the gradient of −‖u − v‖² / 2.
            Shape::Linear => {
                block.values.copy_from_slice(weights);
                pulls(rows.points(), count, &mut block.values)
            }
            Shape::Additive => signed_sums(isa, rows.points(), count, weights),
            Shape::Manhattan => {
                times_weights(&mut block.values);
                signed_sums(isa, rows.points(), count, &block.values)
            }
            Shape::Rough | Shape::Smooth => {
                times_weights(&mut block.slopes);
                pulls(rows.points(), count, &mut block.slopes[..count * count])
            }
        };
        // Each pair counts twice, and the kernel falls with distance.
        let scale = -2.0 * self.factor() / if self.shape == Shape::Smooth { 3.0 } else { 1.0 };
        let mut by_map = Vec::new();
        if let Some(matrix) = self.matrix() {
            let by_mapped = View::new(&by_point, width, count);
            by_map = product_single(View::new(&rows.curved, width, count), by_mapped.transposed());
            by_point = product_single(View::new(&matrix, width, width), by_mapped);
        }
        let mut by_segment = self.rises();
        for ((span, positions), slopes) in
            spans(self.axes).zip(positions).zip(by_point.chunks(count))
        {
            // A row feels all of each segment below it, and a part of its own.
            let mut sums = vec![[0.0; 2]; span.len()];
            for (&(segment, along), &slope) in positions.iter().zip(slopes) {
                sums[segment as usize][0] += f64::from(slope);
                sums[segment as usize][1] += f64::from(slope * along);
            }
            let mut above = 0.0;
            for (rise, [whole, part]) in by_segment[span].iter_mut().zip(sums).rev() {
                *rise *= scale * (above + part);
                above += whole;
            }
        }
        out.extend([by_factor, by_segment.iter().sum()]);
        out.extend(spans(self.axes).map(|span| by_segment[span].iter().sum::<f64>()));
        out.extend(by_segment);
        out.extend(by_map.into_iter().map(|slope| scale * f64::from(slope)));
    }

    pub(super) fn groups(&mut self) -> impl Iterator<Item = &mut Adam> {
        [&mut self.overall, &mut self.columns, &mut self.segments].into_iter().chain(&mut self.map)
    }

    /// The term as an ordinary kernel on the axes' columns.
    pub(super) fn to_kernel(&self) -> Kernel {
        let (factor, profile) = match self.shape {
            Shape::Linear => (self.factor(), Kernel::linear()),
            // 2 min(u, v) is u + v − |u − v|, and an intercept absorbs the first two terms.
            Shape::Additive => (2.0 * self.factor(), Kernel::intersection()),
            Shape::Manhattan => (self.factor(), Kernel::laplacian(1.0)),
            Shape::Rough => (self.factor(), Kernel::matern(0.5, 1.0)),
            Shape::Smooth => (self.factor(), Kernel::matern(2.5, 5f64.sqrt())),
        };
        let row = |row: &[f32]| row.iter().map(|&value| short(value.into())).collect::<Vec<_>>();
        let rows =
            self.matrix().map(|matrix| matrix.chunks(self.axes.len()).map(row).collect::<Vec<_>>());
        let profile = rows.into_iter().fold(profile, |kernel, rows| kernel.projected(&rows));
        let curve = |(axis, heights): (&Axis, Vec<f64>)| Warp {
            column: axis.column,
            knots: axis.knots.clone(),
            heights: heights.into_iter().map(short).collect(),
        };
        short(factor) * profile.warped(self.axes.iter().zip(self.curves()).map(curve).collect())
    }
}

/// `value` to five digits, which keeps the kernel's expression short.
pub(super) fn short(value: f64) -> f64 {
    format!("{value:.4e}").parse().unwrap_or(value)
}

/// Σ Wᵢⱼ Kᵢⱼ.
pub(super) fn weighted_sum(values: &[f32], weights: &[f32]) -> f64 {
    let ((values, last_values), (weights, last_weights)) =
        (values[..weights.len()].as_chunks::<8>(), weights.as_chunks::<8>());
    let mut sums = [0.0; 8];
    for (values, weights) in values.iter().zip(weights) {
        (0..8).for_each(|lane| sums[lane] += f64::from(values[lane] * weights[lane]));
    }
    sums.iter().sum::<f64>()
        + last_values.iter().zip(last_weights).map(|(k, w)| f64::from(k * w)).sum::<f64>()
}

/// For each point i, Σₖ `weights`(i, k) (zᵢ − zₖ), as a product with the Laplacian of the weights.
fn pulls(points: &[f32], count: usize, weights: &mut [f32]) -> Vec<f32> {
    let ones = vec![1.0; count];
    for (i, row) in weights.chunks_mut(count).enumerate() {
        row[i] = 0.0;
        row[i] = -weighted_sum(row, &ones) as f32;
    }
    let mut sums = product_single(
        View::new(points, points.len() / count, count),
        View::new(weights, count, count),
    );
    sums.iter_mut().for_each(|sum| *sum = -*sum);
    sums
}
