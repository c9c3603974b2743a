//! What the marks and colours mean.

use super::colour::{self, Colour, INK, MUTED};
use super::{Anchor, Axis, Canvas, Rect, Stroke, words};

const MOST_CLASSES: usize = 18;
const LONGEST_LABEL: usize = 24;
const ROW_HEIGHT: f64 = 20.0;
const BAR_HEIGHT: f64 = 200.0;
const BAR_STEPS: usize = 50;

pub(crate) enum Key {
    Marker(usize),
    Swatch(Colour),
    Line(Stroke),
    Ring,
    Blank,
}

/// The colour for a share of an axis.
type Paint = fn(f64) -> Colour;

/// A column of keys at the right of a picture, under a bar of colours if there is one.
#[derive(Default)]
pub(crate) struct Legend {
    entries: Vec<(Key, String)>,
    bar: Option<(Axis, Paint)>,
}

impl Legend {
    /// A bar with the colour that `paint` gives to each share of `axis`.
    pub(crate) fn with_bar(axis: Axis, paint: fn(f64) -> Colour) -> Self {
        Self { entries: Vec::new(), bar: Some((axis, paint)) }
    }

    pub(crate) fn add(&mut self, key: Key, label: &str) {
        self.entries.push((key, words::shortened(label, LONGEST_LABEL)));
    }

    /// Adds those of `classes`, named by `names`, that there is room for.
    pub(crate) fn add_classes(
        &mut self,
        names: &[String],
        classes: &[usize],
        key: fn(usize) -> Key,
    ) {
        classes.iter().take(MOST_CLASSES).for_each(|&class| self.add(key(class), &names[class]));
        if classes.len() > MOST_CLASSES {
            self.add(Key::Blank, &format!("and {} more", classes.len() - MOST_CLASSES));
        }
    }

    /// Draws the legend at the right of `room`, and gives what is left of that.
    pub(crate) fn draw(&self, canvas: &mut Canvas, room: Rect) -> Rect {
        let labels = self.entries.iter().map(|entry| 28.0 + words::width(&entry.1, 12.0));
        let width = labels.chain(self.bar.as_ref().map(|_| 96.0)).fold(0.0, f64::max);
        let (left, mut top) = (room.right() - width, room.top);
        if let Some((axis, paint)) = &self.bar {
            draw_bar(
                canvas,
                Rect { left: left + 20.0, top, width: 14.0, height: BAR_HEIGHT },
                axis,
                *paint,
            );
            top += BAR_HEIGHT + 18.0;
        }
        for (row, (key, label)) in self.entries.iter().enumerate() {
            let (x, y) = (left + 10.0, top + ROW_HEIGHT * (row as f64 + 0.5));
            match *key {
                Key::Marker(class) => canvas.marker((x, y), class, 4.5),
                Key::Swatch(colour) => {
                    canvas.tiles(
                        [Rect { left: x - 7.0, top: y - 6.0, width: 14.0, height: 12.0 }],
                        colour,
                    );
                }
                Key::Line(stroke) => canvas.line((x - 11.0, y), (x + 12.0, y), stroke),
                Key::Ring => canvas.ring((x, y), 3.6),
                Key::Blank => {}
            }
            canvas.text((left + 28.0, y), label, 12.0, Anchor::Start, INK);
        }
        room.inset(0.0, 0.0, width + 18.0, 0.0)
    }
}

impl Key {
    pub(crate) fn swatch_of(class: usize) -> Self {
        Self::Swatch(colour::of_class(class))
    }
}

fn draw_bar(canvas: &mut Canvas, bar: Rect, axis: &Axis, paint: fn(f64) -> Colour) {
    let height = bar.height / BAR_STEPS as f64;
    for step in 0..BAR_STEPS {
        let top = bar.bottom() - height * (step + 1) as f64;
        canvas.tiles([Rect { top, height, ..bar }], paint((step as f64 + 0.5) / BAR_STEPS as f64));
    }
    let thin = Stroke::solid(MUTED, 0.6);
    canvas.lines(&[bar.corners()], thin);
    for (value, label) in axis.ticks(6) {
        let y = bar.bottom() - axis.share(value) * bar.height;
        canvas.line((bar.right(), y), (bar.right() + 3.0, y), thin);
        canvas.text((bar.right() + 6.0, y), &label, 11.0, Anchor::Start, MUTED);
    }
    let title = words::shortened(&axis.title, 28);
    canvas.turned_text((bar.left - 12.0, bar.centre().1), &title, 12.0, Anchor::Middle, INK, 90.0);
}
