//! The scores of a search, over two of its parameters.

use mercer::{Error, Result};

use super::WIDTH;
use super::heat_map::{HeatMap, Side};
use crate::Picture;
use crate::draw::colour::{self, INK, WHITE};
use crate::draw::{Axis, Canvas, Stroke, words};

/// One setting that a search tried.
pub struct Trial {
    /// Each parameter's name and value.
    pub settings: Vec<(String, String)>,
    /// Its score, or NaN if the fit failed.
    pub score: f64,
}

impl Trial {
    fn value(&self, name: Option<&str>) -> &str {
        self.settings
            .iter()
            .find(|setting| Some(setting.0.as_str()) == name)
            .map_or("", |setting| &setting.1)
    }
}

/// The heat map of `metric` over C and γ, or over the two parameters that vary most.
pub fn search(trials: &[Trial], metric: &str, higher_is_better: bool) -> Result<Picture> {
    let sign = if higher_is_better { 1.0 } else { -1.0 };
    let mut ranked: Vec<&Trial> = trials.iter().filter(|trial| trial.score.is_finite()).collect();
    ranked.sort_by(|a, b| (sign * b.score).total_cmp(&(sign * a.score)));
    let (Some(best), Some(worst)) = (ranked.first(), ranked.last()) else {
        return Err(Error::Data("the search has no scores to draw".into()));
    };
    let names = varied(trials);
    let (up, across) = match names[..] {
        [up, across, ..] => (Some(up), Some(across)),
        _ => (None, names.first().copied()),
    };
    let (mut rows, columns) = (values_of(trials, up), values_of(trials, across));
    rows.reverse();
    let cell_of = |trial: &Trial| {
        let place = |values: &[&str], name| {
            values.iter().position(|&value| value == trial.value(name)).expect("it is listed")
        };
        place(&rows, up) * columns.len() + place(&columns, across)
    };
    let mut values = vec![f64::NAN; rows.len() * columns.len()];
    ranked.iter().rev().for_each(|trial| values[cell_of(trial)] = trial.score);

    // The choice is among the good settings, so they get most of the colours.
    let poor = Some(ranked[ranked.len() * 3 / 4].score)
        .filter(|&poor| poor != best.score)
        .unwrap_or(worst.score);
    let poor = if poor == best.score { poor - sign * (1e-3 * poor.abs()).max(1e-3) } else { poor };
    let side = |name: Option<&str>, values: &[&str]| {
        Side::of(name.unwrap_or(""), &values.iter().map(|value| brief(value)).collect::<Vec<_>>())
    };
    let map = HeatMap {
        rows: side(up, &rows),
        columns: side(across, &columns),
        values,
        scale: Axis::new(metric, poor.min(best.score), poor.max(best.score)),
        paint: if higher_is_better {
            colour::of_share
        } else {
            |share| colour::of_share(1.0 - share)
        },
        is_square: false,
    };
    let winner: Vec<_> =
        names.iter().map(|&name| format!(", {name} = {}", brief(best.value(Some(name))))).collect();
    let mut caption = format!(
        "The best of {} settings is framed: {metric} {}{}.",
        trials.len(),
        words::number(best.score, 4),
        winner.concat()
    );
    if names.len() > 2 {
        caption += &format!(" Each cell is the best over {}.", names[2..].join(", "));
    }
    caption += if map.values.iter().any(|value| value.is_nan()) {
        " Grey cells have no score."
    } else {
        ""
    };
    let height = (46.0 * rows.len() as f64 + 50.0).clamp(230.0, 520.0);
    let mut canvas =
        Canvas::new(WIDTH, height, &format!("Search: cross-validated {metric}"), &caption);
    let text = |at: usize| {
        Some(map.values[at])
            .filter(|score| !score.is_nan())
            .map_or(String::new(), |score| words::number(score, 3))
    };
    let area = map.draw(&mut canvas, text);
    let framed = [map.cell(area, cell_of(best)).corners()];
    canvas.lines(&framed, Stroke::solid(WHITE, 4.5));
    canvas.lines(&framed, Stroke::solid(INK, 2.0));
    Ok(canvas.finish())
}

/// The parameters that took several values: C, then γ, then those with the most.
fn varied(trials: &[Trial]) -> Vec<&str> {
    let mut names: Vec<&str> =
        trials.iter().flat_map(|trial| &trial.settings).map(|setting| setting.0.as_str()).collect();
    names.sort_unstable();
    names.dedup();
    let count = |name: &str| values_of(trials, Some(name)).len();
    names.retain(|name| count(name) > 1);
    names.sort_by_cached_key(|name| {
        // A pipeline puts the name of its step in front.
        let own = name.rsplit("__").next();
        (own != Some("C"), own != Some("gamma"), std::cmp::Reverse(count(name)))
    });
    names
}

/// The values that `name` took: numbers in rising order, and then words.
fn values_of<'a>(trials: &'a [Trial], name: Option<&str>) -> Vec<&'a str> {
    let mut values: Vec<&str> = trials.iter().map(|trial| trial.value(name)).collect();
    let number = |value: &str| value.parse().unwrap_or(f64::NAN);
    values.sort_by(|a, b| number(a).total_cmp(&number(b)).then(a.cmp(b)));
    values.dedup();
    values
}

fn brief(value: &str) -> String {
    value
        .parse()
        .map_or_else(|_| words::with_short_numbers(value), |number| words::number(number, 3))
}
