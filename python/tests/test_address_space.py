"""Under `ulimit -v`, work either fits or is refused. It never ends the process."""

import subprocess
import sys

import pytest

SCRIPT = """
import resource, numpy as np, mercer

X = np.random.default_rng(0).random((20_000, 3))
y = X[:, 0] > 0.5
classes = mercer.SVC().fit(X[:200], np.arange(200) % 100)
used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (used + 400 * 10**6, resource.RLIM_INFINITY))
for work in (
    lambda: mercer.SVC(landmarks=8000).fit(X, y),
    lambda: mercer.kernels.parse("rbf()")(X[:10_000]),
    lambda: classes.set_params(decision_function_shape="ovo").decision_function(X),
):
    try:
        work()
    except MemoryError as refusal:
        print("ulimit" in str(refusal))
# The whole matrix would take 512 MB, which this budget allows and the limit does not.
ridge = mercer.KernelRidge(kernel="rbf", cache_size=5000, alpha=1000, n_jobs=8)
print(ridge.fit(X[:8000], X[:8000, 0]).report_.status)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the limit")
def test_what_does_not_fit_is_refused_and_a_budget_shrinks():
    ended = subprocess.run([sys.executable, "-c", SCRIPT], capture_output=True, text=True)
    assert ended.stdout.split() == ["True", "True", "True", "converged"], ended.stderr
