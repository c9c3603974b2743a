//! From scores to labels and probabilities, as [`Model::predict`] and [`Model::probabilities`] do.

use mercer::internal::{Head, Sigmoid};
use mercer::{Label, Model};

use super::graph::{Graph, Value};
use super::{OUTPUTS, proto};
use crate::libsvm::class_pairs;

const LEAST_PAIR_PROBABILITY: f64 = 1e-7;

pub(super) fn declare(graph: &mut Graph, model: &Model, scores: Value) {
    let [prediction, label, scores_name, probabilities_name] = OUTPUTS;
    let (functions, classes) = (model.intercepts().len(), model.head().labels());
    let (merits, probabilities) = match model.head() {
        Head::Regress(_) | Head::Embed(_) => {
            return graph.output(prediction, scores, graph.real(), Some(functions));
        }
        Head::Detect(head) => (
            votes(graph, scores, 2),
            head.density_marks.as_ref().map(|marks| ordinariness(graph, scores, marks)),
        ),
        Head::Vote(head) => match (&head.sigmoids, !head.has_function_per_class()) {
            (Some(all), in_pairs) => {
                let probabilities = calibrated(graph, scores, all, classes.len(), in_pairs);
                (probabilities, Some(probabilities))
            }
            (None, true) => (votes(graph, scores, classes.len()), None),
            (None, false) => (scores, None),
        },
    };
    let winners = match model.threshold() {
        None => graph.apply_with("ArgMax", &[merits], &[("axis", 1), ("keepdims", 0)]),
        Some(threshold) => {
            let second = graph.integers(&[], &[1]);
            let probability = graph.gather(merits, second, 1);
            let is_reached = graph.with_number("GreaterOrEqual", probability, threshold);
            graph.cast(is_reached, proto::INT64)
        }
    };
    let (names, element) = class_names(graph, classes);
    let labels = graph.gather(names, winners, 0);
    graph.output(label, labels, element, None);
    graph.output(scores_name, scores, graph.real(), Some(functions));
    if let Some(probabilities) = probabilities {
        graph.output(probabilities_name, probabilities, graph.real(), Some(classes.len()));
    }
}

/// The classes as a tensor of the type that they share, or else as text.
fn class_names(graph: &mut Graph, classes: &[Label]) -> (Value, i32) {
    let bytes = |class: &Label| match class {
        Label::Integer(value) => (proto::INT64, value.to_le_bytes().to_vec()),
        Label::Number(value) => (proto::DOUBLE, value.to_le_bytes().to_vec()),
        Label::Bool(value) => (proto::BOOL, vec![u8::from(*value)]),
        _ => (proto::STRING, Vec::new()),
    };
    let (types, values): (Vec<_>, Vec<_>) = classes.iter().map(bytes).unzip();
    if types.iter().all(|&element| element == types[0] && element != proto::STRING) {
        return (graph.constant(&[classes.len()], types[0], values.concat(), Vec::new()), types[0]);
    }
    (graph.strings(classes.iter().map(Label::to_string).collect()), proto::STRING)
}

/// Each pair's vote starts with its first class, and moves to the second on a score of 0 or more.
fn votes(graph: &mut Graph, scores: Value, classes: usize) -> Value {
    let (mut moves, mut start) = (Vec::new(), vec![0.0; classes]);
    for (i, j) in class_pairs(classes) {
        moves.extend((0..classes).map(|class| f64::from(class == j) - f64::from(class == i)));
        start[i] += 1.0;
    }
    let for_second = graph.with_number("GreaterOrEqual", scores, 0.0);
    let for_second = graph.cast(for_second, graph.real());
    let moves = graph.reals(&[moves.len() / classes, classes], &moves);
    let moved = graph.apply("MatMul", &[for_second, moves]);
    graph.with_row("Add", moved, &start)
}

fn ordinariness(graph: &mut Graph, scores: Value, marks: &[f64]) -> Value {
    let passed = graph.with_row("GreaterOrEqual", scores, marks);
    let passed = graph.cast(passed, graph.real());
    let count = graph.along("ReduceSum", passed, 1);
    let share = graph.with_number("Div", count, marks.len() as f64);
    let ordinary = graph.clip(share, 0.001, 0.999);
    let signed = graph.with_row("Mul", ordinary, &[-1.0, 1.0]);
    graph.with_row("Add", signed, &[1.0, 0.0])
}

