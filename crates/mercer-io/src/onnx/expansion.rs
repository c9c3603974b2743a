//! The functions f(x) = Σ βᵢ k(xᵢ, x) + b, as matrix products.

use mercer::internal::ClassicKernel;
use mercer::{Matrix, Model};

use super::OnnxPrecision;
use super::graph::{Graph, Value};

/// Whether the functions are ⟨w, x⟩ + b, so that the support vectors need not be kept.
pub(super) fn folds(model: &Model, kernel: ClassicKernel) -> bool {
    kernel == ClassicKernel::Linear || model.support_vectors().rows() == 0
}

/// A column for each function.
pub(super) fn scores(graph: &mut Graph, model: &Model, kernel: ClassicKernel, x: Value) -> Value {
    let (basis, beta) = (model.support_vectors().numbers(), model.coefficients());
    let sums = match kernel {
        ClassicKernel::Polynomial { degree, gamma, coef0 } if basis.rows() > 0 => {
            let base = affine_products(graph, x, basis, gamma, coef0);
            let values = graph.with_number("Pow", base, degree.into());
            products(graph, values, beta)
        }
        ClassicKernel::Sigmoid { gamma, coef0 } if basis.rows() > 0 => {
            let base = affine_products(graph, x, basis, gamma, coef0);
            let values = graph.apply("Tanh", &[base]);
            products(graph, values, beta)
        }
        ClassicKernel::Rbf { gamma } if basis.rows() > 0 => {
            let distances = squared_distances(graph, x, basis, gamma);
            let exponents = graph.with_number("Mul", distances, -gamma);
            let values = graph.apply("Exp", &[exponents]);
            products(graph, values, beta)
        }
        _ => linear(graph, x, basis, beta),
    };
    graph.with_row("Add", sums, model.intercepts())
}

fn linear(graph: &mut Graph, x: Value, basis: &Matrix, beta: &Matrix) -> Value {
    let (columns, functions) = (basis.columns(), beta.rows());
    let mut weights = vec![0.0; columns * functions];
    for function in 0..functions {
        beta.row(function).for_each(|vector, beta| {
            basis
                .row(vector)
                .for_each(|j, value| weights[j * functions + function] += beta * value);
        });
    }
    let weights = graph.reals(&[columns, functions], &weights);
    graph.apply("MatMul", &[x, weights])
}

/// The product of each row of `x` with each of `rows`.
fn products(graph: &mut Graph, x: Value, rows: &Matrix) -> Value {
    let transposed = graph.reals(&[rows.columns(), rows.rows()], &by_column(rows));
    graph.apply("MatMul", &[x, transposed])
}

fn affine_products(graph: &mut Graph, x: Value, basis: &Matrix, gamma: f64, coef0: f64) -> Value {
    let dots = products(graph, x, basis);
    let scaled = graph.with_number("Mul", dots, gamma);
    graph.with_number("Add", scaled, coef0)
}

/// ‖x‖² + ‖z‖² − 2⟨x, z⟩ about the centre of the basis. Where even that would cancel too many
/// digits, the differences themselves, which take a runtime far more memory.
fn squared_distances(graph: &mut Graph, x: Value, basis: &Matrix, gamma: f64) -> Value {
    let (rows, columns) = (basis.rows(), basis.columns());
    let (mut centred, mut centre, mut norms) = (by_column(basis), Vec::new(), vec![0.0; rows]);
    for column in centred.chunks_mut(rows) {
        let mean = graph.precision.round(column.iter().sum::<f64>() / rows as f64);
        for (value, norm) in column.iter_mut().zip(&mut norms) {
            *value -= mean;
            *norm += *value * *value;
        }
        centre.push(mean);
    }
    let x = graph.with_row("Sub", x, &centre);
    let largest_safe_exponent = match graph.precision {
        OnnxPrecision::Double => 1e7,
        OnnxPrecision::Single => 1e3,
    };
    if norms.iter().any(|norm| gamma * norm > largest_safe_exponent) {
        let (x, z) = (graph.along("Unsqueeze", x, 2), graph.reals(&[columns, rows], &centred));
        let differences = graph.apply("Sub", &[x, z]);
        let sums = graph.along("ReduceSumSquare", differences, 1);
        return graph.along("Squeeze", sums, 1);
    }
    centred.iter_mut().for_each(|value| *value *= -2.0);
    let z = graph.reals(&[columns, rows], &centred);
    let (dots, own) = (graph.apply("MatMul", &[x, z]), graph.along("ReduceSumSquare", x, 1));
    let sums = graph.with_row("Add", dots, &norms);
    graph.apply("Add", &[sums, own])
}

fn by_column(matrix: &Matrix) -> Vec<f64> {
    let mut values = vec![0.0; matrix.rows() * matrix.columns()];
    for row in 0..matrix.rows() {
        matrix.row(row).for_each(|column, value| values[column * matrix.rows() + row] = value);
    }
    values
}
