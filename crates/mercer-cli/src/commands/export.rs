//! `mercer export`

use std::ffi::OsStr;
use std::path::PathBuf;

use anyhow::Result;
use mercer::internal::{Step, Task};
use mercer::{Model, Preparation};
use mercer_io::libsvm::{LibsvmModel, Ranges};
use mercer_io::{OnnxPrecision, to_onnx, to_onnx_with_intervals};

use crate::failure::usage;
use crate::files::check_output;
use crate::model::{AskedDecisions, ModelArg};
use crate::session::Session;
use crate::{output, text};

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    model: ModelArg,
    /// The format to write [default: onnx or mercer, if that is the output's extension]
    #[arg(long, value_name = "FORMAT")]
    to: Option<Format>,
    /// The file to write, or - for standard output
    #[arg(long, short, value_name = "FILE")]
    output: PathBuf,
    /// With onnx: the floating-point type of the inputs and the arithmetic [default: float64]
    #[arg(long, value_name = "TYPE")]
    dtype: Option<Dtype>,
    /// With libsvm: also write the model's scaling, as a file for svm-scale -r
    #[arg(long, value_name = "FILE")]
    ranges: Option<PathBuf>,
    #[command(flatten)]
    asked: AskedDecisions,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Format {
    /// A graph for any ONNX runtime, including the model's preprocessing
    Onnx,
    /// A model for LIBSVM's svm-predict
    Libsvm,
    /// A .mercer file, to convert a LIBSVM model
    Mercer,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Dtype {
    Float64,
    Float32,
}

pub(crate) fn run(args: Args, session: &Session) -> Result<()> {
    let ending = args.output.extension().map(OsStr::to_ascii_lowercase);
    let format = match (args.to, ending.as_deref().and_then(OsStr::to_str)) {
        (Some(format), _) => format,
        (None, Some("onnx")) => Format::Onnx,
        (None, Some("mercer")) => Format::Mercer,
        _ => return Err(usage("say which format to write: --to onnx, --to libsvm or --to mercer")),
    };
    if args.dtype.is_some() && format != Format::Onnx {
        return Err(usage("--dtype works only with --to onnx"));
    }
    if args.asked.interval.is_some() && format != Format::Onnx {
        return Err(usage("--interval works only with --to onnx"));
    }
    if args.ranges.is_some() && format != Format::Libsvm {
        return Err(usage("--ranges works only with --to libsvm"));
    }
    if args.ranges.as_ref() == Some(&args.output) {
        return Err(usage("--ranges and -o name the same file; choose another name for one"));
    }
    let model = args.asked.load(&args.model)?;
    for path in args.ranges.iter().chain([&args.output]) {
        check_output(path, [args.model.path.as_path()])?;
    }
    let bytes = match format {
        Format::Libsvm => return libsvm(&model, &args, session),
        Format::Mercer => model.to_bytes()?,
        Format::Onnx => onnx(&model, &args)?,
    };
    output::write(Some(&args.output), |out| Ok(out.write_all(&bytes)?))
}

fn onnx(model: &Model, args: &Args) -> mercer::Result<Vec<u8>> {
    let precision = match args.dtype {
        Some(Dtype::Float32) => OnnxPrecision::Single,
        Some(Dtype::Float64) | None => OnnxPrecision::Double,
    };
    match args.asked.interval {
        Some(coverage) => to_onnx_with_intervals(model, precision, coverage),
        None => to_onnx(model, precision),
    }
}

fn libsvm(model: &Model, args: &Args, session: &Session) -> Result<()> {
    let file = match &args.ranges {
        None => LibsvmModel::from_model(model)?,
        Some(path) => {
            let (file, ranges) = (LibsvmModel::for_scaled_rows(model)?, Ranges::of_model(model)?);
            output::write(Some(path), |out| Ok(write!(out, "{ranges}")?))?;
            file
        }
    };
    output::write(Some(&args.output), |out| Ok(write!(out, "{file}")?))?;

    if args.ranges.is_some() && model.preparation().is_none_or(Preparation::leaves_values_alone) {
        session.notice(
            "this model does not scale its columns, so you can skip svm-scale, which would only \
             round the values and drop any index that the model has not seen",
        );
    }
    let columns = model.preparation().map_or(&[][..], |preparation| preparation.columns());
    let numbers = columns.iter().filter(|column| matches!(column.step, Step::Number { .. }));
    if !columns.is_empty() {
        let indices = (1..).zip(numbers).map(|(index, column)| format!("{index}:{}", column.name));
        session.notice(format_args!(
            "the indices are {}; LIBSVM reads a missing value as 0, so fill any first",
            text::listed(indices, 30)
        ));
    }
    if model.task() == Task::Detect && model.has_probabilities() {
        session.notice("a one-class model with probabilities needs LIBSVM 3.31 or later");
    }
    Ok(())
}
