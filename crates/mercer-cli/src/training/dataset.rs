//! The training data, still raw, from which any rows can be prepared and learned.

use std::borrow::Cow;

use anyhow::Result;
use mercer::internal::{Affine, Findings, Plan, Random, Scaling};
use mercer::{Kernel, Learner, Matrix, Model, Preparation, Samples, Table, Target};

use super::target::Goal;
use crate::Session;
use crate::failure::usage;
use crate::text::counted;

/// Standardising sparser rows would fill their zeros, and let their rarest features shout.
const LEAST_DENSITY_TO_SCALE: f64 = 0.2;

pub(crate) struct Dataset {
    /// The file or files.
    pub(crate) name: String,
    pub(crate) goal: Goal,
    pub(crate) weights: Option<Vec<f64>>,
    /// The user's kernel, or one that suits the columns.
    pub(crate) kernel: Kernel,
    /// Which of the file's rows these are, unless they are all of them.
    pub(super) kept: Option<Vec<u32>>,
    pub(super) rows: Rows,
}

pub(super) enum Rows {
    Table(Table, Plan),
    Indexed { features: Matrix, base: u32, scaling: Scaling },
}

/// Some rows as a learner takes them, scaled by their own spread.
pub(crate) struct Prepared {
    pub(crate) preparation: Preparation,
    pub(crate) samples: Samples,
    /// A regression target is standardised by `preparation.targets()`.
    pub(crate) target: Target,
    pub(crate) weights: Option<Vec<f64>>,
    pub(crate) findings: Findings,
    /// Which of the file's rows each is.
    file_rows: Vec<u32>,
}

impl Dataset {
    pub(crate) fn rows(&self) -> usize {
        match &self.rows {
            Rows::Table(table, _) => table.rows(),
            Rows::Indexed { features, .. } => features.rows(),
        }
    }

    /// Standardises a LIBSVM file as a table would be, unless that would spoil it.
    pub(crate) fn scale_indexed(&mut self, session: &Session) {
        let Rows::Indexed { features, scaling, .. } = &mut self.rows else { return };
        let cells = features.rows() as f64 * features.columns() as f64;
        let stored = features.sparse_parts().map_or(cells, |parts| parts.2.len() as f64);
        if stored < LEAST_DENSITY_TO_SCALE * cells {
            session.notice(
                "most values are 0, as with words or indicators, so the features were not scaled; \
                 --scale standard does it anyway",
            );
        } else if !Scaling::would_spoil(&self.kernel) {
            *scaling = Scaling::Standard;
        }
    }

    /// Learns a preparation from `rows`, or from all rows, and applies it to them.
    pub(crate) fn prepare(&self, rows: Option<&[u32]>) -> Result<Prepared> {
        let weights = self.weights.as_ref().map(|all| match rows {
            Some(rows) => rows.iter().map(|&row| all[row as usize]).collect(),
            None => all.clone(),
        });
        let mut findings = Findings::default();
        let (preparation, samples) = match &self.rows {
            Rows::Table(table, plan) => {
                let table =
                    rows.map_or(Cow::Borrowed(table), |rows| Cow::Owned(table.select(rows)));
                let preparation = plan.learn(&table, weights.as_deref())?;
                let samples = preparation.apply(&table, &mut findings)?;
                (preparation, samples)
            }
            Rows::Indexed { features, base, scaling } => {
                let all = Samples::from(features);
                let raw = rows.map_or(all.clone(), |rows| all.select(rows));
                let preparation = Preparation::of_indexed(raw.numbers(), *base, *scaling);
                let samples = preparation.apply_to_rows(&raw)?;
                (preparation, samples)
            }
        };
        let mut target = rows.map_or_else(|| self.goal.target.clone(), |rows| self.target(rows));
        let mut affines = Vec::new();
        if let Target::Values(values) = &mut target
            && preparation.scaling() != Scaling::None
        {
            (*values, affines) = standardised(values, weights.as_deref())?;
        }
        let chosen = rows.map_or_else(|| (0..self.rows() as u32).collect(), <[u32]>::to_vec);
        let in_file = |row: u32| self.kept.as_ref().map_or(row, |kept| kept[row as usize]);
        Ok(Prepared {
            file_rows: chosen.into_iter().map(in_file).collect(),
            preparation: preparation.with_targets(affines),
            samples,
            target,
            weights,
            findings,
        })
    }

    /// `rows` as another set of rows' `preparation` makes them.
    pub(crate) fn samples(
        &self,
        preparation: &Preparation,
        rows: &[u32],
        findings: &mut Findings,
    ) -> Result<Samples> {
        Ok(match &self.rows {
            Rows::Table(table, _) => preparation.apply(&table.select(rows), findings)?,
            Rows::Indexed { features, .. } => {
                preparation.apply_to_rows(&Samples::from(features).select(rows))?
            }
        })
    }

    /// The target of `rows`, in the file's own units.
    pub(crate) fn target(&self, rows: &[u32]) -> Target {
        match &self.goal.target {
            Target::Classes(labels) => Target::Classes(labels.select(rows)),
            Target::Values(values) => {
                Target::Values(Samples::from(values).select(rows).numbers().clone())
            }
            _ => Target::None,
        }
    }

    /// Rows to train on, and `share` of them to hold out. Each class gives its own share, and
    /// keeps a row to train on.
    pub(crate) fn hold_out(&self, share: f64, seed: u64) -> Result<(Vec<u32>, Vec<u32>)> {
        let class = |row: u32| match &self.goal.target {
            Target::Classes(labels) => labels.indices()[row as usize],
            _ => 0,
        };
        let mut order: Vec<u32> = (0..self.rows() as u32).collect();
        Random::new(seed).shuffle(&mut order);
        order.sort_by_key(|&row| class(row));
        let (mut train, mut test) = (Vec::new(), Vec::new());
        for rows in order.chunk_by(|&a, &b| class(a) == class(b)) {
            let due = (share * (train.len() + test.len() + rows.len()) as f64).round() as usize;
            let (held, kept) = rows.split_at(due.saturating_sub(test.len()).min(rows.len() - 1));
            test.extend(held);
            train.extend(kept);
        }
        if test.is_empty() {
            let rows = counted(self.rows(), "row");
            return Err(usage(format!(
                "--test {share} holds out none of the {rows}; give a larger share"
            )));
        }
        train.sort_unstable();
        test.sort_unstable();
        Ok((train, test))
    }
}

impl Prepared {
    /// The model that `learner` makes of these rows, which takes raw rows.
    pub(crate) fn fit(&self, learner: &Learner) -> Result<Model> {
        let model = learner.fit(&self.samples, &self.target, self.weights.as_deref())?;
        // An explanation names its examples by their rows in the file.
        let mut parts = model.in_raw_units(self.preparation.clone())?.parts().clone();
        parts
            .record
            .support
            .iter_mut()
            .flatten()
            .for_each(|row| *row = self.file_rows[*row as usize]);
        Ok(Model::from_parts(parts)?)
    }
}

fn standardised(targets: &Matrix, weights: Option<&[f64]>) -> Result<(Matrix, Vec<Affine>)> {
    let (mut values, width) = (targets.to_vec(), targets.columns());
    let learn = |column| {
        let column: Vec<f64> = values.iter().skip(column).step_by(width).copied().collect();
        Affine::learn(Scaling::Standard, &column, weights)
    };
    let affines: Vec<_> = (0..width).map(learn).collect();
    values.iter_mut().zip(affines.iter().cycle()).for_each(|(y, affine)| *y = affine.apply(*y));
    Ok((Matrix::dense(targets.rows(), width, values)?, affines))
}
