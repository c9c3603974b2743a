//! The named arrays of a model file.
//!
//! Every length comes from an array that is really in the file, so reading takes memory in
//! proportion to the file whatever it claims.

use std::borrow::Cow;
use std::fmt::Display;

use safetensors::{Dtype, SafeTensors, View};

use crate::{Error, Result};

pub(crate) trait Element: Copy {
    const TYPE: Dtype;
    fn encode(values: impl Iterator<Item = Self>) -> Vec<u8>;
    fn decode(bytes: &[u8]) -> Vec<Self>;
}

macro_rules! elements {
    ($($element:ty => $type:ident),*) => {$(
        impl Element for $element {
            const TYPE: Dtype = Dtype::$type;

            fn encode(values: impl Iterator<Item = Self>) -> Vec<u8> {
                values.map(Self::to_le_bytes).collect::<Vec<_>>().into_flattened()
            }

            fn decode(bytes: &[u8]) -> Vec<Self> {
                bytes.as_chunks().0.iter().copied().map(Self::from_le_bytes).collect()
            }
        }
    )*};
}

elements!(f64 => F64, u64 => U64, u32 => U32, u8 => U8);

pub(crate) struct Array {
    element: Dtype,
    shape: Vec<usize>,
    bytes: Vec<u8>,
}

impl View for &Array {
    fn dtype(&self) -> Dtype {
        self.element
    }

    fn shape(&self) -> &[usize] {
        &self.shape
    }

    fn data(&self) -> Cow<'_, [u8]> {
        Cow::Borrowed(&self.bytes)
    }

    fn data_len(&self) -> usize {
        self.bytes.len()
    }
}

/// The arrays of a file that is being written.
#[derive(Default)]
pub(crate) struct ArraysOut(Vec<(String, Array)>);

impl ArraysOut {
    pub(crate) fn iter(&self) -> impl Iterator<Item = (&str, &Array)> {
        self.0.iter().map(|(name, array)| (name.as_str(), array))
    }

    /// Adds `others`, with `prefix` before their names.
    pub(crate) fn append(&mut self, prefix: &str, others: Self) {
        self.0.extend(others.0.into_iter().map(|(name, array)| (format!("{prefix}{name}"), array)));
    }

    pub(crate) fn vector<T: Element>(&mut self, name: &str, values: impl Iterator<Item = T>) {
        let bytes = T::encode(values);
        let shape = vec![bytes.len() / size_of::<T>()];
        self.0.push((name.into(), Array { element: T::TYPE, shape, bytes }));
    }

    pub(crate) fn array<T: Element>(&mut self, name: &str, shape: &[usize], values: Vec<T>) {
        let (shape, bytes) = (shape.to_vec(), T::encode(values.into_iter()));
        self.0.push((name.into(), Array { element: T::TYPE, shape, bytes }));
    }
}

/// The arrays of a file that is being read.
pub(crate) struct ArraysIn<'a> {
    all: &'a SafeTensors<'a>,
    /// What stands before every name.
    prefix: &'static str,
}

impl<'a> ArraysIn<'a> {
    pub(crate) fn new(all: &'a SafeTensors<'a>) -> Self {
        Self { all, prefix: "" }
    }

    /// Those that [`ArraysOut::append`] added under `prefix`.
    pub(crate) fn under(&self, prefix: &'static str) -> Self {
        Self { all: self.all, prefix }
    }

    pub(crate) fn has(&self, name: &str) -> bool {
        self.all.tensor(&format!("{}{name}", self.prefix)).is_ok()
    }

    pub(crate) fn vector<T: Element>(&self, name: &str) -> Result<Vec<T>> {
        self.array(name).map(|([_], values)| values)
    }

    pub(crate) fn offsets(&self, name: &str) -> Result<Vec<usize>> {
        let offsets = self.vector::<u64>(&format!("{name}.offsets"))?;
        Ok(offsets.into_iter().map(|offset| offset.try_into().unwrap_or(usize::MAX)).collect())
    }

    pub(crate) fn array<T: Element, const N: usize>(
        &self,
        name: &str,
    ) -> Result<([usize; N], Vec<T>)> {
        let name = format!("{}{name}", self.prefix);
        let array =
            self.all.tensor(&name).map_err(|_| damaged(format!("it lacks the array {name:?}")))?;
        match array.shape().try_into() {
            Ok(shape) if array.dtype() == T::TYPE => Ok((shape, T::decode(array.data()))),
            _ => Err(damaged(format!("the array {name:?} is not {N}-dimensional {}", T::TYPE))),
        }
    }
}

pub(crate) fn damaged(reason: impl Display) -> Error {
    // The reason may quote the file, whose text must not reach a terminal as commands.
    let printable = |c: char| if c.is_control() { char::REPLACEMENT_CHARACTER } else { c };
    let reason: String = reason.to_string().chars().take(400).map(printable).collect();
    Error::ModelFile(format!(
        "the model file is damaged: {reason}; copy it again or train the model again"
    ))
}
