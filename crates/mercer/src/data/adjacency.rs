//! Which nodes of a graph, or atoms of a molecule, are joined to which.

use std::ops::Range;

/// The neighbours of each node, one list after another.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Adjacency {
    starts: Vec<u32>,
    targets: Vec<u32>,
}

impl Adjacency {
    /// From edges that go one way, as (from, to). A node's neighbours keep their order.
    pub(super) fn new(
        nodes: usize,
        edges: impl DoubleEndedIterator<Item = (u32, u32)> + Clone,
    ) -> Self {
        let (mut starts, mut end) = (vec![0; nodes + 1], 0);
        edges.clone().for_each(|(from, _)| starts[from as usize] += 1);
        for start in &mut starts {
            end += *start;
            *start = end;
        }
        let mut targets = vec![0; end as usize];
        for (from, to) in edges.rev() {
            starts[from as usize] -= 1;
            targets[starts[from as usize] as usize] = to;
        }
        Self { starts, targets }
    }

    pub(crate) fn nodes(&self) -> usize {
        self.starts.len() - 1
    }

    /// Where the edges from `node` lie among all the edges.
    pub(crate) fn span(&self, node: usize) -> Range<usize> {
        self.starts[node] as usize..self.starts[node + 1] as usize
    }

    pub(crate) fn neighbours(&self, node: usize) -> &[u32] {
        &self.targets[self.span(node)]
    }

    /// Whether each node lies on a cycle, in a graph whose edges go both ways.
    ///
    /// This is Tarjan's search for bridges: an edge of the search tree is on a cycle if something
    /// below it reaches back above it.
    pub(super) fn on_cycles(&self) -> Vec<bool> {
        let mut on_cycle = vec![false; self.nodes()];
        // When each node was found, from 1, and the earliest node that its subtree reaches.
        let (mut found, mut clock) = (vec![(0, 0); self.nodes()], 0);
        let mut path = Vec::new();
        for root in 0..self.nodes() {
            if found[root].0 == 0 {
                path.push((root, root, self.span(root)));
            }
            while let Some((node, parent, edges)) = path.last_mut() {
                let (node, parent) = (*node, *parent);
                if found[node].0 == 0 {
                    clock += 1;
                    found[node] = (clock, clock);
                }
                match edges.next().map(|edge| self.targets[edge] as usize) {
                    Some(next) if next == parent => {}
                    Some(next) if found[next].0 == 0 => path.push((next, node, self.span(next))),
                    Some(next) => found[node].1 = found[node].1.min(found[next].0),
                    None => {
                        path.pop();
                        if node != parent && found[node].1 <= found[parent].0 {
                            (on_cycle[node], on_cycle[parent]) = (true, true);
                            found[parent].1 = found[parent].1.min(found[node].1);
                        }
                    }
                }
            }
        }
        on_cycle
    }
}
