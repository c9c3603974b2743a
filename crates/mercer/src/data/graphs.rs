//! A column of graphs with labels on their nodes.

use std::sync::Arc;

use super::{Adjacency, Block, Kind, Samples, Strings, TEXT, TableColumn, Values};
use crate::random::mix;
use crate::tensors::{ArraysIn, ArraysOut, damaged};
use crate::words::counted;
use crate::{Error, Result};

pub(crate) static GRAPHS: Kind = Kind {
    name: "graphs",
    values: "graphs",
    kernels: "a graph kernel",
    usual_kernel: "normalized(wl(depth=5))",
    blank: || Arc::new(Graphs::from_iter(Graph::new([""; 0], []))),
    decode,
};

/// The most nodes, and the most edges that go one way, in one graph.
const MOST_PARTS: usize = i32::MAX as usize;

/// Nodes with labels, and the edges between them. A clone shares them.
///
/// ```
/// use mercer::{Graph, Graphs, Kernel};
///
/// let chain = Graph::new(["C", "C", "O"], [(0, 1), (1, 2)])?;
/// let pair = Graph::new(["C", "O"], [(0, 1)])?;
/// let gram = Kernel::weisfeiler_lehman(1).gram(Graphs::from_iter([chain, pair]))?;
/// assert_eq!(gram.to_vec(), [8.0, 4.0, 4.0, 4.0]);
/// # Ok::<(), mercer::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Graph(Arc<Parts>);

#[derive(Debug, PartialEq)]
struct Parts {
    labels: Strings,
    /// Each node's neighbours rise.
    adjacency: Adjacency,
    /// The length of each edge, unless they are all 1.
    lengths: Option<Vec<f64>>,
}

impl Graph {
    /// A graph with a node for each label, and edges that go both ways between nodes counted from 0.
    ///
    /// An edge that is given twice counts once. Nodes without labels all get the same one, such as "".
    pub fn new<S: AsRef<str>>(
        labels: impl IntoIterator<Item = S>,
        edges: impl IntoIterator<Item = (usize, usize)>,
    ) -> Result<Self> {
        Self::directed(labels, edges.into_iter().flat_map(|(a, b)| [(a, b, 1.0), (b, a, 1.0)]))
    }

    /// A graph whose edges go one way, each as (from, to, length), like the entries of an
    /// adjacency matrix. Of several edges from one node to another, the shortest counts.
    pub fn directed<S: AsRef<str>>(
        labels: impl IntoIterator<Item = S>,
        edges: impl IntoIterator<Item = (usize, usize, f64)>,
    ) -> Result<Self> {
        Self::checked(Strings::new(labels), Vec::from_iter(edges))
    }

    fn checked(labels: Strings, mut edges: Vec<(usize, usize, f64)>) -> Result<Self> {
        let nodes = labels.rows();
        if nodes.max(edges.len()) > MOST_PARTS {
            let problem = format!("a graph may have at most {MOST_PARTS} nodes, and as many edges");
            return Err(Error::TooLarge(problem));
        }
        for &(from, to, length) in &edges {
            let problem = if from.max(to) >= nodes {
                format!("lies outside a graph with {}", counted(nodes, "node label"))
            } else if !(length > 0.0 && length.is_finite()) {
                format!("has the length {length}; give a finite number above 0")
            } else {
                continue;
            };
            let edge = format!("the edge from node {from} to node {to} (counting from 0)");
            return Err(Error::Data(format!("{edge} {problem}")));
        }
        edges.sort_unstable_by(|a, b| (a.0, a.1).cmp(&(b.0, b.1)).then(a.2.total_cmp(&b.2)));
        edges.dedup_by_key(|edge| (edge.0, edge.1));
        let adjacency = Adjacency::new(nodes, edges.iter().map(|e| (e.0 as u32, e.1 as u32)));
        let lengths = edges.iter().map(|edge| edge.2);
        let lengths = lengths.clone().any(|length| length != 1.0).then(|| lengths.collect());
        Ok(Self(Arc::new(Parts { labels, adjacency, lengths })))
    }

    /// The label of each node.
    pub fn labels(&self) -> &Strings {
        &self.0.labels
    }

    /// Each edge as (from, to, length), in order. One that goes both ways comes twice.
    pub fn edges(&self) -> impl Iterator<Item = (usize, usize, f64)> {
        let from = |node| self.edges_from(node).map(move |(to, length)| (node, to, length));
        (0..self.labels().rows()).flat_map(from)
    }

    /// Each neighbour of `node`, and the length of the edge to it.
    pub(crate) fn edges_from(&self, node: usize) -> impl Iterator<Item = (usize, f64)> {
        let Parts { adjacency, lengths, .. } = &*self.0;
        let edges = adjacency.neighbours(node).iter().zip(adjacency.span(node));
        edges.map(|(&to, at)| (to as usize, lengths.as_ref().map_or(1.0, |all| all[at])))
    }

    pub(crate) fn adjacency(&self) -> &Adjacency {
        &self.0.adjacency
    }

    /// Whether some edge has a length other than 1.
    pub(crate) fn has_lengths(&self) -> bool {
        self.0.lengths.is_some()
    }
}

/// One [`Graph`] for each row. Collect it from graphs; a clone shares them.
#[derive(Clone, Debug, PartialEq)]
pub struct Graphs(Arc<[Graph]>);

impl Graphs {
    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.0.len()
    }

    /// The graph of row `index`, counted from 0.
    ///
    /// # Panics
    /// If there is no such row.
    pub fn row(&self, index: usize) -> &Graph {
        &self.0[index]
    }

    /// The graphs, in order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &Graph> + Clone {
        self.0.iter()
    }
}

