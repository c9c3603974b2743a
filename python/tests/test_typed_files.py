"""Parquet files and workbooks are read as they declare, by the command and for a loaded model."""

import datetime as dt
import io
import json
import struct
import uuid
import zipfile
from decimal import Decimal

import numpy as np
import onnxruntime
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from openpyxl.chart import BarChart

import mercer

ROWS = 24
X = np.random.default_rng(0).normal(size=ROWS).round(3)
Y = np.where(X > 0, "up", "down").tolist()
SECONDS = [37 * (row * 7 % ROWS) for row in range(ROWS)]


def cycle(*values):
    return [values[row % len(values)] for row in range(ROWS)]


@pytest.fixture
def run(command, tmp_path, monkeypatch):
    """Runs a command line in an empty folder."""
    monkeypatch.chdir(tmp_path)
    return lambda line, fails=False: command(*line.split(), fails=fails)


def parquet(name="t.parquet", **columns):
    pq.write_table(pa.table({"x": X, **columns, "y": columns.get("y", Y)}), name)


def workbook(**columns):
    book = openpyxl.Workbook()
    columns = {"x": X.tolist(), **columns, "y": columns.get("y", Y)}
    for row in [list(columns), *zip(*columns.values(), strict=True)]:
        book.active.append(row)
    return book


def predicted(run, file, flags=""):
    out = run(f"predict m {file} --scores {flags}")
    return pd.read_csv(io.StringIO(out), dtype=str, keep_default_na=False)


def scores(run, file):
    return predicted(run, file).score.astype(float).to_numpy()


def stored():
    """The description in the header of the model file `m`."""
    with open("m", "rb") as file:
        header = json.loads(file.read(int.from_bytes(file.read(8), "little")))
    return json.loads(header["__metadata__"]["mercer"])


def steps():
    columns = stored()["model"]["preparation"]["input"]["table"]["columns"]
    return {column["name"]: column["step"] for column in columns}


def test_lengths_of_time_are_seconds_in_every_unit_and_format(run):
    pd.DataFrame({"x": X, "t": SECONDS, "y": Y}).to_csv("t.csv", index=False)
    run("train t.csv -o m")
    wanted = scores(run, "t.csv")
    lengths = [dt.timedelta(seconds=seconds) for seconds in SECONDS]
    clock = [(dt.datetime.min + length).time() for length in lengths]
    kinds = [(lengths, pa.duration(unit)) for unit in ("s", "ms", "us", "ns")]
    kinds += [(clock, kind) for kind in (pa.time32("ms"), pa.time64("us"), pa.time64("ns"))]
    for values, kind in kinds:
        parquet(t=pa.array(values, kind))
        assert scores(run, "t.parquet").tolist() == wanted.tolist(), kind
    for values in (lengths, clock):
        workbook(t=values).save("t.xlsx")
        assert scores(run, "t.xlsx").tolist() == wanted.tolist()


@pytest.mark.parametrize("unit", ["Y", "Y-JUN", "Q", "Q-FEB", "M", "W", "W-WED", "D", "h", "15min"])
def test_a_period_is_the_date_on_which_it_starts(run, unit):
    periods = pd.period_range("1969-12-20", periods=ROWS, freq=unit)
    pd.DataFrame({"p": periods, "x": X, "y": Y}).to_parquet("t.parquet")
    run("train t.parquet -o m")
    starts = pd.to_datetime(predicted(run, "t.parquet", "--keep p").p, format="ISO8601")
    assert starts.tolist() == periods.start_time.tolist()
    assert steps()["p"]["number"]["is_date"]


def test_kept_values_are_exact(run):
    texts = {
        "signed": cycle(str(-(2**63)), "7", "9007199254740993"),
        "unsigned": cycle(str(2**64 - 1), "0"),
        "cost": cycle("-0.050", "12345678901234567890123.100"),
        "key": cycle("123e4567-e89b-12d3-a456-426614174000", str(uuid.UUID(int=1))),
        "seen": cycle("1969-12-31 23:59:59.000000001", "2024-02-29", "2024-02-29 00:00:00.250000"),
        "clock": cycle("00:00:00", "23:59:59.500000"),
        "word": cycle("007", "NA", " a "),
    }
    parquet(
        signed=list(map(int, texts["signed"])),
        unsigned=pa.array(map(int, texts["unsigned"]), pa.uint64()),
        cost=list(map(Decimal, texts["cost"])),
        key=pa.array([uuid.UUID(text).bytes for text in texts["key"]], pa.uuid()),
        seen=np.array(texts["seen"], "M8[ns]"),
        clock=list(map(dt.time.fromisoformat, texts["clock"])),
        word=texts["word"],
    )
    parquet("bare.parquet")
    run("train bare.parquet -o m")
    kept = predicted(run, "t.parquet", "--keep " + ",".join(texts))
    assert kept[list(texts)].to_dict("list") == texts

    pq.write_table(pq.read_table("t.parquet"), "old.parquet", use_deprecated_int96_timestamps=True)
    assert predicted(run, "old.parquet", "--keep seen").seen.tolist() == texts["seen"]


