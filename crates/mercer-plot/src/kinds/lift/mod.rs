//! The rows beside their images in the quadratic feature space, where a plane separates them.

mod quadratic;
mod scene;

use mercer::{Error, Result};

use crate::draw::colour::{MUTED, WHITE};
use crate::draw::{Axis, Canvas, Field, Frame, Key, Legend, Point, Rect, Stroke, words};
use crate::picture::Picture;
use crate::plane::Plane;
use crate::shown::Shown;
use crate::subject::Subject;
use quadratic::Quadratic;
use scene::Scene;

const WIDTH: f64 = 960.0;
const HEIGHT: f64 = 440.0;
/// The share of the width that the rows as given take.
const FLAT_SHARE: f64 = 0.4;

/// The same points in the quadratic feature space, in three dimensions, with the separating plane.
pub fn lift(subject: &Subject) -> Result<Picture> {
    if subject.is_regression() || !Plane::suits(subject) {
        let advice = "a lift shows how classes are separated on columns of numbers; for this model, draw the boundary";
        return Err(Error::Unsupported(advice.into()));
    }
    let pair = subject.pair();
    let shown = subject.shown(Some(pair))?;
    let plane = Plane::choose(subject, &shown.samples)?;
    let (points, scores) = (plane.locate(&shown.samples), subject.scores(&shown.samples, pair)?);
    let x = plane.axis(subject, 0, &points);
    let y = match plane.dimensions() {
        2 => plane.axis(subject, 1, &points),
        _ => Axis { names: vec![String::new()], ..Axis::new("", -1.0, 1.0) },
    };
    let (quadratic, is_exact) = quadratic_of(subject, &plane, [&x, &y], &points, &scores)?;
    let lift = quadratic.lift([&x, &y], plane.dimensions());

    let mut caption = match plane.dimensions() {
        2 => format!("x₁ is {} and x₂ is {}", x.title, y.title),
        _ => format!("x₁ is {}", x.title),
    };
    if (x.title.as_str(), y.title.as_str()) == ("x1", "x2") {
        caption = "Each row (x₁, x₂) is lifted".into();
    }
    let is_scaled = subject.model.preparation().is_some_and(|p| !p.leaves_values_alone());
    caption += if is_scaled { ", in the scaled units" } else { "" };
    caption += &format!(
        "{}. {}{}",
        lift.remark,
        trust(&quadratic, is_exact, &points, &scores),
        shown.remark()
    );

    let mut legend = Legend::default();
    shown.explain(subject, &mut legend);
    legend.add(Key::Line(Stroke::BOLD), "boundary");
    legend.add(Key::Swatch(WHITE.mixed(MUTED, scene::PLANE_OPACITY)), "separating plane");
    let mut canvas = Canvas::new(WIDTH, HEIGHT, &subject.title("Lift"), &caption);
    let body = canvas.body;
    let room = legend.draw(&mut canvas, body);
    let flat = Rect { width: FLAT_SHARE * room.width, ..room }.inset(0.0, 50.0, 0.0, 50.0);
    draw_flat(subject, &shown, &points, &quadratic, &Frame::new(flat, x, y), &mut canvas);
    let images: Vec<_> = points.iter().map(|&point| lift.image(point)).collect();
    let scene = Scene::new(room.inset(flat.width + 20.0, 0.0, -35.0, 0.0), &lift, &images);
    scene.draw(&mut canvas, &images, |canvas, at, place| shown.mark(subject, canvas, at, place));
    Ok(canvas.finish())
}

/// The model's function if that is a quadratic of the plane's two coordinates, or else the
/// quadratic nearest to it on the rows.
fn quadratic_of(
    subject: &Subject,
    plane: &Plane,
    axes: [&Axis; 2],
    points: &[Point],
    scores: &[f64],
) -> Result<(Quadratic, bool)> {
    if plane.is_whole() {
        let heights = if plane.dimensions() == 2 { Field::steps(axes[1], 7) } else { vec![0.0] };
        let xs = Field::steps(axes[0], 7);
        let probes: Vec<Point> =
            heights.iter().flat_map(|&y| xs.iter().map(move |&x| (x, y))).collect();
        let ([low, high], values) = (subject.pair(), plane.evaluate(subject, &probes)?);
        let rows = values.chunks(subject.model.intercepts().len());
        let leads: Vec<f64> = rows.map(|row| subject.lead(row, high, low)).collect();
        let quadratic = Quadratic::fit(axes, &probes, &leads);
        let size = leads.iter().fold(0.0, |most, lead| lead.abs().max(most));
        if probes
            .iter()
            .zip(&leads)
            .all(|(&at, lead)| (quadratic.at(at) - lead).abs() <= 1e-4 * size)
        {
            return Ok((quadratic, true));
        }
    }
    Ok((Quadratic::fit(axes, points, scores), false))
}

fn trust(quadratic: &Quadratic, is_exact: bool, points: &[Point], scores: &[f64]) -> String {
    if is_exact {
        return "The model's boundary is exactly the plane.".into();
    }
    let agrees = |&(&at, &score): &(&Point, &f64)| (quadratic.at(at) >= 0.0) == (score >= 0.0);
    let share = points.iter().zip(scores).filter(agrees).count() as f64 / points.len() as f64;
    format!(
        "The model is not a quadratic function of these alone, so the plane is the nearest fit; it agrees with the model on {} of the rows.",
        words::percent(share)
    )
}

/// The rows as given, with the curve that the plane comes back as.
fn draw_flat(
    subject: &Subject,
    shown: &Shown,
    points: &[Point],
    quadratic: &Quadratic,
    frame: &Frame,
    canvas: &mut Canvas,
) {
    let (xs, ys) = (Field::steps(&frame.x, 100), Field::steps(&frame.y, 100));
    let values = ys.iter().flat_map(|&y| xs.iter().map(move |&x| quadratic.at((x, y)))).collect();
    canvas.clipped(frame.area, |canvas| {
        canvas.lines(
            &frame.place_all(Field { xs: &xs, ys: &ys, values }.outlines(0.0)),
            Stroke::BOLD,
        );
        shown.mark_all(subject, canvas, frame, points);
    });
    frame.draw(canvas);
}
