"""The kernel tests against direct sums, and their rate of false alarms."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse, stats
from scipy.spatial.distance import pdist, squareform

from mercer import independence_test, two_sample_test
from mercer.kernels import Spectrum, parse

RANDOM = np.random.RandomState(0)
WORDS = ["".join(RANDOM.choice(list("abc"), 9)) for _ in range(30)]


def median_gram(rows):
    distances = pdist(np.reshape(rows, (len(rows), -1)))
    return np.exp(-(squareform(distances) ** 2) / (2 * np.median(distances[distances > 0]) ** 2))


def mmd(gram, m):
    def mean_off_diagonal(block):
        return (block.sum() - block.trace()) / (len(block) * (len(block) - 1))

    within = mean_off_diagonal(gram[:m, :m]) + mean_off_diagonal(gram[m:, m:])
    return within - 2 * gram[:m, m:].mean()


def hsic(first, second):
    centring = np.eye(len(first)) - 1 / len(first)
    return np.trace(first @ centring @ second @ centring) / len(first) ** 2


@pytest.mark.parametrize(("m", "n"), [(2, 5), (31, 9), (400, 30)])
def test_the_mmd_is_the_direct_sum(m, n):
    rows = np.random.RandomState(m).normal(size=(m + n, 3))
    wanted = pytest.approx(mmd(median_gram(rows), m), abs=1e-12)
    assert two_sample_test(rows[:m], rows[m:], permutations=1).statistic == wanted
    assert two_sample_test(sparse.csr_array(rows[:m]), rows[m:], None, 1).statistic == wanted


@pytest.mark.parametrize(("rows", "columns"), [(3, 1), (40, 3), (400, 1), (210, 5)])
def test_the_hsic_is_the_direct_sum(rows, columns):
    X = np.random.RandomState(rows).uniform(size=(rows, columns))
    y = np.round(3 * X[:, 0])
    wanted = pytest.approx(hsic(median_gram(X), median_gram(y)), abs=1e-12)
    assert independence_test(X, y, permutations=1).statistic == wanted


def test_strings_functions_and_matrices_serve_too():
    kernel, lengths = Spectrum(k=2), [word.count("a") for word in WORDS]
    wanted = pytest.approx(mmd(kernel(WORDS), 12))
    assert two_sample_test(WORDS[:12], WORDS[12:], kernel).statistic == wanted
    assert two_sample_test(WORDS[:12], WORDS[12:], lambda x, z: kernel(x, z)).statistic == wanted

    found = independence_test(WORDS, lengths, (kernel, None))
    assert found.statistic == pytest.approx(hsic(kernel(WORDS), median_gram(lengths)))
    given = independence_test(kernel(WORDS), median_gram(lengths), "precomputed")
    assert given.null_distribution == pytest.approx(found.null_distribution)
    assert given.pvalue == found.pvalue == 0.001

    frame = pd.DataFrame({"one": WORDS, "count": lengths, "two": WORDS[::-1]})
    found = two_sample_test(frame[:12], frame[12:])
    assert found.statistic == pytest.approx(mmd(parse(found.kernels[0])(frame), 12))


def test_the_columns_of_frames_are_matched_by_name():
    frame = pd.DataFrame({"low": np.arange(9.0), "high": np.arange(9.0) + 50})
    assert two_sample_test(frame, frame[["high", "low"]], permutations=19).pvalue == 1
    with pytest.raises(ValueError, match="'high'"):
        two_sample_test(frame, frame.rename(columns={"high": "tall"}))


def test_an_offset_hides_no_dependence():
    x, noise = np.random.RandomState(3).normal(size=(2, 40))
    near, far = (independence_test(x + c, x + noise + c, "linear()", 99) for c in (0, 1e4))
    assert far.statistic == pytest.approx(near.statistic, rel=1e-6)
    assert far.pvalue == near.pvalue == 0.01


@pytest.mark.parametrize("test", [two_sample_test, independence_test])
def test_false_alarms_come_at_their_level(test):
    random, trials = np.random.RandomState(1), 600
    pvalues = np.array(
        [
            test(*random.exponential(size=(2, 12, 2)), permutations=19, random_state=seed).pvalue
            for seed in range(trials)
        ]
    )
    for level in (0.05, 0.5):
        assert stats.binomtest((pvalues <= level).sum(), trials, level).pvalue > 0.01


def test_a_change_of_spread_alone_is_found():
    x, z = np.random.RandomState(2).normal(size=(2, 80))
    assert two_sample_test(x, 3 * z, permutations=99).pvalue == 0.01
    assert independence_test(x, np.abs(x) * z, permutations=99).pvalue == 0.01


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: two_sample_test([1, 2], [1, np.nan]), "NaN"),
        (lambda: two_sample_test([1, 2], ["a", "b"]), "same columns"),
        (lambda: two_sample_test([1, 2], [3, 4], permutations=0), "permutations"),
        (lambda: two_sample_test([1, 2], [3, 4], random_state=-1), "random_state"),
        (lambda: independence_test([1, 2], [3, 4, 5]), "has 3"),
        (lambda: independence_test([1, 2], [3, 4], ["rbf()"] * 3), "pair"),
    ],
)
def test_bad_input_is_named(call, words):
    with pytest.raises(ValueError, match=words):
        call()
