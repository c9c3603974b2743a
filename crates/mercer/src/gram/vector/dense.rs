//! Dense buckets. Under a wide kernel they all have one centre, so a query is centred only once.
//! Otherwise each has its own, drops the columns that are constant within it, and turns away
//! queries that its bounding box proves too far to matter.

use std::borrow::Cow;
use std::sync::Arc;

use mercer_simd::{Aligned, Bounds, DenseRows, Isa, Measure, Panels, RbfBlock, Real};

use super::order::Order;
use super::outliers::Outliers;
use super::packed::{Buckets, Packed, Scratch, cut};
use super::sides::{self, Separator, Sides};
use super::slots::Slots;
use super::strip::Strip;
use super::sums::{MOST_QUERIES, Sums};
use super::survey::Survey;
use super::{Formula, matrix_of};
use crate::gram::{Columns, Precision, Rows};
use crate::parallel::*;
use crate::{Matrix, Row};

const BUCKET_ROWS: usize = 1024;
/// A strip of these many queries, and this many bytes for each, stays in the first-level cache.
const STRIP_QUERIES: usize = 24;
const STRIP_BYTES: usize = 1024;
/// From this depth on, reading a bucket costs more than a strip's trip to the second-level cache.
const WIDE: usize = 128;
/// Up to this depth f64 takes differences, which give exactly 0 for equal rows at little cost.
const NARROW: usize = 32;
/// Up to this depth, sums of RBF values are quicker without strips.
const DEEPEST_WITHOUT_STRIPS: usize = 64;
/// Finding the sides of fewer rows is over before another thread wakes.
const FEWEST_QUERIES_TO_SHARE: usize = 512;

pub(super) struct DensePlan {
    formula: Formula,
    x: Matrix,
    slots: Slots,
    separators: Vec<Separator>,
    order: Option<Order>,
    /// The centre of every bucket, if they need none of their own.
    centre: Option<Vec<f64>>,
    /// The columns that are expected to vary within a bucket.
    depth: usize,
}

impl DensePlan {
    pub(super) fn new(
        formula: Formula,
        x: &Matrix,
        survey: Survey,
        separators: Vec<Separator>,
    ) -> Self {
        let order = Order::new(formula, x, &survey.slots, &separators);
        let centre = order.is_none().then(|| survey.common_centre(formula, x)).flatten();
        let slots = survey.slots;
        Self {
            formula,
            x: x.clone(),
            depth: slots.len() - separators.len(),
            slots,
            separators,
            order,
            centre,
        }
    }

    pub(super) fn expected_cost(formula: Formula, depth: usize) -> f64 {
        let per_column = match formula.measure {
            Measure::ChiSquared => 1.0 / 4.0,
            Measure::Manhattan | Measure::Minimum => 1.0 / 20.0,
            Measure::Dot | Measure::SquaredDistance => 1.0 / 28.0,
        };
        0.5 + depth as f64 * per_column
    }

    pub(super) fn cost(&self) -> f64 {
        Self::expected_cost(self.formula, self.depth)
    }

    pub(super) fn slots(&self) -> &Slots {
        &self.slots
    }

    pub(super) fn ranks(&self) -> Option<&[u32]> {
        self.order.as_ref().map(Order::ranks)
    }

    pub(super) fn pack(
        self: &Arc<Self>,
        columns: &[u32],
        precision: Precision,
    ) -> Box<dyn Columns> {
        let single =
            (precision == Precision::Single).then(|| self.pack_as::<f32>(columns, precision));
        let double =
            || self.pack_as::<f64>(columns, Precision::Double).expect("f64 is always accepted");
        single.flatten().unwrap_or_else(double)
    }

