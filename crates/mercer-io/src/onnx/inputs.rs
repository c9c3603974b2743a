//! From the user's raw columns to the rows that the kernel sees.

use mercer::internal::{Affine, Input, InputColumn, Place, Scaler, Step};
use mercer::{Model, Preparation};

use super::categories::Category;
use super::graph::{Graph, Value};
use super::{NUMBERS, derived};

/// Declares the inputs, and gives the prepared rows, which have `width` columns.
pub(super) fn prepared_rows(
    graph: &mut Graph,
    preparation: Option<&Preparation>,
    width: usize,
) -> Value {
    let scales = match preparation.map(Preparation::input) {
        Some(Input::Table { columns, .. }) => {
            let codes = preparation.map(Preparation::missing_codes).unwrap_or_default();
            return table(graph, columns, &codes);
        }
        Some(Input::Indexed(indexed)) => indexed.scales.as_ref(),
        None => None,
    };
    let x = graph.input(NUMBERS, graph.real(), Some(width));
    let Some(scales) = scales else { return x };
    // A column that was constant in training becomes 0.
    let constant = Scaler::from(Affine { shift: 0.0, scale: f64::INFINITY });
    let mut scalers = vec![&constant; width];
    scales.iter().for_each(|(column, scaler)| scalers[*column as usize] = scaler);
    scaled(graph, x, &scalers)
}

/// The names of the columns of [`NUMBERS`], where they have any.
pub(super) fn column_names(model: &Model) -> Vec<&str> {
    match model.preparation() {
        Some(preparation) => number_names(preparation),
        None => {
            let fields = model.support_vectors().fields().into_iter().flat_map(|all| all.iter());
            let numbers = fields.filter(|field| matches!(field.place, Place::Numbers(_)));
            numbers.map(|field| field.name.as_str()).collect()
        }
    }
}

pub(super) fn number_names(preparation: &Preparation) -> Vec<&str> {
    let numbers = preparation.columns().iter().filter(|c| matches!(c.step, Step::Number { .. }));
    numbers.map(|column| column.name.as_str()).collect()
}

fn table(graph: &mut Graph, columns: &[InputColumn], missing_codes: &[f64]) -> Value {
    let (mut fills, mut scalers, mut all_added) = (Vec::new(), Vec::new(), Vec::new());
    for column in columns {
        if let Step::Number { fill, scaler, added, .. } = &column.step {
            all_added.extend(added.iter().map(|&added| (fills.len(), added)));
            fills.push(fill.unwrap_or(f64::NAN));
            scalers.push(scaler);
        }
    }
    let mut blocks = Vec::new();
    if !fills.is_empty() {
        let x = graph.input(NUMBERS, graph.real(), Some(fills.len()));
        let missing = is_missing(graph, x, columns, missing_codes);
        let fill = graph.reals(&[fills.len()], &fills);
        let filled = graph.apply("Where", &[missing, fill, x]);
        blocks.push(scaled(graph, filled, &scalers));
        let derive = |&(at, added)| derived::added(graph, (filled, missing), at, added);
        blocks.extend(all_added.iter().map(derive));
    }

    // The blocks hold the numbers, the added columns and then the indicators; `order` puts them
    // back in the table's.
    let (mut numbers, mut additions, mut order) = (0.., fills.len() as i64.., Vec::new());
    let mut indicators = (fills.len() + all_added.len()) as i64..;
    for column in columns {
        match &column.step {
            Step::Number { added, .. } => {
                order
                    .extend(numbers.next().into_iter().chain(additions.by_ref().take(added.len())));
            }
            other => order.extend(indicators.by_ref().take(other.width())),
        }
    }
    blocks.extend(Category::all(columns).iter().map(|category| category.indicators(graph)));
    let rows = graph.join(&blocks);
    if order.is_sorted() {
        return rows;
    }
    let order = graph.integers(&[order.len()], &order);
    graph.gather(rows, order, 1)
}

/// Where `x` holds NaN, or a number that stood for a missing value in training.
fn is_missing(graph: &mut Graph, x: Value, columns: &[InputColumn], codes: &[f64]) -> Value {
    let mut missing = graph.apply("IsNaN", &[x]);
    for &code in codes {
        // The codes do not apply to dates, and nothing equals NaN.
        let code_of = |column: &InputColumn| match column.step {
            Step::Number { is_date, .. } => Some(if is_date { f64::NAN } else { code }),
            _ => None,
        };
        let row: Vec<_> = columns.iter().filter_map(code_of).collect();
        let row = graph.reals(&[row.len()], &row);
        let is_code = graph.apply("Equal", &[x, row]);
        missing = graph.apply("Or", &[missing, is_code]);
    }
    missing
}

fn scaled(graph: &mut Graph, x: Value, scalers: &[&Scaler]) -> Value {
    let curves: Vec<_> = scalers.iter().map(|scaler| &scaler.curve).collect();
    let x = derived::curved(graph, x, &curves);
    let affines = scalers.iter().map(|scaler| (scaler.affine.shift, scaler.affine.scale));
    let (shifts, scales): (Vec<_>, Vec<_>) = affines.unzip();
    let shifted = graph.with_row("Sub", x, &shifts);
    graph.with_row("Div", shifted, &scales)
}
