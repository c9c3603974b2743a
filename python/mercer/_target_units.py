"""Explanations of a `TransformedTargetRegressor`, in the units of the user's target.

Shares add up in the units that the regressor learned. Each row's are multiplied by one factor, so
that they add up in the user's: the rescale rule of DeepLIFT (Shrikumar et al., 2017). That is exact
for a transformer that only shifts and stretches.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from mercer import _mercer
from mercer._inner import Inner
from mercer._targets import Floats

# Ends that are closer than this share of their size give no slope.
_NEAR = 1e-7


def to_user_units(
    rows: list[dict[str, Any]], inner: Inner, x: _mercer.Samples, target: int
) -> None:
    """Change `rows`, which explain this `target` for each row of `x`."""
    estimator = inner.estimator
    for row, others in zip(
        rows, estimator._fitted().decision_values(x, estimator.n_jobs), strict=True
    ):
        value, starts = row["value"], np.array([row["baseline"], row["intercept"]])
        step = _NEAR * (1 + abs(value))
        apart = np.where(abs(value - starts) < step, value - step, starts)
        labels = [label for _, _, label, _ in row["neighbours"]]
        points = np.array([value, (value + apart[0]) / 2, *apart, *starts, *labels], np.float64)
        end, middle, *found = _undone(inner, points, others, target)
        by_column, by_example = (end - np.array(found[:2])) / (value - apart)

        bend = abs(2 * middle - end - found[0])
        row["exact"] &= not bend > 1e-12 * (abs(end) + abs(found[0]))
        row["value"] = row["prediction"] = end
        row["baseline"], row["intercept"] = found[2:4]
        row["features"] = [(at, name, by_column * share) for at, name, share in row["features"]]
        training_rows, shares, similarities = row["examples"]
        row["examples"] = (training_rows, by_example * shares, similarities)
        row["neighbours"] = [
            (at, similarity, None if label is None else float(undone), cells)
            for (at, similarity, label, cells), undone in zip(
                row["neighbours"], found[4:], strict=True
            )
        ]
        row["nodes"] = [(*parts, by_example * shares) for *parts, shares in row["nodes"]]
        for text in row["texts"]:
            for key in ("words", "tuples"):
                text[key] = [(part, float(by_example * share)) for part, share in text[key]]
            for key in ("positions", "changes"):
                text[key] = by_example * text[key]


def _undone(inner: Inner, points: Floats, others: Floats, target: int) -> Floats:
    """Each of `points` as a value of `target`, with a row's `others` held. NaN stays NaN."""
    table, is_known = np.tile(others, (len(points), 1)), ~np.isnan(points)
    table[is_known, target] = points[is_known]
    return np.where(is_known, inner.user_targets(table)[:, target], np.nan)