@pytest.mark.parametrize(
    "labels", [("1.1", "1.10"), ("1", "2"), ("EU", "NA"), ("False", "True"), (2**60, 2**60 + 1)]
)
def test_labels_keep_their_declared_type(run, labels):
    y = [labels[label == "up"] for label in Y]
    parquet(y=y)
    run("train t.parquet -o m -C 100")
    assert mercer.load("m").predict(pd.DataFrame({"x": X})).tolist() == y
    pd.DataFrame({"x": X, "y": y}).to_csv("t.csv", index=False)
    for file in ("t.parquet", "t.csv"):
        figures = json.loads(run(f"evaluate m {file} --json"))
        assert (figures["rows"], figures["accuracy"]) == (ROWS, 1)


def test_strings_and_dictionaries_are_categories_unless_the_user_says_otherwise(run):
    floors = pa.array(cycle(1, 2, 10)).dictionary_encode()
    parquet(zip=cycle("02139", "10001"), code=cycle(*"1" * 22, "2", "x"), floor=floors)
    run("train t.parquet -o m")
    assert steps()["zip"] == {"category": ["02139", "10001"]}
    assert steps()["code"] == {"category": ["1", "2", "x"]}
    assert steps()["floor"] == {"category": ["1", "10", "2"]}
    run("train t.parquet -o m --type zip=number --type floor=number --missing x")
    assert steps()["zip"]["number"]["fill"] == pytest.approx((2139 + 10001) / 2)
    assert steps()["floor"]["number"]["fill"] == pytest.approx(13 / 3)
    assert steps()["code"] == {"category": ["1", "2"]}


def test_a_stored_index_is_neither_target_nor_feature_unless_it_is_named(run):
    frame = pd.DataFrame({"x": X, "y": Y, "ward": cycle(3, 5), "bed": cycle("a", "b", "c")})
    frame = frame.set_index(["ward", "bed"])
    frame.to_parquet("t.parquet")
    run("train t.parquet -o m")
    assert steps()["y"] == {"left_out": "target"}
    assert steps()["ward"] == steps()["bed"] == {"left_out": "identifier"}
    assert predicted(run, "t.parquet", "--keep bed").bed.tolist() == cycle("a", "b", "c")

    run("train t.parquet -o m --type ward=category")
    assert steps()["ward"] == {"category": ["3", "5"]}
    assert mercer.load("m").decision_function(frame) == pytest.approx(scores(run, "t.parquet"))

    nameless = mercer.SVC().fit(X[:, None], Y)
    mercer.save(nameless, "m")
    assert scores(run, "t.parquet") == pytest.approx(nameless.decision_function(X[:, None]))


@pytest.mark.filterwarnings("error", "ignore:.*(filled with|taken as no)")
def test_a_loaded_model_takes_the_frame_that_was_saved(run):
    moments = pd.date_range("2024-03-30", periods=ROWS, freq="5h", tz="Europe/Paris")
    columns = {
        "zoned": moments,
        "day": moments.date,
        "clock": moments.time,
        "wait": np.array(SECONDS, "m8[s]"),
        "short_wait": np.array(SECONDS, "m8[ns]"),
        "quarter": pd.period_range("2020", periods=ROWS, freq="Q"),
        "cost": cycle(Decimal("1.50"), Decimal("-2.25")),
        "flag": pd.array(cycle(True, False), "boolean"),
        "floor": pd.Categorical(cycle(1, 2, 10)),
        "stamp": cycle("2024-01-01T10:00:00", "2024-01-02T10:00:00"),
        "region": cycle("NA", " EU"),
        "raw": cycle(b"a", b"b"),
        "span": pd.interval_range(0.5, periods=ROWS),
        "place": cycle({"floor": 1.5, "wing": "a"}, {"floor": 2.5, "wing": "b"}),
    }
    frame = pd.DataFrame(columns).reindex([*range(ROWS - 1), -1]).reset_index(drop=True)
    frame = frame.assign(big=pd.Categorical(cycle(2**60, 2**60 + 1)), x=X, y=Y)
    frame.to_parquet("t.parquet")
    run("train t.parquet -o m")
    assert [name for name, step in steps().items() if "left_out" in step] == ["y"]
    for again in (frame, pd.read_parquet("t.parquet")):
        assert mercer.load("m").decision_function(again) == pytest.approx(scores(run, "t.parquet"))


@pytest.mark.filterwarnings("error")
def test_a_loaded_model_takes_the_arrow_table_that_was_saved(run):
    keys = pa.array(cycle(uuid.UUID(int=1).bytes, uuid.UUID(int=2**127).bytes), pa.uuid())
    parquet(key=keys, wait=pa.array(SECONDS, pa.duration("ms")), raw=cycle(b"\xff\n", b"a"))
    run("train t.parquet -o m")
    values = mercer.load("m").decision_function(pq.read_table("t.parquet"))
    assert values == pytest.approx(scores(run, "t.parquet"))


