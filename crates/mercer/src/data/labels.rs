//! The classes of a classification problem, and which row has which.

use std::collections::HashMap;
use std::fmt;

use crate::sorting::Sort;
use crate::words::listed;
use crate::{Error, Result};

/// The name of a class.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Label {
    /// Text, which includes a number as a file spells it, such as `+1`.
    Text(String),
    /// A whole number.
    Integer(i64),
    /// A floating-point number.
    Number(f64),
    /// True or false.
    Bool(bool),
}

impl Label {
    fn text(text: impl Into<String>) -> Self {
        Self::Text(text.into())
    }

    /// A number beyond `i64` keeps its digits, as text.
    fn whole(value: impl Copy + TryInto<i64> + ToString) -> Self {
        value.try_into().map_or_else(|_| Self::Text(value.to_string()), Self::Integer)
    }

    /// Finds a class by its spelling or, failing that, by its number, so that 1 finds `+1`.
    pub(crate) fn position_in(&self, classes: &[Self]) -> Option<usize> {
        let (name, number) = (self.to_string(), self.as_number());
        let spelled = classes.iter().map(Self::to_string).position(|class| class == name);
        spelled.or_else(|| classes.iter().position(|c| number.is_some() && c.as_number() == number))
    }

    /// The number that the label is or spells.
    pub fn as_number(&self) -> Option<f64> {
        match self {
            Self::Text(text) => text.parse().ok().filter(|value: &f64| value.is_finite()),
            Self::Integer(value) => Some(*value as f64),
            Self::Number(value) => Some(*value),
            Self::Bool(value) => Some(f64::from(*value)),
        }
    }
}

impl fmt::Display for Label {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Text(text) => text.fmt(f),
            Self::Integer(value) => value.fmt(f),
            Self::Number(value) => value.fmt(f),
            Self::Bool(value) => value.fmt(f),
        }
    }
}

macro_rules! labels_from {
    ($($source:ty),* => $convert:expr) => {$(
        impl From<$source> for Label {
            fn from(value: $source) -> Self {
                $convert(value)
            }
        }

        impl PartialEq<$source> for Label {
            fn eq(&self, other: &$source) -> bool {
                Self::from(other.clone()).eq(self)
            }
        }
    )*};
}

labels_from!(&str, String, &String, char => Label::text);
labels_from!(i8, i16, i32, i64, u8, u16, u32, u64, usize => Label::whole);
labels_from!(bool => Label::Bool);
labels_from!(f64 => Label::Number);

/// The class of each row. Slices, arrays and vectors of text, numbers or booleans convert into it.
#[derive(Clone, Debug, PartialEq)]
pub struct Labels {
    classes: Vec<Label>,
    indices: Vec<u32>,
}

impl Labels {
    /// One label for each row. The classes are sorted: as numbers if they all are, else as text.
    pub fn new<L: Into<Label>>(labels: impl IntoIterator<Item = L>) -> Self {
        Self::sorted(&mut labels.into_iter().map(L::into))
    }

    fn sorted(labels: &mut dyn Iterator<Item = Label>) -> Self {
        let (mut seen, mut classes) = (HashMap::new(), Vec::new());
        let index_of = |label| {
            let label = match label {
                Label::Number(value) => Label::Number(value + 0.0), // −0 is 0
                other => other,
            };
            *seen.entry(label.to_string()).or_insert_with(|| {
                classes.push(label);
                classes.len() as u32 - 1
            })
        };
        let indices = labels.map(index_of).collect();
        let numbers: Option<Vec<f64>> = classes.iter().map(Label::as_number).collect();
        let mut order = super::all_rows(classes.len());
        order.sort_by_cached_key(|&class| classes[class as usize].to_string());
        if let Some(numbers) = numbers {
            order.sort_rising(|&class| numbers[class as usize]);
        }
        Self { classes, indices }.reordered(&order)
    }

    /// Classes in the caller's order, and for each row the position of its class among them.
    pub fn from_indices(classes: Vec<Label>, indices: Vec<u32>) -> Result<Self> {
        match indices.iter().position(|&index| index as usize >= classes.len()) {
            None => Ok(Self { classes, indices }),
            Some(row) => Err(Error::Data(format!(
                "row {row} has class number {}, and there are only {} classes",
                indices[row],
                classes.len()
            ))),
        }
    }

    /// Moves the class `positive` to the end, which makes it the one that high scores mean.
    pub fn with_positive(self, positive: impl Into<Label>) -> Result<Self> {
        let wanted = positive.into();
        let Some(at) = wanted.position_in(&self.classes) else {
            let known =
                listed(self.classes.iter().map(|class| format!("{:?}", class.to_string())), 20);
            let found = format!("{:?}", wanted.to_string());
            return Err(Error::parameter("positive", &format!("one of {known}"), found));
        };
        let mut order = super::all_rows(self.classes.len());
        order[at..].rotate_left(1);
        Ok(self.reordered(&order))
    }

    /// The distinct labels, in order.
    pub fn classes(&self) -> &[Label] {
        &self.classes
    }

    /// For each row, the position of its label in [`Labels::classes`].
    pub fn indices(&self) -> &[u32] {
        &self.indices
    }

    /// The labels of the given rows, among the same classes.
    ///
    /// # Panics
    /// If there is no such row.
    pub fn select(&self, rows: &[u32]) -> Self {
        Self { classes: self.classes.clone(), indices: super::pick(&self.indices, rows) }
    }

    /// The classes that get a function against the rest: all of them, or the second of two.
    pub(crate) fn against_the_rest(&self) -> std::ops::Range<u32> {
        u32::from(self.classes.len() == 2)..self.classes.len() as u32
    }

    fn reordered(mut self, order: &[u32]) -> Self {
        let mut rank = vec![0; order.len()];
        order.iter().zip(0..).for_each(|(&class, position)| rank[class as usize] = position);
        self.indices.iter_mut().for_each(|index| *index = rank[*index as usize]);
        self.classes = order.iter().map(|&class| self.classes[class as usize].clone()).collect();
        self
    }
}

impl<L: Clone + Into<Label>> From<&[L]> for Labels {
    fn from(labels: &[L]) -> Self {
        Self::new(labels.iter().cloned())
    }
}

impl<L: Clone + Into<Label>, const N: usize> From<&[L; N]> for Labels {
    fn from(labels: &[L; N]) -> Self {
        labels.as_slice().into()
    }
}

impl<L: Clone + Into<Label>> From<&Vec<L>> for Labels {
    fn from(labels: &Vec<L>) -> Self {
        labels.as_slice().into()
    }
}

impl From<&Labels> for Labels {
    fn from(labels: &Labels) -> Self {
        labels.clone()
    }
}
