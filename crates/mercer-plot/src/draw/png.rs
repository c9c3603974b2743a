//! Paints a page as PNG.

use tiny_skia::{
    Color, FillRule, LineJoin, Mask, Paint, Path, PathBuilder, Pixmap, StrokeDash, Transform,
};

use super::colour::Colour;
use super::font;
use super::page::{Page, Point, Rect, Shape, Stroke, Text};

const PIXELS_PER_UNIT: f32 = 2.0;

/// The bytes of the file, or why there are none.
pub(crate) fn write(page: &Page) -> Result<Vec<u8>, String> {
    paint(page).ok_or("it is too large")?.encode_png().map_err(|why| why.to_string())
}

fn paint(page: &Page) -> Option<Pixmap> {
    let [width, height] = [page.width, page.height].map(|side| side as f32 * PIXELS_PER_UNIT);
    let mut pixels = Pixmap::new(width as u32, height as u32)?;
    pixels.fill(Color::WHITE);
    let mut painter = Painter { pixels: &mut pixels, clip: None };
    page.shapes.iter().for_each(|shape| _ = painter.shape(shape));
    Some(pixels)
}

struct Painter<'a> {
    pixels: &'a mut Pixmap,
    clip: Option<&'a Mask>,
}

impl Painter<'_> {
    /// `None` if the shape is empty, and so has been left out.
    fn shape(&mut self, shape: &Shape) -> Option<()> {
        match shape {
            Shape::Text(text) => self.text(text)?,
            Shape::Lines(lines, stroke) => self.stroke(&through(lines).finish()?, *stroke),
            Shape::Region { outlines, colour, opacity } => {
                let mut paint = solid(*colour);
                paint.shader.apply_opacity(*opacity as f32);
                self.fill(&through(outlines).finish()?, &paint, FillRule::EvenOdd);
            }
            Shape::Tiles(tiles, colour) => {
                let paint = Paint { anti_alias: false, ..solid(*colour) };
                self.fill(&around(tiles)?, &paint, FillRule::Winding);
            }
            Shape::Polygon { corners, fill, edge } => {
                let mut path = through(std::slice::from_ref(corners));
                path.close();
                self.mark(&path.finish()?, Some(*fill), *edge);
            }
            Shape::Circle { centre: (x, y), radius, fill, edge } => {
                let path = PathBuilder::from_circle(rounded(*x), rounded(*y), rounded(*radius))?;
                self.mark(&path, *fill, *edge);
            }
            Shape::Clipped(area, shapes) => {
                let mut clip = self.clip_to(*area)?;
                if let Some(outer) = self.clip {
                    let both = clip.data_mut().iter_mut().zip(outer.data());
                    both.for_each(|(inner, &outer)| *inner = outer.min(*inner));
                }
                let mut painter = Painter { pixels: self.pixels, clip: Some(&clip) };
                shapes.iter().for_each(|shape| _ = painter.shape(shape));
            }
        }
        Some(())
    }

    fn text(&mut self, text: &Text) -> Option<()> {
        let (outline, width) = font::outline(&text.text)?;
        let (x, y) = (rounded(text.at.0), rounded(text.at.1));
        let scale = rounded(text.size) / font::UNITS_PER_EM;
        let left = x - [0.0, 0.5, 1.0][text.anchor as usize] * width * scale;
        let place = Transform::from_row(scale, 0.0, 0.0, -scale, left, rounded(text.baseline()))
            .post_rotate_at(-text.degrees as f32, x, y);
        self.fill(&outline.transform(place)?, &solid(text.colour), FillRule::Winding);
        Some(())
    }

    fn mark(&mut self, path: &Path, fill: Option<Colour>, edge: Stroke) {
        if let Some(colour) = fill {
            self.fill(path, &solid(colour), FillRule::Winding);
        }
        self.stroke(path, edge);
    }

    fn fill(&mut self, path: &Path, paint: &Paint, rule: FillRule) {
        self.pixels.fill_path(path, paint, rule, zoom(), self.clip);
    }

    fn stroke(&mut self, path: &Path, Stroke { colour, width, dashed }: Stroke) {
        let stroke = tiny_skia::Stroke {
            width: width as f32,
            line_join: LineJoin::Round,
            dash: dashed.then(|| StrokeDash::new(Stroke::DASHES.into(), 0.0)).flatten(),
            ..Default::default()
        };
        self.pixels.stroke_path(path, &solid(colour), &stroke, zoom(), self.clip);
    }

    fn clip_to(&self, area: Rect) -> Option<Mask> {
        let mut clip = Mask::new(self.pixels.width(), self.pixels.height())?;
        clip.fill_path(&around(&[area])?, FillRule::Winding, true, zoom());
        Some(clip)
    }
}

