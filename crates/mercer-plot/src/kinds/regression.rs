//! A fitted function of one column, or of two.

use mercer::Result;

use super::band::Band;
use super::{HEIGHT, WIDTH};
use crate::draw::colour::{self, INK, WHITE};
use crate::draw::{Axis, Canvas, Field, Frame, Key, Legend, Point, Stroke};
use crate::mesh::Mesh;
use crate::picture::Picture;
use crate::plane::Plane;
use crate::shown::Shown;
use crate::subject::Subject;

const POINTS_ON_A_CURVE: usize = 400;
const BANDS: usize = 16;

/// The curve, its band, and the rows.
pub(super) fn curve(
    subject: &Subject,
    shown: &Shown,
    plane: &Plane,
    caption: &str,
) -> Result<Picture> {
    let mut points = plane.locate(&shown.samples);
    points
        .iter_mut()
        .zip(&shown.rows)
        .for_each(|(point, &row)| point.1 = subject.values[row as usize]);
    let x = plane.axis(subject, 0, &points);
    let steps: Vec<Point> =
        Field::steps(&x, POINTS_ON_A_CURVE).into_iter().map(|x| (x, 0.0)).collect();
    let fitted = plane.evaluate(subject, &steps)?;
    let band = Band::about(subject, plane, &steps, &fitted)?;

    // Past the rows the curve may shoot off, and should not squash them.
    let among_rows = POINTS_ON_A_CURVE / 15..POINTS_ON_A_CURVE * 14 / 15;
    let curves = band.iter().flat_map(|band| &band.edges).chain([&fitted]);
    let reach = curves.flat_map(|heights| heights[among_rows.clone()].iter().copied());
    let y = Axis::around(subject.target_name(), points.iter().map(|point| point.1).chain(reach));
    let (mut legend, tint) = (Legend::default(), WHITE.mixed(colour::of_class(1), 0.28));
    legend.add(Key::Marker(0), "row");
    shown.explain(subject, &mut legend);
    legend.add(Key::Line(Stroke::BOLD), "prediction");
    band.iter().for_each(|band| legend.add(Key::Swatch(tint), band.label));

    let mut canvas = Canvas::new(WIDTH, HEIGHT, &subject.title("Fit"), caption);
    let body = canvas.body;
    let frame = Frame::new(legend.draw(&mut canvas, body), x, y);
    let placed = |heights: &[f64]| -> Vec<Point> {
        steps.iter().zip(heights).map(|(step, &height)| frame.place((step.0, height))).collect()
    };
    canvas.clipped(frame.area, |canvas| {
        if let Some(Band { edges: [low, high], .. }) = &band {
            let edges = [placed(high), placed(low).into_iter().rev().collect()];
            canvas.fill(&[edges.concat()], tint, 1.0);
            canvas.lines(&edges, Stroke::DASHED);
        }
        shown.mark_all(subject, canvas, &frame, &points);
        canvas.lines(&[placed(&fitted)], Stroke::BOLD);
    });
    frame.draw(&mut canvas);
    Ok(canvas.finish())
}

/// Bands of the prediction, and the rows in the colour of their true value.
pub(super) fn surface(
    subject: &Subject,
    shown: &Shown,
    plane: &Plane,
    caption: &str,
) -> Result<Picture> {
    let points = plane.locate(&shown.samples);
    let value = |at: usize| subject.values[shown.rows[at] as usize];
    let scale = Axis::around(subject.target_name(), (0..points.len()).map(value));
    let mut legend = Legend::with_bar(scale.clone(), colour::of_share);
    // Most rows of a large regression are support vectors, and their rings would hide the colours.
    let is_ringed = shown.is_support.iter().filter(|&&is| is).count() <= 300;
    if is_ringed {
        shown.explain(subject, &mut legend);
    }
    let (x, y) = (plane.axis(subject, 0, &points), plane.axis(subject, 1, &points));
    let mesh = Mesh::new(subject, plane, &x, &y)?;
    let is_clipped = mesh.values.iter().any(|value| !(scale.low..=scale.high).contains(value));
    let caption = format!(
        "The background is the prediction, and each dot has the colour of its row's value. {}{caption}",
        if is_clipped {
            "The colour scale is clipped: its ends also stand for the predictions beyond them. "
        } else {
            ""
        }
    );
    let mut canvas = Canvas::new(WIDTH, HEIGHT, &subject.title("Fit"), &caption);
    let body = canvas.body;
    let frame = Frame::new(legend.draw(&mut canvas, body), x, y);
    let field = mesh.field(mesh.values.clone());
    canvas.clipped(frame.area, |canvas| {
        let paint = |band: usize| colour::of_share((band as f64 + 0.5) / BANDS as f64);
        canvas.tiles([frame.area], paint(0));
        for band in 1..BANDS {
            let level = scale.value(band as f64 / BANDS as f64);
            canvas.fill(&frame.place_all(field.outlines(level)), paint(band), 1.0);
        }
        for (at, &point) in points.iter().enumerate() {
            let (place, fill) = (frame.place(point), colour::of_share(scale.share(value(at))));
            canvas.dot(
                place,
                shown.radius() + 0.4,
                fill,
                if fill.contrast() == INK { INK } else { WHITE },
            );
            if is_ringed && shown.is_support[at] {
                canvas.ring(place, shown.radius());
            }
        }
    });
    frame.draw(&mut canvas);
    Ok(canvas.finish())
}
