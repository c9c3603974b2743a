//! Which columns, or which words, a model rests on.

use mercer::internal::Sort;
use mercer::{Error, Explanation, Kernel, Options, Result};

use super::WIDTH;
use super::bars::{self, Bars};
use crate::columns::UserColumn;
use crate::draw::{Canvas, Legend, words};
use crate::picture::Picture;
use crate::response::Response;
use crate::subject::Subject;

const MOST_ROWS: usize = 2000;
const MOST_TEXTS: usize = 500;
const MOST_BARS: usize = 20;

/// How far each column moves the predictions. For a model of one text, how far each word does.
pub fn importance(subject: &Subject, options: Options) -> Result<Picture> {
    let columns = probed_columns(subject)?;
    let count = columns.len();
    if count == 1
        && let Some(picture) = of_words(subject, options)?
    {
        return Ok(picture);
    }
    let Ranking { response, rows, columns } = Ranking::new(subject, columns)?;
    let (what, tried) = (response.title(subject), columns.len());
    let mut caption = format!(
        "Each bar is how far the {what} moves, on average over {} rows, when that column is shuffled among the rows. Correlated columns can stand in for each other.",
        words::grouped(rows)
    );
    if tried < count {
        let [tried, count] = [tried, count].map(words::grouped);
        caption += &format!(" Of {count} columns, the {tried} with the fewest zeros were tried.");
    }
    if tried > MOST_BARS {
        caption += &format!(" The largest {MOST_BARS} are shown.");
    }
    let bars = columns.into_iter().take(MOST_BARS).map(|(column, change)| (column.name, change));
    let bars = Bars::of_sizes(format!("mean change in the {what}"), bars.collect());
    Ok(draw(subject, &caption, &Legend::default(), &bars))
}

/// The columns whose values can be moved from row to row.
pub(super) fn probed_columns(subject: &Subject) -> Result<Vec<UserColumn>> {
    if *subject.model.kernel() == Kernel::precomputed() {
        let advice = "a precomputed kernel has no columns of yours; wrap a function in Custom";
        return Err(Error::Unsupported(advice.into()));
    }
    Ok(subject.user_columns())
}

/// Permutation importance (Breiman, 2001), measured on the predictions and so needing no labels.
pub(super) struct Ranking {
    response: Response,
    rows: usize,
    /// With the mean size of the change, the largest first.
    pub(super) columns: Vec<(UserColumn, f64)>,
}

impl Ranking {
    pub(super) fn new(subject: &Subject, columns: Vec<UserColumn>) -> Result<Self> {
        let response = match Response::of(subject) {
            Response::Lead(_) if subject.names.len() > 2 && subject.pair.is_none() => {
                Response::Functions
            }
            other => other,
        };
        let columns = subject.commonest(columns);
        let mut rows = subject.rows_to_probe(columns.len(), MOST_ROWS);
        if rows.len() < 2 {
            return Err(Error::Data(
                "ranking the columns takes two or more rows; give more".into(),
            ));
        }
        let own = subject.samples.select(&rows);
        rows.rotate_left(1);
        let (others, before) = (subject.samples.select(&rows), response.on(subject, &own)?);
        let change = |column: UserColumn| {
            let after = response.on(subject, &own.with_columns_of(&others, &column.places)?)?;
            let total: f64 = before.iter().zip(after).map(|(a, b)| (a - b).abs()).sum();
            Ok((column, total / before.len() as f64))
        };
        let mut columns = columns.into_iter().map(change).collect::<Result<Vec<_>>>()?;
        columns.sort_falling(|column| column.1);
        Ok(Self { response, rows: rows.len(), columns })
    }
}

fn of_words(subject: &Subject, options: Options) -> Result<Option<Picture>> {
    if subject.samples.texts().is_empty() {
        return Ok(None);
    }
    let rows = subject.samples.select(&subject.rows_to_probe(1, MOST_TEXTS));
    let pair = (subject.model.classes().len() > 1).then(|| subject.pair());
    let explainer = subject.explainer(pair, options).for_many_rows();
    let explanations = explainer.background(rows.select(&[0])).explain(&rows)?;
    let mut shares = Explanation::word_importance(&explanations);
    shares.truncate(MOST_BARS);
    let caption = format!(
        "Each bar is what a word adds to the value, on average over {} rows. A row without the word counts as 0, so common words weigh more.",
        words::grouped(rows.rows())
    );
    let legend = bars::legend(&explanations[0]);
    let bars =
        (!shares.is_empty()).then(|| Bars::of_shares("mean contribution of a word".into(), shares));
    Ok(bars.map(|bars| draw(subject, &caption, &legend, &bars)))
}

fn draw(subject: &Subject, caption: &str, legend: &Legend, bars: &Bars) -> Picture {
    let mut canvas = Canvas::new(WIDTH, bars.height(), &subject.title("Importance"), caption);
    let body = canvas.body;
    let room = legend.draw(&mut canvas, body);
    bars.draw(&mut canvas, room);
    canvas.finish()
}
