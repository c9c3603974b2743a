//! Why one row got its value.

use mercer::internal::BasisKind;
use mercer::internal::Sort;
use mercer::{Error, Explanation, FeatureShare, Neighbour, Options, Result};
use mercer::{NodeExplanation, TextExplanation};

use super::WIDTH;
use super::bars::{self, Bars, paint};
use super::marked_text::MarkedText;
use crate::draw::colour::INK;
use crate::draw::{Anchor, Axis, Canvas, Frame, Rect, Stroke, words};
use crate::picture::Picture;
use crate::subject::Subject;

const BACKGROUND_ROWS: usize = 100;
const MOST_BARS: usize = 12;
const LETTERS_HEIGHT: f64 = 180.0;
const GAP: f64 = 10.0;
/// What is left of the page beside the widest legend.
const TEXT_WIDTH: f64 = 590.0;

enum Panel<'a> {
    Bars(Bars),
    Words(MarkedText),
    Letters(&'a TextExplanation),
}

/// The columns that push a decision value most; for a string, its most important words or letters.
pub fn explanation(subject: &Subject, row: usize, options: Options) -> Result<Picture> {
    let (model, rows) = (&subject.model, subject.samples.rows());
    if row >= rows {
        return Err(Error::Data(format!("there is no such row to explain; the data has {rows}")));
    }
    let mut explainer = subject.explainer(subject.pair, options).examples(0).neighbours(MOST_BARS);
    // A linear learner has no support vectors to be the background.
    if rows > 1 && model.basis_kind() == BasisKind::Weights {
        let spaced: Vec<u32> = (0..rows as u32).step_by(rows.div_ceil(BACKGROUND_ROWS)).collect();
        explainer = explainer.background(subject.samples.select(&spaced));
    }
    let explanation = &explainer.explain(subject.samples.select(&[row as u32]))?[0];
    let (title, mut caption) = headline(subject, row, explanation);
    let panels = panels(subject, row, explanation, &mut caption);

    let height = panels.iter().map(|panel| panel.height() + GAP).sum();
    let mut canvas = Canvas::new(WIDTH + 60.0, height, &title, &caption);
    let body = canvas.body;
    let mut room = bars::legend(explanation).draw(&mut canvas, body);
    for panel in panels {
        let area = Rect { height: panel.height(), ..room };
        room.top += panel.height() + GAP;
        match panel {
            Panel::Bars(bars) => bars.draw(&mut canvas, area),
            Panel::Words(text) => text.draw(&mut canvas, area),
            Panel::Letters(text) => draw_letters(&mut canvas, area, text),
        }
    }
    Ok(canvas.finish())
}

/// The title, which says what is predicted for the row, and the first words of the caption.
fn headline(subject: &Subject, row: usize, explanation: &Explanation) -> (String, String) {
    let (row, value) = (subject.number_of(row), words::number(explanation.value, 4));
    let Some(prediction) = &explanation.prediction else {
        let target = subject.target_name();
        return (format!("Explanation of row {row}: predicted {target} {value}"), String::new());
    };
    let (prediction, caption) = match explanation.class.as_ref().zip(explanation.against.as_ref()) {
        Some((class, against)) => {
            let turn = explanation
                .cutoff
                .map(|at| format!(", and from {} up it is {class}", words::number(at, 3)));
            let turn = turn.unwrap_or_default();
            (
                prediction.to_string(),
                format!("It scores {value} for {class} against {against}{turn}."),
            )
        }
        None => {
            let name = if prediction.as_number() == Some(1.0) { "ordinary" } else { "an outlier" };
            (name.into(), format!("It scores {value}, and below 0 is an outlier."))
        }
    };
    let spelled = |p: f64| if p > 0.999 { "over 0.999".into() } else { words::number(p, 3) };
    let odds = explanation.probability.map(|p| format!(", with probability {}", spelled(p)));
    let prediction = words::shortened(&prediction, 30);
    (
        format!("Explanation of row {row}: predicted {prediction}{}", odds.unwrap_or_default()),
        caption,
    )
}