    fn pack_as<T: Real>(
        self: &Arc<Self>,
        columns: &[u32],
        precision: Precision,
    ) -> Option<Box<dyn Columns>> {
        let (order, runs) = self.order.as_ref().map(|order| order.arrange(columns)).unzip();
        let order = order.filter(|order| !order.is_sorted());
        let row_at = |packed: usize| columns[order.as_ref().map_or(packed, |o| o[packed] as usize)];
        let longest = if self.depth >= WIDE { BUCKET_ROWS / 2 } else { BUCKET_ROWS };
        let spans = cut(&runs.unwrap_or_else(|| vec![columns.len()]), longest);
        let buckets = spans.par_iter().map(|span| {
            Bucket::<T>::new(self, &span.clone().map(row_at).collect::<Vec<_>>(), precision)
        });
        let buckets: Vec<_> = buckets.collect::<Option<_>>()?;
        // Values under e⁻³⁰ and e⁻³⁷ are far below the rounding errors of their neighbours.
        let exponent = if precision == Precision::Single { 30.0 } else { 37.0 };
        let reach = self.ranks().and(self.formula.rbf_gamma()).map(|gamma| exponent / gamma);
        let inner = self.formula.expansion_radius2(precision);
        let buckets = DenseBuckets { plan: Arc::clone(self), buckets, reach, inner };
        Some(Box::new(Packed::new(self.formula, buckets, spans, order)))
    }
}

struct Bucket<T> {
    panels: Panels<T>,
    /// Of no columns, unless it has a centre of its own.
    bounds: Bounds,
    centre: Vec<f64>,
    has_common_centre: bool,
    /// Whether distances go through dot products.
    expanded: bool,
    outliers: Outliers,
    /// The slots that the panels hold, if not all.
    varying: Option<Vec<u32>>,
}

impl<T: Real> Bucket<T> {
    /// The packed rows, unless `precision` is too coarse for them.
    fn new(plan: &DensePlan, indices: &[u32], precision: Precision) -> Option<Self> {
        let DensePlan { formula, x, slots, .. } = plan;
        let spread = |&row: &u32| slots.spread(x.row(row as usize), formula.measure).0;
        let rows: Vec<_> = indices.iter().map(spread).collect();
        let (isa, depth) = (formula.isa, rows[0].len());
        let mut bounds = Bounds::new(if plan.centre.is_some() { 0 } else { depth });
        let mut centre = plan.centre.clone().unwrap_or_else(|| vec![0.0; depth]);
        let is_single = precision == Precision::Single;
        let may_shift = matches!(formula.measure, Measure::SquaredDistance | Measure::Manhattan);
        if may_shift && plan.centre.is_none() {
            rows.iter().for_each(|row| bounds.include(isa, row));
            for (slot, middle) in centre.iter_mut().enumerate() {
                // The clamp makes the centre of a constant column exact.
                *middle = (bounds.sum[slot] / rows.len() as f64)
                    .max(bounds.low[slot])
                    .min(bounds.high[slot]);
            }
        }
        let mut centred = vec![T::of(0.0); depth];
        let radii = rows.iter().map(|row| T::centre(isa, row, &centre, 1.0, &mut centred));
        let radii: Vec<f64> = radii.collect();
        let bar = formula.expansion_radius2(precision);
        let inner = Outliers::inner_radius2(&radii, bar);
        let radius2 = inner.unwrap_or_else(|| radii.iter().copied().fold(0.0, f64::max));
        if is_single && !formula.single_is_safe(radius2, depth) {
            return None;
        }
        let expanded = inner.is_some() && (is_single || depth > NARROW);
        let lengths2 = indices.iter().copied().zip(radii);
        let outliers = Outliers::new(*formula, lengths2, bar.filter(|_| expanded));
        let has_common_centre = plan.centre.is_some() && (is_single || expanded);
        if !is_single && !expanded {
            centre.fill(0.0); // centring would only add rounding errors
        }
        let varies = |&slot: &u32| bounds.low[slot as usize] < bounds.high[slot as usize];
        let varying = (expanded && plan.centre.is_none())
            .then(|| Vec::from_iter((0..depth as u32).filter(varies)))
            .filter(|varying| 4 * varying.len() <= 3 * depth);

        let mut panels =
            Panels::for_dense(isa, rows.len(), varying.as_ref().map_or(depth, Vec::len));
        for (index, row) in rows.iter().enumerate() {
            let norm =
                T::centre(isa, row, &centre, if expanded { -2.0 } else { 1.0 }, &mut centred);
            let offset = T::of(if expanded { norm } else { 0.0 });
            match &varying {
                Some(slots) => panels.set(
                    index,
                    offset,
                    slots.iter().map(|&s| centred[s as usize]).enumerate(),
                ),
                None => panels.set(index, offset, centred.iter().copied().enumerate()),
            }
        }
        Some(Self { panels, bounds, centre, has_common_centre, expanded, outliers, varying })
    }

