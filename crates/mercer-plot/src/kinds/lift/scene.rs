//! Points and a plane in a box, seen from where the plane shows the gap between the classes.

use mercer::internal::Sort;
use std::array::from_fn;

use super::quadratic::Lift;
use crate::draw::colour::{FAINT, INK, MUTED, WHITE};
use crate::draw::{Anchor, Axis, Canvas, Point, Rect, Stroke, words};
use crate::plane::dot;

pub(super) const PLANE_OPACITY: f64 = 0.3;
/// The sine of the angle at which the plane is best seen: nearly edge-on, yet clearly a plane.
const TILT: f64 = 0.13;

type Vector = [f64; 3];

/// Everything is drawn in a cube from −1 to 1, whose third axis is upright.
pub(super) struct Scene {
    room: Rect,
    axes: [Axis; 3],
    /// The plane ⟨normal, p⟩ + offset = 0, in the cube.
    normal: Vector,
    offset: f64,
    camera: Camera,
}

struct Camera {
    right: Vector,
    up: Vector,
    towards_eye: Vector,
}

impl Camera {
    fn new(azimuth: f64, elevation: f64) -> Self {
        let ((sin, cos), (rise, level)) =
            (azimuth.to_radians().sin_cos(), elevation.to_radians().sin_cos());
        Self {
            right: [-sin, cos, 0.0],
            up: [-rise * cos, -rise * sin, level],
            towards_eye: [level * cos, level * sin, rise],
        }
    }

    /// Among views in which no axis points at the eye, the one nearest to [`TILT`] and not too flat.
    fn facing(normal: Vector) -> Self {
        let length = dot(&normal, &normal).sqrt().max(f64::MIN_POSITIVE);
        let cost = |&(azimuth, elevation): &(f64, f64)| {
            let tilt = dot(&Self::new(azimuth, elevation).towards_eye, &normal).abs() / length;
            (tilt - TILT).abs()
                + (elevation - 20.0).abs() / 300.0
                + (azimuth % 90.0 - 45.0).abs() / 900.0
        };
        let azimuths = (0..360).step_by(2).filter(|azimuth| (18..=72).contains(&(azimuth % 90)));
        let views = azimuths.flat_map(|azimuth| {
            (8..40).step_by(2).map(move |up| (f64::from(azimuth), f64::from(up)))
        });
        let (azimuth, elevation) =
            views.min_by(|a, b| cost(a).total_cmp(&cost(b))).expect("there are views");
        Self::new(azimuth, elevation)
    }
}

impl Scene {
    pub(super) fn new(room: Rect, lift: &Lift, images: &[Vector]) -> Self {
        let axes: [Axis; 3] =
            from_fn(|at| Axis::around(&lift.titles[at], images.iter().map(|image| image[at])));
        let normal = from_fn(|at| lift.normal[at] * (axes[at].high - axes[at].low) / 2.0);
        let offset = lift.offset + dot(&lift.normal, &from_fn::<_, 3, _>(|at| axes[at].value(0.5)));
        Self { room, axes, normal, offset, camera: Camera::facing(normal) }
    }

    fn place(&self, point: Vector) -> Point {
        let reach = |direction: Vector| direction.iter().map(|part| part.abs()).sum::<f64>();
        let zoom = ((self.room.width / 2.0 - 62.0) / reach(self.camera.right))
            .min((self.room.height / 2.0 - 24.0) / reach(self.camera.up));
        let (x, y) = self.room.centre();
        (x + zoom * dot(&point, &self.camera.right), y - 18.0 - zoom * dot(&point, &self.camera.up))
    }

    fn in_cube(&self, axis: usize, value: f64) -> f64 {
        2.0 * self.axes[axis].share(value) - 1.0
    }

    /// Draws from the back to the front. `mark` draws the image with the given number.
    pub(super) fn draw(
        &self,
        canvas: &mut Canvas,
        images: &[Vector],
        mark: impl Fn(&mut Canvas, usize, Point),
    ) {
        self.draw_walls(canvas);
        let mut points: Vec<(usize, Vector)> = images
            .iter()
            .map(|image| from_fn(|axis| self.in_cube(axis, image[axis])))
            .enumerate()
            .collect();
        let eye = self.camera.towards_eye;
        points.sort_rising(|point| dot(&point.1, &eye));
        let is_hidden = |point: &Vector| {
            (dot(&self.normal, point) + self.offset) * dot(&self.normal, &eye) < 0.0
        };
        let (behind, before): (Vec<_>, Vec<_>) =
            points.into_iter().partition(|point| is_hidden(&point.1));
        behind.iter().for_each(|&(at, point)| mark(canvas, at, self.place(point)));
        let outline = [self.section()];
        canvas.fill(&outline, MUTED, PLANE_OPACITY);
        canvas.lines(&outline, Stroke::solid(INK, 0.9));
        before.iter().for_each(|&(at, point)| mark(canvas, at, self.place(point)));
    }

