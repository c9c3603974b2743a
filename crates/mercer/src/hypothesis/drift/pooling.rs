//! One table of the rows of two.

use crate::data::{Origin, Reason, Values, Vocabulary, numbers_of};
use crate::planning::{Recipe, Role};
use crate::words::quoted;
use crate::{ColumnType, Error, Result, Table, TableColumn};

pub(super) struct Pooled {
    /// The columns that both tables have, with the old rows first.
    pub(super) table: Table,
    /// What is settled about those columns.
    pub(super) roles: Vec<(usize, Role)>,
    pub(super) notices: Vec<String>,
}

/// Pools the `parts`, which are some rows of each table. `given` has roles for columns of the first.
pub(super) fn pool(
    tables: [&Table; 2],
    parts: &[Table; 2],
    given: &[(usize, Role)],
) -> Result<Pooled> {
    let (pairs, notices) = matched_columns(tables, given)?;
    // Row numbers and keys are easier to tell in one whole table, where they do not repeat.
    let larger = usize::from(tables[1].rows() > tables[0].rows());
    let guessed = Recipe::default().plan(tables[larger]).map_or(Vec::new(), |plan| plan.roles);
    let identifier = Role::LeftOut(Reason::Identifier);
    let (mut columns, mut roles) = (Vec::new(), Vec::new());
    for pair in pairs {
        let role = given.iter().find(|given| given.0 == pair[0]).map(|given| given.1);
        let role = role.or((guessed.get(pair[larger]) == Some(&identifier)).then_some(identifier));
        roles.extend(role.map(|role| (columns.len(), role)));
        columns.push(joined(
            [0, 1].map(|side| (&parts[side], &parts[side].columns()[pair[side]])),
            role,
        )?);
    }
    let source = format!("{} with {}", tables[0].source(), tables[1].source());
    let origin = Origin::of_rows(source, parts[0].rows() + parts[1].rows(), tables[0].has_header());
    Ok(Pooled { table: Table::with_origin(columns, origin)?, roles, notices })
}

/// The position in each table of every column that both have, and notices of the others.
fn matched_columns(
    tables: [&Table; 2],
    given: &[(usize, Role)],
) -> Result<(Vec<[usize; 2]>, Vec<String>)> {
    let names = tables.map(|table| Vec::from_iter(table.columns().iter().map(TableColumn::name)));
    let ([old, new], widths) = (tables.map(Table::source), [names[0].len(), names[1].len()]);
    if !tables.iter().all(|table| table.has_header()) {
        if widths[0] != widths[1] {
            return Err(Error::Data(format!(
                "{old} has {} columns and {new} has {}, and without two headers they are matched in \
                 order; give both the same columns, or a header each",
                widths[0], widths[1]
            )));
        }
        return Ok(((0..widths[0]).map(|at| [at, at]).collect(), Vec::new()));
    }
    let known = [0, 1].map(|side| Vocabulary::new(names[side].iter().copied()));
    let pair = |at: usize| {
        let other = known[1].find(names[0][at])?;
        (known[0].find(names[1][other]) == Some(at)).then_some([at, other])
    };
    let pairs: Vec<[usize; 2]> = (0..widths[0]).filter_map(pair).collect();
    let alone = [0, 1].map(|side| {
        let mut is_told = vec![true; widths[side]];
        pairs.iter().for_each(|pair| is_told[pair[side]] = false);
        let dropped = given.iter().filter(|given| side == 0 && matches!(given.1, Role::LeftOut(_)));
        dropped.for_each(|given| is_told[given.0] = false);
        quoted(names[side].iter().zip(is_told).filter(|name| name.1).map(|name| name.0))
    });
    if pairs.is_empty() {
        return Err(Error::Data(format!(
            "the tables share no column: {old} has {}, and {new} has {}; name them alike",
            alone[0], alone[1]
        )));
    }
    let notices = [old, new].into_iter().zip(alone).filter(|(_, names)| !names.is_empty());
    let notices = notices.map(|(source, names)| format!("left out, as only in {source}: {names}"));
    Ok((pairs, notices.collect()))
}

/// One column after the other, each with its table.
fn joined(parts: [(&Table, &TableColumn); 2], role: Option<Role>) -> Result<TableColumn> {
    let [(_, old), (_, new)] = parts;
    if let (Values::Block(first), Values::Block(second)) = (old.values(), new.values())
        && first.kind() == second.kind()
    {
        return Ok(TableColumn::of_block(old.name(), first.0.followed_by(&*second.0)));
    }
    if let Some((table, kind)) = parts.iter().find_map(|(t, column)| Some((t, column.kind()?))) {
        return Err(Error::Data(format!(
            "column {:?} holds {} only in {}; compare data of one kind",
            old.name(),
            kind.values,
            table.source()
        )));
    }
    // A column with no value at all has whichever type its reader fell back on.
    let filled = [old, new].into_iter().filter(|c| (0..c.rows()).any(|row| !c.is_missing(row)));
    let types: Vec<ColumnType> = filled.map(TableColumn::column_type).collect();
    let numeric = types.iter().copied().find(|&kind| kind != ColumnType::Text);
    let numeric = match role {
        Some(Role::Number) => Some(ColumnType::Number),
        Some(Role::Date) => Some(ColumnType::Date),
        Some(_) => numeric.filter(|kind| types.iter().all(|other| other == kind)),
        None => numeric,
    };
    let column = if let Some(kind) = numeric {
        let is_date = kind == ColumnType::Date;
        let [first, second] = parts.map(|(table, column)| {
            let advice = |error| format!("{error}, or make the column a category with `treat_as`");
            numbers_of(table, column, is_date).map_err(|error| Error::Data(advice(error)))
        });
        let values = [first?, second?].concat();
        if is_date {
            TableColumn::dates(old.name(), values)
        } else {
            TableColumn::numbers(old.name(), values)
        }
    } else {
        let cells = [old, new].map(|column| (0..column.rows()).map(|row| column.spelled(row)));
        let cells: Vec<_> = cells.into_iter().flatten().collect();
        TableColumn::text(old.name(), cells.iter().map(Option::as_deref))
    };
    Ok(column.with_declared(old.declared()))
}
