//! The functions f(x) = Σ βᵢ k(xᵢ, x) + b, on as many rows at a time as fit in a few megabytes.

use mercer::internal::{Expansion, Formula, Function, Map, Measure};
use mercer::{Error, Matrix, Result};

use super::graph::{Graph, Value};
use super::kernel::{self, Against};
use super::{OnnxPrecision, maps};

/// The values in the largest tensor of a batch, unless one row takes more.
pub(super) const VALUES_PER_BATCH: usize = 1 << 19;
/// A model that takes no more values than this for a row gets a graph with no loop.
const MOST_VALUES_WITHOUT_LOOP: usize = 2048;

/// A column for each function of `expansion`, on the prepared rows `x`.
pub(super) fn scores(graph: &mut Graph, expansion: &Expansion, x: Value) -> Result<Value> {
    let mut summands = formulas(expansion)?;
    for (formula, _) in summands.iter_mut().filter(|(_, beta)| beta.columns() == 0) {
        *formula = Formula::Constant(0.0);
    }
    let (mut size, functions) = (Size::default(), expansion.functions());
    summands.iter().for_each(|(formula, beta)| size.add_sums(formula, beta, graph.precision));
    let what = format!("the model's {} support vectors", expansion.basis.rows());
    graph.require_room(size.constants, &what, "use a linear kernel or landmarks")?;

    let all_sums = |graph: &mut Graph, x: Value| {
        let each = summands.iter().map(|(formula, beta)| sums(graph, formula, (1.0, beta), x));
        let each: Vec<_> = each.collect();
        graph.fold("Add", &each)
    };
    let sums = if size.values_per_row <= MOST_VALUES_WITHOUT_LOOP {
        all_sums(graph, x)
    } else {
        let widths = (expansion.basis.numbers().columns(), functions);
        graph.in_batches(x, (VALUES_PER_BATCH / size.values_per_row).max(1), widths, all_sums)
    };
    Ok(graph.with_row("Add", sums, &expansion.intercepts))
}

/// The formula and the coefficients of each summand.
pub(super) fn formulas(expansion: &Expansion) -> Result<Vec<(Formula, Matrix)>> {
    expansion.formulas()?.ok_or_else(|| refusal(expansion))
}

fn refusal(expansion: &Expansion) -> Error {
    Error::Unsupported(format!(
        "the kernel {} cannot be exported to ONNX, which takes only mercer's own kernels on \
         numbers and categories; train on such columns alone, or keep the .mercer file",
        expansion.kernel.outline()
    ))
}

/// `factor` Σ βᵢ k(xᵢ, x). The terms of a sum are added up one by one, so that a linear term folds
/// into its weights wherever it stands.
fn sums(graph: &mut Graph, formula: &Formula, (factor, beta): (f64, &Matrix), x: Value) -> Value {
    let functions = beta.rows();
    let (features, weights) = match formula {
        Formula::Sum(terms) => {
            let each: Vec<_> = terms.iter().map(|k| sums(graph, k, (factor, beta), x)).collect();
            return graph.fold("Add", &each);
        }
        Formula::Scaled(by, inner) => return sums(graph, inner, (factor * by, beta), x),
        Formula::Mapped(inner, map) => {
            let image = maps::image(graph, map, x);
            return sums(graph, inner, (factor, beta), image);
        }
        Formula::Constant(value) => {
            let mut totals = vec![0.0; functions];
            for (function, total) in totals.iter_mut().enumerate() {
                beta.row(function).for_each(|_, beta| *total += factor * value * beta);
            }
            return graph.for_each_row(x, &totals);
        }
        Formula::Leaf(Measure::Dot, Function::Identity, basis) => (x, folded(basis, beta)),
        _ => {
            let values = kernel::values(graph, formula, x, Against::Basis(beta.columns()));
            (values, kernel::by_column(beta))
        }
    };
    let weights = Vec::from_iter(weights.iter().map(|weight| factor * weight));
    let weights = graph.reals(&[weights.len() / functions, functions], &weights);
    graph.apply("MatMul", &[features, weights])
}

/// Σ βᵢ xᵢ, with a row for each column of the basis and a column for each function.
fn folded(basis: &Matrix, beta: &Matrix) -> Vec<f64> {
    let functions = beta.rows();
    let mut weights = vec![0.0; basis.columns() * functions];
    for function in 0..functions {
        beta.row(function).for_each(|vector, beta| {
            basis
                .row(vector)
                .for_each(|j, value| weights[j * functions + function] += beta * value);
        });
    }
    weights
}

/// What a graph will take, known before anything dense is made of a sparse model.
#[derive(Default)]
pub(super) struct Size {
    /// The numbers in the file.
    pub(super) constants: f64,
    /// The most numbers in one tensor, for each row of the input.
    pub(super) values_per_row: usize,
}

impl Size {
    fn add_sums(&mut self, formula: &Formula, beta: &Matrix, precision: OnnxPrecision) {
        match formula {
            Formula::Sum(terms) => terms.iter().for_each(|k| self.add_sums(k, beta, precision)),
            Formula::Scaled(_, inner) | Formula::Mapped(inner, _) => {
                self.add_map(formula);
                self.add_sums(inner, beta, precision);
            }
            Formula::Leaf(Measure::Dot, Function::Identity, basis) => {
                self.constants += basis.columns() as f64 * beta.rows() as f64;
            }
            _ => {
                self.constants += beta.columns() as f64 * beta.rows() as f64;
                self.add_values(formula, precision);
            }
        }
    }

    pub(super) fn add_values(&mut self, formula: &Formula, precision: OnnxPrecision) {
        match formula {
            Formula::Leaf(measure, function, basis) => {
                self.constants += (basis.rows() + 1) as f64 * (basis.columns() + 1) as f64;
                let is_product = kernel::is_matrix_product(*measure, *function, basis, precision);
                let columns = if is_product { 1 } else { basis.columns() };
                self.values_per_row = self.values_per_row.max(basis.rows().saturating_mul(columns));
            }
            Formula::Constant(_) => {}
            Formula::Sum(parts) | Formula::Product(parts) => {
                parts.iter().for_each(|part| self.add_values(part, precision));
            }
            Formula::Scaled(_, inner)
            | Formula::Power(inner, _)
            | Formula::Exp(inner)
            | Formula::Normalized(inner, _)
            | Formula::Mapped(inner, _) => {
                self.add_map(formula);
                self.add_values(inner, precision);
            }
        }
    }

    fn add_map(&mut self, formula: &Formula) {
        if let Formula::Mapped(_, Map::Curves(curves)) = formula {
            self.values_per_row = self.values_per_row.max(curves.len() * maps::segments(curves));
        }
    }
}
