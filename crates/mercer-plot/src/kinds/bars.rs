//! Labelled horizontal bars, which explanations and importances share.

use mercer::Explanation;

use crate::draw::colour::{self, Colour, INK, MUTED};
use crate::draw::{Anchor, Axis, Canvas, Frame, Key, Legend, Rect, Stroke, words};

const STEP: f64 = 24.0;
const LONGEST_LABEL: usize = 36;

pub(super) struct Bars {
    measure: String,
    bars: Vec<(String, f64)>,
    has_signs: bool,
}

/// The colour of what raises or lowers a value.
pub(super) fn paint(share: f64) -> Colour {
    colour::of_class(usize::from(share >= 0.0))
}

/// What those two colours mean in `explanation`.
pub(super) fn legend(explanation: &Explanation) -> Legend {
    let labels = match explanation.class.as_ref().zip(explanation.against.as_ref()) {
        Some((class, against)) => [format!("for {class}"), format!("for {against}")],
        None => ["raises it".into(), "lowers it".into()],
    };
    let mut legend = Legend::default();
    legend.add(Key::Swatch(paint(1.0)), &labels[0]);
    legend.add(Key::Swatch(paint(-1.0)), &labels[1]);
    legend
}

impl Bars {
    /// Bars that push one way or the other.
    pub(super) fn of_shares(measure: String, bars: Vec<(String, f64)>) -> Self {
        Self { measure, bars, has_signs: true }
    }

    /// Bars that have no direction.
    pub(super) fn of_sizes(measure: String, bars: Vec<(String, f64)>) -> Self {
        Self { measure, bars, has_signs: false }
    }

    pub(super) fn height(&self) -> f64 {
        STEP * self.bars.len().max(1) as f64 + 46.0
    }

    pub(super) fn draw(&self, canvas: &mut Canvas, room: Rect) {
        let bars = &self.bars;
        let labels = Vec::from_iter(bars.iter().map(|bar| words::shortened(&bar.0, LONGEST_LABEL)));
        let indent = labels.iter().map(|text| words::width(text, 12.0)).fold(0.0, f64::max) + 10.0;
        // Room at each bar's end for its number.
        let (low, high) =
            bars.iter().fold((0f64, 0f64), |(l, h), bar| (l.min(bar.1), h.max(bar.1)));
        let ends = bars.iter().map(|bar| bar.1 + (0.15 * (high - low)).copysign(bar.1));
        let mut x = Axis::around(&self.measure, ends.chain([0.0]));
        if low == 0.0 {
            x.low = 0.0;
        }
        let y = Axis { names: vec![String::new()], ..Axis::new("", 1.0, 2.0) };
        let frame = Frame { area: room.inset(indent, 0.0, 0.0, 46.0), x, y };
        for (at, ((_, share), label)) in bars.iter().zip(&labels).enumerate() {
            let middle = frame.area.top + STEP * (at as f64 + 0.5);
            let [start, end] = [0.0, *share].map(|value| frame.place((value, 1.0)).0);
            let (left, width) = (start.min(end), (end - start).abs());
            let colour = if self.has_signs { paint(*share) } else { colour::of_class(0) };
            canvas.tiles([Rect { left, top: middle - 8.0, width, height: 16.0 }], colour);
            canvas.text((frame.area.left - 8.0, middle), label, 12.0, Anchor::End, INK);
            let (beyond, anchor) =
                if *share >= 0.0 { (5.0, Anchor::Start) } else { (-5.0, Anchor::End) };
            let sign = if self.has_signs && *share > 0.0 { "+" } else { "" };
            let number = format!("{sign}{}", words::number(*share, 3));
            canvas.text((end + beyond, middle), &number, 11.0, anchor, MUTED);
        }
        frame.upright(canvas, 0.0, Stroke::solid(INK, 0.8));
        frame.draw(canvas);
    }
}
