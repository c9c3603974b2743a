//! The curves that columns of numbers go through, and the columns that are added to them.

use std::f64::consts::TAU;

use mercer::internal::{Added, Curve, Wave};

use super::graph::{Graph, Value};

/// Each column of `x` through its curve.
pub(super) fn curved(graph: &mut Graph, x: Value, curves: &[&Curve]) -> Value {
    if curves.iter().all(|&curve| *curve == Curve::Straight) {
        return x;
    }
    let through = |(at, curve): (usize, &&Curve)| {
        let x = column(graph, x, at);
        match curve {
            Curve::Straight => x,
            Curve::Log { unit } => log(graph, x, *unit),
            Curve::Ranks(knots) => ranks(graph, x, knots),
        }
    };
    let columns: Vec<_> = curves.iter().enumerate().map(through).collect();
    graph.join(&columns)
}

/// What is `added` to column `at` of `filled`, where `missing` tells which values were missing.
pub(super) fn added(
    graph: &mut Graph,
    (filled, missing): (Value, Value),
    at: usize,
    added: Added,
) -> Value {
    let missing = column(graph, missing, at);
    let Some(Wave { seconds, period, rise }) = added.wave() else {
        return graph.cast(missing, graph.real());
    };
    let days = column(graph, filled, at);
    let moment = rounded_times(graph, days, Wave::DAY);
    let ticks = floor_of_ratio(graph, moment, seconds);
    let ticks = graph.with_number("Sub", ticks, rise);
    let cycles = floor_of_ratio(graph, ticks, period);
    let passed = graph.with_number("Mul", cycles, period);
    let within = graph.apply("Sub", &[ticks, passed]);
    let angle = graph.with_number("Mul", within, TAU / period);
    let height = graph.apply("Sin", &[angle]);
    let steps = rounded_times(graph, height, Wave::STEPS);
    let (height, zero) = (graph.with_number("Div", steps, Wave::STEPS), graph.reals(&[], &[0.0]));
    graph.apply("Where", &[missing, zero, height])
}

fn column(graph: &mut Graph, x: Value, at: usize) -> Value {
    graph.columns(x, [at as u32])
}

fn rounded_times(graph: &mut Graph, x: Value, factor: f64) -> Value {
    let product = graph.with_number("Mul", x, factor);
    graph.apply("Round", &[product])
}

fn floor_of_ratio(graph: &mut Graph, x: Value, divisor: f64) -> Value {
    let ratio = graph.with_number("Div", x, divisor);
    graph.apply("Floor", &[ratio])
}

fn log(graph: &mut Graph, x: Value, unit: f64) -> Value {
    let x = graph.with_number("Div", x, unit);
    let straight = graph.clip(x, -1.0, 1.0);
    let negated = graph.apply("Neg", &[x]);
    let beyond = log_difference(graph, x, negated);
    graph.apply("Add", &[straight, beyond])
}

/// The first rank, plus each segment's rise times the share of it that `x` has passed.
fn ranks(graph: &mut Graph, x: Value, knots: &[(f64, f64)]) -> Value {
    let each = |of: fn(&[(f64, f64)]) -> f64| knots.windows(2).map(of).collect::<Vec<_>>();
    let past = graph.with_row("Sub", x, &each(|ends| ends[0].0));
    let along = graph.with_row("Div", past, &each(|ends| ends[1].0 - ends[0].0));
    let shares = graph.clip(along, 0.0, 1.0);
    let rises = graph.reals(&[knots.len() - 1, 1], &each(|ends| ends[1].1 - ends[0].1));
    let risen = graph.apply("MatMul", &[shares, rises]);
    let inside = graph.with_number("Add", risen, knots[0].1);

    let (first, last) = (column(graph, along, 0), column(graph, along, knots.len() - 2));
    let one = graph.reals(&[], &[1.0]);
    let before = graph.apply("Sub", &[one, first]);
    let beyond = log_difference(graph, last, before);
    let tails = graph.with_number("Mul", beyond, Curve::TAIL);
    graph.apply("Add", &[inside, tails])
}

/// ln max(`a`, 1) − ln max(`b`, 1).
fn log_difference(graph: &mut Graph, a: Value, b: Value) -> Value {
    let logs = [a, b].map(|value| {
        let value = graph.with_number("Max", value, 1.0);
        graph.apply("Log", &[value])
    });
    graph.apply("Sub", &logs)
}
