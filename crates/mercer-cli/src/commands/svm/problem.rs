//! A training file and its settings, put to mercer's learners in LIBSVM's terms.

use std::collections::HashMap;

use anyhow::{Result, anyhow, bail};
use mercer::internal::{ClassicKernel, Parameter, Parameters, Parts, learner, reserve};
use mercer::{Labels, LearnerKind, Matrix, Model, Samples, Target};

use super::Rows;
use super::settings::Settings;
use crate::session::Session;

pub(super) struct Problem<'a> {
    pub(super) settings: &'a Settings,
    pub(super) kernel: ClassicKernel,
    pub(super) labels: Vec<f64>,
    pub(super) samples: Samples,
}

pub(super) enum Fitted {
    /// Its `support` counts the rows of the file, and it takes rows as the file has them.
    Model(Model),
    /// The rows had one class.
    OneLabel(i32),
}

impl<'a> Problem<'a> {
    pub(super) fn new(
        rows: Rows,
        name: &str,
        settings: &'a Settings,
        session: &Session,
    ) -> Result<Self> {
        let largest_index = rows.features.columns() - 1;
        let kernel = settings.kernel(largest_index);
        for (row, line) in rows.lines.iter().enumerate() {
            let (serial, label) = (rows.features.row(row).get(0), rows.labels[row]);
            let names_a_column =
                (1.0..=largest_index as f64).contains(&serial) && serial.fract() == 0.0;
            if kernel == ClassicKernel::Precomputed && !names_a_column {
                bail!(
                    "{name}, line {line}: with -t 4 a row must begin with 0:N, where N is the \
                     index, from 1 to {largest_index}, that holds the kernel values against it"
                );
            }
            if settings.classifies() && f64::from(label as i32) != label.trunc() {
                bail!("{name}, line {line}: the label {label} is too large for a LIBSVM model");
            }
        }
        if settings.classifies() {
            if let Some(row) = rows.labels.iter().position(|label| label.fract() != 0.0) {
                session.warn(format_args!(
                    "{name}, line {}: a class is a whole number, so {} counts as {}; for \
                     regression use -s 3",
                    rows.lines[row], rows.labels[row], rows.labels[row] as i32
                ));
            }
            for (class, _) in &settings.weights {
                if !rows.labels.iter().any(|&label| label as i32 == *class) {
                    session.warn(format_args!("-w{class} names a label that no row has"));
                }
            }
        }
        Ok(Self { settings, kernel, labels: rows.labels, samples: rows.features.into() })
    }

    pub(super) fn all_rows(&self) -> Vec<u32> {
        (0..self.labels.len() as u32).collect()
    }

    pub(super) fn class_of(&self, row: u32) -> i32 {
        self.labels[row as usize] as i32
    }

    /// The classes in order of first appearance, but ±1 always as 1, −1; each with its rows.
    pub(super) fn by_class(&self, rows: &[u32]) -> Vec<(i32, Vec<u32>)> {
        let (mut places, mut classes) = (HashMap::new(), Vec::new());
        for &row in rows {
            let place = *places.entry(self.class_of(row)).or_insert_with(|| {
                classes.push((self.class_of(row), Vec::new()));
                classes.len() - 1
            });
            classes[place].1.push(row);
        }
        if let [(-1, _), (1, _)] = classes[..] {
            classes.reverse();
        }
        classes
    }

    pub(super) fn fit(&self, rows: &[u32]) -> Result<Fitted> {
        let settings = self.settings;
        let (target, weights) = if settings.classifies() {
            let classes: Vec<i32> = self.by_class(rows).iter().map(|class| class.0).collect();
            if let [only] = classes[..] {
                return Ok(Fitted::OneLabel(only));
            }
            let places: HashMap<i32, u32> = classes.iter().copied().zip(0..).collect();
            let indices = rows.iter().map(|&row| places[&self.class_of(row)]).collect();
            let labels =
                Labels::from_indices(classes.into_iter().map(Into::into).collect(), indices)?;
            let weights = || rows.iter().map(|&row| settings.weight(self.class_of(row))).collect();
            (Target::Classes(labels), (!settings.weights.is_empty()).then(weights))
        } else if settings.regresses() {
            let values = rows.iter().map(|&row| self.labels[row as usize]).collect();
            (Target::Values(Matrix::dense(rows.len(), 1, values)?), None::<Vec<f64>>)
        } else {
            (Target::None, None)
        };
        let x = match self.kernel {
            ClassicKernel::Precomputed => self.square(rows)?.into(),
            _ if rows.len() == self.labels.len() && rows.is_sorted() => self.samples.clone(),
            _ => self.samples.select(rows),
        };
        let options = settings.options.clone();
        let model = learner(
            settings.learner,
            self.kernel.into(),
            &self.parameters(),
            settings.classifies(),
            options,
        )
        .and_then(|learner| learner.fit(x, &target, weights.as_deref()))
        .map_err(|error| match error {
            // These would be reported under the names of mercer's own flags.
            mercer::Error::Parameter { .. } => anyhow!("{error}"),
            other => other.into(),
        })?;

        let mut parts = Parts::clone(model.parts());
        let support: Vec<u32> =
            parts.record.support.iter().flatten().map(|&at| rows[at as usize]).collect();
        if self.kernel == ClassicKernel::Precomputed {
            let (offsets, ones) = ((0..=support.len()).collect(), vec![1.0; support.len()]);
            let columns = support.iter().map(|&row| self.serial(row) as u32).collect();
            parts.expansion.basis =
                Matrix::sparse(self.samples.numbers().columns(), offsets, columns, ones)?.into();
        }
        parts.record.support = Some(support);
        Ok(Fitted::Model(Model::from_parts(parts)?))
    }

    fn parameters(&self) -> Parameters {
        let settings = self.settings;
        let (c, nu) = (("C", settings.c), ("nu", settings.nu));
        let numbers = match settings.learner {
            LearnerKind::Svc => vec![c],
            LearnerKind::Svr => vec![c, ("epsilon", settings.epsilon)],
            LearnerKind::NuSvr => vec![c, nu],
            _ => vec![nu],
        };
        let numbers = numbers.into_iter().chain([("tol", settings.tol)]);
        let mut parameters: Parameters =
            numbers.map(|(name, value)| (name.into(), Parameter::Number(value))).collect();
        if settings.probability {
            parameters.insert("probability".into(), Parameter::Flag(true));
        }
        parameters
    }

    /// With a precomputed kernel, the index that holds the values against `row`.
    fn serial(&self, row: u32) -> usize {
        self.samples.numbers().row(row as usize).get(0) as usize
    }

    /// The precomputed kernel values among `rows`.
    fn square(&self, rows: &[u32]) -> Result<Matrix> {
        reserve(8.0 * (rows.len() as f64).powi(2), "the precomputed kernel", "use fewer rows")?;
        let serials: Vec<usize> = rows.iter().map(|&row| self.serial(row)).collect();
        let values = rows.iter().flat_map(|&row| {
            let row = self.samples.numbers().row(row as usize);
            serials.iter().map(move |&serial| row.get(serial))
        });
        Ok(Matrix::dense(rows.len(), rows.len(), values.collect())?)
    }
}
