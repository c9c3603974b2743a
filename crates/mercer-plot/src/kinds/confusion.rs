//! What the model says against what is true.

use mercer::internal::{Affine, Residuals, Task};
use mercer::{Confusion, Error, Result};

use super::heat_map::{HeatMap, Side};
use super::{HEIGHT, WIDTH};
use crate::draw::colour::{self, Colour, WHITE};
use crate::draw::{Axis, Canvas, Frame, Key, Legend, Stroke, words};
use crate::picture::Picture;
use crate::subject::Subject;

/// The table of true against predicted classes; for regression, a scatter of the two values.
pub fn confusion(subject: &Subject) -> Result<Picture> {
    if subject.model.task() == Task::Detect {
        return Err(Error::Unsupported(
            "a one-class model has no confusion matrix; draw its margins".into(),
        ));
    }
    if subject.is_regression() {
        return predicted_against_true(subject);
    }
    subject.require_truth("confusion")?;
    let classes = subject.names.len();
    let table = Confusion::new(
        classes,
        &subject.classes,
        &subject.model.predict_indices(&subject.samples)?,
    );
    let totals: Vec<u64> = (0..classes).map(|class| table.actual(class)).collect();
    let count = |at: usize| table.count(at / classes, at % classes);
    let map = HeatMap {
        rows: Side::of("true class", &subject.names),
        columns: Side::of("predicted class", &subject.names),
        values: (0..classes * classes)
            .map(|at| count(at) as f64 / totals[at / classes] as f64)
            .collect(),
        scale: Axis {
            units: Affine { shift: 0.0, scale: 100.0 }.into(),
            ..Axis::new("% of the true class", 0.0, 1.0)
        },
        paint: blue,
        is_square: true,
    };
    let caption = format!(
        "{} of {} rows are right: accuracy {:.1}%, balanced accuracy {:.1}%.",
        words::grouped(table.correct() as usize),
        words::grouped(subject.classes.len()),
        100.0 * table.accuracy(),
        100.0 * table.balanced_accuracy()
    );
    let side = (70.0 * classes as f64).clamp(380.0, 620.0);
    let mut canvas = Canvas::new(side + 200.0, side, &subject.title("Confusion"), &caption);
    map.draw(&mut canvas, |at| {
        if count(at) == 0 && classes > 6 {
            String::new()
        } else {
            words::grouped(count(at) as usize)
        }
    });
    Ok(canvas.finish())
}

/// Steep near 0, since the mistakes are what a reader looks for.
fn blue(share: f64) -> Colour {
    WHITE.mixed(colour::of_class(0), share.sqrt())
}

pub(super) fn predicted_against_true(subject: &Subject) -> Result<Picture> {
    subject.require_truth("predictions against true values")?;
    let (predicted, shown) =
        (subject.model.predict_values(&subject.samples)?, subject.shown(None)?);
    let point = |&row: &u32| (subject.values[row as usize], predicted[row as usize]);
    let points: Vec<_> = shown.rows.iter().map(point).collect();
    let residuals = Residuals::of(&subject.values, &predicted);
    let (r2, rmse) = (residuals.r2(), residuals.rmse());
    let caption =
        format!("R² is {r2:.3} and the RMSE {}.{}", words::number(rmse, 3), shown.remark());

    let mut legend = Legend::default();
    legend.add(Key::Marker(0), "row");
    legend.add(Key::Line(Stroke::BOLD), "no error");
    let tube = subject.tube();
    tube.inspect(|_| legend.add(Key::Line(Stroke::DASHED), "tube"));
    let mut canvas = Canvas::new(WIDTH - 80.0, HEIGHT, &subject.title("Predictions"), &caption);
    let axis = |what| {
        Axis::around(
            format!("{what} {}", subject.target_name()),
            points.iter().flat_map(|p| [p.0, p.1]),
        )
    };
    let body = canvas.body;
    let frame = Frame::new(legend.draw(&mut canvas, body), axis("true"), axis("predicted"));
    let diagonal = |by: f64| [frame.x.low, frame.x.high].map(|x| frame.place((x, x + by))).to_vec();
    canvas.clipped(frame.area, |canvas| {
        points.iter().for_each(|&point| canvas.marker(frame.place(point), 0, shown.radius()));
        canvas.lines(&[diagonal(0.0)], Stroke::BOLD);
        tube.inspect(|&half| canvas.lines(&[diagonal(-half), diagonal(half)], Stroke::DASHED));
    });
    frame.draw(&mut canvas);
    Ok(canvas.finish())
}
