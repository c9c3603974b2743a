//! Axes, and the step from values to places on the page.

use mercer::internal::{Scaler, iso_date};

use super::colour::{INK, MUTED};
use super::{Anchor, Canvas, Point, Rect, Stroke, words};

/// A range of values, and how it is labelled.
#[derive(Clone)]
pub(crate) struct Axis {
    pub(crate) title: String,
    pub(crate) low: f64,
    pub(crate) high: f64,
    /// From the values to the units that the ticks are in.
    pub(crate) units: Scaler,
    pub(crate) is_date: bool,
    /// Names for the values 0, 1, 2, …, in place of numbers.
    pub(crate) names: Vec<String>,
}

impl Axis {
    pub(crate) fn new(title: impl Into<String>, low: f64, high: f64) -> Self {
        Self {
            title: title.into(),
            low,
            high,
            units: Scaler::IDENTITY,
            is_date: false,
            names: Vec::new(),
        }
    }

    /// An axis with room for all the finite `values`, and a little to spare.
    pub(crate) fn around(title: impl Into<String>, values: impl IntoIterator<Item = f64>) -> Self {
        let finite = values.into_iter().filter(|value| value.is_finite());
        let (low, high) =
            finite.fold((f64::MAX, f64::MIN), |(low, high), v| (low.min(v), high.max(v)));
        let (low, high) = if low <= high { (low, high) } else { (0.0, 0.0) };
        let spare = if high - low > 1e-12 * high.abs() {
            0.07 * (high - low)
        } else {
            1f64.max(1e-6 * high.abs())
        };
        Self::new(title, low - spare, high + spare)
    }

    /// How far along the axis `value` lies, from 0 to 1.
    pub(crate) fn share(&self, value: f64) -> f64 {
        (value - self.low) / (self.high - self.low)
    }

    pub(crate) fn value(&self, share: f64) -> f64 {
        self.low + share * (self.high - self.low)
    }

    /// At most about `most` round values, each with its label.
    pub(crate) fn ticks(&self, most: usize) -> Vec<(f64, String)> {
        if !self.names.is_empty() {
            let named = self.names.iter().enumerate().step_by(self.names.len().div_ceil(3 * most));
            let named = named.filter(|(_, name)| !name.is_empty());
            return named.map(|(at, name)| (at as f64, words::shortened(name, 14))).collect();
        }
        if !self.units.is_affine() {
            return self.ticks_on_a_curve(most);
        }
        let (low, high) = (self.units.undo(self.low), self.units.undo(self.high));
        let least = (high - low) / if self.is_date { most.div_ceil(2) } else { most } as f64;
        let power = 10f64.powf(least.log10().floor());
        let Some(step) = [1.0, 2.0, 5.0, 10.0].map(|f| f * power).into_iter().find(|&s| s >= least)
        else {
            return Vec::new();
        };
        let digits = (low.abs().max(high.abs()) / step).log10().clamp(0.0, 14.0) as usize + 2;
        let values = (0..=most).map(|count| ((low / step).ceil() + count as f64) * step);
        let label =
            |value| if self.is_date { iso_date(value) } else { words::number(value, digits) };
        values
            .filter(|&value| value <= high)
            .map(|value| (self.units.apply(value), label(value)))
            .collect()
    }

    /// Equal steps in the user's units would crowd at one end, so each tick is the roundest value
    /// near one of some evenly spaced places. They keep off the axis's spare room.
    fn ticks_on_a_curve(&self, most: usize) -> Vec<(f64, String)> {
        let spacing = 0.84 / (most.max(2) - 1) as f64;
        let tolerance = 0.15 * spacing * (self.high - self.low);
        let places = (0..most.max(2)).map(|count| self.value(0.08 + count as f64 * spacing));
        let values = places.map(|place| self.units.undo_roundly(place, tolerance));
        values
            .map(|value| (self.units.apply(value), words::number(value, 12)))
            .filter(|tick| (self.low..=self.high).contains(&tick.0))
            .collect()
    }

