//! `mercer inspect`

use std::path::PathBuf;

use anyhow::Result;
use mercer::internal::Sort;
use mercer::internal::Task;
use mercer::{Error, Kernel, Margins, Model, Side, Target};
use serde_json::{Value, json};

use crate::files::check_output;
use crate::input::{Batch, Input, InputArgs, Labelled};
use crate::model::{ModelArg, class_names};
use crate::output;
use crate::records::{Cell, Records};
use crate::report::model_json;
use crate::report::summary::Summary;
use crate::session::Session;
use crate::text::{aligned, grouped, listed, rounded};

const WEIGHTS_SHOWN: usize = 12;

#[derive(clap::Args)]
#[command(mut_arg("data", |data| data.required(false)))]
pub(crate) struct Args {
    #[command(flatten)]
    model: ModelArg,
    /// Write each row's margin to this file as CSV; - prints only that CSV
    #[arg(long, short, value_name = "FILE", requires = "data")]
    output: Option<PathBuf>,
    #[command(flatten)]
    input: InputArgs,
}

pub(crate) fn run(args: Args, session: &Session) -> Result<()> {
    let model = args.model.load()?;
    let mut report = Report::new(&model, session)?;
    if args.input.files.is_empty() {
        return report.print(None, session);
    }
    if let Some(path) = &args.output {
        check_output(path, args.input.paths().chain([args.model.path.as_path()]))?;
        output::warn_if_misnamed(path, false, session);
    }
    let batch = Input::open(&model, &args.input, Labelled::Yes, session)?.read_all()?;
    let rows = Rows::new(&model, batch.without_unknown_labels(&model))?;
    report.json["rows"] = rows.batch.rows.len().into();
    report.add_margins(rows.margins.as_ref(), model.task() == Task::Regress);
    let Some(path) = args.output.as_deref() else { return report.print(Some(&rows), session) };
    output::write(Some(path), |out| {
        let header = rows.header();
        let mut records = Records::begin(out, &header, false)?;
        Ok((0..rows.batch.rows.len()).try_for_each(|row| records.write(&rows.cells(row)))?)
    })?;
    if path.as_os_str() == "-" { Ok(()) } else { report.print(None, session) }
}

/// The same facts for a person and for a program.
struct Report {
    summary: Summary,
    json: Value,
}

impl Report {
    fn new(model: &Model, session: &Session) -> Result<Self> {
        let mut report = Self { summary: Summary::default(), json: model_json::of(model) };
        report.summary.add_model(model, None);
        model.notices().iter().for_each(|notice| report.summary.add("warning", notice));
        report.json["intercepts"] = model.intercepts().into();
        // A person is shown the weights of one function only, and those of many can be large.
        if *model.kernel() == Kernel::linear() && (session.json || model.intercepts().len() == 1) {
            report.add_weights(model)?;
        }
        Ok(report)
    }

    /// w, by column name and in the scaled units.
    fn add_weights(&mut self, model: &Model) -> Result<()> {
        let weights = model.weights()?;
        let named = |function| {
            let mut entries = Vec::new();
            weights
                .row(function)
                .for_each(|column, weight| entries.push((model.column_name(column), weight)));
            entries
        };
        let object = |function| named(function).into_iter().collect::<Value>();
        self.json["weights"] = (0..weights.rows()).map(object).collect();
        if let [intercept] = model.intercepts() {
            let mut entries = named(0);
            entries.sort_falling(|each| each.1.abs());
            let terms =
                entries.iter().map(|(name, weight)| format!("{name} {}", rounded(*weight, 4)));
            self.summary.add("w", listed(terms, WEIGHTS_SHOWN));
            self.summary.add("b", rounded(*intercept, 4));
        }
        Ok(())
    }

