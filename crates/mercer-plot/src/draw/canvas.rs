//! A page of shapes, drawn from the back to the front.

use super::colour::{self, Colour, INK, MUTED, WHITE};
use super::page::{Anchor, Page, Point, Rect, Shape, Stroke, Text};
use super::words;
use crate::Picture;

const MARGIN: f64 = 18.0;
const LINE_HEIGHT: f64 = 17.0;
const MOST_CAPTION_LINES: usize = 6;

pub(crate) struct Canvas {
    page: Page,
    /// The room under the caption.
    pub(crate) body: Rect,
}

impl Canvas {
    /// A white page with a title, a caption, and `width` × `height` for the drawing.
    pub(crate) fn new(width: f64, height: f64, title: &str, caption: &str) -> Self {
        let mut lines = words::wrapped(caption, (width / 6.6) as usize);
        lines.truncate(MOST_CAPTION_LINES);
        let top = MARGIN + 30.0 + LINE_HEIGHT * lines.len() as f64;
        let body = Rect { left: MARGIN, top, width, height };
        let (width, height) = (width + 2.0 * MARGIN, top + height + MARGIN / 2.0);
        let page = Page {
            width: width.round_ties_even(),
            height: height.round_ties_even(),
            title: words::printable(title),
            caption: words::printable(caption),
            shapes: Vec::new(),
        };
        let mut canvas = Self { page, body };
        let title = words::shortened(title, (width / 9.2) as usize);
        canvas.text((MARGIN, MARGIN + 6.0), &title, 16.0, Anchor::Start, INK);
        for (at, line) in lines.iter().enumerate() {
            let y = MARGIN + 28.0 + LINE_HEIGHT * at as f64;
            canvas.text((MARGIN, y), line, 12.0, Anchor::Start, MUTED);
        }
        canvas
    }

    pub(crate) fn finish(self) -> Picture {
        Picture::new(self.page)
    }

    fn add(&mut self, shape: Shape) {
        self.page.shapes.push(shape);
    }

    /// Text whose middle is at the height of `at`.
    pub(crate) fn text(
        &mut self,
        at: Point,
        text: &str,
        size: f64,
        anchor: Anchor,
        colour: Colour,
    ) {
        self.turned_text(at, text, size, anchor, colour, 0.0);
    }

    /// As [`Canvas::text`], turned anticlockwise about `at`.
    pub(crate) fn turned_text(
        &mut self,
        at: Point,
        text: &str,
        size: f64,
        anchor: Anchor,
        colour: Colour,
        degrees: f64,
    ) {
        let text = words::printable(text);
        self.add(Shape::Text(Text { at, text, size, anchor, colour, degrees }));
    }

    pub(crate) fn line(&mut self, from: Point, to: Point, stroke: Stroke) {
        self.lines(&[vec![from, to]], stroke);
    }

    pub(crate) fn lines(&mut self, lines: &[Vec<Point>], stroke: Stroke) {
        self.add(Shape::Lines(lines.to_vec(), stroke));
    }

    /// Fills what lies inside an odd number of `outlines`.
    pub(crate) fn fill(&mut self, outlines: &[Vec<Point>], colour: Colour, opacity: f64) {
        self.add(Shape::Region { outlines: outlines.to_vec(), colour, opacity });
    }

    /// Rectangles with hard edges, so that neighbours show no seam.
    pub(crate) fn tiles(&mut self, tiles: impl IntoIterator<Item = Rect>, colour: Colour) {
        let tiles = Vec::from_iter(tiles);
        if !tiles.is_empty() {
            self.add(Shape::Tiles(tiles, colour));
        }
    }

    /// The mark of `class`, in its own colour and shape.
    pub(crate) fn marker(&mut self, at: Point, class: usize, radius: f64) {
        let (corners, turn, reach) = match class % 5 {
            0 => return self.dot(at, radius, colour::of_class(class), WHITE),
            1 => (3, 0.0, 1.4),
            2 => (4, 0.5, 1.25),
            3 => (4, 0.0, 1.3),
            _ => (3, 0.5, 1.4),
        };
        let corner = |index: u32| {
            let angle = std::f64::consts::TAU * (f64::from(index) + turn) / f64::from(corners);
            (at.0 + reach * radius * angle.sin(), at.1 - reach * radius * angle.cos())
        };
        let (corners, fill) = ((0..corners).map(corner).collect(), colour::of_class(class));
        self.add(Shape::Polygon { corners, fill, edge: Stroke::solid(WHITE, radius / 7.0) });
    }

    pub(crate) fn dot(&mut self, centre: Point, radius: f64, fill: Colour, edge: Colour) {
        let edge = Stroke::solid(edge, radius / 7.0);
        self.add(Shape::Circle { centre, radius, fill: Some(fill), edge });
    }

    /// A ring around a mark of `radius`.
    pub(crate) fn ring(&mut self, centre: Point, radius: f64) {
        let edge = Stroke::solid(INK, radius * radius / 14.0);
        self.add(Shape::Circle { centre, radius: 1.9 * radius, fill: None, edge });
    }

    /// Runs `draw`, showing only what falls inside `area`.
    pub(crate) fn clipped(&mut self, area: Rect, draw: impl FnOnce(&mut Self)) {
        let before = self.page.shapes.len();
        draw(self);
        let shapes = self.page.shapes.split_off(before);
        self.add(Shape::Clipped(area, shapes));
    }
}
