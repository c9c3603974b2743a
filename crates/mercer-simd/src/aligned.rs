//! Storage that starts on a cache line, so that no vector load straddles two.

use std::ops::{Deref, DerefMut};

const LINE: usize = 64;
/// Room that is not used costs nothing, so [`Aligned::grow`] takes this many times what it needs.
const GROWTH: usize = 6;

/// `len` zeros, in huge pages if they are many.
pub fn zeros<T: Copy + Default>(len: usize) -> Vec<T> {
    let values = vec![T::default(); len];
    ask_for_huge_pages(&values);
    values
}

/// Asks Linux to back a large array with huge pages, as NumPy asks it, since faulting in small ones
/// can take longer than the work on their values.
fn ask_for_huge_pages<T>(_memory: &[T]) {
    #[cfg(target_os = "linux")]
    {
        const HUGE_PAGE: usize = 2 << 20;
        let start = _memory.as_ptr().cast::<u8>();
        let skipped = start.align_offset(HUGE_PAGE);
        let bytes = size_of_val(_memory).saturating_sub(skipped) / HUGE_PAGE * HUGE_PAGE;
        if bytes > 0 {
            let first = start.wrapping_add(skipped).cast_mut().cast();
            // SAFETY: the range lies within the slice, and this advice changes none of its bytes.
            // It may be refused, which costs only time.
            unsafe { libc::madvise(first, bytes, libc::MADV_HUGEPAGE) };
        }
    }
}

/// Has the processor begin to fetch `values` from memory, if it can be asked to.
#[inline]
pub fn prefetch<T>(values: &[T]) {
    for _value in values.iter().step_by(LINE / size_of::<T>()).chain(values.last()) {
        #[cfg(target_arch = "x86_64")]
        // SAFETY: every x86-64 processor has this instruction, which is only a hint.
        unsafe {
            use std::arch::x86_64::{_MM_HINT_T1, _mm_prefetch};
            _mm_prefetch::<_MM_HINT_T1>(std::ptr::from_ref(_value).cast());
        }
    }
}

/// A slice of numbers that starts on a cache line.
#[derive(Debug, Default)]
pub struct Aligned<T> {
    storage: Vec<T>,
    start: usize,
    len: usize,
}

impl<T: Copy + Default> Aligned<T> {
    /// `len` zeros.
    pub fn zeros(len: usize) -> Self {
        let spare = LINE / size_of::<T>();
        let storage = zeros::<T>(len + spare);
        let start = storage.as_ptr().align_offset(LINE).min(spare);
        Self { storage, start, len }
    }

    /// The first `len` values, whatever they hold. The storage grows if it has to.
    pub fn scratch(&mut self, len: usize) -> &mut [T] {
        if len > self.len {
            // Fresh pages are slow to come by, so it leaves room to grow into.
            *self = Self::zeros(len.max(self.len + self.len / 2));
        }
        &mut self[..len]
    }

    /// As [`Aligned::scratch`], for storage that grows by many large steps, to `most` values. It
    /// clears only what is new, by having `append` add so many zeros to a vector.
    pub fn grow(
        &mut self,
        (len, most): (usize, usize),
        append: impl FnOnce(&mut Vec<T>, usize),
    ) -> &mut [T] {
        if self.start + len > self.storage.capacity() {
            let spare = LINE / size_of::<T>();
            self.storage = Vec::new();
            self.storage.reserve_exact(most.min(GROWTH * len).max(len) + spare);
            ask_for_huge_pages(self.storage.spare_capacity_mut());
            self.start = self.storage.as_ptr().align_offset(LINE).min(spare);
        }
        let missing = (self.start + len).saturating_sub(self.storage.len());
        append(&mut self.storage, missing);
        self.len = self.storage.len() - self.start;
        &mut self[..len]
    }
}

impl<T> Deref for Aligned<T> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        &self.storage[self.start..self.start + self.len]
    }
}

impl<T> DerefMut for Aligned<T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut [T] {
        &mut self.storage[self.start..self.start + self.len]
    }
}
