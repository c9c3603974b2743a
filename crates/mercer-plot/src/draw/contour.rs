//! The outlines of where a function is high, by marching squares.

use std::collections::BTreeMap;

use super::{Axis, Point};

/// A corner of the grid: (column, row). A rim of corners around the grid counts as low, so that
/// every outline closes.
type Corner = (isize, isize);
/// Neighbouring corners: the high one, then the low one.
type Edge = (Corner, Corner);

/// A function's values on a grid.
pub(crate) struct Field<'a> {
    pub(crate) xs: &'a [f64],
    pub(crate) ys: &'a [f64],
    /// Along `xs`, for one of `ys` after another.
    pub(crate) values: Vec<f64>,
}

impl Field<'_> {
    /// `count` even steps that overhang `axis`, so that the rim lies outside the picture.
    pub(crate) fn steps(axis: &Axis, count: usize) -> Vec<f64> {
        (0..count).map(|step| axis.value((step as f64 - 1.0) / (count as f64 - 3.0))).collect()
    }

    /// Closed lines around where the function is `level` or more.
    pub(crate) fn outlines(&self, level: f64) -> Vec<Vec<Point>> {
        self.outlines_crossing(level, |high, low| {
            let share = (self.values[high] - level) / (self.values[high] - self.values[low]);
            if share.is_finite() { share } else { 0.5 }
        })
    }

    /// As [`Field::outlines`], for a function that jumps. Given the positions of two neighbouring
    /// values, `share` says how far from the high one to the low one the line passes.
    pub(crate) fn outlines_crossing(
        &self,
        level: f64,
        share: impl Fn(usize, usize) -> f64,
    ) -> Vec<Vec<Point>> {
        let mut next = self.segments(level);
        let mut outlines = Vec::new();
        while let Some((&start, _)) = next.first_key_value() {
            let (mut edge, mut outline) = (start, vec![self.crossing(start, &share)]);
            while let Some(following) = next.remove(&edge) {
                outline.push(self.crossing(following, &share));
                edge = following;
            }
            outlines.push(without_straight_runs(&outline));
        }
        outlines
    }

    /// Where the value of a corner is, unless that is on the rim.
    fn position(&self, (column, row): Corner) -> Option<usize> {
        let (column, row) = (usize::try_from(column).ok()?, usize::try_from(row).ok()?);
        (column < self.xs.len() && row < self.ys.len()).then_some(row * self.xs.len() + column)
    }

    /// For each edge by which an outline enters a square, the edge by which it leaves.
    fn segments(&self, level: f64) -> BTreeMap<Edge, Edge> {
        let mut next = BTreeMap::new();
        for y in -1..self.ys.len() as isize {
            for x in -1..self.xs.len() as isize {
                let corners = [(x, y), (x + 1, y), (x + 1, y + 1), (x, y + 1)];
                let is_high = corners
                    .map(|corner| self.position(corner).is_some_and(|at| self.values[at] >= level));
                // Going round the square, each run of high corners is cut off by one segment.
                for first in (0..4).filter(|&at| is_high[at] && !is_high[(at + 3) % 4]) {
                    let last = (first..).find(|at| !is_high[(at + 1) % 4]).expect("one is low") % 4;
                    let entry = (corners[first], corners[(first + 3) % 4]);
                    next.insert(entry, (corners[last], corners[(last + 1) % 4]));
                }
            }
        }
        next
    }

    fn crossing(&self, (high, low): Edge, share: impl Fn(usize, usize) -> f64) -> Point {
        let point = |(column, row): Corner| (self.xs[column as usize], self.ys[row as usize]);
        let Some((above, below)) = self.position(high).zip(self.position(low)) else {
            return point(high);
        };
        let (from, to, share) = (point(high), point(low), share(above, below));
        (from.0 + share * (to.0 - from.0), from.1 + share * (to.1 - from.1))
    }
}

/// Drops the points that lie in line along the rim, which are most of them.
fn without_straight_runs(outline: &[Point]) -> Vec<Point> {
    let turns = |at: &usize| match (at.checked_sub(1), outline.get(at + 1)) {
        (Some(before), Some(after)) => {
            let (before, here) = (outline[before], outline[*at]);
            !(before.0 == here.0 && here.0 == after.0 || before.1 == here.1 && here.1 == after.1)
                || here == before
                || here == *after
        }
        _ => true,
    };
    (0..outline.len()).filter(turns).map(|at| outline[at]).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn areas(function: fn(f64, f64) -> f64) -> Vec<f64> {
        let steps: Vec<f64> = (-50..=50).map(|step| f64::from(step) / 25.0).collect();
        let values =
            steps.iter().flat_map(|&y| steps.iter().map(move |&x| function(x, y))).collect();
        let area = |outline: &Vec<Point>| {
            assert_eq!(outline.first(), outline.last());
            outline.windows(2).map(|p| p[0].0 * p[1].1 - p[1].0 * p[0].1).sum::<f64>().abs() / 2.0
        };
        Field { xs: &steps, ys: &steps, values }.outlines(0.0).iter().map(area).collect()
    }

    #[test]
    fn outlines_close_and_enclose_the_right_areas() {
        let near = |found: Vec<f64>, expected: &[f64]| {
            assert_eq!(found.len(), expected.len());
            assert!(found.iter().zip(expected).all(|(a, b)| (a - b).abs() < 0.01), "{found:?}");
        };
        near(areas(|x, y| 1.0 - x * x - y * y), &[std::f64::consts::PI]);
        near(areas(|x, y| x * x + y * y - 1.0), &[16.0, std::f64::consts::PI]);
        near(areas(|x, y| x + y - 0.001), &[8.0]);
        near(areas(|_, _| -1.0), &[]);
    }
}
