//! Dense buckets. Under a wide kernel they all have one centre, so a query is centred only once.
//! Otherwise each has its own, drops the columns that are constant within it, and turns away
//! queries that its bounding box proves too far to matter.

use std::borrow::Cow;
use std::sync::Arc;

use mercer_simd::{Aligned, Bounds, DenseRows, Isa, Measure, Panels, RbfBlock, Real, prefetch};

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
const VALUES_FETCHED_AHEAD: usize = 256;
/// Finding the sides of fewer rows is over before another thread wakes.
const FEWEST_QUERIES_TO_SHARE: usize = 512;

pub(super) struct DensePlan {
    formula: Formula,
    x: Matrix,
    slots: Slots,
    separators: Vec<Separator>,
    order: Option<Order>,
    /// The centre of every bucket, if they need none of their own.
    centre: Option<Arc<[f64]>>,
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
        let centre =
            order.is_none().then(|| survey.common_centre(formula, x)).flatten().map(Arc::from);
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
    centre: Centre,
    /// Whether distances go through dot products.
    expanded: bool,
    outliers: Outliers,
    /// The slots that the panels hold, if not all.
    varying: Option<Vec<u32>>,
}

/// The point that is taken off a bucket's rows.
enum Centre {
    /// The plan's.
    Common(Arc<[f64]>),
    /// Their mean or the origin, with their bounding box if the kernel has a use for it.
    Own(Vec<f64>, Option<Bounds>),
}

impl Centre {
    fn new(plan: &DensePlan, rows: &[Cow<[f64]>], pays: bool) -> Self {
        if let Some(common) = plan.centre.as_ref().filter(|_| pays) {
            return Self::Common(Arc::clone(common));
        }
        let (Formula { isa, measure, .. }, depth) = (plan.formula, rows[0].len());
        let may_shift = matches!(measure, Measure::SquaredDistance | Measure::Manhattan);
        let bounds =
            (may_shift && plan.centre.is_none()).then(|| Bounds::of(isa, depth, rows.iter()));
        Self::Own(bounds.as_ref().filter(|_| pays).map_or(vec![0.0; depth], Bounds::mean), bounds)
    }

    fn point(&self) -> &[f64] {
        match self {
            Self::Common(point) => point,
            Self::Own(point, _) => point,
        }
    }

    fn bounds(&self) -> Option<&Bounds> {
        match self {
            Self::Common(_) => None,
            Self::Own(_, bounds) => bounds.as_ref(),
        }
    }
}

impl<T: Real> Bucket<T> {
    /// The packed rows, unless `precision` is too coarse for them.
    fn new(plan: &DensePlan, indices: &[u32], precision: Precision) -> Option<Self> {
        let DensePlan { formula, x, slots, .. } = plan;
        let spread = |&row: &u32| slots.spread(x.row(row as usize), formula.measure).0;
        let rows: Vec<_> = indices.iter().map(spread).collect();
        let (is_single, depth) = (precision == Precision::Single, rows[0].len());
        // Centring would only add rounding errors to differences in f64.
        let pack = |expanded| {
            let centre = Centre::new(plan, &rows, is_single || expanded);
            Self::pack(formula.isa, &rows, centre, expanded)
        };
        let bar = formula.expansion_radius2(precision).filter(|_| is_single || depth > NARROW);
        let (bucket, radii) = pack(bar.is_some());
        let inner = Outliers::inner_radius2(&radii, bar);
        let radius2 = inner.unwrap_or_else(|| radii.iter().copied().fold(0.0, f64::max));
        if is_single && !formula.single_is_safe(radius2, depth) {
            return None;
        }
        if bucket.expanded && inner.is_none() {
            return Some(pack(false).0);
        }
        let outliers = Outliers::new(*formula, indices.iter().copied().zip(radii), bar);
        Some(Self { outliers, ..bucket })
    }

    /// A bucket without outliers, and the squared distance of each of its rows from the centre.
    fn pack(isa: Isa, rows: &[Cow<[f64]>], centre: Centre, expanded: bool) -> (Self, Vec<f64>) {
        let (depth, factor) = (rows[0].len(), if expanded { -2.0 } else { 1.0 });
        let varying = centre.bounds().filter(|_| expanded).map(|bounds| bounds.varying().collect());
        let varying = varying.filter(|varying: &Vec<u32>| 4 * varying.len() <= 3 * depth);
        let mut panels =
            Panels::for_dense(isa, rows.len(), varying.as_ref().map_or(depth, Vec::len));
        let (mut centred, mut radii) = (vec![T::of(0.0); depth], Vec::with_capacity(rows.len()));
        for (index, row) in rows.iter().enumerate() {
            fetch_ahead(rows, index);
            radii.push(T::centre(isa, row, centre.point(), factor, &mut centred));
            let offset = T::of(if expanded { radii[index] } else { 0.0 });
            match &varying {
                Some(slots) => panels.set(
                    index,
                    offset,
                    slots.iter().map(|&s| centred[s as usize]).enumerate(),
                ),
                None => panels.set(index, offset, centred.iter().copied().enumerate()),
            }
        }
        (Self { panels, centre, expanded, outliers: Outliers::default(), varying }, radii)
    }

