//! `mercer plot`

mod search;

use std::path::PathBuf;

use anyhow::Result;
use mercer::Model;
use mercer::internal::Task;
use mercer_plot::{Choice, Picture, Subject};

use crate::failure::usage;
use crate::files::check_output;
use crate::input::{Batch, Input, InputArgs, Labelled};
use crate::model::{AskedThreshold, ModelArg, class_names, two_classes};
use crate::session::Session;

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
    /// The two classes whose decision function is shown, or the classes to draw a curve for
    #[arg(long, value_name = "A,B", allow_hyphen_values = true)]
    classes: Option<String>,
    /// With --kind explanation: the row to explain, counted from 1
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u32).range(1..))]
    row: u32,
    #[command(flatten)]
    threshold: AskedThreshold,
    #[command(flatten)]
    input: InputArgs,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Kind {
    /// The decision boundary, margins and support vectors; for regression, the fitted function
    Boundary,
    /// The rows in the quadratic feature space, with the separating plane
    Lift,
    /// A histogram of distances from the boundary; for regression, of errors
    Margins,
    /// The confusion matrix; for regression, predicted against true values
    Confusion,
    /// The kernel matrix
    Gram,
    /// Cross-validated scores on a grid around the model's own parameters
    Search,
    /// What each column, word or letter contributes to one row's prediction
    Explanation,
    /// How much each column or word moves the predictions
    Importance,
    /// The partial dependence of the prediction on one column
    Dependence,
    /// The ROC curve: recall against the false positive rate
    Roc,
    /// Precision against recall, at every threshold
    PrecisionRecall,
    /// Predicted probabilities against observed frequencies
    Calibration,
    /// The rows along two components; the default for a pca model
    Components,
}

pub(crate) fn run(args: Args, session: &Session) -> Result<()> {
    Picture::is_png(&args.output).map_err(|error| usage(error.to_string()))?;
    check_output(&args.output, args.input.paths().chain([args.model.path.as_path()]))?;
    let model = args.threshold.load(&args.model)?;
    let classes = args.classes(&model)?;
    let kind = match args.kind {
        Kind::Boundary if model.task() == Task::Embed => Kind::Components,
        kind => kind,
    };
    let input = Input::open(&model, &args.input, kind.labelled(), session)?;
    let batch = input.read_all()?.without_unknown_labels(&model);
    let (Batch { samples, truth, .. }, options) = (&batch, session.options(false));
    let columns = Vec::from_iter(args.columns.iter().cloned().map(Choice::Text));
    let rows = || Subject::new(&model, samples, truth).map(|rows| rows.seed(session.seed));
    let subject = || rows()?.columns(&columns)?.classes(&classes);
    let picture = match kind {
        Kind::Boundary => mercer_plot::boundary(&subject()?)?,
        Kind::Lift => mercer_plot::lift(&subject()?)?,
        Kind::Margins => mercer_plot::margins(&subject()?)?,
        Kind::Confusion => mercer_plot::confusion(&subject()?)?,
        Kind::Gram => mercer_plot::gram(&subject()?)?,
        Kind::Search => search::around(&model, &batch, session)?,
        Kind::Explanation => {
            let subject = subject()?.row_positions(batch.rows.clone());
            mercer_plot::explanation(&subject, batch.find_row(args.row)?, options)?
        }
        Kind::Importance => mercer_plot::importance(&subject()?, options)?,
        Kind::Dependence => mercer_plot::dependence(&rows()?.classes(&classes)?, &columns)?,
        Kind::Roc => mercer_plot::roc(&rows()?, &classes)?,
        Kind::PrecisionRecall => mercer_plot::precision_recall(&rows()?, &classes)?,
        Kind::Calibration => mercer_plot::calibration(&rows()?, &classes)?,
        Kind::Components => {
            mercer_plot::components(&model, samples, truth, None, &columns, 1, session.seed)?
        }
    };
    Ok(picture.save(&args.output)?)
}

impl Kind {
    fn labelled(self) -> Labelled {
        match self {
            Self::Explanation | Self::Importance | Self::Dependence => Labelled::No,
            Self::Boundary | Self::Lift | Self::Gram | Self::Components => Labelled::IfPresent,
            Self::Margins | Self::Confusion | Self::Search => Labelled::Yes,
            Self::Roc | Self::PrecisionRecall | Self::Calibration => Labelled::Yes,
        }
    }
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
