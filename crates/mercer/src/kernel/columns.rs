//! Choosing some of the user's columns, for `on(...)`.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::{Kernel, Node};
use crate::data::{Entries, Field, Place};
use crate::sorting::sort_entries;
use crate::words::quoted;
use crate::{Error, Matrix, Result, Samples};

/// A column of the user's data.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Column {
    /// By position, counted from 0.
    Position(usize),
    /// By name.
    Name(String),
}

impl From<usize> for Column {
    fn from(position: usize) -> Self {
        Self::Position(position)
    }
}

impl From<&str> for Column {
    fn from(name: &str) -> Self {
        Self::Name(name.into())
    }
}

impl From<String> for Column {
    fn from(name: String) -> Self {
        Self::Name(name)
    }
}

impl Column {
    fn find(&self, samples: &Samples, by_name: &HashMap<&str, &Field>) -> Result<Field> {
        let width = samples.numbers().columns();
        let count = samples.fields().map_or(width + samples.blocks().len(), |fields| fields.len());
        match (self, samples.fields()) {
            (&Self::Position(at), _) if at >= count => Err(Error::Kernel(format!(
                "on(...) asks for column {} (counting from 1), and there are only {count}",
                at.saturating_add(1)
            ))),
            (&Self::Position(at), Some(fields)) => Ok(fields[at].clone()),
            (&Self::Position(at), None) => Ok(Field {
                name: format!("x{}", at + 1),
                place: at.checked_sub(width).map_or(Place::Numbers(at..at + 1), Place::Block),
            }),
            (Self::Name(name), None) => Err(Error::Kernel(format!(
                "on(...) asks for the column {name:?}, and the columns have no names; give \
                 positions instead"
            ))),
            (Self::Name(name), Some(fields)) => {
                by_name.get(name.as_str()).copied().cloned().ok_or_else(|| {
                    Error::Kernel(format!(
                        "on(...) asks for the column {name:?}, which is not there; the columns \
                         are {}",
                        quoted(fields.iter().map(|field| &field.name))
                    ))
                })
            }
        }
    }
}

impl Kernel {
    /// This kernel for rows like `samples` that have lost the user's columns, so that each `on(...)`
    /// counts among the numbers and then the blocks.
    #[doc(hidden)]
    pub fn on_prepared_columns(mut self, samples: &Samples) -> Result<Self> {
        match &mut self.0 {
            Node::On(inner, columns) => {
                let chosen = Projection::new(columns, samples)?;
                **inner =
                    inner.as_ref().clone().on_prepared_columns(&chosen.apply(samples, &[]))?;
                let blocks = chosen.blocks.iter().map(|at| samples.numbers().columns() + at);
                let positions = chosen.numbers.iter().map(|&j| j as usize).chain(blocks);
                *columns = positions.map(Column::Position).collect();
            }
            // The kernel inside sees plain numbers already.
            Node::Transformed(..) => {}
            _ => {
                for child in self.children_mut() {
                    *child = child.clone().on_prepared_columns(samples)?;
                }
            }
        }
        Ok(self)
    }
}

/// Where some of the user's columns lie. It is found on the training rows, so that later rows
/// need no names.
#[derive(Clone, Debug)]
pub(crate) struct Projection {
    /// The matrix column that each chosen column comes from.
    pub(crate) numbers: Vec<u32>,
    /// The block that each other chosen column comes from.
    pub(crate) blocks: Vec<usize>,
    fields: Arc<[Field]>,
}

impl Projection {
    pub(crate) fn new(columns: &[Column], samples: &Samples) -> Result<Self> {
        let (mut numbers, mut blocks, mut fields) = (Vec::new(), Vec::new(), Vec::new());
        let mut seen = HashSet::new();
        // In reverse, so that the first of two columns with one name is found.
        let named = samples.named_columns().iter().rev();
        let by_name = named.map(|field| (field.name.as_str(), field)).collect();
        for column in columns {
            let Field { name, place } = column.find(samples, &by_name)?;
            let (first, place) = match place {
                Place::Numbers(span) if span.is_empty() => {
                    // A constant column is left out, and takes nothing from the others.
                    fields.push(Field { name, place: Place::Numbers(0..0) });
                    continue;
                }
                Place::Numbers(span) => {
                    let start = numbers.len();
                    numbers.extend(span.start as u32..span.end as u32);
                    ((0, span.start), Place::Numbers(start..numbers.len()))
                }
                Place::Block(index) => {
                    blocks.push(index);
                    ((1, index), Place::Block(blocks.len() - 1))
                }
            };
            if !seen.insert(first) {
                return Err(Error::Kernel(format!("on(...) names the column {name:?} twice")));
            }
            fields.push(Field { name, place });
        }
        if numbers.is_empty() && blocks.is_empty() {
            let names = quoted(fields.iter().map(|field| &field.name));
            return Err(Error::Kernel(format!(
                "on(...) asks only for {names}, which the model does not learn from; choose a \
                 column that is neither the target nor left out"
            )));
        }
        Ok(Self { numbers, blocks, fields: fields.into() })
    }

    /// The chosen columns of the given rows.
    pub(crate) fn apply(&self, samples: &Samples, rows: &[u32]) -> Samples {
        let blocks =
            self.blocks.iter().map(|&index| samples.blocks()[index].select(rows)).collect();
        Samples::from_blocks(self.numbers_of(samples.numbers(), rows), blocks)
            .and_then(|chosen| chosen.with_fields(Arc::clone(&self.fields)))
            .expect("the fields were laid out with the columns")
    }

    fn numbers_of(&self, x: &Matrix, rows: &[u32]) -> Matrix {
        let (width, chosen) = (self.numbers.len(), rows.iter().map(|&row| x.row(row as usize)));
        if !x.is_sparse() {
            let mut values = Vec::with_capacity(rows.len() * width);
            for row in chosen {
                match row.0 {
                    Entries::Dense(all) => values
                        .extend(self.numbers.iter().map(|&j| *all.get(j as usize).unwrap_or(&0.0))),
                    _ => values.extend(self.numbers.iter().map(|&j| row.get(j as usize))),
                }
            }
            return Matrix::from_finite(rows.len(), width, values);
        }
        let mut moves: Vec<(u32, u32)> = self.numbers.iter().copied().zip(0..).collect();
        moves.sort_unstable();
        let moved = |(from, value)| {
            let at = moves.binary_search_by_key(&from, |step| step.0).ok()?;
            Some((moves[at].1, value))
        };
        let entries = chosen.map(|row| {
            let mut entries: Vec<_> = row.non_zeros().into_iter().filter_map(moved).collect();
            sort_entries(&mut entries);
            entries
        });
        Matrix::from_entries(width, entries)
    }
}