fn calibrated(
    graph: &mut Graph,
    scores: Value,
    sigmoids: &[Sigmoid],
    classes: usize,
    in_pairs: bool,
) -> Value {
    // Spelled out, because runtimes only approximate the Sigmoid operator.
    let mut side = |sign: f64| {
        let (a, b): (Vec<_>, Vec<_>) = sigmoids.iter().map(|s| (sign * s.a, sign * s.b)).unzip();
        let sloped = graph.with_row("Mul", scores, &a);
        let log_odds = graph.with_row("Add", sloped, &b);
        let odds = graph.apply("Exp", &[log_odds]);
        let total = graph.with_number("Add", odds, 1.0);
        graph.apply("Reciprocal", &[total])
    };
    let shares = if in_pairs {
        let sides = [side(-1.0), side(1.0)];
        let both = graph.join(&sides);
        if classes == 2 { both } else { coupled(graph, both, classes) }
    } else {
        let each = side(1.0);
        graph.with_number("Max", each, graph.precision.round(1e-300).max(f32::MIN_POSITIVE.into()))
    };
    let total = graph.along("ReduceSum", shares, 1);
    graph.apply("Div", &[shares, total])
}

/// The p that minimises pᵀQp with Σp = 1 is a multiple of the solution of (Q + 11ᵀ) p = 1. That
/// matrix is positive definite, so Gauss–Jordan elimination needs no pivoting, and unrolls.
///
/// `sides` holds the probability of the first class of every pair, and then that of the second.
fn coupled(graph: &mut Graph, sides: Value, classes: usize) -> Value {
    let (pairs, width) = (classes * (classes - 1) / 2, classes + 1);
    let sides = graph.clip(sides, LEAST_PAIR_PROBABILITY, 1.0 - LEAST_PAIR_PROBABILITY);
    let padding = graph.integers(&[4], &[0, 0, 0, 1]);
    let sides_and_zero = graph.apply("Pad", &[sides, padding]);

    // own[i][j] is the probability of i given i or j, and other[i][j] that of j. Both are 0 on the
    // diagonal and in one more column, which becomes the right-hand side.
    let mut places = [(); 2].map(|()| vec![2 * pairs as i64; classes * width]);
    for ((i, j), pair) in class_pairs(classes).zip(0..) {
        let (first, second) = (pair, pair + pairs as i64);
        (places[0][i * width + j], places[0][j * width + i]) = (first, second);
        (places[1][i * width + j], places[1][j * width + i]) = (second, first);
    }
    let [own, other] = places.map(|places| {
        let places = graph.integers(&[classes, width], &places);
        graph.gather(sides_and_zero, places, 1)
    });
    let identity: Vec<f64> =
        (0..classes * width).map(|at| (at / width == at % width).into()).collect();
    let identity = graph.reals(&[classes, width], &identity);
    let squares = graph.apply("Mul", &[other, other]);
    let squares = graph.along("ReduceSum", squares, 2);
    let (diagonal, rest) =
        (graph.apply("Mul", &[squares, identity]), graph.apply("Mul", &[own, other]));
    let q = graph.apply("Sub", &[diagonal, rest]);
    let mut system = graph.with_number("Add", q, 1.0);

    for step in 0..classes {
        let at = graph.integers(&[1], &[step as i64]);
        let (row, column) = (graph.gather(system, at, 1), graph.gather(system, at, 2));
        let (pivot, unit) = (graph.gather(row, at, 2), graph.gather(identity, at, 1));
        let (row, column) =
            (graph.apply("Div", &[row, pivot]), graph.apply("Sub", &[column, unit]));
        let change = graph.apply("Mul", &[column, row]);
        system = graph.apply("Sub", &[system, change]);
    }
    let last = graph.integers(&[], &[classes as i64]);
    let solution = graph.gather(system, last, 2);
    graph.with_number("Max", solution, 0.0)
}
