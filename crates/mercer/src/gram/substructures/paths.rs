//! Shortest paths, each described by the labels at its ends and its length.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::dictionary::{Numbering, Tag};
use crate::{Graph, Result};

/// Calls `visit(path, [from, to])` for each ordered pair of different nodes that a path joins.
pub(super) fn for_each_path(
    graph: &Graph,
    labels: &[u32],
    numbering: &mut Numbering,
    mut visit: impl FnMut(u32, [usize; 2]),
) -> Result<()> {
    let search = if graph.has_lengths() { by_length } else { by_steps };
    let (mut distances, mut reached) = (vec![f64::INFINITY; labels.len()], Vec::new());
    for from in 0..labels.len() {
        distances[from] = 0.0;
        search(graph, from, &mut distances, &mut reached);
        numbering.check_room(reached.len())?;
        for to in reached.drain(..) {
            let bits = std::mem::replace(&mut distances[to], f64::INFINITY).to_bits();
            if to != from {
                let (high, low) = ((bits >> 32) as u32, bits as u32);
                let key = [Tag::Path as u32, labels[from], labels[to], high, low];
                visit(numbering.number(&key), [from, to]);
            }
        }
    }
    Ok(())
}

/// Breadth-first search. It lists the nodes whose `distances` it sets.
fn by_steps(graph: &Graph, from: usize, distances: &mut [f64], reached: &mut Vec<usize>) {
    reached.push(from);
    let mut done = 0;
    while let Some(&node) = reached.get(done) {
        for &next in graph.adjacency().neighbours(node) {
            if distances[next as usize].is_infinite() {
                distances[next as usize] = distances[node] + 1.0;
                reached.push(next as usize);
            }
        }
        done += 1;
    }
}

/// As [`by_steps`], by Dijkstra's algorithm. Positive floats sort as their bits do.
fn by_length(graph: &Graph, from: usize, distances: &mut [f64], reached: &mut Vec<usize>) {
    let mut waiting = BinaryHeap::from([Reverse((0, from))]);
    while let Some(Reverse((bits, node))) = waiting.pop() {
        if bits != distances[node].to_bits() {
            continue;
        }
        reached.push(node);
        for (next, length) in graph.edges_from(node) {
            if distances[node] + length < distances[next] {
                distances[next] = distances[node] + length;
                waiting.push(Reverse((distances[next].to_bits(), next)));
            }
        }
    }
}