fn zoom() -> Transform {
    Transform::from_scale(PIXELS_PER_UNIT, PIXELS_PER_UNIT)
}

/// To a tenth, as in the SVG. Tiles that should touch then do.
fn rounded(value: f64) -> f32 {
    ((value * 10.0).round() / 10.0) as f32
}

fn solid(colour: Colour) -> Paint<'static> {
    let ([red, green, blue], mut paint) = (colour.bytes(), Paint::default());
    paint.set_color_rgba8(red, green, blue, u8::MAX);
    paint
}

/// As in SVG, a line ends before a point that is not finite.
fn through(lines: &[Vec<Point>]) -> PathBuilder {
    let mut path = PathBuilder::new();
    for line in lines {
        let points = line.iter().map(|&(x, y)| (rounded(x), rounded(y)));
        for (at, (x, y)) in points.take_while(|(x, y)| (x + y).is_finite()).enumerate() {
            if at == 0 { path.move_to(x, y) } else { path.line_to(x, y) }
        }
    }
    path
}

fn around(rectangles: &[Rect]) -> Option<Path> {
    through(&Vec::from_iter(rectangles.iter().map(|rectangle| rectangle.corners()))).finish()
}

#[cfg(test)]
mod tests {
    use super::super::colour::{INK, WHITE};
    use super::super::page::Anchor;
    use super::*;

    fn painted(shapes: Vec<Shape>) -> Pixmap {
        let (title, caption) = Default::default();
        paint(&Page { width: 100.0, height: 100.0, title, caption, shapes }).unwrap()
    }

    /// The least and greatest x and y of the pixels that are not white.
    fn inked(pixels: &Pixmap) -> [u32; 4] {
        let all = (0..200).flat_map(|x| (0..200).map(move |y| (x, y)));
        let inked = all.filter(|&(x, y)| pixels.pixel(x, y).unwrap().red() != WHITE.bytes()[0]);
        inked.fold([200, 200, 0, 0], |b, (x, y)| {
            [b[0].min(x), b[1].min(y), b[2].max(x), b[3].max(y)]
        })
    }

    fn square(corner: f64, side: f64) -> Rect {
        Rect { left: corner, top: corner, width: side, height: side }
    }

    #[test]
    fn a_clipped_shape_shows_only_inside_every_clip() {
        let inner =
            Shape::Clipped(square(20.0, 60.0), vec![Shape::Tiles(vec![square(0.0, 100.0)], INK)]);
        let pixels = painted(vec![Shape::Clipped(square(10.0, 40.0), vec![inner])]);
        assert_eq!(inked(&pixels), [40, 40, 99, 99]);
    }

    #[test]
    fn a_region_has_its_holes_and_its_opacity() {
        let outlines = vec![square(10.0, 80.0).corners(), square(40.0, 20.0).corners()];
        let pixels = painted(vec![Shape::Region { outlines, colour: INK, opacity: 0.5 }]);
        assert_eq!(pixels.pixel(100, 100).unwrap().red(), 255);
        // Halfway from 0x22 to 0xff.
        assert!(pixels.pixel(40, 40).unwrap().red().abs_diff(144) <= 1);
    }

    #[test]
    fn text_is_anchored_and_turned_about_its_point() {
        let bounds = |anchor, degrees| {
            let (at, text) = ((50.0, 50.0), "HHHH".into());
            let text = Text { at, text, size: 10.0, anchor, colour: INK, degrees };
            inked(&painted(vec![Shape::Text(text)]))
        };
        // An H is 0.752 em wide with 0.098 em free at each side, and 0.729 em high.
        for (found, wanted) in [
            (bounds(Anchor::Start, 0.0), [102, 92, 158, 106]),
            (bounds(Anchor::Middle, 0.0), [72, 92, 128, 106]),
            (bounds(Anchor::End, 0.0), [42, 92, 98, 106]),
            (bounds(Anchor::Start, 90.0), [92, 42, 106, 98]),
        ] {
            assert!(found.iter().zip(wanted).all(|(a, b)| a.abs_diff(b) <= 1), "{found:?}");
        }
    }
}
