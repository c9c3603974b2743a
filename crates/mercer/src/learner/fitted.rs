//! What a learner returns, and how that becomes a model.

use super::Training;
use crate::context::Context;
use crate::model::{Expansion, Head, Intervals, Learned, Parts, Record, Task};
use crate::solver::gaussian_process::Process;
use crate::sorting::sort_entries;
use crate::{Matrix, Model, Report, Result, Target};

/// A function of the training rows: some of them, each with its coefficient.
pub(super) type Terms = Vec<(u32, f64)>;

/// The functions that a learner found. The rest of the record comes from its description.
#[derive(Clone)]
pub(super) struct Fitted {
    pub(super) expansion: Expansion,
    pub(super) head: Head,
    pub(super) processes: Vec<Process>,
    pub(super) report: Report,
    /// Which training row each row of the basis is, if they are training rows.
    pub(super) support: Option<Vec<u32>>,
    /// The iterations spent on each function, if they are counted apart.
    pub(super) iterations: Vec<u64>,
    /// Warnings for the user.
    pub(super) notices: Vec<String>,
    pub(super) learned: Option<Learned>,
    pub(super) intervals: Option<Intervals>,
}

impl Fitted {
    pub(super) fn new(expansion: Expansion, head: Head, report: Report) -> Self {
        Self {
            expansion,
            head,
            processes: Vec::new(),
            report,
            support: None,
            iterations: Vec::new(),
            notices: Vec::new(),
            learned: None,
            intervals: None,
        }
    }

    /// Functions of the training rows. The basis holds the rows that have a coefficient in any.
    pub(super) fn of_rows(
        data: &Training,
        (functions, intercepts): (Vec<Terms>, Vec<f64>),
        head: Head,
        report: Report,
    ) -> Self {
        let mut position = vec![None; data.samples.rows()];
        for &(row, _) in functions.iter().flatten().filter(|term| term.1 != 0.0) {
            position[row as usize] = Some(0);
        }
        let mut support = Vec::new();
        for (row, slot) in (0..).zip(&mut position).filter(|(_, slot)| slot.is_some()) {
            *slot = Some(support.len() as u32);
            support.push(row);
        }
        let by_position = functions.into_iter().map(|mut terms| {
            terms.retain(|term| term.1 != 0.0);
            sort_entries(&mut terms);
            terms.into_iter().filter_map(|(row, beta)| Some((position[row as usize]?, beta)))
        });
        let coefficients = Matrix::from_entries(support.len(), by_position);
        let basis = data.basis(&support);
        let expansion = Expansion::new(data.kernel.clone(), basis, coefficients, intercepts);
        Self { support: Some(support), ..Self::new(expansion, head, report) }
    }

    /// See [`Record::support_targets`].
    fn support_targets(&self, target: &Target) -> Option<Vec<f64>> {
        let (rows, classes) = (self.support.as_ref()?, self.head.classes());
        match (target, self.head.task()) {
            (Target::Values(values), Task::Regress) => Some(values.select(rows).to_vec()),
            (Target::Classes(labels), Task::Classify) => {
                let has_all = labels.classes() == classes;
                let position = |&row: &u32| match labels.indices()[row as usize] as usize {
                    class if has_all => Some(class as f64),
                    class => classes
                        .iter()
                        .position(|c| *c == labels.classes()[class])
                        .map(|at| at as f64),
                };
                rows.iter().map(position).collect()
            }
            _ => None,
        }
    }

    pub(super) fn into_model(self, data: &Training, context: &Context) -> Result<Model> {
        let mut record = Record::new(data.settings.about.kind);
        record.support_targets = self.support_targets(data.target);
        record.parameters = data.settings.recorded(&data.class_factors);
        record.report = Report { seconds: context.seconds(), ..self.report };
        record.notices = [&data.notices[..], &self.notices].concat();
        (record.support, record.iterations) = (self.support, self.iterations);
        record.learned = self.learned;
        let plain = Parts::of(self.expansion, self.head, record);
        Model::from_parts(Parts { intervals: self.intervals, processes: self.processes, ..plain })
    }
}