    /// The outline of the plane within the cube.
    fn section(&self) -> Vec<Point> {
        let mut corners = Vec::new();
        for (axis, a, b) in (0..3).flat_map(|axis| {
            [(axis, -1.0, -1.0), (axis, -1.0, 1.0), (axis, 1.0, -1.0), (axis, 1.0, 1.0)]
        }) {
            let mut point = [0.0; 3];
            (point[(axis + 1) % 3], point[(axis + 2) % 3]) = (a, b);
            point[axis] = -(dot(&self.normal, &point) + self.offset) / self.normal[axis];
            if point[axis].abs() <= 1.0 {
                corners.push(self.place(point));
            }
        }
        let count = corners.len() as f64;
        let (x, y) =
            corners.iter().fold((0.0, 0.0), |sum, p| (sum.0 + p.0 / count, sum.1 + p.1 / count));
        corners.sort_rising(|corner| (corner.1 - y).atan2(corner.0 - x));
        corners.extend(corners.first().copied());
        corners
    }

    /// The floor and the two far walls, with a grid, ticks and titles.
    fn draw_walls(&self, canvas: &mut Canvas) {
        let far = self.camera.towards_eye.map(|part| -part.signum());
        let with = |mut point: Vector, axis: usize, value: f64| {
            point[axis] = value;
            point
        };
        for wall in 0..3 {
            let (a, b) = ((wall + 1) % 3, (wall + 2) % 3);
            let corner = |(u, v)| self.place(with(with(far, a, u), b, v));
            let outline = [[(-1.0, -1.0), (1.0, -1.0), (1.0, 1.0), (-1.0, 1.0), (-1.0, -1.0)]
                .map(corner)
                .to_vec()];
            canvas.fill(&outline, WHITE.mixed(FAINT, 0.25), 1.0);
            for (along, across) in [(a, b), (b, a)] {
                for (value, _) in self.axes[along].ticks(5) {
                    let start = with(far, along, self.in_cube(along, value));
                    canvas.line(
                        self.place(start),
                        self.place(with(start, across, -far[across])),
                        Stroke::solid(FAINT, 0.8),
                    );
                }
            }
            canvas.lines(&outline, Stroke::solid(WHITE.mixed(MUTED, 0.5), 0.8));
        }
        // The level axes are labelled along the floor's near edges, and the upright one at the left.
        let leftmost = self.camera.right.map(|part| -part.signum());
        let edges = [with(far, 1, -far[1]), with(far, 0, -far[0]), leftmost];
        let outwards =
            [[0.0, -far[1], 0.0], [-far[0], 0.0, 0.0], self.camera.right.map(|part| -part)];
        for axis in (0..3).filter(|&axis| !self.axes[axis].title.is_empty()) {
            let (dx, dy) =
                (dot(&outwards[axis], &self.camera.right), -dot(&outwards[axis], &self.camera.up));
            let (dx, dy) =
                (dx / dx.hypot(dy), dy / dx.hypot(dy) + if axis < 2 { 0.35 } else { 0.0 });
            let beside = |along: f64, by: f64| {
                let (x, y) = self.place(with(edges[axis], axis, along));
                (x + by * dx, y + by * dy)
            };
            for (value, label) in self.axes[axis].ticks(5) {
                let at = beside(
                    self.in_cube(axis, value),
                    8.0 + dx.abs() * words::width(&label, 10.0) / 2.0,
                );
                canvas.text(at, &label, 10.0, Anchor::Middle, MUTED);
            }
            let (distance, turn) =
                if axis == 2 { (46.0, 90.0) } else { (36.0 + 14.0 * dx.abs(), 0.0) };
            canvas.turned_text(
                beside(0.0, distance),
                &self.axes[axis].title,
                13.0,
                Anchor::Middle,
                INK,
                turn,
            );
        }
    }
}
