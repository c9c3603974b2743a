//! A table of coloured cells, which three kinds of picture share.

use std::collections::BTreeMap;
use std::ops::Range;

use crate::draw::colour::{Colour, FAINT, INK, MUTED};
use crate::draw::{Anchor, Axis, Canvas, Legend, Rect, Stroke, words};

/// Cells of one shade are drawn together, which keeps the file small.
const SHADES: f64 = 63.0;
const LONGEST_LABEL: usize = 20;

/// The rows or the columns.
#[derive(Clone)]
pub(super) struct Side {
    pub(super) title: String,
    /// Each label, and the cells that it stands beside.
    pub(super) labels: Vec<(String, Range<usize>)>,
    pub(super) cells: usize,
}

pub(super) struct HeatMap {
    pub(super) rows: Side,
    pub(super) columns: Side,
    /// Row by row from the top. NaN leaves a cell grey.
    pub(super) values: Vec<f64>,
    pub(super) scale: Axis,
    pub(super) paint: fn(f64) -> Colour,
    pub(super) is_square: bool,
}

impl Side {
    /// One cell for each label.
    pub(super) fn of(title: &str, labels: &[String]) -> Self {
        let spans = labels.iter().cloned().zip((0..).map(|at| at..at + 1));
        Self { title: title.into(), labels: spans.collect(), cells: labels.len() }
    }

    /// The labels that have `room` between them, each with how far along `length` it stands.
    fn spaced(&self, length: f64, room: f64) -> Vec<(String, f64)> {
        let mut spaced: Vec<(String, f64)> = Vec::new();
        for (label, span) in &self.labels {
            let along = length * (span.start + span.end) as f64 / (2 * self.cells) as f64;
            if spaced.last().is_none_or(|last| along - last.1 >= room) {
                spaced.push((words::shortened(label, LONGEST_LABEL), along));
            }
        }
        spaced
    }

    fn widest(&self) -> f64 {
        let width =
            |label: &(String, _)| words::width(&words::shortened(&label.0, LONGEST_LABEL), 11.0);
        self.labels.iter().map(width).fold(0.0, f64::max)
    }
}

impl HeatMap {
    /// Draws the map, with `text` in each cell that has room, and gives the area of the cells.
    pub(super) fn draw(&self, canvas: &mut Canvas, text: impl Fn(usize) -> String) -> Rect {
        let body = canvas.body;
        let room = Legend::with_bar(self.scale.clone(), self.paint).draw(canvas, body);
        let (left, widest) = (self.rows.widest() + 32.0, self.columns.widest());
        let across = if self.is_square {
            (room.width - left).min(room.height - 46.0)
        } else {
            room.width - left
        };
        let is_turned = widest + 6.0 > across / self.columns.labels.len().max(1) as f64;
        let below = if is_turned { 0.72 * widest + 12.0 } else { 14.0 };
        let mut area = room.inset(left, 0.0, 0.0, below + 32.0);
        if self.is_square {
            let side = area.width.min(area.height);
            area = Rect { left: area.right() - side, width: side, height: side, ..area };
        }
        self.draw_cells(canvas, area, text);
        canvas.lines(&[area.corners()], Stroke::solid(MUTED, 0.8));

        for (label, along) in self.rows.spaced(area.height, 12.0) {
            canvas.text((area.left - 7.0, area.top + along), &label, 11.0, Anchor::End, MUTED);
        }
        let (room, anchor, turn) =
            if is_turned { (15.0, Anchor::End, 45.0) } else { (0.7 * widest, Anchor::Middle, 0.0) };
        for (label, along) in self.columns.spaced(area.width, room) {
            canvas.turned_text(
                (area.left + along, area.bottom() + 12.0),
                &label,
                11.0,
                anchor,
                MUTED,
                turn,
            );
        }
        let (x, y) = area.centre();
        canvas.text(
            (x, area.bottom() + below + 20.0),
            &words::shortened(&self.columns.title, 60),
            12.5,
            Anchor::Middle,
            INK,
        );
        canvas.turned_text(
            (area.left - left + 8.0, y),
            &words::shortened(&self.rows.title, 50),
            12.5,
            Anchor::Middle,
            INK,
            90.0,
        );
        area
    }

    /// The cell `at`, counted row by row.
    pub(super) fn cell(&self, area: Rect, at: usize) -> Rect {
        let (width, height) =
            (area.width / self.columns.cells as f64, area.height / self.rows.cells as f64);
        let (row, column) = (at / self.columns.cells, at % self.columns.cells);
        Rect {
            left: area.left + width * column as f64,
            top: area.top + height * row as f64,
            width,
            height,
        }
    }

    fn draw_cells(&self, canvas: &mut Canvas, area: Rect, text: impl Fn(usize) -> String) {
        let shade = |value: f64| {
            (!value.is_nan())
                .then(|| (self.scale.share(value).clamp(0.0, 1.0) * SHADES).round() as u8)
        };
        let colour = |shade: Option<u8>| {
            shade.map_or(FAINT, |shade| (self.paint)(f64::from(shade) / SHADES))
        };
        let (mut by_shade, mut at) = (BTreeMap::<_, Vec<Rect>>::new(), 0);
        for row in self.values.chunks(self.columns.cells) {
            for run in row.chunk_by(|&a, &b| shade(a) == shade(b)) {
                let first = self.cell(area, at);
                by_shade
                    .entry(shade(run[0]))
                    .or_default()
                    .push(Rect { width: first.width * run.len() as f64, ..first });
                at += run.len();
            }
        }
        by_shade.into_iter().for_each(|(shade, tiles)| canvas.tiles(tiles, colour(shade)));

        let Rect { width, height, .. } = self.cell(area, 0);
        if height < 10.0 {
            return;
        }
        let texts: Vec<String> = (0..self.values.len()).map(text).collect();
        let widest = texts.iter().map(|text| words::width(text, 1.1)).fold(1.0, f64::max);
        let size = ((width - 2.0) / widest).min(height - 3.0).min(13.0);
        for (at, text) in texts.iter().enumerate().filter(|text| size >= 6.5 && !text.1.is_empty())
        {
            let ink = colour(shade(self.values[at])).contrast();
            canvas.text(self.cell(area, at).centre(), text, size, Anchor::Middle, ink);
        }
    }
}
