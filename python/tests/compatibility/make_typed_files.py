"""Wrote `typed_files/`: files that release 0.1.0 misread, its models of them, and their scores.

It shows what the fixtures hold. It has to run under that release, and never again over them.
"""

import datetime as dt
import json
import subprocess
import uuid
from decimal import Decimal
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

FOLDER = Path(__file__).with_name("typed_files")
ROWS = range(12)
X = np.random.default_rng(0).normal(size=len(ROWS)).round(2)
Y = ["up" if x > 0 else "down" for x in X]
WAITS = [60 * (row * 7 % 12) + row for row in ROWS]

# Each model, its file and the flags of `mercer train`.
MODELS = {
    "times": ("times.parquet", ""),
    "waits": ("times.parquet", "--target wait --learner svr"),
    "strings": ("strings.parquet", "--type note=text"),
    "exact": ("exact.parquet", "--type big=category --type uuid=category"),
    "index-as-target": ("frame.parquet", ""),
    "index-as-column": ("frame.parquet", "--target y"),
    "arff": ("patterns.arff", ""),
    "workbook": ("cells.xlsx", ""),
}


def cycle(*values):
    return [values[row % len(values)] for row in ROWS]


def write_parquet():
    clock = [dt.time(9, wait // 60, wait % 60) for wait in WAITS]
    tables = {
        "times": {
            "wait": pa.array([1000 * wait for wait in WAITS], pa.duration("ms")),
            "clock": pa.array(clock[::-1], pa.time32("ms")),
        },
        "strings": {
            "zip": cycle("10001", "60601", "02139"),
            "price": cycle("$1,200.50", "$3.25", "NA", " $40.00", "$7.00"),
            "day": cycle("13/02/2024", "01/03/2024", "05/01/2024"),
            "region": cycle("EU", "NA", " AS", "AS"),
            "note": cycle(" so good ", "null", "so bad", "cafe\u0301 was good", "N/A"),
        },
        "exact": {
            "big": cycle(2**60 + 1, 2**60 + 2, 2**61),
            "uuid": pa.array(
                cycle(*(uuid.UUID(int=n << 120 | 7).bytes for n in (1, 200))), pa.uuid()
            ),
            "cost": pa.array(cycle(*map(Decimal, ("1.1", "-2.7", "0.3"))), pa.decimal128(38, 25)),
        },
    }
    for name, columns in tables.items():
        pq.write_table(pa.table({**columns, "x": X, "y": Y}), FOLDER / f"{name}.parquet")
    frame = {
        "month": pd.period_range("2023-11", periods=len(ROWS), freq="M"),
        "seen": pd.date_range("2024-03-30", periods=len(ROWS), freq="7h", tz="Europe/Paris"),
        "wait": np.array(WAITS, "m8[s]").astype("m8[ns]"),
        "floor": pd.Categorical(cycle(1, 2, 10)),
        "x": X,
        "y": Y,
    }
    ward = pd.Index(cycle(3, 5, 5, 8), name="ward")
    pd.DataFrame(frame).set_index(ward).to_parquet(FOLDER / "frame.parquet")


def write_arff():
    lines = [
        "@relation patterns",
        '@attribute short date "yy-MM-dd"',
        '@attribute compact date "yyyyMMdd"',
        '@attribute loose date "yyyy-MM-dd HH:mm"',
        "@attribute region {EU,NA,AS}",
        "@attribute y {up,down}",
        "@data",
    ]
    for row, region, y in zip(ROWS, cycle("EU", "NA", "AS", "?"), Y, strict=True):
        day = dt.date(2021, 3, 5) + dt.timedelta(days=47 * row)
        lines.append(f"{day:%y-%m-%d},{day:%Y%m%d},'{day:%d %b %Y}',{region},{y}")
    (FOLDER / "patterns.arff").write_text("\n".join(lines) + "\n")


def write_workbook():
    book = openpyxl.Workbook()
    book.active.append(["when", "clock", "wait", "zip", "region", "x", "y"])
    texts = zip(cycle("02139", "10001", "60601"), cycle("EU", "NA", "AS", "AS"), strict=True)
    for row, (wait, text) in enumerate(zip(WAITS, texts, strict=True)):
        when, clock = 45292 + row / 4 - 1e-10, dt.time(row, 30)
        book.active.append([when, clock, dt.timedelta(minutes=wait), *text, X[row], Y[row]])
        book.active.cell(row + 2, 1).number_format = "yyyy-mm-dd hh:mm"
    book.save(FOLDER / "cells.xlsx")


def mercer(*words):
    return subprocess.run(["mercer", *words], cwd=FOLDER, check=True, stdout=subprocess.PIPE).stdout


if __name__ == "__main__":
    FOLDER.mkdir()
    write_parquet()
    write_arff()
    write_workbook()
    with open(FOLDER / "expected.jsonl", "w") as index:
        for name, (rows, flags) in MODELS.items():
            model = f"{name}.mercer"
            mercer("train", rows, "-o", model, *flags.split())
            lines = mercer("predict", model, rows, "--scores", "--json").splitlines()
            said = {
                "model": model,
                "rows": rows,
                "predict": [json.loads(line) for line in lines],
                "evaluate": json.loads(mercer("evaluate", model, rows, "--json")),
            }
            print(json.dumps(said), file=index)
