//! Matrices and strings as named arrays.
//!
//! Every length comes from an array that is really in the file, so reading takes memory in
//! proportion to the file whatever it claims.

use std::borrow::Cow;

use safetensors::{Dtype, SafeTensors, View};

use super::damaged;
use super::schema::Layout;
use crate::{Error, Matrix, Result, Strings};

/// The width of a dense matrix without rows is the one size that no bytes stand behind.
const MOST_COLUMNS_WITHOUT_ROWS: usize = 1 << 24;

pub(super) trait Element: Copy {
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

pub(super) struct Array {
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
pub(super) struct ArraysOut(Vec<(String, Array)>);

impl ArraysOut {
    pub(super) fn iter(&self) -> impl Iterator<Item = (&str, &Array)> {
        self.0.iter().map(|(name, array)| (name.as_str(), array))
    }

    pub(super) fn vector<T: Element>(&mut self, name: &str, values: impl Iterator<Item = T>) {
        let bytes = T::encode(values);
        let shape = vec![bytes.len() / size_of::<T>()];
        self.0.push((name.into(), Array { element: T::TYPE, shape, bytes }));
    }

    /// Keeps the matrix dense or sparse as it is, since that decides the order of later sums.
    pub(super) fn matrix(&mut self, name: &str, matrix: &Matrix) -> Result<Layout> {
        let Some((offsets, indices, values)) = matrix.sparse_parts() else {
            check_width(matrix.rows(), matrix.columns())?;
            let shape = vec![matrix.rows(), matrix.columns()];
            let bytes = f64::encode(matrix.to_vec().into_iter());
            self.0.push((name.into(), Array { element: Dtype::F64, shape, bytes }));
            return Ok(Layout::Dense);
        };
        self.vector(&format!("{name}.offsets"), offsets.iter().map(|&offset| offset as u64));
        self.vector(&format!("{name}.indices"), indices.iter().copied());
        self.vector(&format!("{name}.values"), values.iter().copied());
        Ok(Layout::Sparse { columns: matrix.columns() })
    }

    pub(super) fn strings(&mut self, name: &str, strings: &Strings) {
        let ends = strings.iter().scan(0, |end, string| {
            *end += string.len() as u64;
            Some(*end)
        });
        self.vector(&format!("{name}.offsets"), [0].into_iter().chain(ends));
        self.vector(&format!("{name}.utf8"), strings.iter().flat_map(str::bytes));
    }
}

/// The arrays of a file that is being read.
pub(super) struct ArraysIn<'a>(pub(super) SafeTensors<'a>);

impl ArraysIn<'_> {
    pub(super) fn has(&self, name: &str) -> bool {
        self.0.tensor(name).is_ok()
    }

    pub(super) fn vector<T: Element>(&self, name: &str) -> Result<Vec<T>> {
        self.array(name).map(|([_], values)| values)
    }

    pub(super) fn matrix(&self, name: &str, layout: Layout) -> Result<Matrix> {
        let matrix = match layout {
            Layout::Dense => {
                let ([rows, columns], values) = self.array(name)?;
                check_width(rows, columns).and_then(|()| Matrix::dense(rows, columns, values))
            }
            Layout::Sparse { columns } => Matrix::sparse(
                columns,
                self.offsets(name)?,
                self.vector(&format!("{name}.indices"))?,
                self.vector(&format!("{name}.values"))?,
            ),
        };
        matrix.map_err(|cause| damaged(format!("the array {name:?} is unusable ({cause})")))
    }

    pub(super) fn strings(&self, name: &str) -> Result<Strings> {
        let offsets = self.offsets(name)?;
        let broken = || damaged(format!("the array {name:?} does not hold whole UTF-8 strings"));
        let text =
            String::from_utf8(self.vector(&format!("{name}.utf8"))?).map_err(|_| broken())?;
        let strings: Option<Vec<_>> = offsets.windows(2).map(|at| text.get(at[0]..at[1])).collect();
        let spans_text = offsets.first() == Some(&0) && offsets.last() == Some(&text.len());
        strings.filter(|_| spans_text).map(Strings::new).ok_or_else(broken)
    }

    fn offsets(&self, name: &str) -> Result<Vec<usize>> {
        let offsets = self.vector::<u64>(&format!("{name}.offsets"))?;
        Ok(offsets.into_iter().map(|offset| offset.try_into().unwrap_or(usize::MAX)).collect())
    }

    fn array<T: Element, const N: usize>(&self, name: &str) -> Result<([usize; N], Vec<T>)> {
        let array =
            self.0.tensor(name).map_err(|_| damaged(format!("it lacks the array {name:?}")))?;
        match array.shape().try_into() {
            Ok(shape) if array.dtype() == T::TYPE => Ok((shape, T::decode(array.data()))),
            _ => Err(damaged(format!("the array {name:?} is not {N}-dimensional {}", T::TYPE))),
        }
    }
}

fn check_width(rows: usize, columns: usize) -> Result<()> {
    if rows > 0 || columns <= MOST_COLUMNS_WITHOUT_ROWS {
        return Ok(());
    }
    Err(Error::TooLarge(format!(
        "a model file allows a dense model without support vectors at most \
         {MOST_COLUMNS_WITHOUT_ROWS} columns, not {columns}"
    )))
}
