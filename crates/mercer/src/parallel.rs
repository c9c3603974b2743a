//! Parallel loops that compile quickly: `use crate::parallel::*` in place of rayon's prelude.
//!
//! rayon compiles its whole scheduler anew for every loop. These loops have the same names and
//! split their work by the same rule, but share one copy of [`join`], for two indirect calls at
//! each split. Each loop's body is still compiled into its own inner loop.

use rayon::iter::plumbing::{
    Consumer, Folder, Producer, ProducerCallback, Reducer, UnindexedConsumer,
};
use rayon::iter::{Enumerate, IntoParallelIterator, Map, MapInit, MaxLen, MinLen, Zip};
pub(crate) use rayon::iter::{IndexedParallelIterator, ParallelExtend, ParallelIterator};
use rayon::slice::{self, ParallelSlice, ParallelSliceMut};

pub(crate) trait IntoLoop: IntoParallelIterator + Sized {
    fn into_par_iter(self) -> Loop<Self::Iter> {
        Loop(IntoParallelIterator::into_par_iter(self))
    }
}

impl<I: IntoParallelIterator> IntoLoop for I {}

pub(crate) trait SliceLoops<T> {
    fn par_iter(&self) -> Loop<slice::Iter<'_, T>>
    where
        T: Sync;
    fn par_iter_mut(&mut self) -> Loop<slice::IterMut<'_, T>>
    where
        T: Send;
    fn par_chunks(&self, size: usize) -> Loop<slice::Chunks<'_, T>>
    where
        T: Sync;
    fn par_chunks_mut(&mut self, size: usize) -> Loop<slice::ChunksMut<'_, T>>
    where
        T: Send;
    fn par_sort_unstable(&mut self)
    where
        T: Ord + Send;
}

impl<T> SliceLoops<T> for [T] {
    fn par_iter(&self) -> Loop<slice::Iter<'_, T>>
    where
        T: Sync,
    {
        IntoLoop::into_par_iter(self)
    }

    fn par_iter_mut(&mut self) -> Loop<slice::IterMut<'_, T>>
    where
        T: Send,
    {
        IntoLoop::into_par_iter(self)
    }

    fn par_chunks(&self, size: usize) -> Loop<slice::Chunks<'_, T>>
    where
        T: Sync,
    {
        Loop(ParallelSlice::par_chunks(self, size))
    }

    fn par_chunks_mut(&mut self, size: usize) -> Loop<slice::ChunksMut<'_, T>>
    where
        T: Send,
    {
        Loop(ParallelSliceMut::par_chunks_mut(self, size))
    }

    fn par_sort_unstable(&mut self)
    where
        T: Ord + Send,
    {
        ParallelSliceMut::par_sort_unstable(self);
    }
}

/// A parallel iterator that runs through the shared [`join`].
pub(crate) struct Loop<I>(I);

/// rayon's adaptors of these names would run the loop themselves, so they go inside.
impl<I: IndexedParallelIterator> Loop<I> {
    pub(crate) fn zip<Z>(self, other: Z) -> Loop<Zip<I, Z::Iter>>
    where
        Z: IntoParallelIterator<Iter: IndexedParallelIterator>,
    {
        Loop(self.0.zip(other))
    }

    pub(crate) fn enumerate(self) -> Loop<Enumerate<I>> {
        Loop(self.0.enumerate())
    }

    pub(crate) fn with_min_len(self, min: usize) -> Loop<MinLen<I>> {
        Loop(self.0.with_min_len(min))
    }

    pub(crate) fn with_max_len(self, max: usize) -> Loop<MaxLen<I>> {
        Loop(self.0.with_max_len(max))
    }
}

/// rayon's `collect` compiles a loop twice, for a known and an unknown length. A mapped loop stays
/// a `Loop`, whose length is known, so this `collect` compiles it once.
impl<I: IndexedParallelIterator> Loop<I> {
    pub(crate) fn map<R: Send, F>(self, work: F) -> Loop<Map<I, F>>
    where
        F: Fn(I::Item) -> R + Sync + Send,
    {
        Loop(self.0.map(work))
    }

