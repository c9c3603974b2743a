//! How the prediction follows one column.
//!
//! This is Friedman's partial dependence, over the curves of single rows (Goldstein et al., 2015).
//! Each value is copied from a row that has it, and so brings the columns that are derived from it.

use std::collections::BTreeMap;

use mercer::internal::Sort;
use mercer::{ColumnType, Error, Result, TableColumn};

use super::importance::{Ranking, probed_columns};
use super::{HEIGHT, WIDTH};
use crate::columns::{Choice, UserColumn};
use crate::draw::colour::{self, MUTED, WHITE};
use crate::draw::{Axis, Canvas, Frame, Key, Legend, Point, Rect, Stroke, words};
use crate::picture::Picture;
use crate::response::Response;
use crate::subject::Subject;

/// There are this many steps between quantiles, and as many of equal width.
const STEPS: usize = 20;
const MOST_CATEGORIES: usize = 16;
const MOST_ROWS: usize = 300;
const MOST_ROWS_DRAWN: usize = 40;
const MOST_LINES: usize = 7;
/// One value in this many is left off each end, so that outliers do not squash the rest.
const TAIL: usize = 100;
const HISTOGRAM_HEIGHT: f64 = 36.0;
const HISTOGRAM_BARS: usize = 50;

/// The values that are tried.
struct Grid {
    axis: Axis,
    /// Where each lies on the axis, and a row that has it.
    points: Vec<(f64, u32)>,
    /// The middle of each bar of the column's histogram, and its rows.
    counts: Vec<(f64, usize)>,
    bar_width: f64,
    remark: String,
}

/// The mean prediction as `column`, or else the one that matters most, takes each of its values.
pub fn dependence(subject: &Subject, columns: &[Choice]) -> Result<Picture> {
    let (column, cells) = chosen(subject, columns)?;
    let grid = match cells.as_numbers() {
        Some(values) => Grid::of_numbers(&cells, values),
        None => Grid::of_categories(&cells),
    };
    let Some(grid) = grid else {
        return Err(Error::Data(format!(
            "column {:?} has fewer than two values in these rows; give more rows, or choose another",
            column.name
        )));
    };
    let response = match Response::of(subject) {
        Response::Probabilities(classes) if classes.len() > MOST_LINES => {
            Response::Probabilities(subject.largest_classes(MOST_LINES))
        }
        other => other,
    };
    let rows = subject.samples.select(&subject.rows_to_probe(grid.points.len(), MOST_ROWS));
    let respond = |&(_, donor): &(f64, u32)| {
        let donors = subject.samples.select(&vec![donor; rows.rows()]);
        response.on(subject, &rows.with_columns_of(&donors, &column.places)?)
    };
    let responses = grid.points.iter().map(respond).collect::<Result<Vec<_>>>()?;
    Ok(draw(subject, &response, &grid, &responses, rows.rows()))
}

fn chosen(subject: &Subject, wanted: &[Choice]) -> Result<(UserColumn, TableColumn)> {
    let all = probed_columns(subject)?;
    let columns = match wanted {
        [] => Vec::from_iter(Ranking::new(subject, all)?.columns.into_iter().map(|each| each.0)),
        [only] => vec![subject.user_column(only)?],
        _ => {
            let advice = "a picture of dependence shows one column; for two, draw the boundary";
            return Err(Error::Data(advice.into()));
        }
    };
    let with_cells = |column: UserColumn| subject.cells(&column).map(|cells| (column, cells));
    columns.into_iter().find_map(with_cells).ok_or_else(|| {
        Error::Unsupported("a picture of dependence needs a column of numbers or categories".into())
    })
}

impl Grid {
    fn of_numbers(cells: &TableColumn, values: &[f64]) -> Option<Self> {
        let mut sorted: Vec<(f64, u32)> =
            values.iter().copied().zip(0..).filter(|value| !value.0.is_nan()).collect();
        sorted.sort_rising(|each| each.0);
        let ends = (sorted.first()?.0, sorted.last()?.0);
        let inner = &sorted[sorted.len() / TAIL..sorted.len() - sorted.len() / TAIL];
        let inner = if inner[0].0 < inner[inner.len() - 1].0 { inner } else { &sorted[..] };
        let (low, high) = (inner[0].0, inner[inner.len() - 1].0);

        let by_rank = (0..=STEPS).map(|step| step * (inner.len() - 1) / STEPS);
        let by_width = (1..STEPS).map(|step| {
            inner.partition_point(|value| value.0 < low + (high - low) * step as f64 / STEPS as f64)
        });
        let mut points =
            Vec::from_iter(by_rank.chain(by_width).filter_map(|at| inner.get(at).copied()));
        points.sort_rising(|each| each.0);
        points.dedup_by_key(|point| point.0);

        let (bar_width, mut counts) = ((high - low) / HISTOGRAM_BARS as f64, BTreeMap::new());
        for (value, _) in inner {
            *counts.entry(((value - low) / bar_width).round() as u32).or_default() += 1;
        }
        let counts = counts.into_iter().map(|(bar, rows)| (low + f64::from(bar) * bar_width, rows));
        let is_date = cells.column_type() == ColumnType::Date;
        let remark =
            if (low, high) == ends { "" } else { " Up to 1% of them lie beyond each end." };
        (low < high).then(|| Self {
            axis: Axis { is_date, ..Axis::around(cells.name(), [low, high]) },
            points,
            counts: counts.collect(),
            bar_width,
            remark: remark.into(),
        })
    }

