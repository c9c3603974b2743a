//! The rows along two of a model's components.

use mercer::{Error, Label, Labels, Model, Result, Samples, Target};

use super::{HEIGHT, WIDTH};
use crate::columns::Choice;
use crate::draw::colour::{self, WHITE};
use crate::draw::{Axis, Canvas, Frame, Key, Legend, words};
use crate::picture::Picture;
use crate::shown::{MOST_ROWS_SHOWN, radius_for, random_rows, sample_remark};
use crate::subject::own_target_name;

/// Labels that are numbers, with more different values than this, are shown on a scale of colours.
const MOST_NUMBERED_CLASSES: usize = 12;

/// What the marks say of each row.
enum Marks<'a> {
    Alike,
    Classes(&'a Labels),
    Values(Vec<f64>),
}

/// A scatter of the rows `x`, marked by their `labels` if there are any.
///
/// `axes` are the one or two components to show, by default the first. `first_row` is what the user
/// calls the first row.
pub fn components(
    model: &Model,
    x: &Samples,
    labels: &Target,
    target_name: Option<&str>,
    axes: &[Choice],
    first_row: usize,
    seed: u64,
) -> Result<Picture> {
    let rows = random_rows(x.rows(), MOST_ROWS_SHOWN, seed);
    let values = model.transform(x.select(&rows))?;
    let (axes, marks) = (chosen_axes(axes, values.columns())?, Marks::new(labels, x.rows())?);
    let shares = model.variance_shares();
    let axis = |component: usize| {
        let mut title = format!("component {}", component + 1);
        let share = shares.as_ref().map(|shares| words::number(100.0 * shares[component], 2));
        title.extend(share.map(|share| format!(" ({share}% of the variance)")));
        (title, Vec::from_iter((0..rows.len()).map(|at| values.row(at).get(component))))
    };
    let by_row =
        || ("row".into(), rows.iter().map(|&row| (row as usize + first_row) as f64).collect());
    let (across, up) = (axis(axes[0]), axes.get(1).map_or_else(by_row, |&second| axis(second)));

    let caption = format!(
        "Each mark is a row. Rows that are similar under the kernel lie close together.{}",
        sample_remark(rows.len(), x.rows())
    );
    let kernel = words::brief(&model.kernel().outline());
    let title = format!("Components: {}, {kernel}", model.learner());
    let mut canvas = Canvas::new(WIDTH, HEIGHT, &title, &caption);
    let (legend, scale) = marks.legend(own_target_name(model).or(target_name).unwrap_or_default());
    let body = canvas.body;
    let [x, y] = [&across, &up].map(|(title, values)| Axis::around(title, values.iter().copied()));
    let (frame, radius) =
        (Frame::new(legend.draw(&mut canvas, body), x, y), radius_for(rows.len()));
    for (&row, point) in rows.iter().zip(across.1.into_iter().zip(up.1)) {
        let (place, row) = (frame.place(point), row as usize);
        match &marks {
            Marks::Alike => canvas.marker(place, 0, radius),
            Marks::Classes(labels) => canvas.marker(place, labels.indices()[row] as usize, radius),
            Marks::Values(values) => {
                canvas.dot(place, radius, colour::of_share(scale.share(values[row])), WHITE);
            }
        }
    }
    frame.draw(&mut canvas);
    Ok(canvas.finish())
}

/// A component's name counts from 1, as in `3` or `component_3`.
fn chosen_axes(wanted: &[Choice], components: usize) -> Result<Vec<usize>> {
    let position = |choice: &Choice| match choice {
        Choice::Text(name) => {
            name.trim().trim_start_matches("component_").parse::<usize>().ok()?.checked_sub(1)
        }
        &Choice::Position(at) => Some(at),
    };
    let find = |choice| position(choice).filter(|&at| at < components);
    match wanted.iter().map(find).collect::<Option<Vec<_>>>().as_deref() {
        Some([]) => Ok((0..components.min(2)).collect()),
        Some(&[only]) => Ok(vec![only]),
        Some(&[across, up]) if across != up => Ok(vec![across, up]),
        _ => Err(Error::Data(format!(
            "the axes are components, of which the model has {components}; name one or two of \
             them, as in component_1"
        ))),
    }
}

impl<'a> Marks<'a> {
    fn new(labels: &'a Target, rows: usize) -> Result<Self> {
        let labels = if let Target::Classes(labels) = labels { Some(labels) } else { None };
        let count = labels.map_or(rows, |labels| labels.indices().len());
        if rows == 0 || count != rows {
            return Err(Error::Data(format!(
                "there are {rows} rows to draw and {count} labels; give some rows, and one label \
                 for each or none at all"
            )));
        }
        let Some(labels) = labels else { return Ok(Self::Alike) };
        let numbers: Option<Vec<f64>> = labels.classes().iter().map(Label::as_number).collect();
        Ok(match numbers.filter(|numbers| numbers.len() > MOST_NUMBERED_CLASSES) {
            Some(numbers) => {
                Self::Values(labels.indices().iter().map(|&at| numbers[at as usize]).collect())
            }
            None => Self::Classes(labels),
        })
    }

    /// The legend, and the scale of its colours.
    fn legend(&self, title: &str) -> (Legend, Axis) {
        let values = if let Self::Values(values) = self { &values[..] } else { &[] };
        let scale = || Axis::around(title, values.iter().copied());
        let mut legend = Legend::default();
        match self {
            Self::Alike => {}
            Self::Classes(labels) => {
                let names: Vec<String> = labels.classes().iter().map(Label::to_string).collect();
                legend.add_classes(&names, &Vec::from_iter(0..names.len()), Key::Marker);
            }
            Self::Values(_) => legend = Legend::with_bar(scale(), colour::of_share),
        }
        (legend, scale())
    }
}
