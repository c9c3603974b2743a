//! Builds an ONNX graph, one operator at a time.

use mercer::{Error, Result};

use super::{OnnxPrecision, proto};

/// A protocol buffer holds at most 2 GiB.
const MOST_BYTES: f64 = 2e9;

/// The names that mercer makes up begin with this.
pub(super) const PREFIX: &str = "mercer/";

/// A tensor in the graph.
#[derive(Clone, Copy)]
pub(super) struct Value(usize);

pub(super) struct Graph {
    pub(super) precision: OnnxPrecision,
    /// Whether a constant was too large for the precision.
    pub(super) overflowed: bool,
    /// The numbers for which room has been asked.
    reserved: f64,
    names: Vec<String>,
    proto: proto::Graph,
}

impl Graph {
    pub(super) fn new(precision: OnnxPrecision) -> Self {
        let proto = proto::Graph { name: "mercer".into(), ..Default::default() };
        Self { precision, overflowed: false, reserved: 0.0, names: Vec::new(), proto }
    }

    pub(super) fn finish(self) -> proto::Graph {
        self.proto
    }

    /// Refuses `numbers` more constants, for `what`, if the file could not hold them.
    pub(super) fn require_room(&mut self, numbers: f64, what: &str, advice: &str) -> Result<()> {
        self.reserved += numbers;
        let bytes = self.reserved * if self.precision == OnnxPrecision::Single { 4.0 } else { 8.0 };
        if bytes <= MOST_BYTES {
            return Ok(());
        }
        Err(Error::TooLarge(format!(
            "as ONNX's dense arrays, {what} take {:.1} GB, and an ONNX file holds 2; {advice}, or \
             export to libsvm",
            bytes / 1e9
        )))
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
        self.proto.input.push(describe(name, element, Some("rows"), columns));
        self.named(name.into())
    }

    pub(super) fn describe_last_input(&mut self, description: &str) {
        self.proto.input.last_mut().into_iter().for_each(|it| it.doc_string = description.into());
    }

    pub(super) fn output(
        &mut self,
        name: &str,
        value: Value,
        element: i32,
        columns: Option<usize>,
    ) {
        self.proto.output.push(describe(name, element, Some("rows"), columns));
        let output = self.named(name.into());
        self.node("Identity", &[value], Vec::new(), output);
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
        let output = self.unnamed(operator);
        let attributes = attributes.iter().map(|&(name, n)| proto::Attribute::of_integer(name, n));
        self.node(operator, inputs, attributes.collect(), output);
        output
    }

    /// `operator` between all of `values`, of which there are one or more.
    pub(super) fn fold(&mut self, operator: &str, values: &[Value]) -> Value {
        values[1..].iter().fold(values[0], |all, &one| self.apply(operator, &[all, one]))
    }

    /// What `body` gives for `x`, worked out on at most `most` rows at a time. `widths` are those of
    /// `x` and of the result. The body must use no other tensor of the graph.
    pub(super) fn in_batches(
        &mut self,
        x: Value,
        most: usize,
        widths: (usize, usize),
        body: impl FnOnce(&mut Self, Value) -> Value,
    ) -> Value {
        let [zero, one, most, inputs, outputs] =
            [0, 1, most, widths.0, widths.1].map(|n| self.integers(&[1], &[n as i64]));
        let shape = self.apply("Shape", &[x]);
        let rows = self.gather(shape, zero, 0);
        // The batches are of one size, which leaves fewer rows to pad than there are batches.
        let last = self.apply("Max", &[rows, one]);
        let last = self.apply("Sub", &[last, one]);
        let rounded_up = |graph: &mut Self, divisor| {
            let quotient = graph.apply("Div", &[last, divisor]);
            graph.apply("Add", &[quotient, one])
        };
        let batches = rounded_up(self, most);
        let size = rounded_up(self, batches);
        let total = self.apply("Mul", &[batches, size]);
        let padding = self.apply("Sub", &[total, rows]);
        let [pads, stacked, flat] =
            [&[zero, zero, padding, zero][..], &[batches, size, inputs], &[total, outputs]]
                .map(|parts| self.apply_with("Concat", parts, &[("axis", 0)]));

        let padded = self.apply("Pad", &[x, pads]);
        let stack = self.apply("Reshape", &[padded, stacked]);
        let body = proto::Attribute::of_graph("body", self.subgraph(widths, body));
        let (results, count) =
            (self.unnamed("Scan"), proto::Attribute::of_integer("num_scan_inputs", 1));
        self.node("Scan", &[stack], vec![body, count], results);
        let results = self.apply("Reshape", &[results, flat]);
        self.apply("Slice", &[results, zero, rows, zero])
    }

    fn subgraph(
        &mut self,
        widths: (usize, usize),
        body: impl FnOnce(&mut Self, Value) -> Value,
    ) -> proto::Graph {
        let inner = proto::Graph { name: "batch".into(), ..Default::default() };
        let outer = std::mem::replace(&mut self.proto, inner);
        let input = self.unnamed("batch");
        let output = body(self, input);
        let [input, output] = [(input, widths.0), (output, widths.1)]
            .map(|(value, width)| describe(&self.names[value.0], self.real(), None, Some(width)));
        self.proto.input.push(input);
        self.proto.output.push(output);
        std::mem::replace(&mut self.proto, outer)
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

    /// The sum along `axis`, which the result lacks.
    pub(super) fn sum_out(&mut self, value: Value, axis: i64) -> Value {
        let axes = self.integers(&[1], &[axis]);
        self.apply_with("ReduceSum", &[value, axes], &[("keepdims", 0)])
    }

    /// `row`, once for each row of `x`.
    pub(super) fn for_each_row(&mut self, x: Value, row: &[f64]) -> Value {
        let first = self.columns(x, [0]);
        let zeros = self.with_number("Mul", first, 0.0);
        self.with_row("Add", zeros, row)
    }

    pub(super) fn columns(&mut self, x: Value, columns: impl IntoIterator<Item = u32>) -> Value {
        let columns = Vec::from_iter(columns.into_iter().map(i64::from));
        let columns = self.integers(&[columns.len()], &columns);
        self.gather(x, columns, 1)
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

    fn unnamed(&mut self, what: &str) -> Value {
        self.named(format!("{PREFIX}{what}_{}", self.names.len()))
    }

    fn node(
        &mut self,
        operator: &str,
        inputs: &[Value],
        attribute: Vec<proto::Attribute>,
        out: Value,
    ) {
        self.proto.node.push(proto::Node {
            input: inputs.iter().map(|input| self.names[input.0].clone()).collect(),
            output: vec![self.names[out.0].clone()],
            op_type: operator.into(),
            attribute,
        });
    }
}

/// Tensors whose `rows` have one name must have as many.
fn describe(
    name: &str,
    elem_type: i32,
    rows: Option<&str>,
    columns: Option<usize>,
) -> proto::ValueInfo {
    let rows = proto::Dimension { dim_value: None, dim_param: rows.map(Into::into) };
    let columns = columns.map(|n| proto::Dimension { dim_value: Some(n as i64), dim_param: None });
    let shape = Some(proto::Shape { dim: [rows].into_iter().chain(columns).collect() });
    let tensor_type = Some(proto::TensorType { elem_type, shape });
    proto::ValueInfo {
        name: name.into(),
        kind: Some(proto::Type { tensor_type }),
        doc_string: String::new(),
    }
}