    fn add_margins(&mut self, margins: Option<&Margins>, has_tube: bool) {
        let Some(margins) = margins else { return };
        let (functional, geometric) = (margins.smallest_functional(), margins.smallest_geometric());
        let slack: f64 = margins.slack.iter().sum();
        let [outside, on, inside, wrong] = [Side::Outside, Side::On, Side::Inside, Side::Wrong]
            .map(|side| margins.sides.iter().filter(|&&found| found == side).count());
        self.json["weight_norms"] = margins.weight_norms.as_slice().into();
        self.json["margin"] =
            json!({ "functional": functional, "geometric": geometric, "slack": slack });
        self.json["sides"] =
            json!({ "outside": outside, "on": on, "inside": inside, "wrong": wrong });

        let [functional, geometric, slack] = [functional, geometric, slack].map(|v| rounded(v, 4));
        let [outside, on, inside, wrong, beyond] =
            [outside, on, inside, wrong, inside + wrong].map(grouped);
        self.summary
            .add("‖w‖", listed(margins.weight_norms.iter().map(|&norm| rounded(norm, 4)), 6));
        self.summary.add(
            "margin",
            format!("geometric {geometric}, functional {functional}, total slack {slack}"),
        );
        let sides = match has_tube {
            true => format!("{outside} within the tube, {on} on its edge, {beyond} beyond it"),
            false => format!(
                "{outside} outside the margin, {on} on it, {inside} inside it, {wrong} on the \
                 wrong side"
            ),
        };
        self.summary.add("rows", sides);
    }

    fn print(mut self, rows: Option<&Rows>, session: &Session) -> Result<()> {
        let Some(rows) = rows else {
            return if session.json {
                output::print_json(&self.json)
            } else {
                output::print(self.summary)
            };
        };
        let (header, all) = (rows.header(), 0..rows.batch.rows.len());
        if session.json {
            let object = |row| {
                header
                    .iter()
                    .cloned()
                    .zip(rows.cells(row).iter().map(Cell::json))
                    .collect::<Value>()
            };
            self.json["by_row"] = all.map(object).collect();
            return output::print_json(&self.json);
        }
        let brief = |cell| match cell {
            Cell::Text(text) => String::from(text),
            Cell::Number(value) => format!("{value:.4}"),
            Cell::Count(count) => count.to_string(),
            Cell::Empty => String::new(),
        };
        let lines = all.map(|row| rows.cells(row).into_iter().map(brief).collect());
        let table: Vec<_> = [header.clone()].into_iter().chain(lines).collect();
        output::print(format_args!("{}\n{}", self.summary, aligned(&table, 0)))
    }
}

/// What the model makes of each row.
struct Rows {
    batch: Batch,
    classes: Vec<String>,
    predicted_classes: Vec<u32>,
    predicted_values: Vec<f64>,
    /// A regression model has none unless it has a tube.
    margins: Option<Margins>,
}

impl Rows {
    fn new(model: &Model, batch: Batch) -> Result<Self> {
        let is_regression = model.task() == Task::Regress;
        let margins = match model.margins_for(&batch.samples, &batch.truth) {
            Err(Error::Unsupported(_)) if is_regression => None,
            other => Some(other?),
        };
        let (predicted_classes, predicted_values) = match is_regression {
            true => (Vec::new(), model.predict_values(&batch.samples)?),
            false => (model.predict_indices(&batch.samples)?, Vec::new()),
        };
        Ok(Self {
            batch,
            classes: class_names(model),
            predicted_classes,
            predicted_values,
            margins,
        })
    }

    fn header(&self) -> Vec<String> {
        let mut names = vec!["row".to_string()];
        names.extend(self.batch.names.as_ref().map(|_| "name".into()));
        match &self.batch.truth {
            Target::Values(values) if values.columns() > 1 => {
                names.extend(
                    (1..=values.columns())
                        .flat_map(|n| [format!("truth_{n}"), format!("prediction_{n}")]),
                );
            }
            Target::None => names.push("prediction".into()),
            _ => names.extend(["truth", "prediction"].map(String::from)),
        }
        if self.margins.is_some() {
            names.extend(["functional", "geometric", "slack", "side"].map(String::from));
        }
        names
    }

    fn cells(&self, row: usize) -> Vec<Cell<'_>> {
        let class = |class: u32| Cell::Text(self.classes[class as usize].as_str().into());
        let mut cells = vec![Cell::Count(self.batch.rows[row] + 1)];
        cells.extend(self.batch.names.as_ref().map(|names| Cell::Text(names.row(row).into())));
        match &self.batch.truth {
            Target::Classes(labels) => cells.push(class(labels.indices()[row])),
            Target::Values(values) => values.row(row).for_each(|target, truth| {
                cells.extend(
                    [truth, self.predicted_values[row * values.columns() + target]]
                        .map(Cell::Number),
                );
            }),
            _ => {}
        }
        cells.extend(self.predicted_classes.get(row).copied().map(class));
        if let Some(margins) = &self.margins {
            cells.extend(
                [margins.functional[row], margins.geometric[row], margins.slack[row]]
                    .map(Cell::Number),
            );
            cells.push(Cell::Text(margins.sides[row].to_string().into()));
        }
        cells
    }
}