def test_only_a_model_that_the_first_release_would_misread_requires_more(run):
    parquet(kind=cycle("a", "b"), unused=pa.array(SECONDS, pa.duration("ms")))
    run("train t.parquet -o m --drop unused")
    assert "declared_types" not in stored()["requires"]
    run("train t.parquet -o m")
    assert "declared_types" in stored()["requires"]


def test_a_page_that_fails_its_checksum_is_refused(run, tmp_path):
    table = pa.table({"x": X, "y": Y})
    pq.write_table(table, "t.parquet", compression="none", write_page_checksum=True)
    run("train t.parquet -o m")
    file = tmp_path / "t.parquet"
    file.write_bytes(file.read_bytes().replace(X[:2].tobytes(), X[1::-1].tobytes()))
    assert "checksum" in run("train t.parquet -o m", fails=True)


def test_a_workbooks_dates_round_as_a_whole(run):
    book = workbook(when=[45292 + hour / 24 - 1e-10 for hour in range(12, 12 + ROWS)])
    for cell in book.active["B"][1:]:
        cell.number_format = "yyyy-mm-dd hh:mm"
    book.create_chartsheet("Chart", 0).add_chart(BarChart())
    book.save("t.xlsx")
    run("train t.xlsx -o m")
    kept = pd.to_datetime(predicted(run, "t.xlsx", "--keep when").when, format="ISO8601")
    assert kept.tolist() == pd.date_range("2024-01-01 12:00", periods=ROWS, freq="h").tolist()
    assert "is a chart" in run("train t.xlsx --sheet Chart", fails=True)


def test_a_workbooks_text_is_text_unless_it_is_plainly_measurements(run):
    columns = {"zip": cycle("10001", "60601"), "region": cycle("EU", "NA"), "size": X.astype(str)}
    workbook(**columns).save("t.xlsx")
    run("train t.xlsx -o m")
    assert steps()["zip"] == {"category": ["10001", "60601"]}
    assert steps()["region"] == {"category": ["EU", "NA"]}
    assert steps()["size"]["number"]["fill"] == pytest.approx(X.mean())

    # Among numbers it can only be a missing value, so that is what this sheet means by it.
    workbook(**columns, mass=cycle(1.5, 2.5, "NA")).save("t.xlsx")
    run("train t.xlsx -o m")
    assert steps()["region"] == {"category": ["EU"]}


@pytest.mark.parametrize("dtype", ["float64", "float32"])
def test_onnx_keeps_the_codes_for_a_missing_value_but_not_for_dates(run, dtype):
    days = np.arange(9990, 9990 + ROWS)
    rows = {"x": X, "z": cycle(1, -99.9, 3, 9999), "day": days.astype("M8[D]"), "y": Y}
    pd.DataFrame(rows).to_csv("t.csv", index=False)
    run("train t.csv -o m --missing -99.9 --missing 9999 --missing none")
    session = onnxruntime.InferenceSession(mercer.to_onnx(mercer.load("m"), dtype=dtype))
    _, values = session.run(None, {"X": np.column_stack([X, rows["z"], days]).astype(dtype)})
    assert values.ravel() == pytest.approx(scores(run, "t.csv"), abs=1e-4)


def test_a_binary_workbook_with_a_chart_sheet(run):
    def record(kind, body=b""):
        return (
            (bytes([kind]) if kind < 128 else bytes([kind & 127 | 128, kind >> 7]))
            + bytes([len(body)])
            + body
        )

    def string(text):
        return struct.pack("<I", len(text)) + text.encode("utf-16-le")

    # The record types are those of Microsoft's specification, MS-XLSB.
    sheets = {"Chart": "chartsheets/sheet1.bin", "Data": "worksheets/sheet1.bin"}
    listed = b"".join(record(156, bytes(8) + 2 * string(name)) for name in sheets)
    links = "".join(f'<Relationship Id="{name}" Target="{part}"/>' for name, part in sheets.items())
    cells = record(148, struct.pack("<4I", 0, ROWS - 1, 0, 1)) + record(145)
    for row, x in enumerate(X):
        cells += record(0, struct.pack("<I", row) + bytes(13))
        cells += b"".join(
            record(5, struct.pack("<IId", at, 0, v)) for at, v in enumerate([x, x > 0])
        )
    with zipfile.ZipFile("t.xlsb", "w") as book:
        book.writestr("[Content_Types].xml", "<Types/>")
        book.writestr(
            "xl/workbook.bin", record(143) + listed + record(144) + record(157) + record(132)
        )
        book.writestr("xl/_rels/workbook.bin.rels", f"<Relationships>{links}</Relationships>")
        book.writestr("xl/chartsheets/sheet1.bin", record(129) + record(130))
        book.writestr("xl/worksheets/sheet1.bin", record(129) + cells + record(146) + record(130))
    run("train t.xlsb -o m")
    assert steps()["column 1"]["number"]["fill"] == pytest.approx(X.mean())
