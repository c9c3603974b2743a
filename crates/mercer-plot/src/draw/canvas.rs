//! An SVG document, written from the back to the front.

use std::fmt::{self, Write};

use super::colour::{self, Colour, INK, MUTED, WHITE};
use super::words;
use crate::Picture;

pub(crate) type Point = (f64, f64);

const MARGIN: f64 = 18.0;
const LINE_HEIGHT: f64 = 17.0;
const MOST_CAPTION_LINES: usize = 6;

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

#[derive(Clone, Copy)]
pub(crate) struct Stroke {
    pub(crate) colour: Colour,
    pub(crate) width: f64,
    pub(crate) dashed: bool,
}

impl Stroke {
    pub(crate) const BOLD: Self = Self::solid(INK, 1.6);
    pub(crate) const DASHED: Self = Self { colour: MUTED, width: 1.0, dashed: true };

    pub(crate) const fn solid(colour: Colour, width: f64) -> Self {
        Self { colour, width, dashed: false }
    }
}

#[derive(Clone, Copy)]
pub(crate) enum Anchor {
    Start,
    Middle,
    End,
}

pub(crate) struct Canvas {
    svg: String,
    /// The room under the caption.
    pub(crate) body: Rect,
}

impl Canvas {
    /// A white page with a title, a caption, and `width` × `height` for the drawing.
    pub(crate) fn new(width: f64, height: f64, title: &str, caption: &str) -> Self {
        let mut lines = words::wrapped(caption, (width / 6.6) as usize);
        lines.truncate(MOST_CAPTION_LINES);
        let top = MARGIN + 30.0 + LINE_HEIGHT * lines.len() as f64;
        let mut canvas =
            Self { svg: String::new(), body: Rect { left: MARGIN, top, width, height } };
        let (width, height) = (width + 2.0 * MARGIN, top + height + MARGIN / 2.0);
        canvas.add(format_args!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width:.0}\" height=\"{height:.0}\" \
             viewBox=\"0 0 {width:.0} {height:.0}\" role=\"img\" font-family=\"DejaVu Sans, Verdana, \
             sans-serif\" stroke-linejoin=\"round\">\n<title>{}</title>\n<desc>{}</desc>\n<rect \
             width=\"100%\" height=\"100%\" fill=\"#fff\"/>",
            Escaped(title),
            Escaped(caption)
        ));
        let title = words::shortened(title, (width / 9.2) as usize);
        canvas.text((MARGIN, MARGIN + 6.0), &title, 16.0, Anchor::Start, INK);
        for (at, line) in lines.iter().enumerate() {
            let y = MARGIN + 28.0 + LINE_HEIGHT * at as f64;
            canvas.text((MARGIN, y), line, 12.0, Anchor::Start, MUTED);
        }
        canvas
    }

    pub(crate) fn finish(mut self) -> Picture {
        self.add(format_args!("</svg>"));
        Picture { svg: self.svg }
    }

    fn add(&mut self, element: fmt::Arguments) {
        writeln!(self.svg, "{element}").expect("a string takes any text");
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
        (x, y): Point,
        text: &str,
        size: f64,
        anchor: Anchor,
        colour: Colour,
        degrees: f64,
    ) {
        let (anchor, baseline) = (["start", "middle", "end"][anchor as usize], y + 0.35 * size);
        let turn = match degrees {
            0.0 => String::new(),
            _ => format!(" transform=\"rotate({:.1} {x:.1} {y:.1})\"", -degrees),
        };
        self.add(format_args!(
            "<text x=\"{x:.1}\" y=\"{baseline:.1}\" font-size=\"{size:.1}\" text-anchor=\"{anchor}\" \
             fill=\"{colour}\"{turn}>{}</text>",
            Escaped(text)
        ));
    }

    pub(crate) fn line(&mut self, from: Point, to: Point, stroke: Stroke) {
        self.lines(&[vec![from, to]], stroke);
    }

    pub(crate) fn lines(&mut self, lines: &[Vec<Point>], Stroke { colour, width, dashed }: Stroke) {
        let dashes = if dashed { " stroke-dasharray=\"5 4\"" } else { "" };
        let path = Path(lines);
        self.add(format_args!("<path d=\"{path}\" fill=\"none\" stroke=\"{colour}\" stroke-width=\"{width}\"{dashes}/>"));
    }

    /// Fills what lies inside an odd number of `outlines`.
    pub(crate) fn fill(&mut self, outlines: &[Vec<Point>], colour: Colour, opacity: f64) {
        let path = Path(outlines);
        self.add(format_args!("<path d=\"{path}\" fill=\"{colour}\" fill-opacity=\"{opacity}\" fill-rule=\"evenodd\"/>"));
    }

    /// Rectangles with hard edges, so that neighbours show no seam.
    pub(crate) fn tiles(&mut self, tiles: impl IntoIterator<Item = Rect>, colour: Colour) {
        let tile = |tile: Rect| {
            let (left, top, right, bottom) = (tile.left, tile.top, tile.right(), tile.bottom());
            format!("M{left:.1} {top:.1}H{right:.1}V{bottom:.1}H{left:.1}")
        };
        let path: String = tiles.into_iter().map(tile).collect();
        if !path.is_empty() {
            self.add(format_args!(
                "<path d=\"{path}\" fill=\"{colour}\" shape-rendering=\"crispEdges\"/>"
            ));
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
        let (outline, fill) = ([(0..corners).map(corner).collect()], colour::of_class(class));
        self.add(format_args!(
            "<path d=\"{}Z\" fill=\"{fill}\" stroke=\"#fff\" stroke-width=\"{:.1}\"/>",
            Path(&outline),
            radius / 7.0
        ));
    }

    pub(crate) fn dot(&mut self, (x, y): Point, radius: f64, fill: Colour, edge: Colour) {
        self.add(format_args!(
            "<circle cx=\"{x:.1}\" cy=\"{y:.1}\" r=\"{radius:.1}\" fill=\"{fill}\" stroke=\"{edge}\" stroke-width=\"{:.1}\"/>",
            radius / 7.0
        ));
    }

    /// A ring around a mark of `radius`.
    pub(crate) fn ring(&mut self, (x, y): Point, radius: f64) {
        self.add(format_args!(
            "<circle cx=\"{x:.1}\" cy=\"{y:.1}\" r=\"{:.1}\" fill=\"none\" stroke=\"{INK}\" stroke-width=\"{:.2}\"/>",
            1.9 * radius,
            radius * radius / 14.0
        ));
    }

    /// Runs `draw`, showing only what falls inside `area`.
    pub(crate) fn clipped(&mut self, area: Rect, draw: impl FnOnce(&mut Self)) {
        // An inner document clips without an id, which could clash among pictures on one page.
        let Rect { left, top, width, height } = area;
        self.add(format_args!(
            "<svg x=\"{left:.1}\" y=\"{top:.1}\" width=\"{width:.1}\" height=\"{height:.1}\" \
             viewBox=\"{left:.1} {top:.1} {width:.1} {height:.1}\">"
        ));
        draw(self);
        self.add(format_args!("</svg>"));
    }
}

struct Path<'a>(&'a [Vec<Point>]);

impl fmt::Display for Path<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for line in self.0 {
            for (at, (x, y)) in line.iter().enumerate() {
                write!(f, "{}{x:.1} {y:.1}", if at == 0 { 'M' } else { ' ' })?;
            }
        }
        Ok(())
    }
}

/// Text that stays text in XML.
struct Escaped<'a>(&'a str);

impl fmt::Display for Escaped<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.chars().try_for_each(|letter| match letter {
            '<' => f.write_str("&lt;"),
            '>' => f.write_str("&gt;"),
            '&' => f.write_str("&amp;"),
            '\n' | '\r' | '\t' => f.write_char(' '),
            _ if letter.is_control() || matches!(letter, '\u{fffe}' | '\u{ffff}') => {
                f.write_char(char::REPLACEMENT_CHARACTER)
            }
            _ => f.write_char(letter),
        })
    }
}
