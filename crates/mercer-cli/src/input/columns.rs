//! Matching a table's columns with a model's.

use std::collections::HashSet;

use anyhow::{Result, bail};
use mercer::internal::{Findings, Origin, Reading, Step, Task, Values, Vocabulary, choose_column};
use mercer::{ColumnType, Model, Preparation, Samples, Table, TableColumn};
use mercer_io::Reader;

use super::Labelled;
use crate::session::Session;
use crate::text::listed;

pub(super) struct Columns {
    preparation: Preparation,
    /// The table's columns that the preparation gets to see, unless that is all of them.
    shown: Option<Vec<usize>>,
    /// Where the true values are, if anywhere.
    pub(super) targets: Vec<usize>,
    /// The model's classes, if the target was found by its position alone.
    expected_labels: Vec<String>,
}

impl Columns {
    /// Matches the columns of `reader`, and tells it their types.
    pub(super) fn find(
        model: &Model,
        reader: &mut Reader,
        target: Option<&str>,
        labelled: Labelled,
        session: &Session,
    ) -> Result<Self> {
        let (preparation, header) = (model.table_preparation()?, header(reader)?);
        let basis = model.support_vectors();
        let trained_on = preparation.target_columns();
        let mut given =
            target.map(|name| choose_column(reader.names(), name, reader.name())).transpose()?;
        let by_name = header.has_header() && preparation.has_header();
        let inputs = match preparation.columns() {
            [] => basis.numbers().columns(),
            columns => columns.len(),
        };
        // Without names a stored index is no column, except as release 0.1.0 read it.
        let skips_index = !by_name && preparation.reading() != Reading::Guessed;
        let is_index = |at: usize| reader.declared()[at].is_index;
        let data: Vec<_> =
            (0..reader.names().len()).filter(|&at| !(skips_index && is_index(at))).collect();
        if given.is_none() && trained_on.is_empty() && !by_name && data.len() == inputs + 1 {
            let name = header.columns()[data[inputs]].name();
            session.notice(format_args!(
                "the last column, {name:?}, is used as the target; --target names another"
            ));
            given = Some(data[inputs]);
        }
        // By position, a target may lie elsewhere than it did in training.
        let others: Vec<_> = data.into_iter().filter(|&at| by_name || Some(at) != given).collect();
        let others = (others.len() < reader.names().len()).then_some(others);
        let mut columns = Self {
            preparation,
            shown: others,
            targets: given.into_iter().collect(),
            expected_labels: Vec::new(),
        };

        let places = columns.places(&header)?;
        if given.is_none() {
            let matched: HashSet<_> = places.iter().flatten().collect();
            let unmatched: Vec<_> = (0..reader.names().len())
                .filter(|&at| !matched.contains(&at) && !is_index(at))
                .collect();
            columns.targets = match trained_on.iter().map(|&at| places[at]).collect() {
                Some(found) if !trained_on.is_empty() => found,
                _ if trained_on.is_empty() && by_name && unmatched.len() == 1 => unmatched,
                _ => Vec::new(),
            };
        }
        if given.is_none() && !by_name {
            columns.expected_labels = model.classes().iter().map(ToString::to_string).collect();
        }
        let task = model.task();
        if columns.targets.is_empty() && labelled == Labelled::Yes && task.needs_target() {
            let known = trained_on
                .iter()
                .map(|&at| format!(" {:?}", columns.preparation.columns()[at].name));
            bail!(
                "{} has no column{} with the true values; add it, or name it with --target",
                reader.name(),
                listed(known, 5)
            );
        }
        columns.set_types(reader, &places, labelled != Labelled::No && task == Task::Regress);
        columns.name_categories(reader, &places, model);
        Ok(columns)
    }

