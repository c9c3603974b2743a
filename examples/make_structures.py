"""Writes the made-up molecules, graphs and time series in examples/data."""

import math
import random
from pathlib import Path

DATA = Path(__file__).with_name("data")

# Each has two places for a group. The numbers are invented: what each piece adds to the score.
SCAFFOLDS = {
    "c1cc({})ccc1{}": 2.0,
    "c1cc({})cnc1{}": 0.8,
    "c1c({})csc1{}": 1.8,
    "C1CC({})CCC1{}": 2.8,
    "C1CC({})COC1{}": 0.9,
    "CC({})CC{}": 2.2,
}
GROUPS = {
    "C": 0.5,
    "CCC": 1.5,
    "C(C)(C)C": 1.9,
    "F": 0.1,
    "Cl": 0.7,
    "Br": 0.9,
    "C(F)(F)F": 0.9,
    "O": -0.7,
    "OC": 0.0,
    "CO": -1.0,
    "N": -1.2,
    "C#N": -0.6,
    "C(=O)O": -0.3,
    "C(=O)N": -1.5,
    "[N+](=O)[O-]": -0.3,
    "S(=O)(=O)N": -1.8,
}


def write_molecules(chance: random.Random) -> None:
    choices = [(s, a, b) for s in SCAFFOLDS for a in GROUPS for b in GROUPS if a <= b]
    lines = ["smiles,score"]
    for scaffold, first, second in chance.sample(choices, 300):
        score = SCAFFOLDS[scaffold] + GROUPS[first] + GROUPS[second] + chance.gauss(0, 0.15)
        lines.append(f"{scaffold.format(first, second)},{score:.2f}")
    (DATA / "molecules.csv").write_text("\n".join(lines) + "\n")


def write_graphs(chance: random.Random) -> None:
    """Trees with one node labelled 2 and two labelled 3. In class 1, the 2 lies between the 3s."""
    parts: dict[str, list[object]] = {
        name: [] for name in ("A", "graph_indicator", "graph_labels", "node_labels")
    }
    for graph in range(1, 121):
        first, size, kind = len(parts["node_labels"]) + 1, chance.randint(8, 14), graph % 2
        # Nodes 0, 1 and 2 are a path, so only its labels tell the classes apart.
        edges = [(0, 1), (1, 2), *((chance.randrange(node), node) for node in range(3, size))]
        labels = [*([3, 2, 3] if kind else [2, 3, 3]), *chance.choices([0, 1], k=size - 3)]
        both_ways = sorted(pair for a, b in edges for pair in ((a, b), (b, a)))
        parts["A"] += [f"{first + a}, {first + b}" for a, b in both_ways]
        parts["graph_indicator"] += [graph] * size
        parts["graph_labels"].append(kind)
        parts["node_labels"] += labels
    (DATA / "TREES").mkdir(exist_ok=True)
    for name, lines in parts.items():
        (DATA / f"TREES/TREES_{name}.txt").write_text("".join(f"{line}\n" for line in lines))


def write_series(chance: random.Random) -> None:
    """Traces with a peak and a trough, anywhere and of any width. The class is which is first."""
    lines = ["@problemName bumps", "@univariate true", "@equalLength false"]
    lines += ["@classLabel true peak trough", "@data"]
    for row in range(120):
        steps, first = chance.randint(40, 60), chance.uniform(0.1, 0.6)
        places, sign = (first, first + chance.uniform(0.15, 0.3)), (1, -1)[row % 2]
        values = [chance.gauss(0, 0.1) for _ in range(steps)]
        for place, height in zip(places, (sign, -sign), strict=True):
            width = chance.uniform(0.02, 0.06)
            for step in range(steps):
                values[step] += height * math.exp(-(((step / steps - place) / width) ** 2))
        lines.append(",".join(f"{value:.2f}" for value in values) + (":peak", ":trough")[row % 2])
    (DATA / "bumps.ts").write_text("\n".join(lines) + "\n")


if __name__ == "__main__":
    write_molecules(random.Random(0))
    write_graphs(random.Random(0))
    write_series(random.Random(0))
