//! Why one row got its value.

use mercer::{Error, Explanation, LearnerKind, Options, Result, TextExplanation};

use super::WIDTH;
use crate::draw::colour::{self, Colour, INK, MUTED};
use crate::draw::{Anchor, Axis, Canvas, Frame, Key, Legend, Rect, Stroke, words};
use crate::{Picture, Subject};

const BACKGROUND_ROWS: usize = 100;
const MOST_BARS: usize = 12;
const BAR_STEP: f64 = 24.0;
const LETTERS_HEIGHT: f64 = 190.0;
const LONGEST_LABEL: usize = 36;

enum Panel<'a> {
    /// What the bars measure, and each one's label and length.
    Bars(String, Vec<(String, f64)>),
    Letters(&'a TextExplanation),
}

/// The columns that push a decision value most; for a string, its telling letters and tuples.
pub fn explanation(subject: &Subject, row: usize, options: Options) -> Result<Picture> {
    let (model, rows) = (&subject.model, subject.samples.rows());
    if row >= rows {
        return Err(Error::Data(format!("there is no such row to explain; the data has {rows}")));
    }
    let mut explainer = model.explainer().options(options.seed(subject.seed));
    if let (Some([low, high]), classes @ [_, ..]) = (subject.pair, model.classes()) {
        explainer = explainer.classes(classes[high].clone(), classes[low].clone());
    }
    // A linear learner has no support vectors to be the background.
    if rows > 1 && matches!(model.learner(), LearnerKind::LinearSvc | LearnerKind::LinearSvr) {
        let spaced: Vec<u32> = (0..rows as u32).step_by(rows.div_ceil(BACKGROUND_ROWS)).collect();
        explainer = explainer.background(subject.samples.select(&spaced));
    }
    Ok(draw(&explainer.explain(subject.samples.select(&[row as u32]))?[0]))
}

fn draw(explanation: &Explanation) -> Picture {
    let (mut legend, value) = (Legend::default(), words::number(explanation.value, 4));
    let title = match (&explanation.class, &explanation.against) {
        (Some(class), against) => {
            let against = against.as_ref().map_or("the rest".into(), ToString::to_string);
            legend.add(Key::Swatch(paint(1.0)), &format!("for {class}"));
            legend.add(Key::Swatch(paint(-1.0)), &format!("for {against}"));
            format!("Explanation: decision value {value} for {class} against {against}")
        }
        (None, _) => {
            legend.add(Key::Swatch(paint(1.0)), "raises it");
            legend.add(Key::Swatch(paint(-1.0)), "lowers it");
            format!("Explanation: the value {value}")
        }
    };
    let mut panels = Vec::new();
    let mut caption = String::new();
    if explanation.features.len() > usize::from(!explanation.texts.is_empty()) {
        let shares = explanation
            .features
            .iter()
            .map(|f| (format!("{} = {}", f.name, words::with_short_numbers(&f.value)), f.share));
        panels.push(Panel::Bars("Shapley value".into(), largest(shares, Some("other columns"))));
        caption = format!(
            "The {} Shapley values add up to the value less the baseline of {}, which is the mean over the background rows.",
            if explanation.exact { "exact" } else { "estimated" },
            words::number(explanation.baseline, 4)
        );
    }
    for text in explanation.texts.iter().take(2) {
        panels.extend((!text.positions.is_empty()).then_some(Panel::Letters(text)));
        let tuples =
            largest(text.tuples.iter().map(|(tuple, share)| (format!("“{tuple}”"), *share)), None);
        panels.extend(
            (!tuples.is_empty())
                .then(|| Panel::Bars(format!("share of each tuple of {}", text.name), tuples)),
        );
    }
    if !explanation.texts.is_empty() {
        caption += " A position's score is how far the value falls when its letter is changed.";
    }
    if panels.is_empty() {
        let name = |example: &mercer::ExampleShare| match example.row {
            Some(row) => format!("training row {}", row + 1),
            None => format!("support vector {}", example.support_vector + 1),
        };
        let shares = explanation.examples.iter().map(|example| (name(example), example.share));
        panels.push(Panel::Bars("share of the value".into(), largest(shares, Some("other rows"))));
    }

    let mut canvas =
        Canvas::new(WIDTH + 60.0, panels.iter().map(Panel::height).sum(), &title, &caption);
    let body = canvas.body;
    let mut room = legend.draw(&mut canvas, body);
    for panel in panels {
        let area = Rect { height: panel.height() - 10.0, ..room };
        room.top += panel.height();
        match panel {
            Panel::Bars(measure, bars) => draw_bars(&mut canvas, area, &measure, &bars),
            Panel::Letters(text) => draw_letters(&mut canvas, area, text),
        }
    }
    canvas.finish()
}