    /// The columns that the panels hold.
    fn depth(&self) -> usize {
        self.varying.as_ref().map_or(self.centre.len(), Vec::len)
    }

    /// Writes a query as the panels meet it, and returns its offset. `whole` is working space.
    #[inline]
    fn centred(
        &self,
        isa: Isa,
        (queries, at): (&Queries<T>, u32),
        whole: &mut Aligned<T>,
        out: &mut [T],
    ) -> T {
        let (query, at) = (&queries.each[at as usize], at as usize);
        let norm = match &self.varying {
            None if self.has_common_centre && !queries.norms.is_empty() => {
                out.copy_from_slice(&queries.centred[at * out.len()..][..out.len()]);
                queries.norms[at]
            }
            None => T::centre(isa, &query.values, &self.centre, 1.0, out),
            Some(slots) => {
                let whole = whole.scratch(self.centre.len());
                let norm = T::centre(isa, &query.values, &self.centre, 1.0, whole);
                out.iter_mut().zip(slots).for_each(|(value, &slot)| *value = whole[slot as usize]);
                norm
            }
        };
        T::of(if self.expanded { norm + query.outside } else { query.outside })
    }
}

struct DenseBuckets<T> {
    plan: Arc<DensePlan>,
    buckets: Vec<Bucket<T>>,
    /// The squared distance from which kernel values count as 0.
    reach: Option<f64>,
    /// The squared distance from a centre within which a query is no outlier.
    inner: Option<f64>,
}

struct Queries<'a, T> {
    each: Vec<Query<'a>>,
    /// The rows less the common centre, and their squared lengths, if several buckets need them.
    centred: Vec<T>,
    norms: Vec<f64>,
}

struct Query<'a> {
    row: Row<'a>,
    values: Cow<'a, [f64]>,
    /// What the columns that no bucket has add to the measure.
    outside: f64,
    sides: Sides,
}

impl<T: Real> DenseBuckets<T> {
    /// Lists the queries that are within reach of a bucket's bounding box.
    fn find_near(&self, bounds: &Bounds, queries: &[Query], near: &mut Vec<u32>) {
        let DensePlan { separators, formula, .. } = &*self.plan;
        near.clear();
        let Some(reach) = self.reach else { return near.extend(0..queries.len() as u32) };
        let (own, count) = (
            Sides::new(separators, &bounds.low, &bounds.high),
            sides::count_for(separators, reach),
        );
        near.extend((0..).zip(queries).filter(|(_, v)| !v.sides.differ(own, count)).map(|v| v.0));
        near.retain(|&at| {
            bounds.squared_distance(formula.isa, &queries[at as usize].values) < reach
        });
    }

    /// Hands `sink` the measures of the queries that are listed in `scratch`.
    fn strips(
        &self,
        bucket: &Bucket<T>,
        queries: &Queries<T>,
        Scratch { strip, rows, whole_row, offsets, near }: &mut Scratch<T>,
        sink: &mut dyn FnMut(Strip<T>),
    ) {
        let (Formula { isa, measure, .. }, depth) = (self.plan.formula, bucket.depth());
        let (panels, measure) =
            (&bucket.panels, if bucket.expanded { Measure::Dot } else { measure });
        let strip_width = STRIP_BYTES / size_of::<T>();
        for batch in near.chunks(if depth >= WIDE { MOST_QUERIES } else { STRIP_QUERIES }) {
            let rows = rows.scratch(batch.len() * depth);
            offsets.clear();
            for (index, &query) in batch.iter().enumerate() {
                let out = &mut rows[index * depth..][..depth];
                offsets.push(bucket.centred(isa, (queries, query), whole_row, out));
            }
            for first in (0..panels.padded_rows()).step_by(strip_width) {
                let span = first..panels.padded_rows().min(first + strip_width);
                let values = strip.scratch(batch.len() * span.len());
                T::dense_strip(measure, panels, first, DenseRows { values: rows, offsets }, values);
                let mut strip = Strip { queries: batch, span, values };
                let length2 = |place: usize| offsets[place].into();
                bucket
                    .outliers
                    .mend(&self.plan.x, &mut strip, length2, |query| queries.each[query].row);
                sink(strip);
            }
        }
    }

