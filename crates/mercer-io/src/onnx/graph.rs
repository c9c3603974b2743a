//! Builds an ONNX graph, one operator at a time.

use super::{OnnxPrecision, proto};

/// The names that mercer makes up begin with this.
pub(super) const PREFIX: &str = "mercer/";

/// A tensor in the graph.
#[derive(Clone, Copy)]
pub(super) struct Value(usize);

pub(super) struct Graph {
    pub(super) precision: OnnxPrecision,
    /// Whether a constant was too large for the precision.
    pub(super) overflowed: bool,
    names: Vec<String>,
    proto: proto::Graph,
}

impl Graph {
    pub(super) fn new(precision: OnnxPrecision) -> Self {
        let proto = proto::Graph { name: "mercer".into(), ..Default::default() };
        Self { precision, overflowed: false, names: Vec::new(), proto }
    }

    pub(super) fn finish(self) -> proto::Graph {
        self.proto
    }

    /// The element type of real numbers.
    pub(super) fn real(&self) -> i32 {
        match self.precision {
            OnnxPrecision::Double => proto::DOUBLE,
            OnnxPrecision::Single => proto::FLOAT,
        }
    }

    /// An input with any number of rows, which is a vector unless it has `columns`.
    pub(super) fn input(&mut self, name: &str, element: i32, columns: Option<usize>) -> Value {
        self.proto.input.push(describe(name, element, columns));
        self.named(name.into())
    }

    pub(super) fn output(
        &mut self,
        name: &str,
        value: Value,
        element: i32,
        columns: Option<usize>,
    ) {
        self.proto.output.push(describe(name, element, columns));
        let output = self.named(name.into());
        self.node("Identity", &[value], &[], output);
    }

    pub(super) fn apply(&mut self, operator: &str, inputs: &[Value]) -> Value {
        self.apply_with(operator, inputs, &[])
    }

    pub(super) fn apply_with(
        &mut self,
        operator: &str,
        inputs: &[Value],
        attributes: &[(&str, i64)],
    ) -> Value {
        let output = self.named(format!("{PREFIX}{operator}_{}", self.names.len()));
        self.node(operator, inputs, attributes, output);
        output
    }

    /// `operator` between `value` and one number.
    pub(super) fn with_number(&mut self, operator: &str, value: Value, number: f64) -> Value {
        let number = self.reals(&[], &[number]);
        self.apply(operator, &[value, number])
    }

    /// `operator` between each row of `value` and `row`.
    pub(super) fn with_row(&mut self, operator: &str, value: Value, row: &[f64]) -> Value {
        let row = self.reals(&[row.len()], row);
        self.apply(operator, &[value, row])
    }

    /// An operator that takes a list of axes, such as `ReduceSum` or `Unsqueeze`.
    pub(super) fn along(&mut self, operator: &str, value: Value, axis: i64) -> Value {
        let axes = self.integers(&[1], &[axis]);
        self.apply(operator, &[value, axes])
    }

    pub(super) fn gather(&mut self, value: Value, indices: Value, axis: i64) -> Value {
        self.apply_with("Gather", &[value, indices], &[("axis", axis)])
    }

    /// Columns side by side.
    pub(super) fn join(&mut self, values: &[Value]) -> Value {
        match values {
            [only] => *only,
            _ => self.apply_with("Concat", values, &[("axis", 1)]),
        }
    }

    pub(super) fn cast(&mut self, value: Value, element: i32) -> Value {
        self.apply_with("Cast", &[value], &[("to", element.into())])
    }

    pub(super) fn clip(&mut self, value: Value, least: f64, most: f64) -> Value {
        let value = self.with_number("Max", value, least);
        self.with_number("Min", value, most)
    }

    pub(super) fn reals(&mut self, shape: &[usize], values: &[f64]) -> Value {
        let bytes = match self.precision {
            OnnxPrecision::Double => values.iter().flat_map(|value| value.to_le_bytes()).collect(),
            OnnxPrecision::Single => {
                self.overflowed |=
                    values.iter().any(|&v| v.is_finite() && (v as f32).is_infinite());
                values.iter().flat_map(|&value| (value as f32).to_le_bytes()).collect()
            }
        };
        self.constant(shape, self.real(), bytes, Vec::new())
    }

    pub(super) fn integers(&mut self, shape: &[usize], values: &[i64]) -> Value {
        let bytes = values.iter().flat_map(|value| value.to_le_bytes()).collect();
        self.constant(shape, proto::INT64, bytes, Vec::new())
    }

    pub(super) fn strings(&mut self, values: Vec<String>) -> Value {
        self.constant(&[values.len()], proto::STRING, Vec::new(), values)
    }

    pub(super) fn constant(
        &mut self,
        shape: &[usize],
        data_type: i32,
        raw_data: Vec<u8>,
        string_data: Vec<String>,
    ) -> Value {
        let name = format!("{PREFIX}constant_{}", self.names.len());
        let dims = shape.iter().map(|&length| length as i64).collect();
        let tensor = proto::Tensor { dims, data_type, string_data, name: name.clone(), raw_data };
        self.proto.initializer.push(tensor);
        self.named(name)
    }

    fn named(&mut self, name: String) -> Value {
        self.names.push(name);
        Value(self.names.len() - 1)
    }

    fn node(&mut self, operator: &str, inputs: &[Value], attributes: &[(&str, i64)], out: Value) {
        let attribute = attributes.iter().map(|&(name, value)| proto::Attribute {
            name: name.into(),
            integer: Some(value),
            kind: proto::INT_ATTRIBUTE,
        });
        self.proto.node.push(proto::Node {
            input: inputs.iter().map(|input| self.names[input.0].clone()).collect(),
            output: vec![self.names[out.0].clone()],
            op_type: operator.into(),
            attribute: attribute.collect(),
        });
    }
}

fn describe(name: &str, elem_type: i32, columns: Option<usize>) -> proto::ValueInfo {
    let rows = proto::Dimension { dim_value: None, dim_param: Some("rows".into()) };
    let columns = columns.map(|n| proto::Dimension { dim_value: Some(n as i64), dim_param: None });
    let shape = Some(proto::Shape { dim: [rows].into_iter().chain(columns).collect() });
    let tensor_type = Some(proto::TensorType { elem_type, shape });
    proto::ValueInfo { name: name.into(), kind: Some(proto::Type { tensor_type }) }
}
