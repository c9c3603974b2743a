//! Rows for a trained model, read a batch at a time and prepared as its training rows were.

mod columns;
mod truth;

use std::path::Path;

use anyhow::{Result, bail};
use mercer::internal::{self, Findings, ShortStrings, SkippedRows, Task};
use mercer::{Model, Samples, Strings, Table, TableColumn, Target};
use mercer_io::{Data, LibsvmData, ReadOptions, Reader};

use crate::failure::usage;
use crate::files::DataFile;
use crate::interrupt;
use crate::reading::{ReadArgs, read_all, unusable};
use crate::session::Session;
use crate::text::counted;
use columns::Columns;
use truth::Truth;

const MOST_ROWS_IN_A_BATCH: usize = 1 << 14;
const MOST_VALUES_IN_A_BATCH: usize = 1 << 22;

/// The data that a command gives to a model.
#[derive(clap::Args)]
pub(crate) struct InputArgs {
    /// A table (CSV, Excel, Parquet, ...), LIBSVM file, time series, graphs or FASTA (LABEL=FILE
    /// gives its class); - reads standard input
    #[arg(value_name = "DATA", required = true, id = "data", value_parser = DataFile::parser())]
    pub(crate) files: Vec<DataFile>,
    /// The column with the true values [default: the one that the model was trained on]
    #[arg(long, short, value_name = "COLUMN")]
    pub(crate) target: Option<String>,
    #[command(flatten)]
    pub(crate) reading: ReadArgs,
}

impl InputArgs {
    pub(crate) fn paths(&self) -> impl Iterator<Item = &Path> {
        self.files.iter().map(|file| file.path.as_path())
    }
}

/// Whether a command needs the true values.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Labelled {
    /// It does not read them.
    No,
    /// It takes them if the file has them.
    IfPresent,
    /// A file without them is an error, unless the model is one-class.
    Yes,
}

/// Some rows of the input.
pub(crate) struct Batch {
    /// Prepared.
    pub(crate) samples: Samples,
    /// `Target::None` if not asked for or not there. Otherwise rows without a true value have been
    /// left out. Classes are the model's in its order, and then one more for all unknown labels.
    pub(crate) truth: Target,
    /// Where each row is in the input, from 0, counting the rows that were left out.
    pub(crate) rows: Vec<usize>,
    /// The names of sequences.
    pub(crate) names: Option<Strings>,
    /// The table as it was read.
    pub(crate) table: Option<Table>,
}

impl Batch {
    /// Where the input's row `number`, from 1, is in this batch.
    pub(crate) fn find_row(&self, number: u32) -> Result<usize> {
        self.rows.binary_search(&(number as usize - 1)).map_err(|at| match self.rows.get(at) {
            Some(_) => usage(format!("--row {number} was left out as invalid; choose another")),
            None => {
                let rows = counted(self.rows.last().map_or(0, |last| last + 1), "row");
                usage(format!("--row is {number}, but the data has only {rows}"))
            }
        })
    }

    /// Leaves out the rows whose label `model` never saw. A one-class model keeps its rows and
    /// loses the labels.
    pub(crate) fn without_unknown_labels(self, model: &Model) -> Self {
        let Target::Classes(labels) = &self.truth else { return self };
        let is_known =
            |&row: &u32| (labels.indices()[row as usize] as usize) < labels.classes().len() - 1;
        let kept: Vec<u32> = (0..self.rows.len() as u32).filter(is_known).collect();
        if kept.len() == self.rows.len() || model.task() == Task::Embed {
            return self;
        }
        if model.task() == Task::Detect {
            return Self { truth: Target::None, ..self };
        }
        Self {
            samples: self.samples.select(&kept),
            truth: Target::Classes(labels.select(&kept)),
            rows: selected(&self.rows, &kept),
            names: self
                .names
                .map(|all| Strings::new(kept.iter().map(|&row| all.row(row as usize)))),
            table: None,
        }
    }
}

pub(crate) struct Input<'a> {
    model: &'a Model,
    args: &'a InputArgs,
    session: &'a Session,
    labelled: Labelled,
    /// The file that is open, its place in `args.files`, and its columns if it is a table.
    reader: Reader,
    file: usize,
    columns: Option<Columns>,
    /// The rows so far, and those of them that were not skipped as invalid.
    rows_read: usize,
    valid_rows: usize,
    findings: Findings,
    short_strings: ShortStrings,
    skipped: SkippedRows,
    truth: Truth,
}