impl FromIterator<Graph> for Graphs {
    fn from_iter<I: IntoIterator<Item = Graph>>(graphs: I) -> Self {
        Self(graphs.into_iter().collect())
    }
}

impl From<Graphs> for Samples {
    fn from(graphs: Graphs) -> Self {
        Self::of_block(Arc::new(graphs))
    }
}

impl From<&Graphs> for Samples {
    fn from(graphs: &Graphs) -> Self {
        graphs.clone().into()
    }
}

impl TableColumn {
    /// A column with a graph in each row.
    pub fn graphs(name: impl Into<String>, graphs: Graphs) -> Self {
        Self::of_block(name, Arc::new(graphs))
    }

    /// The graphs, if that is what the column holds.
    pub fn as_graphs(&self) -> Option<&Graphs> {
        if let Values::Block(block) = self.values() { block.get() } else { None }
    }
}

impl Block for Graphs {
    fn kind(&self) -> &'static Kind {
        &GRAPHS
    }

    fn rows(&self) -> usize {
        self.0.len()
    }

    fn select(&self, rows: &[u32]) -> Arc<dyn Block> {
        Arc::new(Self::from_iter(rows.iter().map(|&row| self.row(row as usize).clone())))
    }

    fn followed_by(&self, other: &dyn Block) -> Arc<dyn Block> {
        Arc::new(Self::from_iter(self.iter().chain(other.expect::<Self>().iter()).cloned()))
    }

    fn hash_row(&self, row: usize, state: u64) -> u64 {
        let (graph, labels) = (self.row(row), self.row(row).labels());
        let state = mix(state, labels.rows() as u64);
        let state = (0..labels.rows()).fold(state, |state, node| labels.hash_row(node, state));
        graph.edges().fold(state, |state, (from, to, length)| {
            [from as u64, to as u64, length.to_bits()].into_iter().fold(state, mix)
        })
    }

    fn row_equals(&self, row: usize, other: &dyn Block, other_row: usize) -> bool {
        self.row(row) == other.expect::<Self>().row(other_row)
    }

    fn show_row(&self, row: usize) -> String {
        let graph = self.row(row);
        let has_reverse = |from: usize, to| {
            graph.adjacency().neighbours(to).binary_search(&(from as u32)).is_ok()
        };
        let edges = graph.edges().filter(|&(from, to, _)| from <= to || !has_reverse(from, to));
        format!("{}, {}", counted(graph.labels().rows(), "node"), counted(edges.count(), "edge"))
    }

    fn encode(&self, name: &str, arrays: &mut ArraysOut) -> Result<()> {
        let nodes = self.iter().map(|graph| graph.labels().rows());
        let edges = || self.iter().flat_map(Graph::edges);
        let ends = edges().flat_map(|(from, to, _)| [from as u32, to as u32]);
        let edge_counts = self.iter().map(|graph| graph.edges().count());
        arrays.vector(&format!("{name}.nodes.offsets"), offsets(nodes));
        arrays.vector(&format!("{name}.edges.offsets"), offsets(edge_counts));
        arrays.vector(&format!("{name}.edges.ends"), ends);
        if self.iter().any(Graph::has_lengths) {
            arrays.vector(&format!("{name}.edges.lengths"), edges().map(|edge| edge.2));
        }
        let labels = Strings::new(self.iter().flat_map(|graph| graph.labels().iter()));
        labels.encode(&format!("{name}.labels"), arrays)
    }
}

/// Where each of some lists begins, and where the last one ends.
fn offsets(sizes: impl Iterator<Item = usize>) -> impl Iterator<Item = u64> {
    [0].into_iter().chain(sizes).scan(0, |end, size| {
        *end += size as u64;
        Some(*end)
    })
}

fn decode(name: &str, arrays: &ArraysIn) -> Result<Arc<dyn Block>> {
    let labels = (TEXT.decode)(&format!("{name}.labels"), arrays)?;
    let labels = labels.expect::<Strings>();
    let node_offsets = arrays.offsets(&format!("{name}.nodes"))?;
    let edge_offsets = arrays.offsets(&format!("{name}.edges"))?;
    let ends = arrays.vector::<u32>(&format!("{name}.edges.ends"))?;
    let lengths = match format!("{name}.edges.lengths") {
        lengths if arrays.has(&lengths) => arrays.vector(&lengths)?,
        _ => vec![1.0; ends.len() / 2],
    };
    let covers = |offsets: &[usize], all| {
        offsets.first() == Some(&0) && offsets.last() == Some(&all) && offsets.is_sorted()
    };
    if !(covers(&node_offsets, labels.rows())
        && covers(&edge_offsets, lengths.len())
        && node_offsets.len() == edge_offsets.len()
        && ends.len() == 2 * lengths.len())
    {
        return Err(damaged(format!("the arrays {name:?} do not hold whole graphs")));
    }
    let edge = |at: usize| (ends[2 * at] as usize, ends[2 * at + 1] as usize, lengths[at]);
    let graph = |(nodes, edges): (&[usize], &[usize])| {
        let labels = (nodes[0]..nodes[1]).map(|node| labels.row(node));
        Graph::directed(labels, (edges[0]..edges[1]).map(edge)).map_err(damaged)
    };
    let graphs = node_offsets.windows(2).zip(edge_offsets.windows(2)).map(graph);
    Ok(Arc::new(graphs.collect::<Result<Graphs>>()?))
}
