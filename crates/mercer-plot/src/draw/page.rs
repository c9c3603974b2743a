//! What a picture is made of, before it is written as SVG or PNG.

use super::colour::{Colour, INK, MUTED};

pub(crate) type Point = (f64, f64);

/// Shapes on a white ground, from the back to the front.
#[derive(Clone, Debug)]
pub(crate) struct Page {
    pub(super) width: f64,
    pub(super) height: f64,
    pub(super) title: String,
    pub(super) caption: String,
    pub(super) shapes: Vec<Shape>,
}

#[derive(Clone, Debug)]
pub(super) enum Shape {
    Text(Text),
    Lines(Vec<Vec<Point>>, Stroke),
    /// What lies inside an odd number of the outlines.
    Region {
        outlines: Vec<Vec<Point>>,
        colour: Colour,
        opacity: f64,
    },
    /// Rectangles with hard edges.
    Tiles(Vec<Rect>, Colour),
    Polygon {
        corners: Vec<Point>,
        fill: Colour,
        edge: Stroke,
    },
    Circle {
        centre: Point,
        radius: f64,
        fill: Option<Colour>,
        edge: Stroke,
    },
    /// Shapes that show only inside the rectangle.
    Clipped(Rect, Vec<Shape>),
}

/// One line of text, turned anticlockwise by `degrees` about `at`.
#[derive(Clone, Debug)]
pub(super) struct Text {
    /// Where the anchor is, halfway up the letters.
    pub(super) at: Point,
    pub(super) text: String,
    pub(super) size: f64,
    pub(super) anchor: Anchor,
    pub(super) colour: Colour,
    pub(super) degrees: f64,
}

impl Text {
    pub(super) fn baseline(&self) -> f64 {
        self.at.1 + 0.35 * self.size
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Rect {
    pub(crate) left: f64,
    pub(crate) top: f64,
    pub(crate) width: f64,
    pub(crate) height: f64,
}

impl Rect {
    pub(crate) fn right(self) -> f64 {
        self.left + self.width
    }

    pub(crate) fn bottom(self) -> f64 {
        self.top + self.height
    }

    pub(crate) fn centre(self) -> Point {
        (self.left + self.width / 2.0, self.top + self.height / 2.0)
    }

    /// What is left inside these margins.
    pub(crate) fn inset(self, left: f64, top: f64, right: f64, bottom: f64) -> Self {
        let (width, height) = (self.width - left - right, self.height - top - bottom);
        Self { left: self.left + left, top: self.top + top, width, height }
    }

    pub(crate) fn corners(self) -> Vec<Point> {
        let (left, top, right, bottom) = (self.left, self.top, self.right(), self.bottom());
        vec![(left, top), (right, top), (right, bottom), (left, bottom), (left, top)]
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Stroke {
    pub(crate) colour: Colour,
    pub(crate) width: f64,
    pub(crate) dashed: bool,
}

impl Stroke {
    /// The lengths of a dash and of the space after it.
    pub(super) const DASHES: [f32; 2] = [5.0, 4.0];
    pub(crate) const BOLD: Self = Self::solid(INK, 1.6);
    pub(crate) const DASHED: Self = Self { colour: MUTED, width: 1.0, dashed: true };

    pub(crate) const fn solid(colour: Colour, width: f64) -> Self {
        Self { colour, width, dashed: false }
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Anchor {
    Start,
    Middle,
    End,
}