    fn widest_label(&self) -> f64 {
        self.ticks(8).iter().map(|tick| words::width(&tick.1, 11.0)).fold(0.0, f64::max)
    }
}

/// A rectangle of the page with an axis along each of two sides.
pub(crate) struct Frame {
    pub(crate) area: Rect,
    pub(crate) x: Axis,
    pub(crate) y: Axis,
}

impl Frame {
    /// Fills `room`, labels included.
    pub(crate) fn new(room: Rect, x: Axis, y: Axis) -> Self {
        Self { area: room.inset(y.widest_label() + 32.0, 0.0, 0.0, 46.0), x, y }
    }

    pub(crate) fn place(&self, (x, y): Point) -> Point {
        // Far off the page is as good as any further, and renderers choke on the latter.
        let [x, y] = [self.x.share(x), self.y.share(y)].map(|share| share.clamp(-100.0, 100.0));
        (self.area.left + x * self.area.width, self.area.bottom() - y * self.area.height)
    }

    pub(crate) fn place_all(&self, lines: Vec<Vec<Point>>) -> Vec<Vec<Point>> {
        let place = |line: Vec<Point>| line.into_iter().map(|point| self.place(point)).collect();
        lines.into_iter().map(place).collect()
    }

    /// A line from the bottom to the top, at the value `x`.
    pub(crate) fn upright(&self, canvas: &mut Canvas, x: f64, stroke: Stroke) {
        canvas.line(self.place((x, self.y.low)), self.place((x, self.y.high)), stroke);
    }

    /// The border, ticks and titles.
    pub(crate) fn draw(&self, canvas: &mut Canvas) {
        self.draw_with_floor(canvas, 0.0);
    }

    /// As [`Frame::draw`], with a strip of this `height` between the drawing and the lower axis.
    pub(crate) fn draw_with_floor(&self, canvas: &mut Canvas, height: f64) {
        let (area, thin) = (self.area.inset(0.0, 0.0, 0.0, -height), Stroke::solid(MUTED, 0.8));
        canvas.lines(&[area.corners()], thin);
        let ticks = self.x.ticks((area.width / 62.0) as usize);
        let step = area.width / ticks.len().max(1) as f64;
        // Names that would touch are cut, and every other one goes on a line below.
        let is_crowded =
            !self.x.names.is_empty() && ticks.iter().any(|tick| words::width(&tick.1, 11.0) > step);
        for (at, (value, label)) in ticks.into_iter().enumerate() {
            let (x, y) = (self.place((value, self.y.low)).0, area.bottom());
            let (label, drop) = match is_crowded {
                true => {
                    (words::shortened(&label, (step / 3.2) as usize), 11.0 * (at % 2) as f64 - 3.0)
                }
                false => (label, 0.0),
            };
            canvas.line((x, y), (x, y + 4.0), thin);
            canvas.text((x, y + 14.0 + drop), &label, 11.0, Anchor::Middle, MUTED);
        }
        for (value, label) in self.y.ticks((area.height / 45.0).clamp(3.0, 8.0) as usize) {
            let (x, y) = self.place((self.x.low, value));
            canvas.line((x, y), (x - 4.0, y), thin);
            canvas.text((x - 7.0, y), &label, 11.0, Anchor::End, MUTED);
        }
        let fitted = |title: &str, room: f64| words::shortened(title, (room / 6.8) as usize);
        let ((x, y), side) = (area.centre(), area.left - self.y.widest_label() - 24.0);
        canvas.text(
            (x, area.bottom() + 35.0),
            &fitted(&self.x.title, area.width),
            12.5,
            Anchor::Middle,
            INK,
        );
        canvas.turned_text(
            (side, y),
            &fitted(&self.y.title, area.height),
            12.5,
            Anchor::Middle,
            INK,
            90.0,
        );
    }
}
