//! The automatic search: a coarse round, wider ones while the best is on an edge, then fine ones.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use super::axes::Axis;
use super::tuning::Merit;
use crate::Result;

/// An edge is worth going past if it beats the rest by this share of its standard error.
const LEAST_GAIN: f64 = 0.1;
/// Enough to walk from a point of the coarse grid to past its neighbour.
const MOST_FINE_ROUNDS: usize = 4;

/// A step along each axis.
type Point = Vec<i32>;

/// The merit of each point that was tried, or `None` if it could not be trained.
type Merits = BTreeMap<Point, Option<Merit>>;

/// Calls `measure(stage, values for each axis)` on one round of settings after another, and
/// returns the best. It ends early if `measure` returns `None`.
pub(super) fn climb(
    axes: &[Axis],
    mut measure: impl FnMut(&'static str, &[Vec<f64>]) -> Result<Option<Vec<Option<Merit>>>>,
) -> Result<Option<Vec<f64>>> {
    let values = |point: &Point| {
        axes.iter().zip(point).map(|(axis, &step)| axis.value(step)).collect::<Vec<_>>()
    };
    let mut merits = Merits::new();
    let mut visit = |stage, mut points: Vec<Point>, merits: &mut Merits| -> Result<bool> {
        points.retain(|point| !merits.contains_key(point));
        if points.is_empty() {
            return Ok(false);
        }
        let Some(found) = measure(stage, &points.iter().map(values).collect::<Vec<_>>())? else {
            return Ok(false);
        };
        merits.extend(points.into_iter().zip(found));
        Ok(true)
    };

    let mut spans: Vec<_> = axes.iter().map(|axis| axis.start.clone()).collect();
    let mut stage = "coarse search";
    while visit(stage, lattice(&spans, 2), &mut merits)? {
        stage = "wider search";
        spans = (0..axes.len()).map(|at| widened(&spans[at], &axes[at], at, &merits)).collect();
    }
    for _ in 0..MOST_FINE_ROUNDS {
        let Some((top, _)) = best(merits.iter()) else { break };
        let around = |(axis, &step): (&Axis, &i32)| {
            (step - 1).max(*axis.limits.start())..=(step + 1).min(*axis.limits.end())
        };
        let spans: Vec<_> = axes.iter().zip(top).map(around).collect();
        if !visit("fine search", lattice(&spans, 1), &mut merits)? {
            break;
        }
    }
    Ok(best(merits.iter()).map(|(point, _)| values(point)))
}

/// Every combination of one item from each list, the last changing fastest.
pub(super) fn combinations<T: Copy>(lists: impl IntoIterator<Item = Vec<T>>) -> Vec<Vec<T>> {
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

/// The best point. A tie goes to the one nearest the middle, so a plateau widens nothing.
fn best<'a>(
    merits: impl Iterator<Item = (&'a Point, &'a Option<Merit>)>,
) -> Option<(&'a Point, Merit)> {
    let distance = |point: &Point| point.iter().map(|step| step * step).sum::<i32>();
    let known = merits.filter_map(|(point, merit)| Some((point, (*merit)?)));
    known.min_by(|a, b| b.1.mean.total_cmp(&a.1.mean).then(distance(a.0).cmp(&distance(b.0))))
}

fn widened(
    span: &RangeInclusive<i32>,
    axis: &Axis,
    at: usize,
    merits: &Merits,
) -> RangeInclusive<i32> {
    let (start, end) = (*span.start(), *span.end());
    let wider = |by_start: bool, by_end: bool| {
        (start - 2 * i32::from(by_start)).max(*axis.limits.start())
            ..=(end + 2 * i32::from(by_end)).min(*axis.limits.end())
    };
    // Nothing could be trained, as when every ν is too large for the rarest class.
    let Some((top, merit)) = best(merits.iter()) else {
        return wider(axis.is_share(), false);
    };
    let rival = best(merits.iter().filter(|(point, _)| point[at] != top[at]));
    let stands_out =
        rival.is_none_or(|(_, rival)| merit.mean - rival.mean > LEAST_GAIN * merit.error);
    wider(stands_out && top[at] == start, stands_out && top[at] == end)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn top_of(height: impl Fn(f64, f64) -> f64) -> (Vec<f64>, usize) {
        let axis = |name| Axis::powers_of_two(name, 0, -2..=2, -10..=10);
        let mut tried = 0;
        let top = climb(&[axis("C"), axis("gamma")], |_, round| {
            tried += round.len();
            let merit =
                |v: &Vec<f64>| Merit { mean: height(v[0].log2(), v[1].log2()), error: 0.01 };
            Ok(Some(round.iter().map(merit).map(Some).collect()))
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