    pub(crate) fn map_init<T, R: Send, N, F>(self, init: N, work: F) -> Loop<MapInit<I, N, F>>
    where
        N: Fn() -> T + Sync + Send,
        F: Fn(&mut T, I::Item) -> R + Sync + Send,
    {
        Loop(self.0.map_init(init, work))
    }

    pub(crate) fn collect<C: FromLoop<I::Item>>(self) -> C {
        C::from_loop(self)
    }
}

/// What a loop's items can be collected into. An error or a `None` ends the loop.
pub(crate) trait FromLoop<T> {
    fn from_loop(items: Loop<impl IndexedParallelIterator<Item = T>>) -> Self;
}

impl<T: Send> FromLoop<T> for Vec<T> {
    fn from_loop(items: Loop<impl IndexedParallelIterator<Item = T>>) -> Self {
        let mut all = Vec::new();
        items.collect_into_vec(&mut all);
        all
    }
}

impl<T: Send, E: Send> FromLoop<Result<T, E>> for Result<Vec<T>, E> {
    fn from_loop(items: Loop<impl IndexedParallelIterator<Item = Result<T, E>>>) -> Self {
        let mut slots = empty_slots(items.len());
        items.zip(&mut slots).try_for_each(|(item, slot)| item.map(|value| *slot = Some(value)))?;
        Ok(values_of(slots))
    }
}

impl<T: Send> FromLoop<Option<T>> for Option<Vec<T>> {
    fn from_loop(items: Loop<impl IndexedParallelIterator<Item = Option<T>>>) -> Self {
        items.map(|item| item.ok_or(())).collect::<Result<_, ()>>().ok()
    }
}

fn empty_slots<T>(count: usize) -> Vec<Option<T>> {
    (0..count).map(|_| None).collect()
}

fn values_of<T>(slots: Vec<Option<T>>) -> Vec<T> {
    slots.into_iter().map(|slot| slot.expect("the loop has filled every slot")).collect()
}

impl<I: IndexedParallelIterator> ParallelIterator for Loop<I> {
    type Item = I::Item;

    fn drive_unindexed<C: UnindexedConsumer<I::Item>>(self, consumer: C) -> C::Result {
        self.drive(consumer)
    }

    fn opt_len(&self) -> Option<usize> {
        Some(self.0.len())
    }
}

impl<I: IndexedParallelIterator> IndexedParallelIterator for Loop<I> {
    fn len(&self) -> usize {
        self.0.len()
    }

    fn drive<C: Consumer<I::Item>>(self, consumer: C) -> C::Result {
        let len = self.0.len();
        self.0.with_producer(Start { len, consumer })
    }

    fn with_producer<B: ProducerCallback<I::Item>>(self, callback: B) -> B::Output {
        self.0.with_producer(callback)
    }
}

struct Start<C> {
    len: usize,
    consumer: C,
}

impl<T, C: Consumer<T>> ProducerCallback<T> for Start<C> {
    type Output = C::Result;

    fn callback<P: Producer<Item = T>>(self, producer: P) -> C::Result {
        let Self { len, consumer } = self;
        let span = Span::whole(len, producer.min_len(), producer.max_len());
        let mut part = Part::new(span, producer, consumer);
        part.run(false);
        part.into_result()
    }
}

/// The length of a part of a loop, and how finely it is to be split.
#[derive(Clone, Copy)]
struct Span {
    len: usize,
    shortest: usize,
    /// It is halved at each split, and there are no more splits once it is 0.
    pieces: usize,
}

impl Span {
    fn whole(len: usize, shortest: usize, longest: usize) -> Self {
        let pieces = rayon::current_num_threads().max(len / longest.max(1));
        Self { len, shortest: shortest.max(1), pieces }
    }

