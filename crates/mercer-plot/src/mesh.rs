//! A model's decision values on a regular mesh of points, from which contours are drawn.

use mercer::Result;

use crate::draw::{Axis, Field, Point};
use crate::plane::Plane;
use crate::subject::Subject;

/// The multiplications that the mesh may take, which is a few seconds' worth.
const MESH_BUDGET: f64 = 4e10;
const MOST_MESH_VALUES: f64 = 2e7;

/// A model's decision values all over a frame.
pub(crate) struct Mesh {
    pub(crate) xs: Vec<f64>,
    pub(crate) ys: Vec<f64>,
    pub(crate) values: Vec<f64>,
}

impl Mesh {
    /// As fine as the model's size allows.
    pub(crate) fn new(subject: &Subject, plane: &Plane, x: &Axis, y: &Axis) -> Result<Self> {
        let (cost, functions) = (subject.cost_of_a_row(), subject.model.intercepts().len());
        let points = (MESH_BUDGET / cost).min(MOST_MESH_VALUES / functions as f64);
        let side = (points.sqrt() as usize).clamp(12, 160);
        let (xs, ys) = (Field::steps(x, side), Field::steps(y, side));
        let points: Vec<Point> = ys.iter().flat_map(|&y| xs.iter().map(move |&x| (x, y))).collect();
        Ok(Self { values: plane.evaluate(subject, &points)?, xs, ys })
    }

    pub(crate) fn field(&self, values: Vec<f64>) -> Field<'_> {
        Field { xs: &self.xs, ys: &self.ys, values }
    }
}
