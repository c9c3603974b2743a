"""Saves those of the models below that no release has saved yet. It never changes one that exists.

Run it with the package built: python python/tests/compatibility/add_models.py
"""

import inspect
import json
import operator
import pickle
import tempfile
import warnings
import zipfile
from pathlib import Path

import dask.array
import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import ClassifierMixin
from sklearn.datasets import dump_svmlight_file
from sklearn.exceptions import ConvergenceWarning
from sklearn.gaussian_process.kernels import Matern, WhiteKernel
from stored import (
    INDEX,
    MODELS,
    command_predictions,
    description,
    open_model,
    predictions,
    run_commands,
)

import mercer
import mercer.dask
from mercer import kernels

TRAINED, KEPT = 18, 4
ROWS = TRAINED + KEPT
GROUP = np.arange(ROWS) % 3
TWO = np.where(GROUP == 0, "yes", "no")
THREE = np.array(["ash", "birch", "céder"])[GROUP]
VALUES = np.round(GROUP + np.sin(np.arange(ROWS)) / 2, 2)


def tables():
    """The made-up data, by the name of the file that gets its last rows."""
    random = np.random.RandomState(0)

    def strings(letters, motifs, length):
        noise = ("".join(random.choice(list(letters), length)) for _ in GROUP)
        return [
            text[:3] + motifs[group] + text[3:] for text, group in zip(noise, GROUP, strict=True)
        ]

    numbers = np.round(np.eye(3)[GROUP] + random.uniform(0, 1.2, (ROWS, 3)), 2)
    frame = pd.DataFrame(numbers, columns=["a", "b", "c d"])
    thin = np.c_[numbers * (numbers > 0.7), np.zeros((ROWS, 8)), 1 + GROUP]
    words = [["win a", "prize", "café"], ["see you", "at the", "café"], ["at the", "Ωmega", "win"]]
    notes = [" ".join(random.choice(words[group], 4)) for group in GROUP]
    table = frame.assign(
        id=np.arange(1, ROWS + 1),
        a=frame.a.where(np.arange(ROWS) % 5 != 4),
        b=(100 * frame.b).round().where(np.arange(ROWS) % 7 != 5, -999),
        site=[*np.resize(["north", "south", "east", None], ROWS - 1), "new"],
        seen=(pd.Timestamp("2020-02-27") + pd.to_timedelta(9 * GROUP + TRAINED, "D")).astype(str),
        constant=7,
        weight=1 + np.arange(ROWS) % 2,
        note=[*notes[:-1], None],
        price=1000 + 250 * VALUES,
        kind=THREE,
    )
    ends = ["c1cc[nH]c1", "C(=O)[O-].[Na+]", "C1CC1[N+](=O)[O-]"]
    smiles = [f"{'CON'[row % 4 % 3] * (1 + row // 6)}C{ends[row % 3]}" for row in range(ROWS)]
    waves = (np.outer(np.arange(4 + row % 4) + row / 9, [1 + row % 3, 2]) for row in range(ROWS))
    paths = (np.eye(3 + row % 4, k=1) + np.eye(3 + row % 4, k=-1) for row in range(ROWS))
    graphs = [(a, np.arange(len(a)) * (row % 3) % (3 + row // 20)) for row, a in enumerate(paths)]
    # Only from 50 rows on do intervals learn where to be wide, so this table is longer.
    x, z = np.round(random.uniform(-1, 1, (2, 80 + KEPT)), 2)
    crop = np.round(50 + 10 * x + np.where(z > 0, 9, 0.5) * random.normal(size=len(x)), 2)
    plots = pd.DataFrame({"farm": np.arange(len(x)) // 2, "x": x, "z": z, "crop": crop})
    moments = pd.date_range("1969-03-01", periods=ROWS, freq="997h")
    return {
        "frame.csv": frame,
        "array.txt": numbers,
        "gram.txt": np.round(numbers @ numbers[:TRAINED].T, 4),
        "sparse.libsvm": sparse.csr_matrix(thin),
        "text.csv": pd.DataFrame({"note": [*notes[:-1], "a"]}),
        "mixed.csv": frame.assign(note=notes)[["a", "note", "b", "c d"]],
        "dna.fa": strings("ACGT" * 5 + "Nu", ["GATTACA", "CCGGCCG", "TTAGGGT"], 9),
        "protein.fa": strings("ACDEFGHIKLMNPQRSTVWYX", ["WHYCMK", "GPGPGP", "DEADQL"], 8),
        "table.csv": table,
        "smiles.csv": pd.DataFrame({"smiles": smiles}),
        "graphs.zip": graphs,
        "roads.zip": [(a * (1 + row % 2), labels) for row, (a, labels) in enumerate(graphs)],
        "series.ts": [np.round(np.sin(w), 2) for w in waves],
        "sets.json": [{row % 3, 3 + row % 4} for row in range(ROWS)],
        "plots.csv": plots,
        "moments.csv": frame.assign(at=pd.Series(moments.astype(str)).where(frame.index % 6 != 1)),
        "waits.parquet": frame.assign(wait=pd.to_timedelta(90 * GROUP + 5, "s"), kind=THREE),
    }


def estimators():
    """Each file's name, and the estimator, rows and target that make it."""
    svc, ridge, linear = mercer.SVC, mercer.KernelRidge, mercer.LinearSVC
    gp, gpc = mercer.GaussianProcessRegressor, mercer.GaussianProcessClassifier
    on_numbers = {
        "svc": (svc(), TWO),
        "svc-many": (svc(C=3.0, class_weight={"ash": 2}), THREE),
        "svc-probability": (svc(probability=True), GROUP == 1),
        "svc-many-probability": (svc(probability=True, class_weight="balanced"), GROUP - 1),
        "svc-hard-margin": (svc(C=np.inf, kernel="linear"), TWO),
        "svc-landmarks": (svc(landmarks=6), TWO),
        "svc-many-landmarks": (svc(landmarks=6, probability=True), THREE),
        "nu-svc": (mercer.NuSVC(nu=0.3), (GROUP == 2) * 1.0),
        "nu-svc-many": (mercer.NuSVC(probability=True), THREE),
        "svr": (mercer.SVR(epsilon=0.3), VALUES),
        "svr-constant": (mercer.SVR(epsilon=9.0), VALUES),
        "svr-landmarks": (mercer.SVR(landmarks=6), VALUES),
        "nu-svr": (mercer.NuSVR(), VALUES),
        "one-class": (mercer.OneClassSVM(nu=0.3), None),
        "one-class-landmarks": (mercer.OneClassSVM(landmarks=6), None),
        "ridge": (ridge(kernel="rbf"), VALUES),
        "ridge-intercept": (ridge(kernel="rbf", fit_intercept=True), VALUES),
        "ridge-targets": (ridge(alpha=[0.5, 2.0]), np.c_[VALUES, GROUP]),
        "ridge-landmarks": (ridge(kernel="rbf", landmarks=6), VALUES),
        "ridge-classes": (mercer.KernelRidgeClassifier(), TWO),
        "ridge-many": (mercer.KernelRidgeClassifier(kernel="rbf", fit_intercept=False), THREE),
        "gp": (gp("matern()", normalize_y=True), VALUES),
        "gp-targets": (gp(alpha=0.1 + GROUP[:TRAINED]), np.c_[VALUES, GROUP]),
        "gp-landmarks": (gp("rbf()", landmarks=6), VALUES),
        "gp-classes": (gpc(), TWO),
        "gp-many": (gpc("rbf() + linear()"), THREE),
        "gp-pairs-landmarks": (gpc(multi_class="one_vs_one", landmarks=6), THREE),
        "perceptron": (mercer.KernelPerceptron(), TWO),
        "perceptron-many": (mercer.KernelPerceptron(average=True, fit_intercept=False), THREE),
        "linear-svc": (linear(), TWO),
        "linear-svc-many": (linear(loss="hinge", intercept_scaling=2.0), THREE),
        "linear-svc-l1": (linear(penalty="l1", fit_intercept=False), TWO),
        "linear-svc-jointly": (linear(multi_class="crammer_singer"), THREE),
        "linear-svr": (mercer.LinearSVR(epsilon=0.1), VALUES),
        "auto": (mercer.AutoClassifier(), TWO),
        "pca": (mercer.KernelPCA(3, kernel="rbf"), None),
        "nystroem": (mercer.Nystroem(n_components=4), None),
        "auto-many": (mercer.AutoClassifier(), THREE),
        "auto-values": (mercer.AutoRegressor(), VALUES),
        "svc-iteration-limit": (svc(max_iter=2), THREE),
        "linear-svc-stalled": (linear(tol=1e-300), TWO),
        "ridge-many-calibrated": (mercer.KernelRidgeClassifier(kernel="rbf"), THREE),
        "perceptron-calibrated": (mercer.KernelPerceptron(), THREE),
        "ridge-targets-intervals": (ridge(kernel="rbf"), np.c_[VALUES, GROUP]),
        "gp-threshold": (gpc(), TWO),
        "gp-intervals": (gp("rbf()"), VALUES),
        "linear-svr-squared": (mercer.LinearSVR(loss="squared_epsilon_insensitive"), VALUES),
    }
    found = {f"{name}.mercer": (model, "frame.csv", y) for name, (model, y) in on_numbers.items()}
    found |= {
        "svc-array.mercer": (svc(), "array.txt", TWO),
        "svc-precomputed.mercer": (svc(kernel="precomputed"), "gram.txt", THREE),
        "svc-sparse.mercer": (svc(), "sparse.libsvm", THREE),
        "gp-text.mercer": (gpc("normalized(spectrum(k=2))"), "text.csv", THREE),
        "auto-molecules.mercer": (mercer.AutoClassifier(), "smiles.csv", TWO),
        "linear-svc-sparse.mercer": (linear(), "sparse.libsvm", THREE),
    }
    for name, (kernel, rows) in KERNELS.items():
        found[f"kernel-{name}.mercer"] = (svc(kernel=kernel), rows, TWO)
    return found | pickled_estimators()


# The models that `mercer.calibrate` fits, with its arguments.
CALIBRATED = {
    "ridge-many-calibrated.mercer": {},
    "perceptron-calibrated.mercer": {},
    "ridge-targets-intervals.mercer": {},
    "gp-threshold.mercer": {"threshold": 0.7},
    "gp-intervals.mercer": {},
    "svr-intervals.pickle": {},
    "svc-threshold.pickle": {"threshold": "f1"},
}

KERNELS = {
    "required": ("rational_quadratic() * tanimoto() + minmax() + on(periodic(), a)", "frame.csv"),
    "edge-lengths": ("normalized(shortest_path())", "roads.zip"),
    "poly": ("poly(degree=2, gamma=0.5, coef0=1)", "frame.csv"),
    "laplacian": ("laplacian()", "frame.csv"),
    "matern": ("matern(nu=0.5) + matern() + matern(nu=2.5, length_scale=2)", "frame.csv"),
    "rational-quadratic": ("rational_quadratic(alpha=0.5, length_scale=2)", "frame.csv"),
    "periodic": ("on(periodic(period=3, length_scale=0.5), a)", "frame.csv"),
    "lengths": ("rbf(length_scale=[1, 2, 4]) + matern(length_scale=[3, 2, 1])", "frame.csv"),
    "projected": ("projected(laplacian(), [[1, 0], [2, 3], [0, -1]])", "frame.csv"),
    "warped": ("warped(linear(), [1, 3], [[0, 1, 2], [1, 2]], [[0, 3, 4], [0, 1]])", "frame.csv"),
    "chi2": ("chi2(gamma=0.5)", "frame.csv"),
    "intersection": ("intersection()", "frame.csv"),
    "fingerprints": ("tanimoto() + minmax()", "sparse.libsvm"),
    "alignment": ("alignment() + alignment(sigma=1, band=3)", "series.ts"),
    "molecule": ("molecule(radius=1)", "smiles.csv"),
    "graphs": ("wl(depth=2) + normalized(shortest_path())", "graphs.zip"),
    "sigmoid": ("sigmoid(gamma=0.1, coef0=-0.2)", "frame.csv"),
    "algebra": ("0.5 * (linear() + 1) ^ 2 * rbf(sigma=2) + exp(normalized(linear()))", "frame.csv"),
    "on-positions": ("on(rbf(), 1, 3) + on(linear(), 2)", "array.txt"),
    "on-names": ('on(rbf(), a, "c d") + on(normalized(spectrum(k=2)), note)', "mixed.csv"),
    "spectrum-text": ("spectrum(k=3, min_k=2)", "text.csv"),
    "spectrum-words": ("normalized(spectrum(k=2, min_k=1, alphabet=words))", "text.csv"),
    "spectrum-dna": ("spectrum(k=3, alphabet=dna, reverse_complement=true)", "dna.fa"),
    "spectrum-protein": ("spectrum(k=2, alphabet=protein)", "protein.fa"),
    "mismatch-dna": ("mismatch(k=4, m=1, alphabet=dna, reverse_complement=true)", "dna.fa"),
    "mismatch-protein": ("normalized(mismatch(k=3, m=1, alphabet=protein))", "protein.fa"),
    "gapped-text": ("gapped(length=4, k=3)", "text.csv"),
    "gapped-dna": ("normalized(gapped(alphabet=dna))", "dna.fa"),
    "gapped-filter": (
        "normalized(gapped(length=6, k=4, max_mismatches=3, weights=filter, alphabet=dna))",
        "dna.fa",
    ),
    "subsequence-text": ("normalized(subsequence(k=3, decay=0.7))", "text.csv"),
    "subsequence-protein": ("normalized(subsequence(alphabet=protein))", "protein.fa"),
    "weighted-degree": ("weighted_degree(degree=3, alphabet=dna)", "dna.fa"),
}


def pickled_estimators():
    """Every estimator, every class of kernel, and each kind of function."""
    k = kernels
    numbers = 2 * (k.Linear() + 1) ** 2 * k.RBF().on(0, 1) + k.Polynomial(2).normalized().exp()
    numbers += k.Laplacian() + k.Matern() + k.ChiSquared() + k.Intersection() + k.Sigmoid(0.01)
    numbers += k.parse("rbf(sigma=2)")
    strings = k.Spectrum() + k.Mismatch(alphabet="dna") + k.GappedKmer(5, 3) + k.Subsequence(2)
    scales = k.RationalQuadratic(0.5) + k.Periodic(3).on(0)
    metrics = k.RBF(length_scale=[1, 2, 4]) + k.Linear().projected([[1], [0], [2]])
    own = k.Custom(np.inner) + k.FromFeatures(np.square)
    svc = mercer.SVC(probability=True, break_ties=True)
    gp = mercer.GaussianProcessRegressor
    learned = gp(own, optimizer=None).fit(np.eye(3), [0, 1, 2]).kernel_
    # The usual scorer is a private class of scikit-learn, which that need not keep.
    search = mercer.GridSearchCV(mercer.SVC(), {"C": [0.1, 3]}, scoring=ClassifierMixin.score, cv=3)
    recipes = {
        "svc": (svc, "frame.csv", THREE),
        "svc-kernels": (mercer.SVC(kernel=numbers), "array.txt", TWO),
        "svc-periodic-quadratic": (mercer.SVC(kernel=scales), "array.txt", TWO),
        "svc-strings": (mercer.SVC(kernel=strings + k.WeightedDegree()), "dna.fa", TWO),
        "svc-fingerprints": (mercer.SVC(kernel=k.Tanimoto() + k.MinMax()), "array.txt", TWO),
        "svc-alignment": (mercer.SVC(kernel=k.GlobalAlignment()), "series.ts", TWO),
        "svc-objects": (mercer.SVC(kernel=k.Custom(operator.eq, True) + 1), "sets.json", TWO),
        "svc-molecule": (mercer.SVC(kernel=k.Molecule()), "smiles.csv", TWO),
        "svc-graphs": (
            mercer.SVC(kernel=k.WeisfeilerLehman() + k.ShortestPath()),
            "graphs.zip",
            TWO,
        ),
        "nu-svc": (mercer.NuSVC(decision_function_shape="ovo"), "sparse.libsvm", GROUP),
        "svr-custom": (mercer.SVR(kernel=own), "array.txt", VALUES),
        "nu-svr-function": (mercer.NuSVR(kernel=np.inner), "array.txt", VALUES),
        "one-class": (mercer.OneClassSVM(), "array.txt", None),
        "ridge": (mercer.KernelRidge(kernel="rbf"), "array.txt", VALUES[:, None]),
        "ridge-classes": (mercer.KernelRidgeClassifier(), "array.txt", TWO),
        "gp": (gp(1 * Matern() + WhiteKernel()), "array.txt", VALUES),
        "gp-foreign": (gp(Matern(nu=2) + WhiteKernel()), "array.txt", VALUES),
        "gp-functions": (gp(learned), "array.txt", VALUES),
        "gp-classes": (mercer.GaussianProcessClassifier(), "array.txt", THREE),
        "perceptron": (mercer.KernelPerceptron(), "array.txt", TWO),
        "linear-svc": (mercer.LinearSVC(), "array.txt", THREE),
        "linear-svr": (mercer.LinearSVR(), "array.txt", VALUES),
        "pca": (mercer.KernelPCA(2, fit_inverse_transform=True), "array.txt", None),
        "nystroem": (mercer.Nystroem(np.inner, n_components=3), "array.txt", None),
        "svc-metrics": (mercer.SVC(kernel=metrics), "array.txt", TWO),
        "auto": (mercer.AutoClassifier(), "frame.csv", TWO),
        "auto-values": (mercer.AutoRegressor(), "mixed.csv", VALUES),
        "auto-threshold": (mercer.AutoClassifier(threshold=0.99), "frame.csv", TWO),
        "svr-intervals": (mercer.SVR(), "array.txt", VALUES),
        "svc-threshold": (mercer.SVC(), "array.txt", TWO),
        "search": (search, "array.txt", THREE),
        "dask-svc": (mercer.dask.SVC(landmarks=6), "array.txt", THREE),
        "dask-svr": (mercer.dask.SVR(landmarks=6), "array.txt", VALUES),
        "dask-ridge": (mercer.dask.KernelRidge(landmarks=6), "array.txt", VALUES),
        "prepare": (mercer.Prepare(), "table.csv", None),
        "prepare-quantile": (mercer.Prepare(scale="quantile"), "moments.csv", None),
    }
    return {f"{name}.pickle": recipe for name, recipe in recipes.items()}


# The rows of each, and its command. {data} is the training rows of the same kind.
TABLE = "train {data} --missing=-999 --weights weight"
COMMANDS = {
    "table-classes": ("table.csv", f"{TABLE} --target kind --drop note,price --probabilities"),
    "table-text": ("table.csv", f"{TABLE} --target kind --type note=text --scale range"),
    "table-target": ("table.csv", f"{TABLE} --target price --drop note --learner svr"),
    "table-targets": (
        "table.csv",
        f"{TABLE} --target price --target id --drop note --learner ridge",
    ),
    "table-gp": ("table.csv", f"{TABLE} --target price --drop note --learner gp"),
    "table-linear": ("table.csv", f"{TABLE} --target price --drop note --learner linear-svr"),
    "table-outliers": ("table.csv", f"{TABLE} --drop note --learner one-class --probabilities"),
    "table-components": ("table.csv", f"{TABLE} --target kind --learner pca --components 3"),
    "table-log": ("table.csv", f"{TABLE} --target price --drop note --learner svr --scale log"),
    "table-quantile": ("table.csv", f"{TABLE} --target kind --drop note --scale quantile"),
    "table-auto": ("table.csv", "auto {data} --missing=-999 --weights weight --target price"),
    "table-threshold": ("array.txt", "train {data} --learner ridge --threshold 0.9"),
    "table-intervals": ("plots.csv", "train {data} --groups farm --intervals"),
    "table-headerless": ("array.txt", "train {data} --positive no"),
    "table-unused": ("table.csv", f"{TABLE} --target kind --not-missing NA --kernel on(rbf(),a,b)"),
    "table-declared": ("waits.parquet", "train {data} --target kind"),
    "table-molecules": ("smiles.csv", "train {data} --learner one-class"),
    "graphs": ("graphs.zip", "train {data}"),
    "series": ("series.ts", "train {data}"),
    "fasta": ("dna.fa", "train yes={data}.yes.fa no={data}.no.fa"),
    "libsvm-scaled": ("sparse.libsvm", "train {data} --scale range"),
    "libsvm-log": ("sparse.libsvm", "train {data} --scale log"),
    "libsvm-quantile": ("sparse.libsvm", "train {data} --scale quantile"),
    "svm-train-classes": ("sparse.libsvm", "svm-train -q -b 1 {data}"),
    "svm-train-values": ("sparse.libsvm", "svm-train -q -s 3 -b 1 {data}"),
}


def write_rows(rows, path):
    if path.suffix == ".libsvm":
        dump_svmlight_file(rows, GROUP[: rows.shape[0]], str(path), zero_based=False)
    elif path.suffix == ".fa":
        path.write_text("".join(f">s{at}\n{row}\n" for at, row in enumerate(rows)), "utf-8")
    elif path.suffix == ".ts":
        lines = (":".join(",".join(map(str, channel)) for channel in row.T) for row in rows)
        labelled = (f"{line}:{label}\n" for line, label in zip(lines, TWO, strict=False))
        path.write_text("@classLabel true no yes\n@data\n" + "".join(labelled), "utf-8")
    elif path.suffix == ".json":
        path.write_text(json.dumps([sorted(row) for row in rows]) + "\n", "utf-8")
    elif path.suffix == ".zip":
        write_graphs(rows, path)
    elif path.suffix == ".txt":
        np.savetxt(path, rows, "%s")
    elif path.suffix == ".parquet":
        rows.to_parquet(path, index=False)
    else:
        rows.to_csv(path, index=False)


def write_graphs(graphs, path):
    matrices, labels = zip(*graphs, strict=True)
    parts = {
        "A": np.argwhere(sparse.block_diag(matrices).toarray()) + 1,
        "graph_indicator": np.repeat(np.arange(len(graphs)), list(map(len, labels))) + 1,
        "node_labels": np.concatenate(labels),
        "graph_labels": GROUP[: len(graphs)],
    }
    with zipfile.ZipFile(path, "w") as archive:
        for name, numbers in parts.items():
            with archive.open(f"SET_{name}.txt", "w") as file:
                np.savetxt(file, numbers, "%d", ", ")


def train_in_python(name, model, X, y):
    if name in CALIBRATED:
        return mercer.calibrate(model, X, y, **CALIBRATED[name])
    if name.startswith("dask-"):
        X, y = dask.array.from_array(X), dask.array.from_array(y)
    with warnings.catch_warnings():
        # Some fits stop early on purpose.
        warnings.simplefilter("ignore", ConvergenceWarning)
        return model.fit(X, y)


def train_by_command(command, rows, data, model):
    """Writes the training `rows` to `data`, and runs the command on them."""
    if data.suffix == ".fa":
        for label in ("yes", "no"):
            write_rows(np.array(rows)[TWO[:TRAINED] == label], Path(f"{data}.{label}.fa"))
    else:
        write_rows(np.c_[rows.astype(str), TWO[:TRAINED]] if data.suffix == ".txt" else rows, data)
    words = [word.format(data=data) for word in command.split()]
    run_commands([[*words, model] if words[0] == "svm-train" else [*words, "-o", model]])
    if words[0] == "svm-train":
        mercer.save(mercer.load(model), model)


def rounded(value):
    if isinstance(value, dict):
        return {key: rounded(each) for key, each in value.items()}
    if isinstance(value, list):
        return [rounded(each) for each in value]
    return float(f"{value:.9g}") if isinstance(value, float) else value


def changed(model):
    """The parameters that are not at their defaults, except those that have no lasting `repr`."""
    return [
        name
        for name, usual in inspect.signature(type(model)).parameters.items()
        if name not in ("kernel", "estimator", "scoring") and getattr(model, name) != usual.default
    ]


def add(folder, draft, rows, fitted):
    """Copies the model `draft` into `folder`, and records what it says. `fitted` is its origin."""
    opened = open_model(draft)
    said = predictions(opened, rows)
    assert fitted is None or said == predictions(fitted, rows), draft.name
    record = {"model": draft.name, "rows": rows.name, "is": description(opened, changed(opened))}
    record["python"] = said
    if draft.suffix == ".mercer":
        (record["command"],) = command_predictions([(draft, rows)])
    with (folder / draft.name).open("xb") as file:
        file.write(draft.read_bytes())
    with (folder / INDEX).open("a", encoding="utf-8") as index:
        print(json.dumps(rounded(record), separators=(",", ":")), file=index)
    print("added", draft.name)


def main(scratch):
    folder, data = MODELS / mercer.__version__.rpartition(".")[0], tables()
    saved = {path.name for path in MODELS.glob("*/*")}

    def rows_file(name):
        folder.mkdir(parents=True, exist_ok=True)
        if not (folder / name).exists():
            write_rows(data[name][-KEPT:], folder / name)
        return folder / name

    for name, (blank, rows, y) in estimators().items():
        if name not in saved:
            model = train_in_python(
                name, blank, data[rows][:TRAINED], y if y is None else y[:TRAINED]
            )
            if name.endswith(".pickle"):
                (scratch / name).write_bytes(pickle.dumps(model, protocol=5))
            else:
                mercer.save(model, scratch / name)
            add(folder, scratch / name, rows_file(rows), model)
    for stem, (rows, command) in COMMANDS.items():
        if (name := f"{stem}.mercer") not in saved:
            train_by_command(command, data[rows][:-KEPT], scratch / rows, scratch / name)
            add(folder, scratch / name, rows_file(rows), None)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(temporary))
