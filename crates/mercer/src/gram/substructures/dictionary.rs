//! Numbers the parts of graphs. A part is spelled out in full, so two never share a number.

use std::hash::BuildHasher;

use hashbrown::{DefaultHashBuilder, HashTable};

use crate::{Error, Result, cancel, memory};

/// Numbers stay under this, so that the values above it are free to mark what a key describes.
const MOST_KEYS: usize = 1 << 31;
/// About the bytes that a key takes besides its words, with its place in a table of counts.
const BYTES_PER_KEY: usize = 48;
/// How many keys are added between two checks of the memory.
const KEYS_BETWEEN_CHECKS: usize = 1 << 18;

pub(super) const REMEDY: &str = "use fewer or smaller graphs, fewer labels or a lower depth";

/// The first word of a key. One that begins with a number is that of a subtree.
#[repr(u32)]
pub(super) enum Tag {
    /// Then the bytes of a node's label.
    Label = MOST_KEYS as u32,
    /// Then what is known of an atom.
    Atom,
    /// Then the numbers of two labels, and the bits of their distance.
    Path,
    /// Then the number of a part, and which of its occurrences in one graph this is.
    Repeat,
}

/// Keys, numbered in the order in which they came.
#[derive(Default)]
pub(super) struct Dictionary {
    words: Vec<u32>,
    ends: Vec<usize>,
    numbers: HashTable<u32>,
    hasher: DefaultHashBuilder,
}

impl Dictionary {
    pub(super) fn len(&self) -> usize {
        self.ends.len()
    }

    pub(super) fn key(&self, number: u32) -> &[u32] {
        key_in(&self.words, &self.ends, number)
    }

    fn find(&self, key: &[u32]) -> Option<u32> {
        if self.ends.is_empty() {
            return None;
        }
        self.numbers.find(self.hasher.hash_one(key), |&number| self.key(number) == key).copied()
    }

    fn find_or_add(&mut self, key: &[u32]) -> u32 {
        let Self { words, ends, numbers, hasher } = self;
        let known = |&number: &u32| key_in(words, ends, number);
        let entry = numbers.entry(
            hasher.hash_one(key),
            |number| known(number) == key,
            |number| hasher.hash_one(known(number)),
        );
        let add = || {
            words.extend_from_slice(key);
            ends.push(words.len());
            ends.len() as u32 - 1
        };
        *entry.or_insert_with(add).get()
    }
}

fn key_in<'a>(words: &'a [u32], ends: &[usize], number: u32) -> &'a [u32] {
    let start = number.checked_sub(1).map_or(0, |before| ends[before as usize]);
    &words[start..ends[number as usize]]
}

/// Gives known keys their numbers, and other keys the numbers after those.
pub(super) struct Numbering<'a> {
    known: &'a Dictionary,
    new: Dictionary,
    next_check: usize,
}

impl<'a> Numbering<'a> {
    pub(super) fn after(known: &'a Dictionary) -> Self {
        Self { known, new: Dictionary::default(), next_check: KEYS_BETWEEN_CHECKS }
    }

    pub(super) fn number(&mut self, key: &[u32]) -> u32 {
        self.known.find(key).unwrap_or_else(|| self.known.len() as u32 + self.new.find_or_add(key))
    }

    /// Fails if the job is cancelled, or if there is no room for `more` keys.
    pub(super) fn check_room(&mut self, more: usize) -> Result<()> {
        let keys = self.new.len() + more;
        if self.known.len() + keys > MOST_KEYS {
            let problem = format!("the graphs have over {MOST_KEYS} different parts; {REMEDY}");
            return Err(Error::TooLarge(problem));
        }
        if keys >= self.next_check {
            self.next_check = keys + KEYS_BETWEEN_CHECKS;
            let bytes = keys * BYTES_PER_KEY + size_of_val(self.new.words.as_slice());
            memory::reserve(bytes as f64, "numbering the parts of the graphs", REMEDY)?;
        }
        cancel::check()
    }

    /// The keys that were not known.
    pub(super) fn into_new(self) -> Dictionary {
        self.new
    }
}
