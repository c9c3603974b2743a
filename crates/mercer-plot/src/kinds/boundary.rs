//! The regions of the classes, their margins, and the rows.

use mercer::internal::Vote;
use mercer::{Error, Result};

use super::{HEIGHT, WIDTH, feature_view, regression};
use crate::draw::colour::{self, WHITE};
use crate::draw::{Axis, Canvas, Frame, Key, Legend, Stroke};
use crate::mesh::Mesh;
use crate::picture::Picture;
use crate::plane::Plane;
use crate::shown::Shown;
use crate::subject::Subject;

/// Regions, margins and ringed support vectors; for regression, the fitted function.
pub fn boundary(subject: &Subject) -> Result<Picture> {
    if !Plane::suits(subject) {
        if !subject.columns.is_empty() {
            let advice = "a model of text or of very wide rows cannot be sliced; name no columns";
            return Err(Error::Unsupported(advice.into()));
        }
        return feature_view::draw(subject);
    }
    let shown = subject.shown(None)?;
    let plane = Plane::choose(subject, &shown.samples)?;
    let caption = plane.caption(subject, &shown.samples)? + &shown.remark();
    match (subject.is_regression(), plane.dimensions()) {
        (true, 1) => regression::curve(subject, &shown, &plane, &caption),
        (true, _) => regression::surface(subject, &shown, &plane, &caption),
        (false, _) => regions(subject, &shown, &plane, &caption),
    }
}

fn regions(subject: &Subject, shown: &Shown, plane: &Plane, caption: &str) -> Result<Picture> {
    let mut points = plane.locate(&shown.samples);
    let y = if plane.dimensions() == 2 {
        plane.axis(subject, 1, &points)
    } else {
        // One column leaves the other axis free to keep the classes apart.
        points
            .iter_mut()
            .zip(&shown.rows)
            .for_each(|(p, &row)| p.1 = subject.classes[row as usize].into());
        Axis {
            names: subject.names.clone(),
            ..Axis::new("class", -0.5, subject.names.len() as f64 - 0.5)
        }
    };
    let mut legend = Legend::default();
    shown.explain(subject, &mut legend);
    legend.add(Key::Line(Stroke::BOLD), "boundary");
    if subject.model.has_margin() {
        legend.add(Key::Line(Stroke::DASHED), "margin");
    }
    let mut canvas = Canvas::new(WIDTH, HEIGHT, &subject.title("Boundary"), caption);
    let body = canvas.body;
    let frame = Frame::new(legend.draw(&mut canvas, body), plane.axis(subject, 0, &points), y);
    let mesh = Mesh::new(subject, plane, &frame.x, &frame.y)?;
    canvas.clipped(frame.area, |canvas| {
        draw_regions(subject, &mesh, &frame, canvas);
        shown.mark_all(subject, canvas, &frame, &points);
    });
    frame.draw(&mut canvas);
    Ok(canvas.finish())
}

fn draw_regions(subject: &Subject, mesh: &Mesh, frame: &Frame, canvas: &mut Canvas) {
    let points = || mesh.values.chunks(subject.model.intercepts().len());
    let winners: Vec<usize> =
        points().map(|values| subject.model.head().decide(values) as usize).collect();
    let by_rest = subject.model.head().as_vote().is_some_and(Vote::has_function_per_class);
    let (mut borders, mut margins) = (Vec::new(), Vec::new());
    for class in (0..subject.names.len()).filter(|class| winners.contains(class)) {
        let rivals = || (0..subject.names.len()).filter(|&other| other != class);
        let least_lead = |values| {
            rivals().map(|other| subject.lead(values, class, other)).fold(f64::MAX, f64::min)
        };
        let inside = mesh.field(winners.iter().map(|&winner| f64::from(winner == class)).collect());
        let region = frame.place_all(
            inside.outlines_crossing(0.5, |from, to| edge_between(subject, mesh, from, to)),
        );
        let tint = |share| WHITE.mixed(colour::of_class(class), share);
        canvas.fill(&region, tint(if subject.model.has_margin() { 0.1 } else { 0.2 }), 1.0);
        if subject.model.has_margin() {
            let own_margin =
                |values: &[f64]| rivals().map(|other| -values[other]).fold(values[class], f64::min);
            let margin = if by_rest {
                points().map(own_margin).collect()
            } else {
                points().map(least_lead).collect()
            };
            let beyond = frame.place_all(mesh.field(margin).outlines(1.0));
            canvas.fill(&beyond, tint(0.22), 1.0);
            margins.extend(beyond);
        }
        borders.extend(region);
    }
    canvas.lines(&margins, Stroke::DASHED);
    canvas.lines(&borders, Stroke::BOLD);
}

/// How far from one point of the mesh to its neighbour the winning class changes.
///
/// A vote can turn on any of the functions, so all are interpolated and the change is found by halving.
fn edge_between(subject: &Subject, mesh: &Mesh, from: usize, to: usize) -> f64 {
    let functions = subject.model.intercepts().len();
    let [from, to] = [from, to].map(|point| &mesh.values[point * functions..][..functions]);
    let (class, mut share) = (subject.model.head().decide(from), 0.5);
    for halving in 2..8 {
        let values: Vec<f64> = from.iter().zip(to).map(|(a, b)| a + share * (b - a)).collect();
        share += 0.5f64.powi(halving)
            * if subject.model.head().decide(&values) == class { 1.0 } else { -1.0 };
    }
    share
}
