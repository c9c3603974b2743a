//! A search at random values, with a dot for each setting.

use mercer::internal::{Curve, Scaler};

use super::{Scores, brief, values_of};
use crate::draw::colour::INK;
use crate::draw::{Axis, Frame, Legend, Rect, Stroke};
use crate::kinds::HEIGHT;
use crate::picture::Picture;

/// Values whose largest is this many times their smallest are spaced by their logarithms.
const WIDE_RANGE: f64 = 30.0;

pub(super) fn draw(scores: &Scores) -> Picture {
    let [(y, heights), (x, lengths)] = scores.axes.map(|name| along(scores, name));
    let has_failed = scores.ranked.len() < scores.trials.len();
    let mut canvas =
        scores.canvas(HEIGHT, if has_failed { " Those with no score are left out." } else { "" });
    let body = canvas.body;
    let frame = Frame::new(
        Legend::with_bar(scores.scale.clone(), scores.paint).draw(&mut canvas, body),
        x,
        y,
    );
    let place = |at: usize| frame.place((lengths[at], heights[at]));
    for (at, trial) in scores.ranked.iter().enumerate().rev() {
        canvas.dot(place(at), 7.0, (scores.paint)(scores.scale.share(trial.score)), INK);
    }
    let (x, y) = place(0);
    let best = Rect { left: x - 11.0, top: y - 11.0, width: 22.0, height: 22.0 };
    canvas.lines(&[best.corners()], Stroke::solid(INK, 2.0));
    frame.draw(&mut canvas);
    canvas.finish()
}

/// The axis of the parameter `name`, or else of the score, and where each ranked trial lies on it.
fn along(scores: &Scores, name: Option<&str>) -> (Axis, Vec<f64>) {
    let trials = || scores.ranked.iter();
    let Some(title) = name else {
        let places = Vec::from_iter(trials().map(|trial| trial.score));
        return (Axis::around(&scores.scale.title, places.clone()), places);
    };
    let number = |value: &str| value.parse().ok().filter(|value: &f64| value.is_finite());
    let Some(values) = trials().map(|trial| number(trial.value(name))).collect::<Option<Vec<_>>>()
    else {
        let all = values_of(scores.trials, name);
        let places = trials().filter_map(|trial| all.iter().position(|&v| v == trial.value(name)));
        let names = all.iter().map(|value| brief(value)).collect();
        let axis = Axis { names, ..Axis::new(title, -0.5, all.len() as f64 - 0.5) };
        return (axis, places.map(|at| at as f64).collect());
    };
    let (low, high) = values.iter().fold((f64::MAX, f64::MIN), |(l, h), &v| (l.min(v), h.max(v)));
    let mut units = Scaler::IDENTITY;
    if low > 0.0 && high > WIDE_RANGE * low {
        units.curve = Curve::Log { unit: 1e-3 * low };
    }
    let places = Vec::from_iter(values.iter().map(|&value| units.apply(value)));
    (Axis { units, ..Axis::around(title, places.clone()) }, places)
}
