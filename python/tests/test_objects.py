"""The user's own kernel on a list of any objects."""

import pickle
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import GridSearchCV
from sklearn.svm import SVC

import mercer
from mercer.kernels import RBF, Custom, FromFeatures


def jaccard(a, b):
    return len(a & b) / len(a | b)


def shared_tokens(a, b):
    return sum(x == z for x in a for z in b)


@dataclass(eq=False)
class Tree:
    children: list

    def size(self):
        return 1 + sum(child.size() for child in self.children)


def sizes(tree):
    return [tree.size(), len(tree.children)]


@pytest.fixture
def sets():
    rng = np.random.default_rng(0)
    X = [set(rng.choice(12, rng.integers(2, 7)).tolist()) for _ in range(50)]
    return X, np.array([len(row & {0, 1, 2}) > 0 for row in X])


def test_sets_give_the_model_of_their_gram_matrix(sets):
    X, y = sets
    gram = np.array([[jaccard(a, b) for b in X] for a in X])
    np.testing.assert_allclose(Custom(jaccard)(X), gram)
    ours = mercer.SVC(kernel=Custom(jaccard), tol=1e-8).fit(X[:40], y[:40])
    theirs = SVC(kernel="precomputed", tol=1e-8).fit(gram[:40, :40], y[:40])
    expected = theirs.decision_function(gram[40:, :40])
    np.testing.assert_allclose(ours.decision_function(X[40:]), expected, atol=1e-5)
    assert all(row is X[at] for row, at in zip(ours.support_vectors_, ours.support_, strict=True))
    np.testing.assert_allclose(ours.decision_function(X[40:]), expected, atol=1e-5)
    shares = mercer.explain(ours, X[40:41])
    assert shares.examples[0].share.sum() + shares.intercept[0] == pytest.approx(expected[0], 1e-4)


def test_a_pickle_holds_the_objects_and_a_file_says_that_it_cannot(sets, tmp_path):
    X, y = sets
    model = mercer.SVC(kernel=Custom(jaccard), probability=True).fit(X, y)
    again = pickle.loads(pickle.dumps(model))
    np.testing.assert_array_equal(again.predict_proba(X), model.predict_proba(X))
    with pytest.raises(ValueError, match="pickle the model"):
        mercer.save(model, tmp_path / "sets.mercer")


def test_searches_agree_with_scikit_learns(sets):
    arguments = (mercer.SVC(kernel=Custom(jaccard)), {"C": [0.1, 10]})
    ours, theirs = (s(*arguments, cv=3).fit(*sets) for s in (mercer.GridSearchCV, GridSearchCV))
    scores = [search.cv_results_["mean_test_score"] for search in (ours, theirs)]
    np.testing.assert_allclose(*scores)


def test_lists_stay_whole_even_where_they_have_one_length():
    X = [["a", "b"], ["a"], ["c", "b", "c"], ["c"]]
    assert Custom(shared_tokens)([["c", "a"]], X).tolist() == [[1, 1, 2, 1]]
    assert Custom(shared_tokens)(X, [["c", "a"]]).tolist() == [[1], [1], [2], [1]]
    model = mercer.KernelRidge(kernel=Custom(shared_tokens), alpha=1e-9).fit(X, [3, 1, 10, 4])
    np.testing.assert_allclose(model.predict([["b", "b"], ["a", "c"]]), [4, 5], atol=1e-5)


def test_objects_of_any_class_stand_beside_numbers_in_a_frame():
    trees = [Tree([Tree([Tree([])] * (n % 3))] * (n % 4)) for n in range(12)]
    frame = pd.DataFrame({"x": np.linspace(0, 1, 12), "tree": trees})
    kernel = FromFeatures(sizes).on("tree") + RBF(gamma=1).on("x")
    features = np.array([sizes(tree) for tree in trees])
    np.testing.assert_allclose(kernel(frame), features @ features.T + RBF(gamma=1)(frame[["x"]]))
    model = mercer.KernelRidge(kernel=kernel, alpha=1e-6).fit(frame, features[:, 0])
    assert model.X_fit_[3, 1] is trees[3]
    again = pickle.loads(pickle.dumps(model))
    np.testing.assert_allclose(again.predict(frame), features[:, 0], atol=1e-3)
