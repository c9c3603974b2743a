//! `mercer plot`

mod search;

use std::path::PathBuf;

use anyhow::Result;
use mercer::Model;
use mercer::internal::Task;
use mercer_plot::{Picture, Subject};

use crate::Session;
use crate::failure::usage;
use crate::files::check_output;
use crate::input::{
    AskedThreshold, Batch, Input, InputArgs, Labelled, ModelArg, class_names, two_classes,
};

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    model: ModelArg,
    /// Where to write the picture: FILE.svg or FILE.png
    #[arg(long, short, value_name = "FILE")]
    output: PathBuf,
    /// What to draw
    #[arg(long, default_value = "boundary")]
    kind: Kind,
    /// The one or two columns on the axes [default: those that matter most]
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    columns: Vec<String>,
    /// The two classes to tell apart, where the picture shows one decision function; or those to
    /// draw a curve for
    #[arg(long, value_name = "A,B", allow_hyphen_values = true)]
    classes: Option<String>,
    /// The row to explain, counted from 1
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u32).range(1..))]
    row: u32,
    #[command(flatten)]
    threshold: AskedThreshold,
    #[command(flatten)]
    input: InputArgs,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Kind {
    /// Regions, margins and support vectors; for regression, the fitted function
    Boundary,
    /// The rows in the quadratic feature space, with the separating plane
    Lift,
    /// How far the rows lie from the boundary
    Margins,
    /// Predictions against the truth
    Confusion,
    /// The matrix of kernel values
    Gram,
    /// Cross-validated scores on a grid around the model's own settings
    Search,
    /// The columns, words or letters that decide one row
    Explanation,
    /// How much each column or word moves the predictions
    Importance,
    /// How the prediction follows one column
    Dependence,
    /// Recall against the false positive rate, at every threshold
    Roc,
    /// Precision against recall, at every threshold
    PrecisionRecall,
    /// Probabilities against how often they come true
    Calibration,
    /// The rows along two components of a pca model, which is that model's default
    Components,
}

pub(crate) fn run(args: Args, session: &Session) -> Result<()> {
    Picture::is_png(&args.output).map_err(|error| usage(error.to_string()))?;
    check_output(&args.output, args.input.paths().chain([args.model.path.as_path()]))?;
    let model = args.threshold.load(&args.model)?;
    let classes = args.classes(&model)?;
    let read = |labelled| -> Result<Batch> {
        let batch = Input::open(&model, &args.input, labelled, session)?.read_all()?;
        Ok(batch.without_unknown_labels(&model))
    };
    let rows = |labelled| -> Result<Subject> {
        let batch = read(labelled)?;
        Ok(Subject::new(&model, &batch.samples, &batch.truth)?.seed(session.seed))
    };
    let subject = |labelled| -> Result<Subject> {
        Ok(rows(labelled)?.columns(&args.columns)?.classes(&classes)?)
    };
    let components = || -> Result<Picture> {
        let Batch { samples, truth, .. } = read(Labelled::IfPresent)?;
        Ok(mercer_plot::components(&model, &samples, &truth, &args.columns, session.seed)?)
    };
    let picture = match args.kind {
        Kind::Components => components()?,
        Kind::Boundary if model.task() == Task::Embed => components()?,
        Kind::Boundary => mercer_plot::boundary(&subject(Labelled::IfPresent)?)?,
        Kind::Lift => mercer_plot::lift(&subject(Labelled::IfPresent)?)?,
        Kind::Margins => mercer_plot::margins(&subject(Labelled::Yes)?)?,
        Kind::Confusion => mercer_plot::confusion(&subject(Labelled::Yes)?)?,
        Kind::Gram => mercer_plot::gram(&subject(Labelled::IfPresent)?)?,
        Kind::Search => search::around(&model, read(Labelled::Yes)?, session)?,
        Kind::Explanation => {
            let row = args.row as usize - 1;
            mercer_plot::explanation(&subject(Labelled::No)?, row, session.options(false))?
        }
        Kind::Importance => {
            mercer_plot::importance(&subject(Labelled::No)?, session.options(false))?
        }
        Kind::Dependence => {
            mercer_plot::dependence(&rows(Labelled::No)?.classes(&classes)?, &args.columns)?
        }
        Kind::Roc => mercer_plot::roc(&rows(Labelled::Yes)?, &classes)?,
        Kind::PrecisionRecall => mercer_plot::precision_recall(&rows(Labelled::Yes)?, &classes)?,
        Kind::Calibration => mercer_plot::calibration(&rows(Labelled::Yes)?, &classes)?,
    };
    Ok(picture.save(&args.output)?)
}

impl Args {
    /// The classes that `--classes` names: two, or any number for a picture of curves.
    fn classes(&self, model: &Model) -> Result<Vec<String>> {
        let Some(list) = &self.classes else { return Ok(Vec::new()) };
        let has_curves = matches!(self.kind, Kind::Roc | Kind::PrecisionRecall | Kind::Calibration);
        match two_classes(list, model) {
            Err(_) if has_curves && class_names(model).contains(list) => Ok(vec![list.clone()]),
            Err(_) if has_curves => Ok(list.split(',').map(String::from).collect()),
            pair => Ok(pair?.into()),
        }
    }
}
