//! A file's true values, in a model's terms.

use std::collections::BTreeMap;

use anyhow::{Result, bail};
use mercer::internal::{Task, Values, Vocabulary, numbers_of};
use mercer::{Label, Labels, Matrix, Model, Table, TableColumn, Target};

use crate::model::class_names;
use crate::session::Session;
use crate::text::{counted, listed};

/// Bounds the memory used if the target column turns out to hold something other than labels.
const MOST_LABELS_REMEMBERED: usize = 1000;

pub(super) struct Truth {
    task: Task,
    functions: usize,
    classes: Vec<String>,
    /// The rows that had no true value.
    pub(super) rows_without_value: usize,
    known_rows: usize,
    /// Labels that the model never saw, and their rows.
    unknown: BTreeMap<String, usize>,
    /// Labels that were matched loosely, and their classes.
    respelled: BTreeMap<String, usize>,
}

impl Truth {
    pub(super) fn new(model: &Model) -> Self {
        Self {
            task: model.task(),
            functions: model.intercepts().len(),
            classes: class_names(model),
            rows_without_value: 0,
            known_rows: 0,
            unknown: BTreeMap::new(),
            respelled: BTreeMap::new(),
        }
    }

    /// The values in `columns` of `table`, and the rows that have them. Unless they are `needed`,
    /// columns of nothing but missing values are as good as absent.
    pub(super) fn read(
        &mut self,
        table: &Table,
        columns: &[&TableColumn],
        needed: bool,
    ) -> Result<(Target, Vec<u32>)> {
        let all = 0..table.rows() as u32;
        let rows: Vec<u32> =
            all.clone().filter(|&row| columns.iter().all(|c| !c.is_gap(row as usize))).collect();
        if rows.is_empty() && !needed {
            return Ok((Target::None, all.collect()));
        }
        self.rows_without_value += table.rows() - rows.len();
        if self.task == Task::Embed {
            // The model has no classes, so the labels are the file's own. They colour a picture.
            return Ok((Target::Classes(columns[0].select(&rows).to_labels()), rows));
        }
        if self.task != Task::Regress {
            return Ok((Target::Classes(self.labels(&columns[0].select(&rows))?), rows));
        }
        if columns.len() != self.functions {
            bail!(
                "the model predicts {} targets, and {} has true values for {}",
                self.functions,
                table.source(),
                columns.len()
            );
        }
        let values = columns.iter().map(|column| numbers_of(table, column, false));
        let values = values.collect::<mercer::Result<Vec<_>>>()?;
        let by_row =
            rows.iter().flat_map(|&row| values.iter().map(move |column| column[row as usize]));
        Ok((Target::Values(Matrix::dense(rows.len(), columns.len(), by_row.collect())?), rows))
    }

    fn labels(&mut self, column: &TableColumn) -> Result<Labels> {
        let text = column.to_text();
        let Values::Text { distinct, codes } = text.values() else {
            unreachable!("it was made text")
        };
        let mut counts = vec![0; distinct.rows()];
        codes.iter().for_each(|&code| counts[code as usize] += 1);
        let known = Vocabulary::new(self.classes.iter().map(String::as_str));
        let mut class_of = Vec::new();
        for (label, count) in distinct.iter().zip(counts) {
            let class = known.find(label);
            let same_number =
                |class: &str| label.parse::<f64>().is_ok_and(|n| class.parse() == Ok(n));
            match class {
                Some(class) => {
                    self.known_rows += count;
                    let name = &self.classes[class];
                    if name != label
                        && !same_number(name)
                        && self.respelled.len() < MOST_LABELS_REMEMBERED
                    {
                        self.respelled.insert(label.into(), class);
                    }
                }
                None if self.unknown.len() < MOST_LABELS_REMEMBERED
                    || self.unknown.contains_key(label) =>
                {
                    *self.unknown.entry(label.into()).or_default() += count;
                }
                None => {}
            }
            class_of.push(class.unwrap_or(self.classes.len()) as u32);
        }
        let names = self.classes.iter().map(String::as_str).chain(["(unknown)"]).map(Label::from);
        Ok(Labels::from_indices(
            names.collect(),
            codes.iter().map(|&code| class_of[code as usize]).collect(),
        )?)
    }

    /// Names the labels that were not the model's own. If they are `needed`, some must be known.
    pub(super) fn report(&self, session: &Session, needed: bool) -> Result<()> {
        let respelled = self
            .respelled
            .iter()
            .map(|(label, &class)| format!("{label:?} as {:?}", self.classes[class]));
        if !self.respelled.is_empty() {
            session.notice(format_args!("read the label {}", listed(respelled, 8)));
        }
        // A one-class model has no labels to know.
        if self.unknown.is_empty() || self.task == Task::Detect {
            return Ok(());
        }
        let unknown = self
            .unknown
            .iter()
            .map(|(label, &rows)| format!("{label:?} ({})", counted(rows, "row")));
        let (unknown, known) =
            (listed(unknown, 8), listed(self.classes.iter().map(|class| format!("{class:?}")), 8));
        if self.known_rows == 0 && needed {
            bail!(
                "the model never saw any of the labels {unknown}; its classes are {known}; check \
                 --target, or spell the labels as the training file did"
            );
        }
        session.warn(format_args!(
            "the model never saw the label {unknown}, so it cannot get those rows right; its classes are {known}"
        ));
        Ok(())
    }
}
