//! Reading the training data.

use anyhow::{Result, bail};
use mercer::internal::{GapSpellings, Origin, Recipe, Role, Scaling};
use mercer::{Kernel, LearnerKind, Table, TableColumn};
use mercer_io::{Data, LibsvmData, ReadOptions, Reader, Sequences};

use super::columns::{Chosen, ColumnArgs};
use super::dataset::{Dataset, Rows};
use super::target::{Goal, is_label_of};
use crate::Session;
use crate::failure::usage;
use crate::files::{DataFile, ReadArgs, unusable};
use crate::text::{counted, listed};

#[derive(clap::Args)]
pub(crate) struct DataArgs {
    /// A table, a LIBSVM file, LABEL=FILE for each FASTA file, or - for standard input
    #[arg(value_name = "DATA", required = true, help_heading = None::<&str>, value_parser = DataFile::parser())]
    pub(crate) files: Vec<DataFile>,
    #[command(flatten)]
    columns: ColumnArgs,
    #[command(flatten)]
    pub(crate) reading: ReadArgs,
}

/// What the user has chosen, where they have.
struct Wishes<'a> {
    learner: Option<LearnerKind>,
    kernel: Option<&'a Kernel>,
    scaling: Option<Scaling>,
    gaps: GapSpellings,
    session: &'a Session,
}

impl DataArgs {
    /// Reads the files, and chooses whichever of `learner` and `kernel` is left open.
    pub(crate) fn load(
        &self,
        learner: Option<LearnerKind>,
        kernel: Option<&Kernel>,
        session: &Session,
    ) -> Result<Dataset> {
        let ReadOptions { missing, not_missing, .. } = self.reading.options();
        let gaps = GapSpellings { missing, not_missing };
        let wishes = Wishes { learner, kernel, scaling: self.columns.scaling(), gaps, session };
        let mut dataset = self.read(&wishes)?;
        let first_class = (self.files.len() > 1).then(|| self.files[0].class());
        let first_class = first_class.filter(|_| learner != Some(LearnerKind::OneClass));
        if let Some(positive) = self.columns.positive.as_ref().or(first_class.as_ref()) {
            dataset.goal.set_positive(positive)?;
        }
        dataset.goal.warn_of_lookalikes(session);
        Ok(dataset)
    }

    pub(crate) fn names_a_scaling(&self) -> bool {
        self.columns.scaling().is_some()
    }

    fn read(&self, wishes: &Wishes) -> Result<Dataset> {
        let mut options = self.reading.options();
        let is_name = |target: &&String| target.parse::<usize>().is_err();
        options.expected_names = self.columns.target.iter().filter(is_name).cloned().collect();
        let mut classes = Vec::new();
        for file in &self.files {
            let mut reader = Reader::open(&file.path, &options)?;
            file.check_format(reader.format(), &self.files)?;
            let chosen = self.columns.choose(&mut reader)?;
            let data = reader.read_all()?;
            reader.take_notices().iter().for_each(|notice| wishes.session.notice(notice));
            match data {
                Data::Table(table) => return wishes.table(table, chosen),
                Data::Libsvm(data) => return wishes.libsvm(data),
                Data::Sequences(records) => {
                    classes.push((file.class(), reader.name().into(), records))
                }
                _ => return Err(unusable(&reader)),
            }
        }
        wishes.sequences(&classes)
    }
}

