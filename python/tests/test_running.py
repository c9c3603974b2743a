"""Threads, signals, forks, limits and progress."""

import inspect
import io
import os
import signal
import subprocess
import sys
import threading
import time
import tracemalloc

import joblib
import numpy as np
import pytest
import threadpoolctl
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.datasets import make_classification
from sklearn.exceptions import ConvergenceWarning

import mercer

X, Y = make_classification(1500, 12, n_informative=8, n_classes=3, random_state=0)
RANDOM = np.random.default_rng(0)
# Noise, which takes minutes to fit with a large C.
HARD = RANDOM.normal(size=(60_000, 20)), RANDOM.integers(0, 2, 60_000)

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs fork and signals")


def python(script, **environment):
    command = [sys.executable, "-c", script]
    return subprocess.check_output(command, env=os.environ | environment, text=True, timeout=120)


@pytest.mark.parametrize(
    "model", [mercer.SVC(), mercer.LinearSVC(), mercer.KernelRidgeClassifier(kernel="rbf")], ids=str
)
def test_a_row_has_one_value_in_any_batch_and_on_any_threads(model):
    batch = model.set_params(n_jobs=1).fit(X, Y).decision_function(X)
    alone = [model.decision_function(X[[row]])[0] for row in range(0, len(X), 50)]
    assert_array_equal(alone, batch[::50])
    assert_array_equal(model.set_params(n_jobs=3).decision_function(X), batch)
    assert_array_equal(model.fit(X, Y).decision_function(X), batch)


@posix_only
def test_a_forked_child_can_fit():
    script = """
import os, signal, numpy as np, mercer
X = np.random.default_rng(0).normal(size=(2000, 4))
fit = lambda: mercer.SVC().fit(X, X[:, 0] > 0).decision_function(X)
before = fit()
if os.fork() == 0:
    signal.alarm(60)
    os._exit(int((fit() != before).any()))
print(os.wait()[1])
"""
    assert python(script) == "0\n"


def seconds_to_stop(work):
    """Presses Ctrl-C during `work`, from a thread that runs only if the GIL is free."""
    pressed = []

    def press():
        pressed.append(time.process_time())
        os.kill(os.getpid(), signal.SIGINT)

    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    timer = threading.Timer(0.3, press)
    timer.start()
    try:
        with pytest.raises(KeyboardInterrupt):
            work()
    finally:
        timer.cancel()
        signal.signal(signal.SIGINT, previous)
    # Processor time, so that a busy machine cannot fail the test.
    return time.process_time() - pressed[0]


@posix_only
def test_ctrl_c_stops_a_fit():
    model = mercer.SVC(C=1e4, n_jobs=1)
    assert seconds_to_stop(lambda: model.fit(*HARD)) < 1
    assert not hasattr(model, "support_")
    assert model.fit(X[:100], Y[:100]).report_.status == "converged"


@posix_only
def test_ctrl_c_stops_a_prediction():
    model = mercer.SVC(C=1e-3, kernel="laplacian", n_jobs=1).fit(HARD[0][:4000], HARD[1][:4000])
    rows = np.tile(HARD[0].astype(np.float32), (20, 1))
    assert seconds_to_stop(lambda: model.predict(rows)) < 2


def test_a_time_limit_gives_a_model_and_a_warning():
    with pytest.warns(ConvergenceWarning, match="time limit"):
        model = mercer.SVC(C=1e4, time_limit=0.2).fit(*HARD)
    assert model.report_.status == "time_limit"
    assert model.predict(HARD[0][:5]).shape == (5,)


def test_a_small_cache_gives_the_same_model():
    expected = mercer.SVC(tol=1e-5).fit(X, Y == 0).decision_function(X)
    found = mercer.SVC(tol=1e-5, cache_size=0.01).fit(X, Y == 0).decision_function(X)
    assert_allclose(found, expected, atol=1e-3)


@pytest.mark.parametrize("estimator", [mercer.SVC, mercer.SVR])
def test_a_warm_start_saves_steps(estimator):
    warm = estimator(C=10, warm_start=True).fit(X, Y).set_params(C=10.5).fit(X, Y)
    cold = estimator(C=10.5).fit(X, Y)
    assert warm.report_.iterations < cold.report_.iterations
    assert warm.report_.objective == pytest.approx(cold.report_.objective, rel=1e-4)
    other = warm.fit(X[:200, :5], Y[:200] % 2).report_.objective
    assert other == pytest.approx(cold.fit(X[:200, :5], Y[:200] % 2).report_.objective, rel=1e-4)


def threads_allowed():
    import mercer  # noqa: F401  A worker has to load it too.

    info = threadpoolctl.threadpool_info()
    return next(library["num_threads"] for library in info if library["user_api"] == "mercer")


def test_threadpoolctl_and_joblib_limit_the_threads():
    usual = threads_allowed()
    with threadpoolctl.threadpool_limits(1):
        assert threads_allowed() == 1
    assert threads_allowed() == usual
    with joblib.parallel_config("loky", inner_max_num_threads=1):
        assert joblib.Parallel(2)([joblib.delayed(threads_allowed)()]) == [1]


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_a_limit_is_the_number_of_threads_that_start():
    script = """
import glob, mercer
mercer.SVC().fit([[0], [1]], [0, 1]).predict([[0]])
print(sum(open(f).read().startswith("mercer-") for f in glob.glob("/proc/self/task/*/comm")))
"""
    assert python(script, OMP_NUM_THREADS="1") == "1\n"


@pytest.mark.parametrize("order", ["C", "F"])
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_python_makes_no_copy_of_an_array(order, dtype):
    rows = np.array(np.tile(X, 20), dtype, order=order)
    model = mercer.SVC()
    tracemalloc.start()
    model.fit(rows, Y).predict(rows)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < rows.nbytes / 4


class Terminal(io.StringIO):
    def isatty(self):
        return True


class NotebookOutput(io.StringIO):
    __module__ = "ipykernel.iostream"


@pytest.mark.parametrize(("name", "stream"), [("stderr", Terminal), ("stdout", NotebookOutput)])
@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_verbose_draws_a_bar(monkeypatch, name, stream):
    monkeypatch.setattr(sys, name, output := stream())
    mercer.SVC(C=1e4, time_limit=1, verbose=True).fit(HARD[0][:10_000], HARD[1][:10_000])
    *bars, summary = output.getvalue().split("\r")
    assert any(bar.startswith("SVC: ") and "%" in bar for bar in bars)
    assert summary.startswith("SVC: time_limit after")


def test_a_log_gets_no_bar_and_a_quiet_fit_writes_nothing(capfd):
    mercer.SVC().fit(X, Y)
    assert capfd.readouterr() == ("", "")
    mercer.SVC(verbose=True).fit(X, Y)
    log = capfd.readouterr().err
    assert "SVC: converged after" in log
    assert "\r" not in log


def test_the_command_starts_without_scikit_learn():
    script = """
import sys
from mercer.__main__ import main
sys.argv[1:] = ["--version"]
print(main(), "sklearn" in sys.modules, "numpy" in sys.modules)
"""
    assert python(script).split() == ["mercer", mercer.__version__, "0", "False", "False"]


def test_help_needs_no_dask(monkeypatch):
    monkeypatch.setitem(sys.modules, "dask", None)
    monkeypatch.delitem(sys.modules, "mercer.dask", raising=False)
    monkeypatch.delitem(vars(mercer), "dask", raising=False)
    assert "SVC" in dict(inspect.getmembers(mercer))
