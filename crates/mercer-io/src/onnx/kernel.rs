//! Kernel values, from the formula of any kernel on numbers.

use std::f64::consts::PI;

use mercer::Matrix;
use mercer::internal::{Formula, Function, Measure};

use super::graph::{Graph, Value};
use super::{OnnxPrecision, maps};

/// What each row is compared with.
#[derive(Clone, Copy)]
pub(super) enum Against {
    /// Each of this many rows of the basis, in a column of its own.
    Basis(usize),
    /// The row itself, in one column.
    Itself,
}

pub(super) fn values(graph: &mut Graph, formula: &Formula, x: Value, against: Against) -> Value {
    match (formula, against) {
        (Formula::Leaf(measure, function, basis), Against::Basis(_)) => {
            let measured = match is_matrix_product(*measure, *function, basis, graph.precision) {
                true if *measure == Measure::Dot => dot_products(graph, x, basis),
                true => squared_distances(graph, x, basis),
                false => column_by_column(graph, *measure, x, basis),
            };
            apply(graph, *function, measured)
        }
        (Formula::Leaf(measure, function, _), Against::Itself) => {
            let terms = terms(graph, *measure, x, x);
            let measured = graph.along("ReduceSum", terms, 1);
            apply(graph, *function, measured)
        }
        (Formula::Constant(value), Against::Basis(rows)) => {
            graph.for_each_row(x, &vec![*value; rows])
        }
        (Formula::Constant(value), Against::Itself) => graph.for_each_row(x, &[*value]),
        (Formula::Sum(parts) | Formula::Product(parts), _) => {
            let parts: Vec<_> = parts.iter().map(|part| values(graph, part, x, against)).collect();
            graph.fold(if matches!(formula, Formula::Sum(_)) { "Add" } else { "Mul" }, &parts)
        }
        (Formula::Scaled(factor, inner), _) => {
            let inner = values(graph, inner, x, against);
            graph.with_number("Mul", inner, *factor)
        }
        (Formula::Power(inner, power), _) => {
            let inner = values(graph, inner, x, against);
            graph.with_number("Pow", inner, f64::from(*power))
        }
        (Formula::Exp(inner), _) => {
            let inner = values(graph, inner, x, against);
            graph.apply("Exp", &[inner])
        }
        (Formula::Normalized(inner, of_basis), _) => normalized(graph, inner, of_basis, x, against),
        (Formula::Mapped(inner, map), _) => {
            let image = maps::image(graph, map, x);
            values(graph, inner, image, against)
        }
    }
}

fn normalized(
    graph: &mut Graph,
    inner: &Formula,
    of_basis: &[f64],
    x: Value,
    against: Against,
) -> Value {
    let own = values(graph, inner, x, Against::Itself);
    if matches!(against, Against::Itself) {
        return graph.apply("Sign", &[own]);
    }
    let factors = of_basis.iter().map(|&k| if k > 0.0 { k.sqrt().recip() } else { 0.0 });
    let raw = values(graph, inner, x, against);
    let scaled = graph.with_row("Mul", raw, &Vec::from_iter(factors));
    let length = graph.apply("Sqrt", &[own]);
    ratio(graph, scaled, length)
}

/// `above` / `below`, where `below` is not negative and 0/0 is 0.
fn ratio(graph: &mut Graph, above: Value, below: Value) -> Value {
    let below = graph.with_number("Max", below, graph.precision.least_positive());
    graph.apply("Div", &[above, below])
}

/// Whether the measure can come from a matrix product, which is far quicker than taking the columns
/// one by one. ‖x‖² + ‖z‖² − 2⟨x, z⟩ cancels digits, and the more the longer the rows are.
pub(super) fn is_matrix_product(
    measure: Measure,
    function: Function,
    basis: &Matrix,
    precision: OnnxPrecision,
) -> bool {
    if measure != Measure::SquaredDistance {
        return measure == Measure::Dot;
    }
    let slope = match function {
        Function::Decay { gamma } | Function::Matern { gamma, .. } => gamma,
        Function::Periodic { period, gamma } => gamma * (PI / period).powi(2),
        Function::RationalQuadratic { gamma, alpha } => gamma * alpha,
        _ => 1.0,
    };
    // exp(−√m) has a cusp at 0, where it takes the square root of any error.
    let has_cusp = matches!(function, Function::Matern { linear: 0.0, .. });
    let largest_safe_exponent = match (precision, has_cusp) {
        (OnnxPrecision::Double, false) => 1e7,
        (OnnxPrecision::Single, false) => 1e3,
        (_, true) => return false,
    };
    let centre = centre(basis);
    let of_centre: f64 = centre.iter().map(|mean| mean * mean).sum();
    (0..basis.rows()).all(|row| {
        // In two sums, so that a sparse row costs only its own values.
        let (mut stored, mut rest) = (0.0, of_centre);
        basis.row(row).for_each(|j, value| {
            stored += (value - centre[j]).powi(2);
            rest -= centre[j] * centre[j];
        });
        slope * (stored + rest.max(0.0)) <= largest_safe_exponent
    })
}

fn centre(basis: &Matrix) -> Vec<f64> {
    let mut centre = vec![0.0; basis.columns()];
    for row in 0..basis.rows() {
        basis.row(row).for_each(|j, value| centre[j] += value / basis.rows() as f64);
    }
    centre
}

fn dot_products(graph: &mut Graph, x: Value, basis: &Matrix) -> Value {
    let transposed = graph.reals(&[basis.columns(), basis.rows()], &by_column(basis));
    graph.apply("MatMul", &[x, transposed])
}

