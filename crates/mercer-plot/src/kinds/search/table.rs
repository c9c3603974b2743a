//! A search over a grid, with a cell for each setting.

use super::{Scores, Trial, brief, values_of};
use crate::draw::colour::{INK, WHITE};
use crate::draw::{Stroke, words};
use crate::kinds::heat_map::{HeatMap, Side};
use crate::picture::Picture;

/// `others` are the parameters that vary and have no axis.
pub(super) fn draw(scores: &Scores, others: &[&str]) -> Picture {
    let [up, across] = scores.axes;
    let (mut rows, columns) = (values_of(scores.trials, up), values_of(scores.trials, across));
    rows.reverse();
    let cell_of = |trial: &Trial| {
        let place = |values: &[&str], name| {
            values.iter().position(|&value| value == trial.value(name)).expect("it is listed")
        };
        place(&rows, up) * columns.len() + place(&columns, across)
    };
    let mut values = vec![f64::NAN; rows.len() * columns.len()];
    scores.ranked.iter().rev().for_each(|trial| values[cell_of(trial)] = trial.score);

    let mut remark = String::new();
    if !others.is_empty() {
        remark += &format!(" Each cell is the best over {}.", others.join(", "));
    }
    if values.iter().any(|value| value.is_nan()) {
        remark += " Grey cells have no score.";
    }
    let side = |name: Option<&str>, values: &[&str]| {
        Side::of(name.unwrap_or(""), &values.iter().map(|value| brief(value)).collect::<Vec<_>>())
    };
    let map = HeatMap {
        rows: side(up, &rows),
        columns: side(across, &columns),
        values,
        scale: scores.scale.clone(),
        paint: scores.paint,
        is_square: false,
    };
    let mut canvas = scores.canvas((46.0 * rows.len() as f64 + 50.0).clamp(230.0, 520.0), &remark);
    let text = |at: usize| {
        Some(map.values[at])
            .filter(|score| !score.is_nan())
            .map_or(String::new(), |score| words::number(score, 3))
    };
    let area = map.draw(&mut canvas, text);
    let framed = [map.cell(area, cell_of(scores.ranked[0])).corners()];
    canvas.lines(&framed, Stroke::solid(WHITE, 4.5));
    canvas.lines(&framed, Stroke::solid(INK, 2.0));
    canvas.finish()
}
