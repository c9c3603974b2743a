//! Models as ONNX graphs of standard operators. `docs/export.md` describes the inputs and outputs.

mod derived;
mod expansion;
mod graph;
mod inputs;
mod outputs;
mod proto;

use mercer::internal::ClassicKernel;
use mercer::{Error, Model, Result};
use prost::Message;

use graph::Graph;

/// The first in which `Equal` compares strings, and the file format that came with it.
const OPERATOR_SET: i64 = 19;
const IR_VERSION: i64 = 9;
/// A protocol buffer holds at most 2 GiB.
const MOST_BYTES: f64 = 2e9;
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
}

/// The bytes of an ONNX file that prepares raw rows and predicts as `model` does.
///
/// The kernel must be linear, polynomial, RBF or sigmoid.
pub fn to_onnx(model: &Model, precision: OnnxPrecision) -> Result<Vec<u8>> {
    let kernel = ClassicKernel::of(model.kernel()).filter(|&k| k != ClassicKernel::Precomputed);
    let kernel = kernel.ok_or_else(|| {
        Error::Unsupported(format!(
            "the kernel {} cannot be exported to ONNX, which takes linear, poly, rbf and sigmoid; \
             train with one of those, or keep the .mercer file",
            model.kernel().outline()
        ))
    })?;
    check_size(model, kernel, precision)?;

    let mut graph = Graph::new(precision);
    let rows = inputs::prepared_rows(&mut graph, model);
    let scores = expansion::scores(&mut graph, model, kernel, rows);
    outputs::declare(&mut graph, model, scores);
    if graph.overflowed {
        let advice = "the model holds numbers too large for float32; export it as float64";
        return Err(Error::Unsupported(advice.into()));
    }
    let file = proto::Model {
        ir_version: IR_VERSION,
        producer_name: "mercer".into(),
        producer_version: env!("CARGO_PKG_VERSION").into(),
        graph: Some(graph.finish()),
        opset_import: vec![proto::OperatorSet {
            domain: Some(String::new()),
            version: OPERATOR_SET,
        }],
        metadata_props: metadata(model),
    };
    Ok(file.encode_to_vec())
}

/// The graph's constants are dense, however sparse the model is.
fn check_size(model: &Model, kernel: ClassicKernel, precision: OnnxPrecision) -> Result<()> {
    let basis = model.support_vectors().numbers();
    let (vectors, columns, functions) = (basis.rows(), basis.columns(), model.intercepts().len());
    let in_pairs = model.head().as_vote().filter(|vote| !vote.has_function_per_class());
    let votes = in_pairs.map_or(0, |vote| functions * vote.classes.len());
    let expansion = match expansion::folds(model, kernel) {
        true => columns as f64 * functions as f64,
        false => (vectors + 1) as f64 * (columns + functions + 1) as f64,
    };
    let values = expansion + 3.0 * columns as f64 + votes as f64;
    let bytes = values * if precision == OnnxPrecision::Single { 4.0 } else { 8.0 };
    if bytes <= MOST_BYTES {
        return Ok(());
    }
    Err(Error::TooLarge(format!(
        "as ONNX's dense arrays, the model's {vectors} support vectors, {columns} columns and \
         {functions} functions take {:.1} GB, and an ONNX file holds 2; use a linear kernel or \
         landmarks, or export to libsvm",
        bytes / 1e9
    )))
}

fn metadata(model: &Model) -> Vec<proto::Property> {
    let classes: Vec<_> = model.classes().iter().map(ToString::to_string).collect();
    let entries = [
        ("learner", model.learner().to_string()),
        ("kernel", model.kernel().to_string()),
        ("columns", serde_json::Value::from(inputs::column_names(model)).to_string()),
        ("classes", serde_json::Value::from(classes).to_string()),
    ];
    entries.map(|(key, value)| proto::Property { key: key.into(), value }).into()
}