    /// The columns that hold the true values, read as they were for training.
    pub(super) fn true_values<'t>(&self, table: &'t Table) -> Vec<&'t TableColumn> {
        let columns = self.targets.iter().map(|&at| &table.columns()[at]);
        columns.map(|column| self.preparation.as_in_training(column)).collect()
    }

    pub(super) fn samples(&self, table: &Table, findings: &mut Findings) -> Result<Samples> {
        self.check_order(table)?;
        Ok(match &self.shown {
            Some(shown) => self.preparation.apply(&table.select_columns(shown), findings)?,
            None => self.preparation.apply(table, findings)?,
        })
    }

    /// Refuses a file without a header whose labels are in another column than they were in
    /// training.
    fn check_order(&self, table: &Table) -> Result<()> {
        let (&[target], labels @ [_, ..]) = (&self.targets[..], &self.expected_labels[..]) else {
            return Ok(());
        };
        let values = |at: usize| match table.columns()[at].values() {
            Values::Text { distinct, .. } => Some(distinct),
            _ => None,
        };
        let is_label = |cell: &str| labels.iter().any(|label| label == cell);
        if !values(target).is_some_and(|v| v.rows() > labels.len() && !v.iter().any(is_label)) {
            return Ok(());
        }
        let holds_labels =
            |&at: &usize| values(at).is_some_and(|v| v.rows() > 0 && v.iter().all(is_label));
        let Some(found) = (0..table.columns().len()).find(holds_labels) else { return Ok(()) };
        let (source, found, target) = (table.source(), found + 1, target + 1);
        bail!(
            "the labels of {source} seem to be in column {found}, and in training they were in \
             column {target}; say which it is, as in --target {found}"
        )
    }

    /// Warns if a file of one text on each line seems to have been split at a comma, so that the
    /// start of each text was taken for a label.
    pub(super) fn warn_of_cut_texts(&self, table: &Table, session: &Session) {
        let (&[target], [_, _], labels @ [_, ..]) =
            (&self.targets[..], table.columns(), &self.expected_labels[..])
        else {
            return;
        };
        let Values::Text { distinct, .. } = table.columns()[target].values() else { return };
        let known = Vocabulary::new(labels.iter().map(String::as_str));
        let has_text = self.preparation.columns().iter().any(|column| column.step == Step::Text);
        if has_text && distinct.rows() > 0 && distinct.iter().all(|c| known.find(c).is_none()) {
            session.warn(format_args!(
                "{} is read as two columns, and column {}, which starts {:?}, is ignored as \
                 the labels; if each line is one text, pass --separator none",
                table.source(),
                target + 1,
                distinct.row(0).chars().take(30).collect::<String>()
            ));
        }
    }

    /// For each column of the preparation, its position in the file.
    fn places(&self, header: &Table) -> Result<Vec<Option<usize>>> {
        let all: Vec<_> = (0..header.columns().len()).collect();
        let shown = self.shown.as_ref().unwrap_or(&all);
        let places =
            self.preparation.locate(&header.select_columns(shown), &mut Findings::default())?;
        Ok(places.into_iter().map(|place| Some(shown[place?])).collect())
    }

    /// A category or class that the model knows, such as `NA`, is a value in any kind of file.
    fn name_categories(&self, reader: &mut Reader, places: &[Option<usize>], model: &Model) {
        let classes: Vec<_> = model.classes().iter().map(ToString::to_string).collect();
        self.targets.iter().for_each(|&at| reader.expect_values(at, &classes));
        for (column, place) in self.preparation.columns().iter().zip(places) {
            if let (Step::Category(levels), Some(at)) = (&column.step, *place) {
                reader.expect_values(at, levels);
            }
        }
    }

    fn set_types(&self, reader: &mut Reader, places: &[Option<usize>], numeric_target: bool) {
        // A model of a LIBSVM file lists no columns, and takes only numbers.
        let rest = if places.is_empty() { ColumnType::Number } else { ColumnType::Text };
        let mut types = vec![rest; reader.names().len()];
        for (kind, _) in types.iter_mut().zip(reader.declared()).filter(|(_, d)| d.is_index) {
            *kind = ColumnType::Text;
        }
        for &at in &self.targets {
            types[at] = if numeric_target { ColumnType::Number } else { ColumnType::Text };
        }
        for (column, place) in self.preparation.columns().iter().zip(places) {
            if let (Step::Number { is_date, .. }, Some(at)) = (&column.step, *place) {
                types[at] = if *is_date { ColumnType::Date } else { ColumnType::Number };
            }
        }
        types.into_iter().enumerate().for_each(|(at, kind)| reader.set_type(at, kind));
    }
}

/// The reader's columns, with no rows.
fn header(reader: &Reader) -> Result<Table> {
    let columns = reader.names().iter().map(|name| TableColumn::numbers(name, Vec::new()));
    let (source, has_header) = (reader.name().into(), reader.has_header());
    let origin = Origin { source, unit: "line", lines: Vec::new(), has_header };
    Ok(Table::with_origin(columns.collect(), origin)?)
}