    fn of_categories(cells: &TableColumn) -> Option<Self> {
        let mut levels = BTreeMap::<String, (u32, usize)>::new();
        for (row, level) in (0..cells.rows()).filter_map(|row| Some((row, cells.spelled(row)?))) {
            levels.entry(level.into()).or_insert((row as u32, 0)).1 += 1;
        }
        let (count, mut levels) = (levels.len(), Vec::from_iter(levels));
        levels.sort_falling(|(_, (_, rows))| *rows);
        levels.truncate(MOST_CATEGORIES);
        let remark = match count > MOST_CATEGORIES {
            true => format!(" The most common {MOST_CATEGORIES} of {count} categories are shown."),
            false => String::new(),
        };
        let places = || levels.iter().zip(0..).map(|((_, level), at)| (f64::from(at), level));
        (count > 1).then(|| Self {
            axis: Axis {
                names: levels.iter().map(|level| level.0.clone()).collect(),
                ..Axis::new(cells.name(), -0.5, levels.len() as f64 - 0.5)
            },
            points: places().map(|(at, level)| (at, level.0)).collect(),
            counts: places().map(|(at, level)| (at, level.1)).collect(),
            bar_width: 0.6,
            remark,
        })
    }
}

/// `responses` holds, for each point of the grid, the numbers of one of `rows` after another.
fn draw(
    subject: &Subject,
    response: &Response,
    grid: &Grid,
    responses: &[Vec<f64>],
    rows: usize,
) -> Picture {
    let lines = responses[0].len() / rows;
    let curve = |of: &dyn Fn(&[f64]) -> f64| -> Vec<Point> {
        grid.points.iter().zip(responses).map(|(point, values)| (point.0, of(values))).collect()
    };
    let mean = |line| curve(&|all| all.iter().skip(line).step_by(lines).sum::<f64>() / rows as f64);
    let means: Vec<_> = (0..lines).map(mean).collect();
    // Single rows would hide the means of several classes, and have no line through categories.
    let is_numbers = grid.axis.names.is_empty();
    let singles = (0..rows.min(MOST_ROWS_DRAWN)).filter(|_| lines == 1 && is_numbers);
    let singles: Vec<_> = singles.map(|row| curve(&|all| all[row])).collect();

    let classes = match response {
        Response::Probabilities(classes) if lines > 1 => classes.clone(),
        _ => vec![0],
    };
    let stroke = |class| Stroke::solid(colour::of_class(class), 2.4);
    let (faint, grey) = (Stroke::solid(WHITE.mixed(MUTED, 0.3), 0.8), WHITE.mixed(MUTED, 0.45));
    let mut legend = Legend::default();
    if lines > 1 {
        legend.add_classes(&subject.names, &classes, Key::Marker);
    } else if is_numbers {
        legend.add(Key::Line(stroke(0)), "mean");
        legend.add(Key::Line(faint), "one row");
    } else {
        legend.add(Key::Marker(0), "mean");
    }
    let name = &grid.axis.title;
    let caption = format!(
        "Each of {} rows is given each value of {name} in turn, and keeps its other columns. The bars below show where the data's own values lie.{}",
        words::grouped(rows),
        grid.remark
    );
    let title = subject.title(&format!("Dependence on {}", words::shortened(name, 30)));
    let mut canvas = Canvas::new(WIDTH, HEIGHT, &title, &caption);
    let heights = means.iter().chain(&singles).flatten().map(|point| point.1);
    let (body, y) = (canvas.body, Axis::around(response.title(subject), heights));
    let mut frame = Frame::new(legend.draw(&mut canvas, body), grid.axis.clone(), y);
    let whole = frame.area;
    frame.area.height -= HISTOGRAM_HEIGHT;

    canvas.lines(&frame.place_all(singles), faint);
    for (mean, &class) in frame.place_all(means).into_iter().zip(&classes) {
        let radius = if is_numbers { 2.6 } else { 6.0 };
        if is_numbers {
            canvas.lines(std::slice::from_ref(&mean), stroke(class));
        }
        mean.iter().for_each(|&place| canvas.marker(place, class, radius));
    }
    let tallest = grid.counts.iter().map(|bar| bar.1).max().unwrap_or(1) as f64;
    let bar = |&(middle, rows): &(f64, usize)| {
        let [left, right] =
            [-0.5, 0.5].map(|side| frame.place((middle + side * grid.bar_width, 0.0)).0);
        let height = ((HISTOGRAM_HEIGHT - 4.0) * rows as f64 / tallest).max(1.0);
        Rect { left, top: whole.bottom() - height, width: right - left - 1.0, height }
    };
    canvas.tiles(grid.counts.iter().map(bar), grey);
    frame.draw_with_floor(&mut canvas, HISTOGRAM_HEIGHT);
    canvas.finish()
}