    /// Adds the RBF values of the listed queries to `sums`, and leaves only the outliers listed.
    fn sum_inner_queries(
        &self,
        bucket: &Bucket<T>,
        queries: &Queries<T>,
        Scratch { rows, whole_row, offsets, near, .. }: &mut Scratch<T>,
        sums: &mut Sums<T>,
    ) {
        let (formula, depth) = (self.plan.formula, bucket.depth());
        let Some((gamma, inner)) = formula.rbf_gamma().zip(self.inner) else { return };
        let (rows, mut batch) = (rows.scratch(STRIP_QUERIES * depth), [0; STRIP_QUERIES]);
        let mut add = |batch: &[u32], values: &[T], offsets: &mut Vec<T>| {
            let rows = DenseRows { values, offsets };
            sums.add_rbf(&batch[..offsets.len()], RbfBlock { gamma, panels: &bucket.panels, rows });
            offsets.clear();
        };
        offsets.clear();
        near.retain(|&query| {
            let out = &mut rows[offsets.len() * depth..][..depth];
            let offset = bucket.centred(formula.isa, (queries, query), whole_row, out);
            let is_inner = offset.into() <= inner;
            if is_inner {
                batch[offsets.len()] = query;
                offsets.push(offset);
            }
            if offsets.len() == STRIP_QUERIES {
                add(&batch, rows, offsets);
            }
            !is_inner
        });
        if !offsets.is_empty() {
            add(&batch, rows, offsets);
        }
    }
}

impl<T: Real> Buckets<T> for DenseBuckets<T> {
    type Queries<'a> = Queries<'a, T>;

    fn queries<'a>(&'a self, rows: Rows<'a>) -> Self::Queries<'a> {
        let DensePlan { x, slots, formula, separators, .. } = &*self.plan;
        let x = matrix_of(rows, x);
        let query = |&row: &u32| {
            let row = x.row(row as usize);
            let (values, outside) = slots.spread(row, formula.measure);
            Query { row, sides: Sides::new(separators, &values, &values), values, outside }
        };
        let each: Vec<_> = if separators.is_empty() || rows.len() < FEWEST_QUERIES_TO_SHARE {
            rows.indices().iter().map(query).collect()
        } else {
            rows.indices().par_iter().with_min_len(FEWEST_QUERIES_TO_SHARE / 2).map(query).collect()
        };
        let (mut centred, mut norms) = (Vec::new(), Vec::new());
        let mut sharing = self.buckets.iter().filter(|bucket| bucket.has_common_centre);
        if let Some(Bucket { centre, .. }) = sharing.nth(1) {
            centred = vec![T::of(0.0); each.len() * centre.len()];
            let outs = each.iter().zip(centred.chunks_mut(centre.len()));
            norms.extend(
                outs.map(|(row, out)| T::centre(formula.isa, &row.values, centre, 1.0, out)),
            );
        }
        Queries { each, centred, norms }
    }

    fn skips(&self) -> bool {
        self.reach.is_some()
    }

    fn padded_rows(&self, bucket: usize) -> usize {
        self.buckets[bucket].panels.padded_rows()
    }

    fn run(
        &self,
        bucket: usize,
        queries: &Self::Queries<'_>,
        scratch: &mut Scratch<T>,
        sink: &mut dyn FnMut(Strip<T>),
    ) {
        let bucket = &self.buckets[bucket];
        self.find_near(&bucket.bounds, &queries.each, &mut scratch.near);
        self.strips(bucket, queries, scratch, sink);
    }

    fn sum(
        &self,
        (bucket, formula): (usize, Formula),
        queries: &Self::Queries<'_>,
        scratch: &mut Scratch<T>,
        sums: &mut Sums<T>,
    ) {
        let bucket = &self.buckets[bucket];
        self.find_near(&bucket.bounds, &queries.each, &mut scratch.near);
        if bucket.expanded && bucket.depth() <= DEEPEST_WITHOUT_STRIPS {
            self.sum_inner_queries(bucket, queries, scratch, sums);
        }
        self.strips(bucket, queries, scratch, &mut |strip| sums.add_strip(formula, strip));
    }
}
