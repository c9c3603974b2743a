//! What a learner learns from.

use crate::{Error, Labels, Matrix, Result};

/// What is to be learned for each row.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Target {
    /// A class.
    Classes(Labels),
    /// One or more numbers: a column for each.
    Values(Matrix),
    /// Nothing, for a one-class model.
    None,
}

impl Target {
    /// The number of rows, unless there is no target.
    pub(crate) fn rows(&self) -> Option<usize> {
        match self {
            Self::Classes(labels) => Some(labels.indices().len()),
            Self::Values(values) => Some(values.rows()),
            Self::None => None,
        }
    }

    /// The target of the given rows.
    pub(crate) fn select(&self, rows: &[u32]) -> Self {
        match self {
            Self::Classes(labels) => Self::Classes(labels.select(rows)),
            Self::Values(values) => Self::Values(values.select(rows)),
            Self::None => Self::None,
        }
    }

    pub(crate) fn labels(&self) -> Result<&Labels> {
        match self {
            Self::Classes(labels) => Ok(labels),
            _ => Err(Error::Data(
                "this learner is a classifier; give it a class for each row".into(),
            )),
        }
    }

    pub(crate) fn values(&self) -> Result<&Matrix> {
        match self {
            Self::Values(values) => Ok(values),
            _ => Err(Error::Data(
                "this learner is a regressor; give it a number for each row".into(),
            )),
        }
    }

    /// Each column of numbers.
    pub(crate) fn columns(&self) -> Result<Vec<Vec<f64>>> {
        let y = self.values()?;
        Ok((0..y.columns()).map(|j| (0..y.rows()).map(|i| y.row(i).get(j)).collect()).collect())
    }

    /// The one column of numbers.
    pub(crate) fn single(&self) -> Result<Vec<f64>> {
        match self.values()? {
            values if values.columns() == 1 => Ok(values.to_vec()),
            values => Err(Error::Data(format!(
                "this learner predicts one target, and there are {}; fit one at a time or use ridge",
                values.columns()
            ))),
        }
    }
}