impl<'a> Input<'a> {
    pub(crate) fn open(
        model: &'a Model,
        args: &'a InputArgs,
        labelled: Labelled,
        session: &'a Session,
    ) -> Result<Self> {
        let (reader, columns) = open_file(model, args, 0, labelled, session)?;
        let (findings, truth) = (Findings::default(), Truth::new(model));
        Ok(Self {
            model,
            args,
            session,
            labelled,
            reader,
            file: 0,
            columns,
            rows_read: 0,
            valid_rows: 0,
            findings,
            short_strings: ShortStrings::default(),
            skipped: SkippedRows::default(),
            truth,
        })
    }

    /// The file that is being read.
    pub(crate) fn reader(&self) -> &Reader {
        &self.reader
    }

    /// The next rows, or `None` at the end, when the user is told what was found on the way.
    pub(crate) fn next(&mut self) -> Result<Option<Batch>> {
        let size =
            (MOST_VALUES_IN_A_BATCH / self.model.intercepts().len()).clamp(1, MOST_ROWS_IN_A_BATCH);
        loop {
            interrupt::check()?;
            let data = self.reader.next_batch(size)?;
            self.session.notices(self.reader.take_notices());
            match data {
                Some(data) => return self.batch(data).map(Some),
                None if self.open_next_file()? => {}
                None => return self.finish().map(|()| None),
            }
        }
    }

    /// All the rows at once.
    pub(crate) fn read_all(mut self) -> Result<Batch> {
        let data = read_all(&mut self.reader, self.session)?;
        let Data::Sequences(first) = data else {
            let batch = self.batch(data)?;
            return self.finish().map(|()| batch);
        };
        let mut files = vec![first];
        while self.open_next_file()? {
            if let Data::Sequences(records) = read_all(&mut self.reader, self.session)? {
                files.push(records);
            }
        }
        let classes: Vec<_> = self.args.files.iter().map(DataFile::class).collect();
        let labels = files
            .iter()
            .zip(&classes)
            .flat_map(|(file, class)| file.names.iter().map(move |_| class.as_str()));
        let batch = self.sequences(
            Strings::new(files.iter().flat_map(|file| file.names.iter())),
            Strings::new(files.iter().flat_map(|file| file.sequences.iter())),
            labels,
        )?;
        self.finish().map(|()| batch)
    }

    fn open_next_file(&mut self) -> Result<bool> {
        if self.file + 1 == self.args.files.len() {
            return Ok(false);
        }
        self.file += 1;
        (self.reader, self.columns) =
            open_file(self.model, self.args, self.file, self.labelled, self.session)?;
        Ok(true)
    }

    /// The positions of the next `count` rows.
    fn next_positions(&mut self, count: usize) -> Vec<usize> {
        self.rows_read += count;
        (self.rows_read - count..self.rows_read).collect()
    }

    fn batch(&mut self, data: Data) -> Result<Batch> {
        match data {
            Data::Table(mut table) => {
                let (kernel, skip) = (self.model.kernel(), self.args.reading.skip_invalid);
                let is_first = self.rows_read == 0;
                let mut rows = self.next_positions(table.rows());
                let columns = self.columns.as_ref().expect("a table's columns were matched");
                let mut samples = columns.samples(&table, &mut self.findings)?;
                if let Some(kept) = self.skipped.sift(kernel, (&table, &samples), skip)? {
                    (table, samples) = (table.select(&kept), samples.select(&kept));
                    rows = selected(&rows, &kept);
                }
                if is_first && self.labelled == Labelled::No {
                    columns.warn_of_cut_texts(&table, self.session);
                }
                let targets = columns.true_values(&table);
                let mut batch = self.with_truth(samples, rows, &table, &targets)?;
                batch.table = Some(table);
                Ok(batch)
            }
            Data::Libsvm(LibsvmData { features, labels, .. }) => {
                let rows = self.next_positions(features.rows());
                let samples = self.model.prepared(features)?;
                self.with_truth(samples, rows, &labels, &[&labels.columns()[0]])
            }
            Data::Sequences(records) => {
                let class = self.args.files[self.file].class();
                let labels = std::iter::repeat_n(class.as_str(), records.names.rows());
                self.sequences(records.names, records.sequences, labels)
            }
            _ => Err(unusable(&self.reader)),
        }
    }