impl Panel<'_> {
    fn height(&self) -> f64 {
        match self {
            Self::Bars(_, bars) => BAR_STEP * bars.len().max(1) as f64 + 56.0,
            Self::Letters(_) => LETTERS_HEIGHT,
        }
    }
}

fn paint(share: f64) -> Colour {
    colour::of_class(usize::from(share >= 0.0))
}

/// The largest shares either way, and the sum of the `rest` if that has a name.
fn largest(shares: impl Iterator<Item = (String, f64)>, rest: Option<&str>) -> Vec<(String, f64)> {
    let mut shares: Vec<_> = shares.collect();
    shares.sort_by(|a, b| b.1.abs().total_cmp(&a.1.abs()));
    if shares.len() > MOST_BARS {
        let others = shares.split_off(MOST_BARS - 1);
        let sum = others.iter().map(|other| other.1).sum();
        shares.extend(rest.map(|rest| (format!("{} {rest}", words::count(others.len())), sum)));
    }
    shares
}

fn draw_bars(canvas: &mut Canvas, room: Rect, measure: &str, bars: &[(String, f64)]) {
    let labels: Vec<_> = bars.iter().map(|bar| words::shortened(&bar.0, LONGEST_LABEL)).collect();
    let indent = labels.iter().map(|label| words::width(label, 12.0)).fold(0.0, f64::max) + 10.0;
    // Room at each bar's end for its number.
    let spare = 0.2 * bars.iter().map(|bar| bar.1.abs()).fold(0.0, f64::max);
    let x =
        Axis::around(measure, bars.iter().map(|bar| bar.1 + spare.copysign(bar.1)).chain([0.0]));
    let y = Axis { names: vec![String::new()], ..Axis::new("", 1.0, 2.0) };
    let frame = Frame { area: room.inset(indent, 0.0, 0.0, 46.0), x, y };
    for (at, ((_, share), label)) in bars.iter().zip(&labels).enumerate() {
        let middle = frame.area.top + BAR_STEP * (at as f64 + 0.5);
        let [start, end] = [0.0, *share].map(|value| frame.place((value, 1.0)).0);
        canvas.tiles(
            [Rect {
                left: start.min(end),
                top: middle - 8.0,
                width: (end - start).abs(),
                height: 16.0,
            }],
            paint(*share),
        );
        canvas.text((frame.area.left - 8.0, middle), label, 12.0, Anchor::End, INK);
        let (sign, beyond, anchor) =
            if *share >= 0.0 { ("+", 5.0, Anchor::Start) } else { ("", -5.0, Anchor::End) };
        canvas.text(
            (end + beyond, middle),
            &format!("{sign}{}", words::number(*share, 3)),
            11.0,
            anchor,
            MUTED,
        );
    }
    frame.upright(canvas, 0.0, Stroke::solid(INK, 0.8));
    frame.draw(canvas);
}

fn draw_letters(canvas: &mut Canvas, room: Rect, text: &TextExplanation) {
    let (scores, count) = (&text.positions, text.positions.len());
    let y = Axis::around("score", scores.iter().copied().chain([0.0]));
    let x = Axis::new(format!("position in {}", text.name), 0.5, count as f64 + 0.5);
    let mut frame = Frame::new(room, x, y);
    frame.area = frame.area.inset(0.0, 16.0, 0.0, 0.0);
    let step = frame.area.width / count as f64;
    for sign in [-1.0, 1.0] {
        let bars =
            scores.iter().enumerate().filter(|bar| bar.1 * sign > 0.0).map(|(at, &score)| {
                let ((x, end), (_, start)) =
                    (frame.place((at as f64 + 1.0, score)), frame.place((0.0, 0.0)));
                let width = (0.8 * step).max(0.6);
                Rect {
                    left: x - width / 2.0,
                    top: start.min(end),
                    width,
                    height: (end - start).abs(),
                }
            });
        canvas.tiles(bars, paint(sign));
    }
    let widest = text.letters.iter().map(|letter| words::width(letter, 1.15)).fold(0.0, f64::max);
    let size = (step / widest).min(12.0);
    for (at, letter) in text.letters.iter().enumerate().filter(|_| size >= 5.5) {
        canvas.text(
            (frame.place((at as f64 + 1.0, 0.0)).0, frame.area.top - 9.0),
            letter,
            size,
            Anchor::Middle,
            INK,
        );
    }
    canvas.line(
        frame.place((frame.x.low, 0.0)),
        frame.place((frame.x.high, 0.0)),
        Stroke::solid(INK, 0.8),
    );
    frame.draw(canvas);
}