/// ‖x‖² + ‖z‖² − 2⟨x, z⟩ about the centre of the basis.
fn squared_distances(graph: &mut Graph, x: Value, basis: &Matrix) -> Value {
    let centre = Vec::from_iter(centre(basis).iter().map(|&mean| graph.precision.round(mean)));
    let (mut doubled, mut norms) = (by_column(basis), vec![0.0; basis.rows()]);
    for (column, mean) in doubled.chunks_mut(basis.rows()).zip(&centre) {
        for (value, norm) in column.iter_mut().zip(&mut norms) {
            *norm += (*value - mean).powi(2);
            *value = -2.0 * (*value - mean);
        }
    }
    let x = graph.with_row("Sub", x, &centre);
    let z = graph.reals(&[basis.columns(), basis.rows()], &doubled);
    let (dots, squares) = (graph.apply("MatMul", &[x, z]), graph.apply("Mul", &[x, x]));
    let (sums, own) = (graph.with_row("Add", dots, &norms), graph.along("ReduceSum", squares, 1));
    graph.apply("Add", &[sums, own])
}

/// The measure by way of a tensor of rows × columns × basis.
fn column_by_column(graph: &mut Graph, measure: Measure, x: Value, basis: &Matrix) -> Value {
    let x = graph.along("Unsqueeze", x, 2);
    let z = graph.reals(&[basis.columns(), basis.rows()], &by_column(basis));
    let terms = terms(graph, measure, x, z);
    graph.sum_out(terms, 1)
}

/// [`Measure::term`] of each pair of values.
fn terms(graph: &mut Graph, measure: Measure, x: Value, z: Value) -> Value {
    match measure {
        Measure::Dot => graph.apply("Mul", &[x, z]),
        Measure::Minimum => graph.apply("Min", &[x, z]),
        Measure::Manhattan => {
            let difference = graph.apply("Sub", &[x, z]);
            graph.apply("Abs", &[difference])
        }
        Measure::SquaredDistance => {
            let difference = graph.apply("Sub", &[x, z]);
            graph.apply("Mul", &[difference, difference])
        }
        Measure::ChiSquared => {
            let square = terms(graph, Measure::SquaredDistance, x, z);
            let sum = graph.apply("Add", &[x, z]);
            ratio(graph, square, sum)
        }
    }
}

/// [`Function::value`] of each measure.
fn apply(graph: &mut Graph, function: Function, m: Value) -> Value {
    match function {
        Function::Identity => m,
        Function::Polynomial { gamma, coef0, degree } => {
            let base = affine(graph, m, gamma, coef0);
            graph.with_number("Pow", base, degree.into())
        }
        Function::Tanh { gamma, coef0 } => {
            let base = affine(graph, m, gamma, coef0);
            graph.apply("Tanh", &[base])
        }
        Function::Decay { gamma } => decay(graph, m, gamma),
        Function::Matern { gamma, linear, quadratic } => {
            let distance = root(graph, m);
            let falling = decay(graph, distance, gamma.sqrt());
            if (linear, quadratic) == (0.0, 0.0) {
                return falling;
            }
            let inner = affine(graph, distance, quadratic * gamma, linear * gamma.sqrt());
            let rising = graph.apply("Mul", &[inner, distance]);
            let rising = graph.with_number("Add", rising, 1.0);
            graph.apply("Mul", &[rising, falling])
        }
        Function::Periodic { period, gamma } => {
            let distance = root(graph, m);
            let turns = graph.with_number("Div", distance, period);
            let whole = graph.apply("Round", &[turns]);
            let part = graph.apply("Sub", &[turns, whole]);
            let angle = graph.with_number("Mul", part, PI);
            let sine = graph.apply("Sin", &[angle]);
            let square = graph.apply("Mul", &[sine, sine]);
            decay(graph, square, gamma)
        }
        Function::RationalQuadratic { gamma, alpha } => {
            let scaled = graph.with_number("Mul", m, gamma);
            let logarithm = ln_1p(graph, scaled);
            decay(graph, logarithm, alpha)
        }
    }
}

fn affine(graph: &mut Graph, m: Value, slope: f64, offset: f64) -> Value {
    let scaled = graph.with_number("Mul", m, slope);
    graph.with_number("Add", scaled, offset)
}

fn decay(graph: &mut Graph, m: Value, rate: f64) -> Value {
    let exponent = graph.with_number("Mul", m, -rate);
    graph.apply("Exp", &[exponent])
}

/// Rounding can leave a squared distance just below 0.
fn root(graph: &mut Graph, m: Value) -> Value {
    let m = graph.with_number("Max", m, 0.0);
    graph.apply("Sqrt", &[m])
}

/// ln(1 + y), with what the sum rounds away put back, since a large α would magnify it.
fn ln_1p(graph: &mut Graph, y: Value) -> Value {
    let sum = graph.with_number("Add", y, 1.0);
    let kept = graph.with_number("Sub", sum, 1.0);
    let lost = graph.apply("Sub", &[y, kept]);
    let parts = [graph.apply("Log", &[sum]), graph.apply("Div", &[lost, sum])];
    graph.apply("Add", &parts)
}

/// The values of `matrix`, column after column.
pub(super) fn by_column(matrix: &Matrix) -> Vec<f64> {
    let mut values = vec![0.0; matrix.rows() * matrix.columns()];
    for row in 0..matrix.rows() {
        matrix.row(row).for_each(|column, value| values[column * matrix.rows() + row] = value);
    }
    values
}