    fn sequences<'l>(
        &mut self,
        names: Strings,
        sequences: Strings,
        labels: impl Iterator<Item = &'l str>,
    ) -> Result<Batch> {
        let has_labels = self.args.files.len() > 1 || self.args.files[0].label.is_some();
        if !has_labels && self.needs_truth() {
            let name = self.reader.name();
            bail!("sequences have no labels; say which class {name} holds, as in LABEL={name}");
        }
        let labels = Table::new(vec![TableColumn::text("class", labels.map(Some))])?;
        let targets: &[_] = if has_labels { &[&labels.columns()[0]] } else { &[] };
        let rows = self.next_positions(names.rows());
        let batch = self.with_truth(self.model.prepared(sequences)?, rows, &labels, targets)?;
        Ok(Batch { names: Some(names), ..batch })
    }

    fn needs_truth(&self) -> bool {
        self.labelled == Labelled::Yes && self.model.task().needs_target()
    }

    fn with_truth(
        &mut self,
        mut samples: Samples,
        mut rows: Vec<usize>,
        table: &Table,
        targets: &[&TableColumn],
    ) -> Result<Batch> {
        let mut truth = Target::None;
        self.valid_rows += samples.rows();
        self.short_strings.include(self.model.kernel(), &samples)?;
        if self.labelled != Labelled::No && !targets.is_empty() {
            let kept;
            (truth, kept) = self.truth.read(table, targets, self.needs_truth())?;
            if kept.len() < samples.rows() {
                samples = samples.select(&kept);
                rows = selected(&rows, &kept);
            }
        }
        Ok(Batch { samples, truth, rows, names: None, table: None })
    }

    fn finish(&mut self) -> Result<()> {
        let notices = [self.findings.notices(), self.short_strings.notices()].concat();
        self.session.notices(notices.into_iter().chain(self.skipped.notice()));
        if self.needs_truth() && self.valid_rows == self.truth.rows_without_value {
            bail!("{} has no rows with a true value to compare with", self.reader.name());
        }
        if self.truth.rows_without_value > 0 {
            let rows = counted(self.truth.rows_without_value, "row");
            self.session.notice(format_args!("left out {rows} without a true value"));
        }
        self.truth.report(self.session, self.needs_truth())
    }
}

fn selected(positions: &[usize], kept: &[u32]) -> Vec<usize> {
    kept.iter().map(|&row| positions[row as usize]).collect()
}

fn open_file(
    model: &Model,
    args: &InputArgs,
    file: usize,
    labelled: Labelled,
    session: &Session,
) -> Result<(Reader, Option<Columns>)> {
    let file = &args.files[file];
    let mut reader = Reader::open(&file.path, &read_options(model, &args.reading))?;
    file.check_format(reader.format(), &args.files)?;
    if reader.format().is_table() {
        let columns = Columns::find(model, &mut reader, args.target.as_deref(), labelled, session)?;
        return Ok((reader, Some(columns)));
    }
    match model.preparation().map(mercer::Preparation::input) {
        Some(internal::Input::Indexed(indexed)) => reader.align(indexed.base == 0, indexed.width),
        // Rust and Python fit a matrix, which says nothing of where a file's indices start.
        _ if model.support().is_some() => {}
        _ => reader.align(false, 0),
    }
    Ok((reader, None))
}

fn read_options(model: &Model, flags: &ReadArgs) -> ReadOptions {
    let mut options = flags.options();
    options.placeholder_labels = true;
    options.expects_series = model.kernel().reads_series();
    let fields = model.support_vectors().fields().into_iter().flat_map(|fields| fields.iter());
    options.expected_names = fields.map(|field| field.name.clone()).collect();
    if let Some(spellings) = model.preparation().map(mercer::Preparation::missing) {
        options.missing.extend_from_slice(&spellings.missing);
        options.not_missing.extend_from_slice(&spellings.not_missing);
    }
    options
}
