//! The TU format for sets of graphs: a few text files whose names begin alike.
//!
//! | file | a line for each | holds |
//! |---|---|---|
//! | `NAME_A.txt` | edge | its two nodes, counted from 1 through all the graphs |
//! | `NAME_graph_indicator.txt` | node | its graph, counted from 1 |
//! | `NAME_node_labels.txt` | node | its label |
//! | `NAME_graph_labels.txt` | graph | its class |
//! | `NAME_graph_attributes.txt` | graph | numbers to predict, where there is no class |

mod files;
mod part;

use mercer::internal::{Origin, check_cancelled, counted};
use mercer::{Error, Graph, Graphs, Result, Strings, Table, TableColumn};

#[cfg(feature = "excel")]
pub(super) use self::files::recognises;
pub(super) use self::files::{Files, in_folder};
use self::part::{Part, whole_number};
use super::limits::{check_columns, check_held, excerpt};

const EDGES: &str = "A";
const OWNERS: &str = "graph_indicator";

/// Each node and edge takes about this much while the graphs are put together.
const BYTES_PER_LINE: usize = 24;

/// The graphs in the column "graph", and then what is to be predicted of them.
pub(super) fn read(mut files: Files, notices: &mut Vec<String>) -> Result<Table> {
    let mut indicator = files.require(OWNERS)?;
    let owners = owners(&mut indicator)?;
    let count = owners.iter().max().map_or(0, |&last| last as usize + 1);
    let targets = match files.open("graph_labels")? {
        Some(part) => vec![classes(&labels(part, count, "graph", &indicator)?)],
        None => match files.open("graph_attributes")? {
            Some(part) => values(part, count, &indicator)?,
            None => Vec::new(),
        },
    };
    // A graph may be empty, but a slip in one number must not make a billion of them.
    if targets.is_empty() && count > 2 * owners.len() {
        return Err(Error::Data(format!(
            "{} names graph {count}, and has only {}; number the graphs 1, 2, 3 and so on",
            indicator.name(),
            counted(owners.len(), "node")
        )));
    }
    let labels = match files.open("node_labels")? {
        Some(part) => labels(part, owners.len(), "node", &indicator)?,
        None => Strings::new(owners.iter().map(|_| "")),
    };
    let graphs = graphs(files.require(EDGES)?, &owners, count, &labels)?;
    if graphs.iter().all(|graph| graph.edges().next().is_none()) {
        notices.push(format!("{} has no edges, as its _A.txt file is empty", files.name()));
    }
    notices.extend(files.notice_of_unread());
    let (source, lines) = (files.name().into(), (1..=count as u64).collect());
    let columns = [TableColumn::graphs("graph", graphs)].into_iter().chain(targets).collect();
    Table::with_origin(columns, Origin { source, unit: "graph", lines, has_header: true })
}

/// The graph of each node, from 0.
fn owners(part: &mut Part) -> Result<Vec<u32>> {
    let mut owners = Vec::new();
    part.for_each_line(|cells| {
        let [graph] = cells else { return Err("a line must hold one number, its graph".into()) };
        owners.push(position(graph, "graph", u32::MAX as usize)?);
        Ok(())
    })?;
    Ok(owners)
}

fn graphs(mut part: Part, owners: &[u32], count: usize, labels: &Strings) -> Result<Graphs> {
    check_held(part.name(), owners.len(), BYTES_PER_LINE * (owners.len() + 8 * count))?;
    let (mut nodes, mut edges) = (vec![Vec::new(); count], vec![Vec::new(); count]);
    let mut places = Vec::with_capacity(owners.len());
    for (node, &owner) in owners.iter().enumerate() {
        places.push(nodes[owner as usize].len());
        nodes[owner as usize].push(node);
    }
    part.for_each_line(|cells| {
        let [from, to] = cells else { return Err("a line must hold two nodes, as in 1, 2".into()) };
        let node = |cell| position(cell, "node", owners.len()).map(|node| node as usize);
        let (from, to) = (node(from)?, node(to)?);
        if owners[from] != owners[to] {
            let (first, second) = (owners[from] + 1, owners[to] + 1);
            return Err(format!(
                "the edge joins graph {first} to graph {second}; count the nodes from 1, through \
                 all the graphs"
            ));
        }
        edges[owners[from] as usize].push((places[from], places[to]));
        Ok(())
    })?;
    let graph = |(nodes, edges): (Vec<usize>, Vec<_>)| {
        check_cancelled()?;
        Graph::new(nodes.into_iter().map(|node| labels.row(node)), edges)
    };
    nodes.into_iter().zip(edges).map(graph).collect()
}

/// The place from 0 of one of `count` things, which `cell` numbers from 1.
fn position(cell: &str, thing: &str, count: usize) -> Result<u32, String> {
    match whole_number(cell) {
        Some(number) if number < 1 => Err(format!("{thing}s are counted from 1, and not {number}")),
        Some(number) if number as u64 <= count as u64 => Ok((number - 1) as u32),
        Some(number) => Err(format!("there is no {thing} {number}; the last is {count}")),
        None => Err(format!("{} is not the number of a {thing}", excerpt(cell))),
    }
}

/// One label for each of `count` things. A whole number is the same label however it is written.
fn labels(mut part: Part, count: usize, thing: &str, indicator: &Part) -> Result<Strings> {
    let mut labels = Vec::new();
    part.for_each_line(|cells| {
        let plain = |cell: &&str| whole_number(cell).map_or((*cell).into(), |n| n.to_string());
        labels.push(cells.iter().map(plain).collect::<Vec<String>>().join(" "));
        Ok(())
    })?;
    require_count(&part, labels.len(), count, thing, indicator)?;
    Ok(Strings::new(labels))
}

fn classes(labels: &Strings) -> TableColumn {
    let number = |label: &str| label.parse().ok().filter(|number: &f64| number.abs() < 1e15);
    match labels.iter().map(number).collect() {
        Some(numbers) => TableColumn::numbers("class", numbers),
        None => TableColumn::text("class", labels.iter().map(Some)),
    }
}

/// The columns "value", or "value 1", "value 2" and so on.
fn values(mut part: Part, count: usize, indicator: &Part) -> Result<Vec<TableColumn>> {
    let (mut values, mut width) = (Vec::new(), None);
    part.for_each_line(|cells| {
        let width = *width.get_or_insert(cells.len());
        if cells.len() != width {
            return Err(format!("the lines above have {} each", counted(width, "number")));
        }
        for cell in cells {
            let number = cell.parse().ok().filter(|number: &f64| !number.is_infinite());
            values.push(number.ok_or_else(|| format!("{} is not a number", excerpt(cell)))?);
        }
        Ok(())
    })?;
    let width = width.unwrap_or(1);
    check_columns(part.name(), width)?;
    require_count(&part, values.len() / width, count, "graph", indicator)?;
    let column = |at: usize| {
        let name = if width == 1 { "value".into() } else { format!("value {}", at + 1) };
        TableColumn::numbers(name, values.iter().skip(at).step_by(width).copied().collect())
    };
    Ok((0..width).map(column).collect())
}

fn require_count(
    part: &Part,
    lines: usize,
    count: usize,
    thing: &str,
    indicator: &Part,
) -> Result<()> {
    if lines == count {
        return Ok(());
    }
    Err(Error::Data(format!(
        "{} has {}, and {} has {}; give one line for each {thing}, and no header",
        part.name(),
        counted(lines, "line"),
        indicator.name(),
        counted(count, thing)
    )))
}
