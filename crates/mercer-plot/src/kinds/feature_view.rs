//! The boundary of a model whose rows have no plane to draw on: strings, or very wide rows.
//!
//! The rows are projected in feature space, where the boundary is flat. One axis is along w, so
//! the boundary and the margins are exactly upright lines.

use mercer::{Kernel, Result};

use super::{HEIGHT, WIDTH, confusion};
use crate::draw::colour::{self, WHITE};
use crate::draw::{Axis, Canvas, Frame, Key, Legend, Point, Stroke};
use crate::picture::Picture;
use crate::plane::{dot, leading_direction};
use crate::shown::Shown;
use crate::subject::Subject;

/// The rows from which the second axis is found.
const ANCHORS: usize = 200;

pub(super) fn draw(subject: &Subject) -> Result<Picture> {
    if subject.is_regression() {
        return confusion::predicted_against_true(subject);
    }
    let pair = subject.pair();
    let shown = subject.shown(Some(pair))?;
    let scores = subject.scores(&shown.samples, pair)?;
    let (title, heights) = second_axis(subject, &shown, &scores)?;
    let points: Vec<Point> = scores.iter().copied().zip(heights).collect();

    let mut legend = Legend::default();
    shown.explain(subject, &mut legend);
    legend.add(Key::Line(Stroke::BOLD), "boundary");
    let margins: &[f64] = if subject.model.has_margin() { &[-1.0, 1.0] } else { &[] };
    margins.first().inspect(|_| legend.add(Key::Line(Stroke::DASHED), "margin"));
    let [low, high] = pair.map(|class| &subject.names[class]);
    let caption = format!(
        "A projection in feature space, where the boundary between {low} and {high} is flat and is seen edge-on.{}",
        shown.remark()
    );
    let mut canvas = Canvas::new(WIDTH, HEIGHT, &subject.title("Boundary"), &caption);
    let x = Axis::around("decision value", scores.iter().chain(margins).copied().chain([0.0]));
    let (body, y) = (canvas.body, Axis::around(title, points.iter().map(|point| point.1)));
    let frame = Frame::new(legend.draw(&mut canvas, body), x, y);

    for (class, side, end) in [(pair[0], -1.0, frame.x.low), (pair[1], 1.0, frame.x.high)] {
        let bands: &[_] =
            if margins.is_empty() { &[(0.0, 0.2)] } else { &[(0.0, 0.1), (side, 0.22)] };
        for &(start, tint) in bands {
            let (bottom, top) = (frame.y.low, frame.y.high);
            let band = vec![(start, bottom), (end, bottom), (end, top), (start, top)];
            canvas.fill(
                &frame.place_all(vec![band]),
                WHITE.mixed(colour::of_class(class), tint),
                1.0,
            );
        }
    }
    margins.iter().for_each(|&margin| frame.upright(&mut canvas, margin, Stroke::DASHED));
    frame.upright(&mut canvas, 0.0, Stroke::BOLD);
    shown.mark_all(subject, &mut canvas, &frame, &points);
    frame.draw(&mut canvas);
    Ok(canvas.finish())
}

/// The first kernel principal component among the directions in which rows vary apart from their score.
fn second_axis(
    subject: &Subject,
    shown: &Shown,
    scores: &[f64],
) -> Result<(&'static str, Vec<f64>)> {
    if *subject.model.kernel() == Kernel::precomputed() {
        let numbers = shown.rows.iter().map(|&row| subject.number_of(row as usize) as f64);
        return Ok(("row", numbers.collect()));
    }
    let count = shown.rows.len().min(ANCHORS);
    let anchors = shown.samples.select(&(0..count as u32).collect::<Vec<_>>());
    let values = subject.model.kernel().gram_between(&shown.samples, anchors)?.to_vec();
    let along = |weights: &[f64], rows| {
        values.chunks(count).take(rows).map(|row| dot(row, weights)).collect::<Vec<_>>()
    };

    let mean = scores[..count].iter().sum::<f64>() / count as f64;
    let centred: Vec<f64> = scores[..count].iter().map(|score| score - mean).collect();
    let unit = |vector: Vec<f64>| {
        let length = dot(&vector, &vector).sqrt();
        (length > 0.0).then(|| vector.iter().map(|v| v / length).collect())
    };
    let taken: Vec<_> = [vec![1.0; count], centred].into_iter().filter_map(unit).collect();
    let weights = leading_direction(count, &taken, subject.seed, |weights| along(weights, count));
    let length = dot(&weights, &along(&weights, count)).abs().sqrt().max(f64::MIN_POSITIVE);
    let heights = along(&weights, usize::MAX).into_iter().map(|height| height / length);
    Ok(("kernel principal component", heights.collect()))
}
