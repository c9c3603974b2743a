//! A histogram of how far the rows lie from the boundary.

use mercer::internal::{Residuals, Task};
use mercer::{Result, Side};

use super::WIDTH;
use crate::draw::{Axis, Canvas, Frame, Key, Legend, Rect, Stroke, colour, words};
use crate::picture::Picture;
use crate::subject::Subject;

const HEIGHT: f64 = 380.0;

/// What to count, and the values that mean something.
struct Histogram {
    title: &'static str,
    axis: &'static str,
    values: Vec<f64>,
    /// The name of the line at 0.
    zero: &'static str,
    dashed: (&'static str, Vec<f64>),
    caption: String,
}

/// The functional margins, stacked by class; for regression, the errors and the tube.
pub fn margins(subject: &Subject) -> Result<Picture> {
    if subject.model.task() != Task::Detect {
        subject.require_truth("margins")?;
    }
    let histogram =
        if subject.is_regression() { of_errors(subject)? } else { of_margins(subject)? };
    Ok(draw(subject, &histogram))
}

fn of_margins(subject: &Subject) -> Result<Histogram> {
    let margins = subject.model.margins_for(&subject.samples, &subject.truth)?;
    let [outside, on, inside, wrong] = [Side::Outside, Side::On, Side::Inside, Side::Wrong]
        .map(|side| words::grouped(margins.sides.iter().filter(|&&found| found == side).count()));
    let (rows, is_one_class) =
        (words::grouped(margins.sides.len()), subject.model.task() == Task::Detect);
    let mut caption = match is_one_class {
        true => format!("Of {rows} rows, {wrong} are outliers and {on} lie on the boundary."),
        false => format!(
            "Of {rows} rows, {outside} lie outside the margin, {on} on it, {inside} inside it and {wrong} on the wrong side of the boundary."
        ),
    };
    if let [norm] = margins.weight_norms[..]
        && norm.is_finite()
    {
        caption +=
            &format!(" Dividing by ‖w‖ = {} gives the geometric margin.", words::number(norm, 3));
    }
    Ok(Histogram {
        title: "Margins",
        axis: if is_one_class { "decision value f(x)" } else { "functional margin y f(x)" },
        values: margins.functional,
        zero: "boundary",
        dashed: ("margin", if is_one_class { Vec::new() } else { vec![1.0] }),
        caption,
    })
}

fn of_errors(subject: &Subject) -> Result<Histogram> {
    let predicted = subject.model.predict_values(&subject.samples)?;
    let errors: Vec<f64> =
        subject.values.iter().zip(&predicted).map(|(truth, f)| truth - f).collect();
    let rmse = words::number(Residuals::of(&subject.values, &predicted).rmse(), 3);
    let mut caption = format!("The RMSE on {} rows is {rmse}.", words::grouped(errors.len()));
    let tube = subject.tube();
    if let Some(half_width) = tube {
        let inside = errors.iter().filter(|error| error.abs() <= half_width).count();
        let share = words::percent(inside as f64 / errors.len() as f64);
        caption +=
            &format!(" The tube of ± {} holds {share} of them.", words::number(half_width, 3));
    }
    Ok(Histogram {
        title: "Errors",
        axis: "true value − prediction",
        values: errors,
        zero: "no error",
        dashed: ("tube", tube.map_or(Vec::new(), |half_width| vec![-half_width, half_width])),
        caption,
    })
}

fn draw(subject: &Subject, histogram: &Histogram) -> Picture {
    let (values, (dashed_name, dashed)) = (&histogram.values, &histogram.dashed);
    // A few far rows would squeeze all the others into one bar, so the end bars take them in.
    let mut sorted = values.clone();
    sorted.sort_unstable_by(f64::total_cmp);
    let (low, high) = (sorted[sorted.len() / 1000], sorted[sorted.len() - 1 - sorted.len() / 1000]);
    let x = Axis::around(histogram.axis, dashed.iter().copied().chain([low, high, 0.0]));
    let bars = (2.5 * (values.len() as f64).sqrt()).clamp(15.0, 70.0) as usize;
    let classes =
        if subject.is_regression() { vec![0] } else { subject.present(0..values.len() as u32) };
    let mut counts = vec![vec![0.0; bars]; subject.names.len().max(1)];
    for (row, &value) in values.iter().enumerate() {
        let class = subject.classes.get(row).map_or(0, |&class| class as usize);
        counts[class][((x.share(value) * bars as f64) as usize).min(bars - 1)] += 1.0;
    }
    let tallest =
        (0..bars).map(|bar| counts.iter().map(|class| class[bar]).sum()).fold(5.0, f64::max);

    let mut legend = Legend::default();
    if !subject.is_regression() {
        legend.add_classes(&subject.names, &classes, Key::swatch_of);
    }
    legend.add(Key::Line(Stroke::BOLD), histogram.zero);
    dashed.first().inspect(|_| legend.add(Key::Line(Stroke::DASHED), dashed_name));
    let is_cut = sorted[0] < x.low || sorted[sorted.len() - 1] > x.high;
    let caption = histogram.caption.clone()
        + if is_cut { " The end bars also hold the rows beyond them." } else { "" };
    let height = if classes.len() > 14 { HEIGHT + 60.0 } else { HEIGHT };
    let mut canvas = Canvas::new(WIDTH, height, &subject.title(histogram.title), &caption);
    let body = canvas.body;
    let frame =
        Frame::new(legend.draw(&mut canvas, body), x, Axis::new("rows", 0.0, 1.05 * tallest));
    let (mut stacked, step) = (vec![0.0; bars], frame.area.width / bars as f64);
    for class in classes {
        let filled =
            counts[class].iter().zip(&mut stacked).enumerate().filter(|bar| *bar.1.0 > 0.0);
        let tiles = filled.map(|(bar, (count, height))| {
            *height += count;
            let (left, top) =
                (frame.area.left + step * bar as f64 + 0.5, frame.place((0.0, *height)).1);
            Rect { left, top, width: step - 1.0, height: frame.y.share(*count) * frame.area.height }
        });
        canvas.tiles(tiles, colour::of_class(class));
    }
    frame.upright(&mut canvas, 0.0, Stroke::BOLD);
    dashed.iter().for_each(|&value| frame.upright(&mut canvas, value, Stroke::DASHED));
    frame.draw(&mut canvas);
    canvas.finish()
}
