//! `mercer plot`

mod search;

use std::path::PathBuf;

use anyhow::Result;
use mercer::internal::Task;
use mercer_plot::{Picture, Subject};

use crate::Session;
use crate::failure::usage;
use crate::files::check_output;
use crate::input::{Batch, Input, InputArgs, Labelled, ModelArg, two_classes};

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
    /// The one or two columns on the axes [default: those that show the model best]
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    columns: Vec<String>,
    /// The two classes to tell apart, where the picture shows one decision function
    #[arg(long, value_name = "A,B", allow_hyphen_values = true)]
    classes: Option<String>,
    /// The row to explain, counted from 1
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u32).range(1..))]
    row: u32,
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
    /// The columns or letters that decide one row
    Explanation,
    /// The rows along two components of a pca model, which is that model's default
    Components,
}

pub(crate) fn run(args: Args, session: &Session) -> Result<()> {
    Picture::is_png(&args.output).map_err(|error| usage(error.to_string()))?;
    check_output(&args.output, args.input.paths().chain([args.model.path.as_path()]))?;
    let model = args.model.load()?;
    let pair = args.classes.as_ref().map(|pair| two_classes(pair, &model)).transpose()?;
    let classes = pair.map(Vec::from).unwrap_or_default();
    let read = |labelled| -> Result<Batch> {
        let batch = Input::open(&model, &args.input, labelled, session)?.read_all()?;
        Ok(batch.without_unknown_labels(&model))
    };
    let subject = |labelled| -> Result<Subject> {
        let batch = read(labelled)?;
        let subject = Subject::new(&model, &batch.samples, &batch.truth)?;
        Ok(subject.columns(&args.columns)?.classes(&classes)?.seed(session.seed))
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
    };
    Ok(picture.save(&args.output)?)
}