    /// A part that another thread has stolen is split anew, since threads are evidently idle.
    fn halves(self, is_stolen: bool) -> Option<[Self; 2]> {
        let wanted = if is_stolen { rayon::current_num_threads() } else { 0 };
        let (middle, pieces) = (self.len / 2, wanted.max(self.pieces / 2));
        (middle >= self.shortest && (is_stolen || self.pieces > 0)).then_some([
            Self { len: middle, pieces, ..self },
            Self { len: self.len - middle, pieces, ..self },
        ])
    }
}

trait Task: Send {
    fn run(&mut self, is_stolen: bool);
}

fn join(left: &mut dyn Task, right: &mut dyn Task) {
    rayon::join_context(|on| left.run(on.migrated()), |on| right.run(on.migrated()));
}

struct Part<P: Producer, C: Consumer<P::Item>> {
    span: Span,
    work: Option<(P, C)>,
    result: Option<C::Result>,
}

impl<P: Producer, C: Consumer<P::Item>> Part<P, C> {
    fn new(span: Span, producer: P, consumer: C) -> Self {
        Self { span, work: Some((producer, consumer)), result: None }
    }

    fn into_result(self) -> C::Result {
        self.result.expect("the part has run")
    }
}

impl<P: Producer, C: Consumer<P::Item>> Task for Part<P, C> {
    // The vtable needs one copy, and inlining would make a second.
    #[inline(never)]
    fn run(&mut self, is_stolen: bool) {
        let (producer, consumer) = self.work.take().expect("a part runs once");
        self.result = Some(if consumer.full() {
            consumer.into_folder().complete()
        } else if let Some([first, second]) = self.span.halves(is_stolen) {
            let (producers, consumers) =
                (producer.split_at(first.len), consumer.split_at(first.len));
            let mut left = Self::new(first, producers.0, consumers.0);
            let mut right = Self::new(second, producers.1, consumers.1);
            join(&mut left, &mut right);
            consumers.2.reduce(left.into_result(), right.into_result())
        } else {
            producer.fold_with(consumer.into_folder()).complete()
        });
    }
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicUsize, Ordering};

    use super::{IntoLoop, SliceLoops};
    use crate::with_threads;

    #[test]
    fn a_loop_gives_what_a_serial_one_gives() {
        for (threads, len) in [(1, 0), (1, 100), (3, 1), (3, 1001)] {
            let values: Vec<usize> = (0..len).map(|at| at * at).collect();
            let serial: Vec<_> = values.chunks(7).zip(&values).enumerate().collect();
            let chunks = values.par_chunks(7).zip(&values).enumerate();
            assert_eq!(with_threads(threads, || chunks.collect::<Vec<_>>()), serial);
            let roots = values.par_iter().map(|square| Some(square.isqrt()));
            let roots: Option<Vec<_>> = with_threads(threads, || roots.collect());
            assert_eq!(roots, Some(Vec::from_iter(0..len)));
        }
    }

    #[test]
    fn tasks_keep_to_their_limits() {
        let tasks = |shortest, longest| {
            let count = AtomicUsize::new(0);
            let items = (0..64).into_par_iter().with_min_len(shortest).with_max_len(longest);
            with_threads(2, || {
                let begin = || count.fetch_add(1, Ordering::Relaxed);
                items.map(|at| at + 1).map_init(begin, |_, at| at).collect::<Vec<_>>()
            });
            count.into_inner()
        };
        assert_eq!([tasks(1, 1), tasks(16, 1), tasks(33, 64)], [64, 4, 1]);
    }

    #[test]
    fn an_error_ends_the_loop() {
        let seen = AtomicUsize::new(0);
        let fail = |at| (seen.fetch_add(1, Ordering::Relaxed) < 3).then_some(()).ok_or(at);
        let ended: Result<Vec<()>, _> =
            with_threads(1, || (0..1000).into_par_iter().map(fail).collect());
        assert_eq!((ended, seen.into_inner()), (Err(3), 4));
    }
}