    /// The columns that the panels hold.
    fn depth(&self) -> usize {
        self.varying.as_ref().map_or(self.centre.point().len(), Vec::len)
    }

    /// The queries less this bucket's centre, if that has been done for several buckets at once.
    fn shared<'a>(&self, queries: &'a Queries<T>) -> Option<&'a Centred<T>> {
        queries.centred.as_ref().filter(|_| matches!(self.centre, Centre::Common(_)))
    }

    /// What a query adds to the measure on its own, if it has this `norm` about the centre.
    #[inline]
    fn offset(&self, query: &Query, norm: f64) -> T {
        T::of(if self.expanded { norm + query.outside } else { query.outside })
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
        let (query, at, centre) = (&queries.each[at as usize], at as usize, self.centre.point());
        let norm = match (self.shared(queries), &self.varying) {
            (Some(Centred { values, norms }), _) => {
                out.copy_from_slice(&values[at * out.len()..][..out.len()]);
                norms[at]
            }
            (None, None) => {
                fetch_ahead(&queries.each, at);
                T::centre(isa, &query.values, centre, 1.0, out)
            }
            (None, Some(slots)) => {
                let whole = whole.scratch(centre.len());
                let norm = T::centre(isa, &query.values, centre, 1.0, whole);
                out.iter_mut().zip(slots).for_each(|(value, &slot)| *value = whole[slot as usize]);
                norm
            }
        };
        self.offset(query, norm)
    }
}

/// Has a later one of `rows` fetched while the one `at` is in use, since they lie far apart.
#[inline]
fn fetch_ahead(rows: &[impl AsRef<[f64]>], at: usize) {
    let later = at + 1 + VALUES_FETCHED_AHEAD / (1 + rows[at].as_ref().len());
    rows.get(later).inspect(|row| prefetch(row.as_ref()));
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
    /// Only if several buckets have the common centre.
    centred: Option<Centred<T>>,
}

/// Rows less the common centre, and their squared lengths.
struct Centred<T> {
    values: Vec<T>,
    norms: Vec<f64>,
}

struct Query<'a> {
    row: Row<'a>,
    values: Cow<'a, [f64]>,
    /// What the columns that no bucket has add to the measure.
    outside: f64,
    sides: Sides,
}

impl AsRef<[f64]> for Query<'_> {
    fn as_ref(&self) -> &[f64] {
        &self.values
    }
}

impl<T: Real> DenseBuckets<T> {
    /// Lists the queries that are within reach of a bucket's bounding box.
    fn find_near(&self, bucket: &Bucket<T>, queries: &[Query], near: &mut Vec<u32>) {
        let DensePlan { separators, formula, .. } = &*self.plan;
        near.clear();
        let Some((reach, bounds)) = self.reach.zip(bucket.centre.bounds()) else {
            return near.extend(0..queries.len() as u32);
        };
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
            offsets.clear();
            let run = batch[0] as usize..batch[batch.len() - 1] as usize + 1;
            let rows = if let Some(all) =
                bucket.shared(queries).filter(|_| run.len() == batch.len())
            {
                offsets
                    .extend(run.clone().map(|at| bucket.offset(&queries.each[at], all.norms[at])));
                &all.values[run.start * depth..run.end * depth]
            } else {
                let rows = rows.scratch(batch.len() * depth);
                for (index, &query) in batch.iter().enumerate() {
                    let out = &mut rows[index * depth..][..depth];
                    offsets.push(bucket.centred(isa, (queries, query), whole_row, out));
                }
                rows
            };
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
        let mut sharing =
            self.buckets.iter().filter(|each| matches!(each.centre, Centre::Common(_)));
        let centred = sharing.nth(1).map(|bucket| bucket.centre.point()).map(|centre| {
            let mut values = vec![T::of(0.0); each.len() * centre.len()];
            let outs = each.iter().zip(values.chunks_mut(centre.len())).enumerate();
            let norms = outs.map(|(index, (row, out))| {
                fetch_ahead(&each, index);
                T::centre(formula.isa, &row.values, centre, 1.0, out)
            });
            Centred { norms: norms.collect(), values }
        });
        Queries { each, centred }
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
        self.find_near(bucket, &queries.each, &mut scratch.near);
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
        self.find_near(bucket, &queries.each, &mut scratch.near);
        if bucket.expanded && bucket.depth() <= DEEPEST_WITHOUT_STRIPS {
            self.sum_inner_queries(bucket, queries, scratch, sums);
        }
        self.strips(bucket, queries, scratch, &mut |strip| sums.add_strip(formula, strip));
    }
}
