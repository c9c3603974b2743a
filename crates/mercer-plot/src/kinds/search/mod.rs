//! The scores of a search, over two of its parameters.

mod scatter;
mod table;

use mercer::internal::Sort;
use mercer::{Error, Result};

use crate::draw::colour::{self, Colour};
use crate::draw::{Axis, Canvas, words};
use crate::picture::Picture;

/// One setting that a search tried.
pub struct Trial {
    /// Each parameter's name and value.
    pub settings: Vec<(String, String)>,
    /// Its score, or NaN if the fit failed.
    pub score: f64,
    /// In successive halving, the last round that it reached. A later round outranks any score.
    pub round: usize,
}

impl Trial {
    fn value(&self, name: Option<&str>) -> &str {
        self.settings
            .iter()
            .find(|setting| Some(setting.0.as_str()) == name)
            .map_or("", |setting| &setting.1)
    }
}

/// What both forms of the picture show.
struct Scores<'a> {
    trials: &'a [Trial],
    /// Those that have a score, the best first.
    ranked: Vec<&'a Trial>,
    /// The parameters along the upright axis and the other.
    axes: [Option<&'a str>; 2],
    scale: Axis,
    paint: fn(f64) -> Colour,
    caption: String,
}

/// The scores by `metric` over C and γ, or over the two parameters that vary most.
pub fn search(trials: &[Trial], metric: &str, higher_is_better: bool) -> Result<Picture> {
    let sign = if higher_is_better { 1.0 } else { -1.0 };
    let mut ranked: Vec<&Trial> = trials.iter().filter(|trial| trial.score.is_finite()).collect();
    if ranked.is_empty() {
        return Err(Error::Data("the search has no scores to draw".into()));
    }
    ranked.sort_falling(|trial| sign * trial.score);
    let (top, worst) = (ranked[0].score, ranked[ranked.len() - 1].score);
    // The choice is among the good settings, so they get most of the colours.
    let poor =
        Some(ranked[ranked.len() * 3 / 4].score).filter(|&poor| poor != top).unwrap_or(worst);
    let end = if poor == top { poor - sign * (1e-3 * poor.abs()).max(1e-3) } else { poor };
    ranked.sort_falling(|trial| trial.round);

    let (names, best) = (varied(trials), ranked[0]);
    let winner = names.iter().map(|&name| format!(", {name} = {}", brief(best.value(Some(name)))));
    let mut caption = format!(
        "The best of {} settings is framed: {metric} {}{}.",
        trials.len(),
        words::number(best.score, 4),
        String::from_iter(winner)
    );
    if poor != worst {
        caption += &format!(
            " The colour scale is clipped at {}, and the worst score is {}.",
            words::number(poor, 3),
            words::number(worst, 3)
        );
    }
    if ranked.iter().any(|trial| trial.round != best.round) {
        caption += " Each setting has the score of the last round that it reached.";
    }
    let axes = match names[..] {
        [up, across, ..] => [Some(up), Some(across)],
        _ => [None, names.first().copied()],
    };
    let scores = Scores {
        trials,
        ranked,
        axes,
        scale: Axis::new(metric, end.min(top), end.max(top)),
        paint: if higher_is_better {
            colour::of_share
        } else {
            |share| colour::of_share(1.0 - share)
        },
        caption,
    };
    // A random search seldom draws a value twice, and would leave a table all but empty.
    let is_drawn = |&name: &Option<&str>| {
        let count = values_of(trials, name).len();
        count > 6 && 4 * count > 3 * trials.len()
    };
    let others = names.get(2..).unwrap_or_default();
    Ok(if axes.iter().any(is_drawn) {
        scatter::draw(&scores)
    } else {
        table::draw(&scores, others)
    })
}

impl Scores<'_> {
    /// A page whose caption ends in `remark`.
    fn canvas(&self, height: f64, remark: &str) -> Canvas {
        let title = format!("Search: cross-validated {}", self.scale.title);
        Canvas::new(super::WIDTH, height, &title, &format!("{}{remark}", self.caption))
    }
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
    value.parse().map_or_else(|_| words::brief(value), |number| words::number(number, 3))
}
