"""String kernels from Python, against scikit-learn's counts and its SVC."""

import pickle
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.base import clone
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.preprocessing import normalize
from sklearn.svm import SVC

import mercer
from mercer.kernels import GappedKmer, Mismatch, Spectrum, Subsequence, WeightedDegree, parse

DATA = Path(__file__).parents[2] / "examples" / "data"
SMS = pd.read_csv(DATA / "sms.csv")
SPLICE = pd.read_csv(DATA / "splice.csv")[::20]


@pytest.mark.parametrize(
    ("kernel", "expression"),
    [
        (Spectrum(), "spectrum()"),
        (Spectrum(4, 2, "words"), "spectrum(k=4, min_k=2, alphabet=words)"),
        (Mismatch(alphabet="protein"), "mismatch(alphabet=protein)"),
        (GappedKmer(), "gapped()"),
        (
            GappedKmer(11, 7, 3, "filter", "dna", True),
            "gapped(length=11, k=7, max_mismatches=3, weights=filter, alphabet=dna, "
            "reverse_complement=true)",
        ),
        (Subsequence(), "subsequence()"),
        (WeightedDegree(), "weighted_degree()"),
    ],
)
def test_classes_are_their_expressions(kernel, expression):
    assert clone(kernel) == parse(expression)


def test_counts():
    counts = Spectrum(k=4).counts("GATTACATTAG")
    assert (counts["ATTA"], counts["AAAA"], counts.total()) == (2, 0, 8)
    with pytest.raises(TypeError, match="one string"):
        Spectrum().counts(["GATTACA"])


@pytest.mark.parametrize(
    ("kernel", "options"),
    [
        (Spectrum(k=3, min_k=1), {"analyzer": "char", "ngram_range": (1, 3), "lowercase": False}),
        (Spectrum(2, 1, "words"), {"token_pattern": r"[^\W_]+", "ngram_range": (1, 2)}),
    ],
)
def test_spectrum_is_count_vectorizer_and_trains_the_same_model(kernel, options):
    # CountVectorizer squeezes runs of spaces.
    messages = [" ".join(message.split()) for message in SMS.message[:400]]
    counts, y = CountVectorizer(**options).fit_transform(messages), SMS.kind[:300]
    np.testing.assert_array_equal(kernel(messages), (counts @ counts.T).toarray())

    phi = normalize(counts)
    theirs = SVC(kernel="linear", tol=1e-6).fit(phi[:300], y).decision_function(phi[300:])
    ours = mercer.SVC(kernel=kernel.normalized(), tol=1e-6).fit(messages[:300], y)
    np.testing.assert_allclose(ours.decision_function(messages[300:]), theirs, atol=1e-4)


@pytest.mark.parametrize(
    "container",
    [
        tuple,
        np.array,
        lambda X: np.array(X, dtype="S"),
        lambda X: np.array(X, dtype=object)[:, None],
        pd.Series,
        lambda X: pd.Series(X, dtype="string", index=range(len(X), 0, -1)),
        lambda X: pd.DataFrame({"sequence": X}),
        pl.Series,
        lambda X: pl.DataFrame({"sequence": X}),
    ],
)
def test_any_container_of_strings_gives_the_same_model(container):
    X, model = SPLICE.sequence.tolist(), mercer.SVC(kernel=WeightedDegree(3, "dna").normalized())
    expected = clone(model).fit(X, SPLICE.site).decision_function(X)
    found = model.fit(container(X), SPLICE.site).decision_function(container(X))
    np.testing.assert_array_equal(found, expected)


def test_a_model_keeps_its_strings(tmp_path):
    kernel = GappedKmer(6, 4, alphabet="dna", reverse_complement=True).normalized()
    model = mercer.SVC(kernel=kernel).fit(SPLICE.sequence, SPLICE.site)
    mercer.save(model, tmp_path / "splice.mercer")
    expected = model.decision_function(SPLICE.sequence)
    for copy in mercer.load(tmp_path / "splice.mercer"), pickle.loads(pickle.dumps(model)):
        np.testing.assert_array_equal(copy.decision_function(SPLICE.sequence), expected)


def test_short_strings_warn_once_and_predict_the_intercept():
    with pytest.warns(UserWarning, match="2 strings.* too short") as caught:
        model = mercer.SVC(kernel=Spectrum().normalized()).fit(
            ["abc", "", "xyz", "x"], [0, 0, 1, 1]
        )
    assert len(caught) == 1
    with pytest.warns(UserWarning, match="2 strings.* too short") as caught:
        assert model.decision_function(["", "ab"]).tolist() == [model.intercept_[0]] * 2
    assert [warning.filename for warning in caught] == [__file__]


@pytest.mark.filterwarnings("error")
def test_a_long_string_is_short_only_if_all_of_it_is_unknown():
    model = mercer.SVC(kernel=Spectrum(alphabet="dna")).fit(["GATTACA", "CCGGCCG"], [1, 0])
    assert model.predict(["N" * 63 + "é" * 40 + "GATTACA"]).tolist() == [1]
    with pytest.warns(UserWarning, match="1 string.* too short"):
        model.predict(["GATTACA", "N" * 200])


def command(*words):
    arguments = [sys.executable, "-m", "mercer", *map(str, words)]
    return subprocess.run(arguments, capture_output=True, encoding="utf-8", check=True)


def test_the_command_goes_from_fasta_to_named_predictions(tmp_path):
    model, new = tmp_path / "proteins.mercer", tmp_path / "new.fa"
    files = [f"{name}={DATA / 'proteins' / name}.test.fa" for name in ("member", "other")]
    assert "mismatch(k=5, m=1, alphabet=protein)" in command("train", *files, "-o", model).stdout

    member = (DATA / "proteins" / "member.test.fa").read_text().split()[1]
    new.write_text(
        f">wrapped\n{member[:50].lower()}\n{member[50:]}\n>short\nMKV\n>unknown\nXXXXXX\n"
    )
    done = command("predict", model, new, "--scores")
    rows = [line.split(",") for line in done.stdout.splitlines()[1:]]
    assert [row[1] for row in rows] == ["wrapped", "short", "unknown"]
    assert rows[0][0] == "member"
    assert rows[1][2] == rows[2][2]
    assert done.stderr.count("too short") == 1
    assert '2 strings, such as "MKV"' in done.stderr
