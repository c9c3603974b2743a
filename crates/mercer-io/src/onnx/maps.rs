//! What a row goes through before a kernel compares it: `on`, lengths, `projected` and `warped`.

use mercer::internal::Map;

use super::graph::{Graph, Value};

type Curve = (u32, Vec<(f64, f64)>);

pub(super) fn image(graph: &mut Graph, map: &Map, x: Value) -> Value {
    match map {
        Map::Columns(columns) => graph.columns(x, columns.iter().copied()),
        Map::Lengths(lengths) => graph.with_row("Div", x, lengths),
        Map::Linear(rows) => {
            let matrix = graph.reals(&[rows.len(), rows[0].len()], &rows.concat());
            graph.apply("MatMul", &[x, matrix])
        }
        Map::Curves(curves) => warped(graph, curves, x),
    }
}

/// The straight pieces of the longest curve. The others are filled up with level ones.
pub(super) fn segments(curves: &[Curve]) -> usize {
    curves.iter().map(|(_, points)| points.len() - 1).fold(1, usize::max)
}

/// Each curve's first height, plus each segment's rise times the share of it that x has passed.
fn warped(graph: &mut Graph, curves: &[Curve], x: Value) -> Value {
    let shape = [curves.len(), segments(curves)];
    let mut table = |level: f64, of: fn(&[(f64, f64)]) -> f64| {
        let rows = curves.iter().flat_map(|(_, points)| {
            points.windows(2).map(of).chain(std::iter::repeat(level)).take(shape[1])
        });
        graph.reals(&shape, &Vec::from_iter(rows))
    };
    let starts = table(0.0, |ends| ends[0].0);
    let widths = table(1.0, |ends| (ends[1].0 - ends[0].0).max(f32::MIN_POSITIVE.into()));
    let rises = table(0.0, |ends| ends[1].1 - ends[0].1);

    let chosen = graph.columns(x, curves.iter().map(|curve| curve.0));
    let chosen = graph.along("Unsqueeze", chosen, 2);
    let past = graph.apply("Sub", &[chosen, starts]);
    let along = graph.apply("Div", &[past, widths]);
    let shares = graph.clip(along, 0.0, 1.0);
    let parts = graph.apply("Mul", &[shares, rises]);
    let risen = graph.sum_out(parts, 2);
    graph.with_row("Add", risen, &Vec::from_iter(curves.iter().map(|(_, points)| points[0].1)))
}
