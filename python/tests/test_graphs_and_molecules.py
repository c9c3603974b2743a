"""Graphs and molecules as ordinary input, in each form that Python programs have them."""

import pickle
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.spatial.distance import cdist
from sklearn.model_selection import cross_val_score

import mercer
from mercer.kernels import RBF, MinMax, Molecule, ShortestPath, Tanimoto, WeisfeilerLehman

BOTH = WeisfeilerLehman(2) + ShortestPath()


def labelled(graph, seed):
    labels = np.random.default_rng(seed).integers(3, size=len(graph)).tolist()
    nx.set_node_attributes(graph, dict(zip(graph, labels, strict=True)), "label")
    return graph


GRAPHS = [labelled((nx.cycle_graph, nx.star_graph)[n % 2](4 + n % 5), n) for n in range(30)]
PAIRS = [(nx.to_numpy_array(g), [label for _, label in g.nodes(data="label")]) for g in GRAPHS]
Y = np.arange(30) % 2
SMILES = [f"{'C' * (1 + n // 2)}{('O', 'Cl')[n % 2]}" for n in range(30)]


@pytest.mark.parametrize("container", [np.asarray, sparse.csr_array])
def test_fingerprints_are_scipys_jaccard_and_bray_curtis(container):
    counts = np.random.default_rng(0).poisson(0.4, (20, 70))
    jaccard = 1 - cdist(counts > 0, counts > 0, "jaccard")
    assert np.allclose(Tanimoto()(container(counts > 0)), jaccard, rtol=0, atol=1e-14)
    bray_curtis = cdist(counts, counts, "braycurtis")
    assert np.allclose(MinMax()(container(counts)), (1 - bray_curtis) / (1 + bray_curtis))


@pytest.mark.parametrize(
    "form",
    [
        lambda a, labels: (sparse.csr_matrix(a), np.array(labels)),
        lambda a, labels: [sparse.coo_array(a), np.array(labels, float)],
        lambda a, labels: (a.astype(int).tolist(), list(map(str, labels))),
        lambda a, labels: (a[::-1, ::-1] > 0, dict(enumerate(labels[::-1]))),
    ],
)
def test_every_form_of_a_graph_is_the_same_graph(form):
    assert np.array_equal(BOTH([form(*pair) for pair in PAIRS], GRAPHS), BOTH(PAIRS))


def test_graphs_may_lack_labels_and_have_directions_and_lengths():
    path = nx.path_graph("abc")
    matrix = nx.to_numpy_array(path)
    # Three like nodes, and then two ends and a middle.
    for X in [path], [(matrix, None)], [matrix], [sparse.csr_array(matrix)]:
        assert WeisfeilerLehman(1)(X).item() == 9 + 4 + 1
    assert ShortestPath()([path]).item() == 4 * 4 + 2 * 2
    assert ShortestPath()([nx.DiGraph([(0, 1), (1, 2)])]).item() == 2 * 2 + 1
    assert ShortestPath()([path], [2 * matrix]).item() == 2 * 4


@pytest.mark.parametrize(
    ("graph", "words"),
    [
        ((np.ones((2, 3)), [0, 1]), "row 1 .* square"),
        ((np.ones((2, 2)), [0]), "row 1 .* 2 nodes and 1 labels"),
        ((np.array([[0, np.nan], [1, 0]]), None), "row 1 .* node 0 to node 1 .* NaN"),
        ((np.ones((2, 2)), np.eye(2)), "label that is a list"),
        (nx.union(GRAPHS[0], nx.path_graph("ab")), "node 'a' has no \"label\""),
        (None, "row 1 .* not a graph"),
    ],
)
def test_mistakes_name_the_graph(graph, words):
    with pytest.raises(ValueError, match=words):
        BOTH([PAIRS[0], graph])


@pytest.mark.parametrize(
    ("kernel", "X"),
    [(BOTH.normalized(), GRAPHS), (WeisfeilerLehman(1), PAIRS), (Molecule(), SMILES)],
    ids=["networkx", "pairs", "smiles"],
)
def test_a_model_is_fitted_saved_and_explained(kernel, X, tmp_path):
    model = mercer.SVC(kernel=kernel, C=10).fit(X, Y)
    expected = mercer.SVC(kernel="precomputed", C=10).fit(kernel(X), Y).decision_function(kernel(X))
    mercer.save(model, tmp_path / "m")
    for each in model, mercer.load(tmp_path / "m"), pickle.loads(pickle.dumps(model)):
        assert np.allclose(each.decision_function(X), expected, atol=1e-3)
    assert np.allclose(kernel(list(model.support_vectors_), X), kernel(X)[model.support_])
    assert cross_val_score(model, X, Y, cv=3).mean() > 0.8
    explained = mercer.explain(model, X[:3])
    sums = [nodes.shares.sum() for (nodes,) in explained.nodes]
    assert np.allclose(explained.intercept + sums, explained.values)


def test_they_stand_beside_numbers_in_a_frame():
    frame = pd.DataFrame({"smiles": SMILES, "size": np.arange(30) / 9})
    frame["graph"] = pd.Series(PAIRS)
    kernel = Molecule().on("smiles") * RBF(gamma=1).on("size") + ShortestPath().on("graph")
    expected = Molecule()(SMILES) * RBF(gamma=1)(frame[["size"]]) + ShortestPath()(PAIRS)
    assert np.allclose(kernel(frame), expected)
    model = mercer.AutoClassifier().fit(frame, Y)
    assert all(f"molecule(radius={radius})" in str(model.kernel_) for radius in range(3))
    assert "wl(" in str(model.kernel_)
    assert model.score(frame, Y) == 1


def test_a_set_in_the_tu_format_is_read():
    X, y = mercer.read_graphs(Path(__file__).parents[2] / "examples/data/TREES")
    assert (len(X), y[:3].tolist(), X[0][1][:3]) == (120, [1, 0, 1], ["3", "2", "3"])
    assert all(nx.is_tree(nx.from_scipy_sparse_array(matrix)) for matrix, _ in X)
    with pytest.raises(ValueError, match="not a set of graphs"):
        mercer.read_graphs(__file__)


def test_invalid_smiles_can_be_found_first():
    frame = pd.DataFrame({"smiles": [*SMILES[:29], "CC(O"]})
    for model in mercer.SVC(kernel=Molecule()), mercer.AutoClassifier():
        with pytest.raises(ValueError, match=r'row 29 .*"smiles".* character 3'):
            model.fit(frame, Y)
    assert Molecule.is_valid(frame.smiles).tolist() == [True] * 29 + [False]


@pytest.mark.parametrize("X", [["CCO", "CCN"], [nx.path_graph(2), nx.path_graph(3)]])
def test_a_linear_learner_says_that_these_need_a_kernel(X):
    with pytest.raises(ValueError, match="LinearSVC takes numbers alone"):
        mercer.LinearSVC().fit(X, [0, 1])
