//! The training rows that are most like a row, side by side with it.

use mercer::internal::Sort;
use mercer::{Explanation, FeatureShare, Label, Model, Neighbour};

use crate::text::{aligned, indented, rounded, shortened};

/// The characters of a line that the rows' contents may take.
const ROOM: usize = 66;
/// Those that one value may take, unless it is the only one.
const VALUE_WIDTH: usize = 40;

/// A line for each neighbour, with as many of the columns that matter most as there is room for.
pub(super) fn table(explanation: &Explanation, model: &Model) -> Option<String> {
    let neighbours = Some(&explanation.neighbours).filter(|all| !all.is_empty())?;
    let column = |title: &str, own: String, cell: &dyn Fn(&Neighbour) -> String| {
        Vec::from_iter([title.into(), own].into_iter().chain(neighbours.iter().map(cell)))
    };
    let what = if model.support().is_some() { "training row" } else { "support vector" };
    let mut columns = vec![
        column(what, "(this row)".into(), &|n| (n.row.unwrap_or(n.support_vector) + 1).to_string()),
        column("similarity", String::new(), &|n| rounded(n.similarity, 4)),
    ];
    if neighbours[0].label.is_some() {
        let title = if model.classes().is_empty() { "target" } else { "class" };
        let label = |n: &Neighbour| n.label.as_ref().map_or(String::new(), Label::to_string);
        columns.push(column(title, String::new(), &|n| brief(&label(n), VALUE_WIDTH)));
    }

    let mut features = Vec::from_iter(&explanation.features);
    features.sort_falling(|each| each.share.abs());
    let (most, mut room) = (if features.len() == 1 { ROOM - 2 } else { VALUE_WIDTH }, ROOM);
    for FeatureShare { name, value, .. } in features {
        let cell = |n: &Neighbour| {
            let content = n.contents.iter().find(|content| content.0 == *name);
            content.map_or(String::new(), |content| brief(&content.1, most))
        };
        let cells = column(&shortened(name, most), brief(value, most), &cell);
        let width = cells.iter().map(|cell| cell.chars().count() + 2).max().unwrap_or(0);
        let Some(left) = room.checked_sub(width) else { break };
        room = left;
        columns.push(cells);
    }
    let line = |at: usize| Vec::from_iter(columns.iter().map(|cells| cells[at].clone()));
    let lines = aligned(&Vec::from_iter((0..neighbours.len() + 2).map(line)), columns.len());
    Some(format!("By example: the most similar rows that the model keeps\n{}", indented(&lines)))
}

/// `value` with a long fraction rounded, or cut to `most` characters.
fn brief(value: &str, most: usize) -> String {
    let fraction = value.parse().ok().filter(|_| value.contains('.') && value.len() > 8);
    fraction.map_or_else(|| shortened(value, most), |number| rounded(number, 6))
}
