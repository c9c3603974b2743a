//! The search that needs no grid: coarse, then wider while the best is on an edge, then fine.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use anyhow::Result;

use super::Axis;

/// An edge is worth going past if it beats the rest by this share of its standard error.
const LEAST_GAIN: f64 = 0.1;
const MOST_FINE_ROUNDS: usize = 4;

/// A step along each axis.
type Point = Vec<i32>;

/// A mean score, turned so that higher is better, and its standard error.
pub(crate) type Height = Option<(f64, f64)>;

/// Calls `measure(stage, values for each axis)` on one round of settings after another, and
/// returns the best. It ends early if `measure` returns `None`.
pub(crate) fn climb(
    axes: &[Axis],
    mut measure: impl FnMut(&'static str, &[Vec<f64>]) -> Result<Option<Vec<Height>>>,
) -> Result<Option<Vec<f64>>> {
    let values = |point: &Point| {
        axes.iter().zip(point).map(|(axis, &step)| axis.value(step)).collect::<Vec<_>>()
    };
    let mut heights = BTreeMap::<Point, Height>::new();
    let mut visit = |stage, mut points: Vec<Point>, heights: &mut BTreeMap<Point, Height>| {
        points.retain(|point| !heights.contains_key(point));
        if points.is_empty() {
            return anyhow::Ok(false);
        }
        let Some(found) = measure(stage, &points.iter().map(values).collect::<Vec<_>>())? else {
            return Ok(false);
        };
        heights.extend(points.into_iter().zip(found));
        Ok(true)
    };

    let mut spans: Vec<_> = axes.iter().map(|axis| axis.start.clone()).collect();
    let mut stage = "coarse search";
    while visit(stage, lattice(&spans, 2), &mut heights)? {
        stage = "wider search";
        spans = (0..axes.len()).map(|at| widened(&spans[at], &axes[at], at, &heights)).collect();
    }
    for _ in 0..MOST_FINE_ROUNDS {
        let Some((top, _)) = best(heights.iter()) else { break };
        let around = |(axis, &step): (&Axis, &i32)| {
            (step - 1).max(*axis.limits.start())..=(step + 1).min(*axis.limits.end())
        };
        let spans: Vec<_> = axes.iter().zip(top).map(around).collect();
        if !visit("fine search", lattice(&spans, 1), &mut heights)? {
            break;
        }
    }
    Ok(best(heights.iter()).map(|(point, _)| values(point)))
}

/// Every combination of one item from each list, the last changing fastest.
pub(crate) fn combinations<T: Copy>(lists: impl IntoIterator<Item = Vec<T>>) -> Vec<Vec<T>> {
    lists.into_iter().fold(vec![Vec::new()], |heads, list| {
        heads
            .iter()
            .flat_map(|head| list.iter().map(|&item| [&head[..], &[item]].concat()))
            .collect()
    })
}

fn lattice(spans: &[RangeInclusive<i32>], stride: usize) -> Vec<Point> {
    combinations(spans.iter().map(|span| span.clone().step_by(stride).collect()))
}

/// The highest point. A tie goes to the one nearest the middle, so a plateau widens nothing.
fn best<'a>(
    heights: impl Iterator<Item = (&'a Point, &'a Height)>,
) -> Option<(&'a Point, (f64, f64))> {
    let distance = |point: &Point| point.iter().map(|step| step * step).sum::<i32>();
    let known = heights.filter_map(|(point, height)| Some((point, (*height)?)));
    known.min_by(|a, b| b.1.0.total_cmp(&a.1.0).then(distance(a.0).cmp(&distance(b.0))))
}

fn widened(
    span: &RangeInclusive<i32>,
    axis: &Axis,
    at: usize,
    heights: &BTreeMap<Point, Height>,
) -> RangeInclusive<i32> {
    let (start, end) = (*span.start(), *span.end());
    let wider = |by_start: bool, by_end: bool| {
        (start - 2 * i32::from(by_start)).max(*axis.limits.start())
            ..=(end + 2 * i32::from(by_end)).min(*axis.limits.end())
    };
    // Nothing could be trained, as when every ν is too large for the rarest class.
    let Some((top, (height, error))) = best(heights.iter()) else {
        return wider(axis.name == "nu", false);
    };
    let rival = best(heights.iter().filter(|(point, _)| point[at] != top[at]));
    let stands_out = rival.is_none_or(|(_, (rival, _))| height - rival > LEAST_GAIN * error);
    wider(stands_out && top[at] == start, stands_out && top[at] == end)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn top_of(height: impl Fn(f64, f64) -> f64) -> (Vec<f64>, usize) {
        let axis = |name| Axis { name, centre: 0, start: -2..=2, limits: -10..=10 };
        let mut tried = 0;
        let top = climb(&[axis("C"), axis("gamma")], |_, round| {
            tried += round.len();
            Ok(Some(round.iter().map(|v| Some((height(v[0].log2(), v[1].log2()), 0.01))).collect()))
        });
        (top.unwrap().unwrap(), tried)
    }

    #[test]
    fn finds_a_peak_outside_the_first_grid_and_between_its_points() {
        let (top, _) = top_of(|c, gamma| -(c - 7.0).powi(2) - (gamma + 5.0).powi(2));
        assert_eq!(top, [128.0, 1.0 / 32.0]);
    }

    #[test]
    fn ends_on_a_plateau_and_on_an_endless_slope() {
        assert_eq!(top_of(|_, _| 1.0), (vec![1.0, 1.0], 17));
        assert_eq!(top_of(|c, _| c).0, [1024.0, 1.0]);
    }
}
