//! Models as ONNX graphs of standard operators. `docs/export.md` describes the inputs and outputs.

mod categories;
mod derived;
mod expansion;
mod graph;
mod inputs;
mod intervals;
mod kernel;
mod maps;
mod outputs;
mod posterior;
mod proto;

use mercer::{Error, Model, Preparation, Result};
use prost::Message;
use serde_json::Value;

use categories::Category;
use graph::Graph;

/// The first in which `Equal` compares strings, and the file format that came with it. Every other
/// operator is used in a form that it has had since set 13, which skl2onnx's users may ask for.
const OPERATOR_SET: i64 = 19;
const IR_VERSION: i64 = 9;
/// The input that holds all the columns of numbers.
const NUMBERS: &str = "X";
const OUTPUTS: [&str; 4] = ["prediction", "label", "scores", "probabilities"];

/// The floating-point type that an ONNX graph takes, computes in and gives.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum OnnxPrecision {
    /// 64 bits, which reproduces mercer's values.
    #[default]
    Double,
    /// 32 bits, for runtimes and devices that lack 64.
    Single,
}

impl OnnxPrecision {
    fn round(self, value: f64) -> f64 {
        if self == Self::Single { (value as f32).into() } else { value }
    }

    fn least_positive(self) -> f64 {
        if self == Self::Single { f32::MIN_POSITIVE.into() } else { f64::MIN_POSITIVE }
    }
}

/// The bytes of an ONNX file that prepares raw rows and predicts as `model` does.
///
/// The kernel may be any of mercer's own on numbers, or any combination of them.
pub fn to_onnx(model: &Model, precision: OnnxPrecision) -> Result<Vec<u8>> {
    export(model, precision, None)
}

/// As [`to_onnx`], with the outputs `low` and `high` of [`Model::predict_intervals`] as well.
pub fn to_onnx_with_intervals(
    model: &Model,
    precision: OnnxPrecision,
    coverage: f64,
) -> Result<Vec<u8>> {
    export(model, precision, Some(coverage))
}

fn export(model: &Model, precision: OnnxPrecision, coverage: Option<f64>) -> Result<Vec<u8>> {
    let (expansion, mut graph) = (&model.parts().expansion, Graph::new(precision));
    let width = expansion.basis.numbers().columns();
    graph.require_room(3.0 * width as f64, &format!("{width} columns"), "use fewer")?;
    if let Some(vote) = model.head().as_vote().filter(|vote| !vote.has_function_per_class()) {
        let (classes, pairs) = (vote.classes.len(), expansion.functions());
        let what = format!("the votes among {classes} classes");
        graph.require_room(classes as f64 * pairs as f64, &what, "use the ridge learner")?;
    }
    let rows = inputs::prepared_rows(&mut graph, model.preparation(), width);
    let scores = expansion::scores(&mut graph, expansion, rows)?;
    let scores = posterior::scores(&mut graph, model, rows, scores)?;
    outputs::declare(&mut graph, model, scores);
    if let Some(coverage) = coverage {
        let categories = Category::all(model.preparation().map_or(&[], Preparation::columns));
        intervals::check_inputs(categories.iter().map(|category| category.input.as_str()))?;
        intervals::declare(&mut graph, model, coverage, (rows, scores))?;
    }

    let classes = Value::from_iter(model.classes().iter().map(ToString::to_string));
    let mut metadata = vec![
        ("learner", model.learner().to_string()),
        ("kernel", model.kernel().to_string()),
        ("columns", Value::from(inputs::column_names(model)).to_string()),
        ("categories", categories(model.preparation())),
        ("classes", classes.to_string()),
    ];
    let decisions = [("threshold", model.threshold()), ("coverage", coverage)];
    metadata
        .extend(decisions.into_iter().filter_map(|(key, value)| Some((key, value?.to_string()))));
    encode(graph, metadata)
}

/// The bytes of an ONNX file that takes the inputs of [`to_onnx`], and predicts the prepared rows.
pub fn preparation_to_onnx(preparation: &Preparation, precision: OnnxPrecision) -> Result<Vec<u8>> {
    let columns = preparation.columns();
    if let Some(column) = columns.iter().find(|c| c.step.is_used() && c.step.width() == 0) {
        return Err(Error::Unsupported(format!(
            "column {:?} cannot be exported to ONNX, which takes only numbers and categories; \
             leave it out",
            column.name
        )));
    }
    let (width, mut graph) = (columns.iter().map(|c| c.step.width()).sum(), Graph::new(precision));
    let rows = inputs::prepared_rows(&mut graph, Some(preparation), width);
    graph.output("prediction", rows, graph.real(), Some(width));
    let names = Value::from(inputs::number_names(preparation)).to_string();
    encode(graph, vec![("columns", names), ("categories", categories(Some(preparation)))])
}

/// A JSON object with the known values of each input of strings.
fn categories(preparation: Option<&Preparation>) -> String {
    let all = Category::all(preparation.map_or(&[], Preparation::columns));
    Value::from_iter(all.into_iter().map(|category| (category.input, category.levels))).to_string()
}

fn encode(graph: Graph, metadata: Vec<(&str, String)>) -> Result<Vec<u8>> {
    if graph.overflowed {
        let advice = "the model holds numbers too large for float32; export it as float64";
        return Err(Error::Unsupported(advice.into()));
    }
    let metadata =
        metadata.into_iter().map(|(key, value)| proto::Property { key: key.into(), value });
    let file = proto::Model {
        ir_version: IR_VERSION,
        producer_name: "mercer".into(),
        producer_version: env!("CARGO_PKG_VERSION").into(),
        graph: Some(graph.finish()),
        opset_import: vec![proto::OperatorSet {
            domain: Some(String::new()),
            version: OPERATOR_SET,
        }],
        metadata_props: metadata.collect(),
    };
    Ok(file.encode_to_vec())
}
