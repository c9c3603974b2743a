//! Storage that starts on a cache line, so that no vector load straddles two.

use std::ops::{Deref, DerefMut};

const LINE: usize = 64;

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
        let storage = vec![T::default(); len + spare];
        let start = storage.as_ptr().align_offset(LINE).min(spare);
        Self { storage, start, len }
    }

    /// The first `len` values, whatever they hold. The storage grows if it has to.
    pub fn scratch(&mut self, len: usize) -> &mut [T] {
        if len > self.len {
            *self = Self::zeros(len);
        }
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
