#!/usr/bin/env python3
"""Race mercer's kernels on series, graphs and molecules against the usual Python packages.

    structured.py DATA                    every case
    structured.py DATA series --ratio 10  exit 1 unless each case agrees and is this much faster

Needs tslearn, grakel, rdkit and pandas. DATA holds series/NAME_TRAIN.ts.xz and NAME_TEST.ts.xz from
the UCR and UEA archives, graphs/NAME.zip from TUDataset, and molecules/NAME.csv from MoleculeNet.

The time is that from the same Python objects to a normalised Gram matrix. tslearn and GraKeL
compute the same kernels as mercer, so the matrices must agree. RDKit's Morgan fingerprint is
another kernel, so there scikit-learn's learners must score as well on mercer's matrix as on its.
"""

from __future__ import annotations

import argparse
import lzma
import sys
import time
import warnings
import zipfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.kernel_ridge import KernelRidge
from sklearn.model_selection import GridSearchCV, KFold, cross_val_score
from sklearn.svm import SVC

from mercer.kernels import parse

LARGEST_DIFFERENCE = 1e-6
LARGEST_SCORE_LOSS = 0.015
MOST_ROWS_SCORED = 2000
Gram = Callable[[Any], np.ndarray]


@dataclass(frozen=True)
class Case:
    name: str
    rows: list[Any]
    expression: str
    peer: Gram
    #: Where the peer's kernel is another one, the targets by which both are scored.
    targets: np.ndarray | None = None


def series(data: Path) -> Iterator[Case]:
    from tslearn.metrics import cdist_gak

    for name, sigma in {"GunPoint": 3, "BasicMotions": 60, "JapaneseVowels": 2}.items():
        files = (data / "series" / f"{name}_{part}.ts.xz" for part in ("TRAIN", "TEST"))
        texts = (lzma.decompress(file.read_bytes()).decode() for file in files)
        lines = [line for text in texts for line in text.partition("@data")[2].split()]
        rows = [np.loadtxt(line.split(":")[:-1], delimiter=",", ndmin=2).T for line in lines]
        peer = partial(cdist_gak, sigma=sigma)
        peer(rows[:2])  # Numba compiles it on first use.
        yield Case(name, rows, f"alignment(sigma={sigma})", peer)


def graphs(data: Path) -> Iterator[Case]:
    from grakel import ShortestPath, WeisfeilerLehman

    def read(name: str) -> list[Any]:
        with zipfile.ZipFile(data / "graphs" / f"{name}.zip") as archive:
            edges, graph_of, labels = (
                np.loadtxt(archive.open(f"{name}/{name}_{part}.txt"), dtype=int, delimiter=",")
                for part in ("A", "graph_indicator", "node_labels")
            )
        adjacency = sparse.csr_matrix((np.ones(len(edges)), edges.T - 1), (len(labels),) * 2)
        starts = [0, *np.flatnonzero(np.diff(graph_of)) + 1, len(labels)]
        spans = map(slice, starts, starts[1:])
        return [(adjacency[nodes, nodes], labels[nodes]) for nodes in spans]

    def gram(kernel: Any, rows: list[Any]) -> Any:
        return kernel.fit_transform([[a.toarray(), dict(enumerate(labels))] for a, labels in rows])

    subtrees = partial(gram, WeisfeilerLehman(n_iter=5, normalize=True))
    for name in ("MUTAG", "ENZYMES", "PROTEINS", "NCI1"):
        yield Case(name, read(name), "normalized(wl(depth=5))", subtrees)
    paths = partial(gram, ShortestPath(normalize=True))
    yield Case("ENZYMES", read("ENZYMES"), "normalized(shortest_path())", paths)


def molecules(data: Path) -> Iterator[Case]:
    from rdkit import Chem, DataStructs, RDLogger
    from rdkit.Chem import rdFingerprintGenerator

    def morgan(rows: list[str]) -> np.ndarray:
        count = rdFingerprintGenerator.GetMorganGenerator(radius=2).GetSparseCountFingerprint
        counts = [count(Chem.MolFromSmiles(smiles)) for smiles in rows]
        return np.array([DataStructs.BulkTanimotoSimilarity(row, counts) for row in counts])

    RDLogger.DisableLog("rdApp.*")
    for name in ("FreeSolv", "ESOL", "BBBP", "Lipophilicity"):
        table = pd.read_csv(data / "molecules" / f"{name}.csv")
        table = table[table.smiles.map(Chem.MolFromSmiles).notna()]
        targets = table.iloc[:, 1].to_numpy()
        yield Case(name, list(table.smiles), "molecule(radius=2)", morgan, targets)


GROUPS = {"series": series, "graphs": graphs, "molecules": molecules}


def timed(gram: Gram, rows: list[Any], runs: int) -> tuple[np.ndarray, float]:
    """The matrix, and the seconds of the quickest run."""
    seconds = np.inf
    for _ in range(runs):
        start = time.perf_counter()
        matrix = gram(rows)
        seconds = min(seconds, time.perf_counter() - start)
    return matrix, seconds


def score(gram: np.ndarray, y: np.ndarray) -> float:
    """R² or accuracy, over five folds."""
    rows = np.random.default_rng(0).permutation(len(y))[:MOST_ROWS_SCORED]
    gram, y = gram[np.ix_(rows, rows)], y[rows]
    if y.dtype.kind == "f":
        model, y = KernelRidge(alpha=0.03, kernel="precomputed"), y - y.mean()
    else:
        model = GridSearchCV(SVC(kernel="precomputed"), {"C": [1, 10, 100]}, cv=3)
    return float(cross_val_score(model, gram, y, cv=KFold(5)).mean())


def race(case: Case, least_ratio: float) -> bool:
    """Prints the case's figures, and says whether it passes."""
    theirs, peer_seconds = timed(case.peer, case.rows, runs=1)
    ours, seconds = timed(parse(case.expression), case.rows, runs=3)
    if case.targets is None:
        difference = np.abs(ours - theirs).max()
        agrees, finding = difference <= LARGEST_DIFFERENCE, f"largest difference {difference:.0e}"
    else:
        own, peer = score(ours, case.targets), score(theirs, case.targets)
        agrees, finding = own >= peer - LARGEST_SCORE_LOSS, f"score {own:.3f}, peer's {peer:.3f}"
    passes = agrees and peer_seconds >= least_ratio * seconds
    print(
        f"{case.name:15}{case.expression:29}peer {peer_seconds:7.3f} s  mercer {seconds:6.3f} s  "
        f"{peer_seconds / seconds:5.0f} x  {finding}{'' if passes else '  FAILS'}",
        flush=True,
    )
    return bool(passes)


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("data", type=Path, help="the folder of data sets")
    parser.add_argument("groups", nargs="*", metavar="GROUP", help=", ".join(GROUPS))
    parser.add_argument("--ratio", type=float, default=0, help="least speed ratio in any case")
    options = parser.parse_intermixed_args()
    if unknown := set(options.groups) - set(GROUPS):
        parser.error(f"{unknown.pop()} is not one of {', '.join(GROUPS)}")
    warnings.simplefilter("ignore")
    cases = (case for name in options.groups or GROUPS for case in GROUPS[name](options.data))
    failures = [case.name for case in cases if not race(case, options.ratio)]
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
