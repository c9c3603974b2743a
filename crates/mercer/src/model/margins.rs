//! How far each row lies from the boundary.

use std::fmt;

use super::{Head, Model};
use crate::{Error, Label, Labels, Result, Samples, Target};

/// The margins of some rows under a model. Each list has an entry for each row.
///
/// With more than two classes, a row's margin is its smallest under the decision functions that
/// were trained on its class.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Margins {
    /// y f(x), where y is ±1.
    pub functional: Vec<f64>,
    /// y f(x) / ‖w‖: the distance from the boundary in feature space, negative on the wrong side.
    pub geometric: Vec<f64>,
    /// ξ = max(0, 1 − y f(x))
    pub slack: Vec<f64>,
    /// Where the row lies. An SVM's training rows that are `Outside` are not support vectors.
    pub sides: Vec<Side>,
    /// ‖w‖ for each decision function. It is NaN where an invalid kernel makes ‖w‖² negative, and
    /// with a precomputed kernel unless the rows are the training rows.
    pub weight_norms: Vec<f64>,
}

/// Where a row lies, to within the `tol` of the fit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Side {
    /// Beyond the margin, with no slack.
    Outside,
    /// On the margin.
    On,
    /// Inside the margin, and on the right side of the boundary.
    Inside,
    /// On the wrong side of the boundary.
    Wrong,
}

/// `outside`, `on`, `inside` or `wrong`.
impl fmt::Display for Side {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(["outside", "on", "inside", "wrong"][*self as usize])
    }
}

/// One row's margin under one decision function.
#[derive(Clone, Copy)]
struct Margin {
    function: usize,
    size: f64,
    is_wrong: bool,
}

/// A row's margins, given its number and its decision values.
type MarginsOfRow<'a> = &'a dyn Fn(usize, &[f64]) -> Vec<Margin>;

impl Margins {
    /// The data set's functional margin: the smallest of any row.
    pub fn smallest_functional(&self) -> f64 {
        self.functional.iter().copied().fold(f64::NAN, f64::min)
    }

    /// The data set's geometric margin: the smallest of any row.
    pub fn smallest_geometric(&self) -> f64 {
        self.geometric.iter().copied().fold(f64::NAN, f64::min)
    }

    fn push(&mut self, row: &[Margin], edge: f64, tolerance: f64) {
        let least = row.iter().map(|margin| margin.size).fold(f64::INFINITY, f64::min);
        let distance = |&Margin { function, size, .. }: &Margin| {
            if size == 0.0 { 0.0 } else { size / self.weight_norms[function] }
        };
        self.geometric.push(row.iter().map(distance).fold(f64::NAN, f64::min));
        self.functional.push(least);
        self.slack.push((edge - least).max(0.0));
        self.sides.push(match least - edge {
            beyond if beyond > tolerance => Side::Outside,
            beyond if beyond >= -tolerance => Side::On,
            _ if row.iter().any(|margin| margin.is_wrong) => Side::Wrong,
            _ => Side::Inside,
        });
    }
}

impl Model {
    /// A classifier's margins on the rows `x`, whose classes are `y`.
    pub fn margins(&self, x: impl Into<Samples>, y: impl Into<Labels>) -> Result<Margins> {
        self.margins_for(&x.into(), &Target::Classes(y.into()))
    }

    /// As [`Model::margins`], for any task. A one-class model's functional margin is f(x), and an
    /// ε-SVR's is ε − |y − f(x)|. Both have slack, and are on the wrong side, below 0.
    #[doc(hidden)]
    pub fn margins_for(&self, x: &Samples, y: &Target) -> Result<Margins> {
        let lone = |size: f64| vec![Margin { function: 0, size, is_wrong: size < 0.0 }];
        match (self.head(), y, self.tube()) {
            (Head::Vote(vote), Target::Classes(y), _) => {
                require_one_each(y.indices().len(), x)?;
                let own = positions(y, &vote.classes)?;
                self.measure(x, 1.0, &|row, values| {
                    let signed = |(function, positive): (usize, bool)| {
                        let value = values[function];
                        let size = if positive { value } else { -value };
                        Margin { function, size, is_wrong: (value >= 0.0) != positive }
                    };
                    vote.functions_of(own[row]).into_iter().map(signed).collect()
                })
            }
            (Head::Detect(_), ..) => self.measure(x, 0.0, &|_, values| lone(values[0])),
            (Head::Regress(_), Target::Values(y), Some(epsilon)) if y.columns() == 1 => {
                require_one_each(y.rows(), x)?;
                self.measure(x, 0.0, &|row, values| {
                    lone(epsilon - (y.row(row).get(0) - values[0]).abs())
                })
            }
            (Head::Vote(_), ..) => Err(Error::Data("margins need each row's class".into())),
            (Head::Embed(_), ..) => {
                Err(Error::Unsupported("this model gives components, which have no margins".into()))
            }
            (Head::Regress(_), ..) => Err(Error::Unsupported(
                "a regression model has margins only if it has an ε-tube, and they need a target \
                 for each row"
                    .into(),
            )),
        }
    }

    /// Only a batch of decision values is held at a time. Slack begins at `edge`.
    fn measure(&self, x: &Samples, edge: f64, of_row: MarginsOfRow) -> Result<Margins> {
        let tolerance = self.record().number("tol").unwrap_or(1e-3).clamp(1e-9, 0.1);
        let target = self.preparation().and_then(|preparation| preparation.targets().first());
        let tolerance = tolerance * target.map_or(1.0, |target| target.scale);
        let (functional, geometric, slack, sides) = Default::default();
        let weight_norms = self.norms_given(x)?;
        let mut margins = Margins { functional, geometric, slack, sides, weight_norms };
        self.without_posterior().for_each_batch(x, &mut |batch| {
            for values in batch.chunks(self.intercepts().len()) {
                margins.push(&of_row(margins.sides.len(), values), edge, tolerance);
            }
        })?;
        Ok(margins)
    }
}

fn positions(y: &Labels, classes: &[Label]) -> Result<Vec<usize>> {
    let found: Vec<_> = y.classes().iter().map(|label| label.position_in(classes)).collect();
    let position = |(row, &class): (usize, &u32)| {
        found[class as usize].ok_or_else(|| {
            Error::Data(format!(
                "row {row} (counting from 0) has the class {:?}, which the model was not trained on",
                y.classes()[class as usize].to_string()
            ))
        })
    };
    y.indices().iter().enumerate().map(position).collect()
}

fn require_one_each(targets: usize, x: &Samples) -> Result<()> {
    let problem =
        || format!("there are {targets} targets for {} rows; give one for each", x.rows());
    (targets == x.rows()).then_some(()).ok_or_else(|| Error::Data(problem()))
}