fn panels<'a>(
    subject: &Subject,
    row: usize,
    explanation: &'a Explanation,
    caption: &mut String,
) -> Vec<Panel<'a>> {
    let mut panels = Vec::new();
    let has_parts = !explanation.texts.is_empty() || !explanation.nodes.is_empty();
    if explanation.features.len() > usize::from(has_parts) {
        let share = |feature: &FeatureShare| {
            let given = subject.pipeline.get(feature.column).and_then(|own| own.cells.as_ref());
            let given = given.map(|cells| cells.spelled(row).unwrap_or("(missing)".into()));
            match given.as_deref().unwrap_or(&feature.value) {
                "" => (feature.name.clone(), feature.share),
                value => (format!("{} = {}", feature.name, brief(value)), feature.share),
            }
        };
        panels.push(largest("Shapley value", explanation.features.iter().map(share), "columns"));
        *caption += &format!(
            " The {} Shapley values add up to the difference from the baseline of {}, which is the average over the background rows.",
            if explanation.exact { "exact" } else { "estimated" },
            words::number(explanation.baseline, 4)
        );
    }
    for (at, text) in explanation.texts.iter().take(2).enumerate() {
        let note = match text.words.is_empty() {
            true => add_letters(text, &mut panels),
            false => add_words(text, &mut panels),
        };
        *caption += if at == 0 { note } else { "" };
    }
    for NodeExplanation { name, labels, shares, .. } in explanation.nodes.iter().take(2) {
        let numbered = labels.iter().zip(subject.first_row..).map(|(l, at)| format!("{at}: {l}"));
        let measure = format!("contribution of each part of {name}");
        panels.push(largest(&measure, numbered.zip(shares.iter().copied()), "parts"));
    }
    if panels.is_empty() {
        let bar = |neighbour: &Neighbour| {
            let name = match neighbour.row {
                Some(row) => format!("training row {}", row + subject.first_row),
                None => format!("support vector {}", neighbour.support_vector + subject.first_row),
            };
            let label =
                neighbour.label.as_ref().map(|label| format!(": {}", brief(&label.to_string())));
            (name + &label.unwrap_or_default(), neighbour.similarity)
        };
        let bars = explanation.neighbours.iter().map(bar).collect();
        panels.push(Panel::Bars(Bars::of_sizes("similarity to this row".into(), bars)));
    }
    panels
}

fn add_words<'a>(text: &'a TextExplanation, panels: &mut Vec<Panel<'a>>) -> &'static str {
    let marked = MarkedText::new(&text.words, TEXT_WIDTH);
    let note = match marked.is_cut {
        true => " The text's beginning is shown, with each word tinted by its contribution.",
        false => " Each word is tinted by its contribution.",
    };
    let shares = text.word_totals().into_iter().map(|(word, share)| (format!("“{word}”"), share));
    let measure = format!("contribution of each word of {}", text.name);
    panels.extend([Panel::Words(marked), largest(&measure, shares, "words")]);
    note
}

fn add_letters<'a>(text: &'a TextExplanation, panels: &mut Vec<Panel<'a>>) -> &'static str {
    panels.extend((!text.positions.is_empty()).then_some(Panel::Letters(text)));
    let shares = text.tuples.iter().take(MOST_BARS).map(|(t, share)| (format!("“{t}”"), *share));
    let measure = format!("contribution of each n-gram of {}", text.name);
    panels.extend((!text.tuples.is_empty()).then(|| largest(&measure, shares, "n-grams")));
    " A position's score is how far the value falls when its letter is changed."
}

impl Panel<'_> {
    fn height(&self) -> f64 {
        match self {
            Self::Bars(bars) => bars.height(),
            Self::Words(text) => text.height(),
            Self::Letters(_) => LETTERS_HEIGHT,
        }
    }
}

/// A value with a long fraction rounded.
fn brief(value: &str) -> String {
    let fraction = value.parse().ok().filter(|_| value.contains('.'));
    fraction.map_or(value.into(), |number| words::number(number, 5))
}

/// The largest shares either way, and the sum of the others, which are so many `things`.
fn largest<'a>(
    measure: &str,
    shares: impl Iterator<Item = (String, f64)>,
    things: &str,
) -> Panel<'a> {
    let mut shares: Vec<_> = shares.collect();
    shares.sort_falling(|each| each.1.abs());
    if shares.len() > MOST_BARS {
        let others = shares.split_off(MOST_BARS - 1);
        let sum = others.iter().map(|other| other.1).sum();
        shares.push((format!("{} other {things}", words::grouped(others.len())), sum));
    }
    Panel::Bars(Bars::of_shares(measure.into(), shares))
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
