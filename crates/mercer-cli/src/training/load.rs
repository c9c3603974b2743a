//! Reading the training data.

use anyhow::Result;
use mercer::internal::{KernelSource, MissingSpellings, Task};
use mercer::{ColumnRole, Dataset, DatasetBuilder, Kernel, LearnerKind, Scaling, TableColumn};
use mercer_io::{Data, Format, LibsvmData, ReadOptions, Reader, Sequences};

use super::columns::ColumnArgs;
use crate::failure::usage;
use crate::files::DataFile;
use crate::reading::{ReadArgs, read_all, table_of_records, unusable};
use crate::session::Session;
use crate::text::listed;

#[derive(clap::Args)]
pub(crate) struct DataArgs {
    /// A table (CSV, Excel, Parquet, ...), LIBSVM file, time series or graphs, or LABEL=FILE for
    /// each FASTA file; - reads standard input
    #[arg(value_name = "DATA", required = true, help_heading = None::<&str>, value_parser = DataFile::parser())]
    pub(crate) files: Vec<DataFile>,
    #[command(flatten)]
    pub(crate) columns: ColumnArgs,
    #[command(flatten)]
    pub(crate) reading: ReadArgs,
}

impl DataArgs {
    /// Reads the files, and gives their name with them. `libsvm_scaling` is for a LIBSVM file
    /// without `--scale`.
    pub(crate) fn load(
        &self,
        learner: Option<LearnerKind>,
        kernel: Option<Kernel>,
        libsvm_scaling: Option<Scaling>,
        session: &Session,
    ) -> Result<(String, Dataset)> {
        let needs_target = learner.is_none_or(|learner| learner.tasks().any(Task::needs_target));
        let is_linear = learner.is_some_and(|kind| kind.abouts()[0].kernel == KernelSource::Linear);
        let asked = kernel.clone().or(is_linear.then(Kernel::linear));
        let (name, mut builder) =
            self.read(needs_target, asked.as_ref(), libsvm_scaling, session)?;
        let first_class = (self.files.len() > 1 && needs_target).then(|| self.files[0].class());
        let positive = self.columns.positive.clone().or(first_class);
        builder = positive.into_iter().fold(builder, DatasetBuilder::positive);
        builder = learner.into_iter().fold(builder, DatasetBuilder::learner);
        builder = kernel.into_iter().fold(builder, DatasetBuilder::kernel);
        builder = self.columns.scaling().into_iter().fold(builder, DatasetBuilder::scaling);
        builder = builder.skip_invalid(self.reading.skip_invalid);
        let ReadOptions { missing, not_missing, .. } = self.reading.options();
        let dataset = builder.missing(MissingSpellings { missing, not_missing }).build()?;
        session.notices(dataset.notices());
        dataset.warnings().iter().for_each(|warning| session.warn(warning));
        Ok((name, dataset))
    }

    fn read(
        &self,
        needs_target: bool,
        kernel: Option<&Kernel>,
        libsvm_scaling: Option<Scaling>,
        session: &Session,
    ) -> Result<(String, DatasetBuilder)> {
        let mut options = self.reading.options();
        let is_name = |target: &&String| target.parse::<usize>().is_err();
        options.expected_names = self.columns.target.iter().filter(is_name).cloned().collect();
        options.expects_series = kernel.is_some_and(Kernel::reads_series);
        let mut classes = Vec::new();
        for file in &self.files {
            let mut reader = Reader::open(&file.path, &options)?;
            file.check_format(reader.format(), &self.files)?;
            let chosen = self.columns.choose(&mut reader)?;
            let (data, name) = (read_all(&mut reader, session)?, reader.name().to_owned());
            let is_bare_table = reader.format() == Format::Delimited && !reader.has_header();
            if is_bare_table && file.has_ucr_name() && options.format.is_none() {
                session.warn(format_args!(
                    "{name} is read as a table; if each line is a class and then a time series, \
                     as in the UCR archive, pass --format ucr"
                ));
            }
            match data {
                Data::Table(table) => {
                    let chosen =
                        if needs_target { chosen } else { chosen.apart_from_labels(&table) };
                    return Ok((name, chosen.describe(Dataset::builder(table))));
                }
                Data::Libsvm(LibsvmData { labels, features, zero_based, .. }) => {
                    let builder =
                        Dataset::builder(labels).features(features).zero_based(zero_based);
                    return Ok((
                        name,
                        libsvm_scaling.into_iter().fold(builder, DatasetBuilder::scaling),
                    ));
                }
                Data::Sequences(records) => classes.push((file.class(), name, records)),
                _ => return Err(unusable(&reader)),
            }
        }
        if classes.len() < 2 && needs_target {
            return Err(usage(
                "sequences have no labels, so give one file for each class, as in `mercer train \
                 bound=pos.fa free=neg.fa`, or use --learner one-class",
            ));
        }
        sequences(&classes)
    }
}

/// Makes one table of files that each hold one class: (label, file, records).
fn sequences(classes: &[(String, String, Sequences)]) -> Result<(String, DatasetBuilder)> {
    let rows =
        || classes.iter().flat_map(|(label, _, all)| all.sequences.iter().map(move |s| (label, s)));
    let columns = vec![
        TableColumn::text("class", rows().map(|row| Some(row.0.as_str()))),
        TableColumn::text("sequence", rows().map(|row| Some(row.1))),
    ];
    let name = listed(classes.iter().map(|class| &class.1), 4);
    let builder = Dataset::builder(table_of_records(&name, columns)?);
    Ok((name, builder.target("class").treat_as("sequence", ColumnRole::Text)))
}
