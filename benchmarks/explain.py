"""Time exact Shapley values against shap.KernelExplainer, on an RBF model of 20 columns.

Both get the same 100 background rows. shap runs with its defaults, once over scikit-learn's
decision function and once over mercer's faster one. Needs `pip install shap`.
"""

import time

import numpy as np
import shap
from sklearn.datasets import make_classification
from sklearn.svm import SVC

import mercer

ROWS_EXPLAINED = 3


def timed(work, *arguments):
    start = time.perf_counter()
    result = work(*arguments)
    return time.perf_counter() - start, result


def race(name, explain, rows, repeats):
    """The median seconds for one row, and every row's values."""
    calls = (timed(explain, row[None]) for _ in range(repeats) for row in rows)
    seconds, values = zip(*calls, strict=True)
    print(f"{name:26} {1000 * np.median(seconds):9.2f} ms a row", end="")
    return np.median(seconds), np.vstack(values[: len(rows)])


def main():
    X, y = make_classification(2000, 20, n_informative=12, random_state=0)
    background, rows = X[:100], X[-ROWS_EXPLAINED:]
    model = mercer.SVC().fit(X, y)
    ours, exact = race("mercer", lambda x: mercer.explain(model, x, background).features, rows, 9)
    print(f"  {len(model.support_)} support vectors, largest value {abs(exact).max():.2f}")
    for name, peer, repeats in (("mercer", model, 9), ("scikit-learn", SVC().fit(X, y), 1)):
        explainer = shap.KernelExplainer(peer.decision_function, background)
        seconds, values = race(
            f"shap over {name}", lambda x, e=explainer: e.shap_values(x, silent=True), rows, repeats
        )
        print(f"  {seconds / ours:.0f} times as long, off by up to {abs(values - exact).max():.2g}")


if __name__ == "__main__":
    main()
