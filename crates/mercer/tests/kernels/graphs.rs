//! The kernels on graphs, against counts made the slow way.

use std::collections::BTreeMap;

use mercer::{Graph, Graphs, Kernel, Ridge};

use crate::*;

/// Some have loops, edges that go one way or have lengths, several pieces, or no nodes at all.
pub(super) fn random_graphs(count: usize, labels: &[&str], seed: u64) -> Graphs {
    let mut random = Random::new(seed);
    let graph = |at: usize| {
        let nodes = random.below(8);
        let names = Vec::from_iter((0..nodes).map(|_| labels[random.below(labels.len())]));
        let edge = |_| (random.below(nodes), random.below(nodes), 0.5 + random.below(3) as f64);
        let edges = Vec::from_iter((0..nodes + nodes / 4).map(edge));
        match at % 3 {
            0 => Graph::directed(names, edges),
            _ => Graph::new(names, edges.into_iter().map(|edge| (edge.0, edge.1))),
        }
    };
    (0..count).map(graph).collect::<Result<_, _>>().unwrap()
}

/// Each subtree, written out in full.
fn subtrees(graph: &Graph) -> Vec<String> {
    let mut labels = Vec::from_iter(graph.labels().iter().map(|label| format!("{label:?}")));
    let mut all = labels.clone();
    for _ in 0..3 {
        let refined = |node: usize| {
            let from = graph.edges().filter(|edge| edge.0 == node);
            let mut around = Vec::from_iter(from.map(|edge| labels[edge.1].as_str()));
            around.sort_unstable();
            format!("({}: {})", labels[node], around.join(" "))
        };
        labels = (0..labels.len()).map(refined).collect();
        all.extend(labels.clone());
    }
    all
}

/// By the algorithm of Floyd and Warshall.
fn paths(graph: &Graph) -> Vec<String> {
    let (labels, nodes) = (graph.labels(), graph.labels().rows());
    let pairs = || (0..nodes).flat_map(|a| (0..nodes).map(move |b| (a, b)));
    let mut far = vec![vec![f64::INFINITY; nodes]; nodes];
    graph.edges().for_each(|(from, to, length)| far[from][to] = length);
    for (via, (a, b)) in (0..nodes).flat_map(|via| pairs().map(move |pair| (via, pair))) {
        far[a][b] = far[a][b].min(far[a][via] + far[via][b]);
    }
    let joined = pairs().filter(|&(a, b)| a != b && far[a][b].is_finite());
    joined.map(|(a, b)| format!("{:?}", (labels.row(a), labels.row(b), far[a][b]))).collect()
}

fn shared(x: &[String], z: &[String]) -> f64 {
    let mut counts = BTreeMap::new();
    x.iter().for_each(|part| *counts.entry(part).or_insert(0.0) += 1.0);
    z.iter().filter_map(|part| counts.get(part)).sum()
}

#[test]
fn values_are_products_of_counts_even_with_labels_never_seen() {
    let (z, x) = (random_graphs(30, &["a", "b", ""], 1), random_graphs(20, &["a", "ab", "é"], 2));
    type Parts = fn(&Graph) -> Vec<String>;
    for (k, parts) in [(kernel("wl()"), subtrees as Parts), (kernel("shortest_path()"), paths)] {
        let [own, new] = [&z, &x].map(|graphs| Vec::from_iter(graphs.iter().map(parts)));
        let all = |rows: &[Vec<String>], value: &dyn Fn(&[String], &[String]) -> f64| {
            Vec::from_iter(rows.iter().flat_map(|a| own.iter().map(move |b| value(a, b))))
        };
        assert_eq!(k.gram(&z).unwrap().to_vec(), all(&own, &shared), "{k}");
        assert_eq!(k.gram_between(&x, &z).unwrap().to_vec(), all(&new, &shared), "{k}");
        let cosines =
            all(&new, &|a, b| shared(a, b) / (shared(a, a) * shared(b, b)).sqrt().max(1.0));
        let k = k.normalized();
        assert_close(&k.gram_between(&x, &z).unwrap().to_vec(), &cosines, 1e-14, &k);
    }
}

#[test]
fn graphs_without_any_part_have_the_value_0() {
    let alone = Graphs::from_iter(Graph::new(["a"], []));
    let pair = Graphs::from_iter(Graph::new(["a", "a"], [(0, 1), (1, 0)]));
    let k = Kernel::shortest_path();
    assert_eq!(k.gram_between(&pair, &alone).unwrap().to_vec(), [0.0]);
    assert_eq!(k.distance(&pair, &alone).unwrap().to_vec(), [2.0]);
    let empty = Graphs::from_iter(Graph::new([""; 0], []));
    assert_eq!(Kernel::weisfeiler_lehman(2).gram_between(&pair, empty).unwrap().to_vec(), [0.0]);
}

#[test]
fn mistakes_are_named() {
    assert_refused(
        Graph::new(["a", "b"], [(0, 2)]),
        "from node 0 to node 2 (counting from 0) lies",
    );
    assert_refused(Graph::directed(["a", "b"], [(0, 1, -1.0)]), "has the length -1");
    assert_refused(Kernel::default().gram(random_graphs(2, &["a"], 1)), "use a graph kernel");
    assert_refused(kernel("wl()").gram(matrix(&[[1.0]])), "compares graphs");
}

#[test]
fn nodes_share_the_parts_that_begin_or_end_at_them() {
    let pair = Graphs::from_iter(Graph::new(["C", "O"], [(0, 1)]));
    let chain = Graphs::from_iter(Graph::new(["N", "C", "O"], [(0, 1), (1, 2)]));
    // Each α makes β = 1, so that a share is a count.
    for (text, alpha, shares) in
        [("wl(depth=1)", 1.0, [0.0, 1.0, 2.0]), ("shortest_path()", 3.0, [0.0, 1.0, 1.0])]
    {
        let model = Ridge::new(kernel(text)).alpha(alpha).fit(&pair, &[5.0]).unwrap();
        let row = model.explain(&chain).unwrap().remove(0);
        assert_eq!(row.nodes[0].labels, ["N", "C", "O"]);
        assert_eq!(row.features[0].value, "3 nodes, 2 edges");
        assert_close(&row.nodes[0].shares, &shares, 1e-9, text);
    }
}
