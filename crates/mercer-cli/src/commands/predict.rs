//! `mercer predict`

use std::borrow::Cow;
use std::io::Write;
use std::path::PathBuf;

use anyhow::{Result, bail};
use mercer::Model;
use mercer::internal::{Head, Scheme, Task, Vote};
use mercer_io::libsvm::class_pairs;
use mercer_io::{Format, Reader};

use crate::failure::usage;
use crate::files::check_output;
use crate::input::{Batch, Input, InputArgs, Labelled};
use crate::model::{AskedDecisions, ModelArg, class_names, target_names};
use crate::output;
use crate::reading::choose_columns;
use crate::records::{Cell, Records};
use crate::session::Session;

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    model: ModelArg,
    /// Where to write the predictions [default: standard output]
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Add the decision values
    #[arg(long)]
    scores: bool,
    /// Add the probability of each class
    #[arg(long)]
    probabilities: bool,
    /// Copy columns of the input, such as an identifier; separate several by commas
    #[arg(long, value_name = "COLUMN")]
    keep: Vec<String>,
    #[command(flatten)]
    asked: AskedDecisions,
    #[command(flatten)]
    input: InputArgs,
}

pub(crate) fn run(args: Args, session: &Session) -> Result<()> {
    let model = args.asked.load(&args.model)?;
    if args.probabilities && !model.has_probabilities() {
        let remedy = match model.task() {
            Task::Regress => {
                "it is a regression, so leave out --probabilities, or ask for --interval"
            }
            Task::Embed => "it gives components, so leave out --probabilities",
            _ => "train it with --probabilities, or ask for --scores",
        };
        bail!("{} has no probabilities; {remedy}", args.model.path.display());
    }
    if let Some(path) = &args.output {
        check_output(path, args.input.paths().chain([args.model.path.as_path()]))?;
        output::warn_if_misnamed(path, session.json, session);
    }
    let mut input = Input::open(&model, &args.input, Labelled::No, session)?;
    let layout = Layout::new(&args, &model, input.reader())?;
    // Read before anything is written, so that a file that is wrong from the start gives no output.
    let mut batch = input.next()?;
    output::write(args.output.as_deref(), |out| {
        let mut records = Records::begin(out, &layout.header, session.json)?;
        while let Some(rows) = batch.take() {
            layout.write(&rows, &mut records)?;
            records.flush()?;
            batch = input.next()?;
        }
        Ok(())
    })
}

/// The columns of the output.
struct Layout<'a> {
    model: &'a Model,
    classes: Vec<String>,
    kept: Vec<usize>,
    scores: bool,
    probabilities: bool,
    interval: Option<f64>,
    header: Vec<String>,
}

impl<'a> Layout<'a> {
    fn new(args: &Args, model: &'a Model, reader: &Reader) -> Result<Self> {
        if !args.keep.is_empty() && !reader.format().is_table() {
            return Err(usage(format!(
                "--keep names a column of a table, and {} is not a table",
                reader.name()
            )));
        }
        let kept = choose_columns(reader, &args.keep)?;
        let classes = class_names(model);
        let mut header = if classes.is_empty() {
            function_names(model, "prediction")
        } else {
            vec!["prediction".into()]
        };
        if args.asked.interval.is_some() {
            let ends = function_names(model, "low").into_iter().zip(function_names(model, "high"));
            header.extend(ends.flat_map(<[String; 2]>::from));
        }
        if matches!(reader.format(), Format::Fasta | Format::Fastq) {
            header.push("name".into());
        }
        header.extend(kept.iter().map(|&at| reader.names()[at].clone()));
        if args.scores {
            header.extend(function_names(model, "score"));
        }
        if args.probabilities {
            header.extend(classes.iter().map(|class| format!("probability_{class}")));
        }
        Ok(Self {
            model,
            classes,
            kept,
            scores: args.scores,
            probabilities: args.probabilities,
            interval: args.asked.interval,
            header,
        })
    }

    fn write(&self, batch: &Batch, records: &mut Records<impl Write>) -> Result<()> {
        let values = self.model.decision_values(&batch.samples)?;
        let around = |coverage| self.model.intervals_around(&batch.samples, &values, coverage);
        let (ends, values) = (self.interval.map(around).transpose()?, values.to_vec());
        let mut cells = Vec::new();
        for (row, values) in values.chunks(self.model.intercepts().len()).enumerate() {
            let numbers = values.iter().map(|&value| Cell::Number(value));
            cells.clear();
            match self.classes.as_slice() {
                [] => cells.extend(numbers.clone()),
                classes => cells.push(Cell::Text(
                    classes[self.model.head().decide(values) as usize].as_str().into(),
                )),
            }
            if let Some(ends) = &ends {
                cells.extend((0..ends.columns()).map(|end| Cell::Number(ends.row(row).get(end))));
            }
            cells.extend(batch.names.as_ref().map(|names| Cell::Text(Cow::from(names.row(row)))));
            if let Some(table) = &batch.table {
                let kept = self.kept.iter().map(|&at| table.columns()[at].spelled(row));
                cells.extend(kept.map(|cell| cell.map_or(Cell::Empty, Cell::Text)));
            }
            if self.scores {
                cells.extend(numbers);
            }
            if self.probabilities {
                cells
                    .extend(self.model.head().probabilities(values)?.into_iter().map(Cell::Number));
            }
            records.write(&cells)?;
        }
        Ok(())
    }
}

/// A name for each decision function: `stem` alone, or with what a high value means.
fn function_names(model: &Model, stem: &str) -> Vec<String> {
    let (functions, targets) = (model.intercepts().len(), target_names(model));
    match model.head() {
        Head::Embed(_) if stem == "prediction" => {
            (1..=functions).map(|number| format!("component_{number}")).collect()
        }
        _ if functions == 1 => vec![stem.into()],
        Head::Vote(Vote { classes, scheme: Scheme::OneVsOne, .. }) => {
            let name = |(low, high): (usize, usize)| {
                format!("{stem}_{}_vs_{}", classes[high], classes[low])
            };
            class_pairs(classes.len()).map(name).collect()
        }
        Head::Vote(Vote { classes, .. }) => {
            classes.iter().map(|class| format!("{stem}_{class}")).collect()
        }
        _ if targets.len() == functions => {
            targets.iter().map(|name| format!("{stem}_{name}")).collect()
        }
        _ => (1..=functions).map(|number| format!("{stem}_{number}")).collect(),
    }
}