impl Wishes<'_> {
    fn is_one_class(&self) -> bool {
        self.learner == Some(LearnerKind::OneClass)
    }

    fn table(&self, mut table: Table, mut chosen: Chosen) -> Result<Dataset> {
        if chosen.targets.is_empty() && !self.is_one_class() {
            self.choose_target(&table, &mut chosen)?;
        }
        let kept = self.rows_with_a_target(&table, &chosen.targets)?;
        if let Some(rows) = &kept {
            table = table.select(rows);
        }
        let role = chosen.targets.first().and_then(|&at| chosen.type_of(at));
        let goal = Goal::new(&table, &chosen.targets, role, self.learner)?;
        let weights = chosen.weights.map(|at| weights(&table, &table.columns()[at])).transpose()?;
        let recipe = Recipe {
            roles: chosen.roles(),
            scaling: self.scaling,
            kernel: self.kernel.cloned(),
            gaps: self.gaps.clone(),
        };
        let plan = recipe.plan(&table)?;
        plan.notices.iter().for_each(|notice| self.session.notice(notice));
        let (name, kernel) = (table.source().into(), plan.kernel.clone());
        Ok(Dataset { name, goal, weights, kernel, kept, rows: Rows::Table(table, plan) })
    }

    /// Takes the last column that the flags leave free, unless that is the text beside a label.
    fn choose_target(&self, table: &Table, chosen: &mut Chosen) -> Result<()> {
        let column = |at: usize| &table.columns()[at];
        let is_free = |&at: &usize| {
            !chosen.dropped.contains(&at)
                && chosen.weights != Some(at)
                && !column(at).declared().is_index
        };
        let free: Vec<_> = (0..table.columns().len()).filter(is_free).collect();
        let target = match free[..] {
            [label, text]
                if matches!(chosen.type_of(text), None | Some(Role::Text))
                    && is_label_of(column(label), column(text)) =>
            {
                self.session.notice(format_args!(
                    "the last column holds text or sequences, so the target is {:?}; --target \
                     names another",
                    column(label).name()
                ));
                // So few or so short, the texts might otherwise pass for categories.
                chosen.types.extend(self.kernel.is_none().then_some((text, Role::Text)));
                label
            }
            [_, .., last] => last,
            _ => bail!(
                "{} has only {}, and training needs a target and another; check --separator and \
                 --drop",
                table.source(),
                counted(free.len(), "column")
            ),
        };
        chosen.targets.push(target);
        Ok(())
    }

    /// The rows to keep, unless that is all of them.
    fn rows_with_a_target(&self, table: &Table, targets: &[usize]) -> Result<Option<Vec<u32>>> {
        let lacks = |row: u32| targets.iter().any(|&at| table.columns()[at].is_gap(row as usize));
        let (lost, kept): (Vec<u32>, Vec<u32>) = (0..table.rows() as u32).partition(|&r| lacks(r));
        if lost.is_empty() || self.is_one_class() {
            return Ok(None);
        }
        if kept.is_empty() {
            let names =
                listed(targets.iter().map(|&at| format!("{:?}", table.columns()[at].name())), 5);
            bail!(
                "no row of {} has a value for {names}; name the target with --target",
                table.source()
            );
        }
        self.session.notice(format_args!(
            "left out {} without a target, the first at {}",
            counted(lost.len(), "row"),
            table.locate(lost[0] as usize)
        ));
        Ok(Some(kept))
    }

    fn libsvm(&self, data: LibsvmData) -> Result<Dataset> {
        let LibsvmData { mut labels, mut features, zero_based, .. } = data;
        let kept = self.rows_with_a_target(&labels, &[0])?;
        if let Some(rows) = &kept {
            labels = labels.select(rows);
            features = mercer::Samples::from(features).select(rows).numbers().clone();
        }
        let scaling = self.scaling.unwrap_or(Scaling::None);
        Ok(Dataset {
            name: labels.source().into(),
            goal: Goal::new(&labels, &[0], None, self.learner)?,
            weights: None,
            kernel: self.kernel.cloned().unwrap_or_default(),
            kept,
            rows: Rows::Indexed { features, base: u32::from(!zero_based), scaling },
        })
    }

    /// Makes a table of files that each hold one class: (label, file, records).
    fn sequences(&self, classes: &[(String, String, Sequences)]) -> Result<Dataset> {
        if classes.len() < 2 && !self.is_one_class() {
            return Err(usage(
                "sequences carry no labels, so give one file for each class, as in `mercer train \
                 bound=pos.fa free=neg.fa`, or use --learner one-class",
            ));
        }
        let rows = || {
            classes.iter().flat_map(|(label, _, all)| all.sequences.iter().map(move |s| (label, s)))
        };
        let columns = vec![
            TableColumn::text("class", rows().map(|row| Some(row.0.as_str()))),
            TableColumn::text("sequence", rows().map(|row| Some(row.1))),
        ];
        let source = listed(classes.iter().map(|class| &class.1), 4);
        let lines = (1..=rows().count() as u64).collect();
        let origin = Origin { source, unit: "record", lines, has_header: true };
        let chosen = Chosen { targets: vec![0], types: vec![(1, Role::Text)], ..Chosen::default() };
        self.table(Table::with_origin(columns, origin)?, chosen)
    }
}

fn weights(table: &Table, column: &TableColumn) -> Result<Vec<f64>> {
    let weights = mercer::internal::numbers_of(table, column, false)?;
    if let Some(row) = weights.iter().position(|weight| weight.is_nan() || *weight < 0.0) {
        bail!(
            "{}, column {:?}: the weight is {}; give a number, 0 or more",
            table.locate(row),
            column.name(),
            column.spelled(row).unwrap_or("missing".into())
        );
    }
    Ok(weights.into_owned())
}
