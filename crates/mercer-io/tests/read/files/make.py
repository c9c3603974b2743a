"""Writes the binary test files in this folder, with NumPy, openpyxl and pyarrow."""

import datetime
import decimal
import lzma
import zipfile
from pathlib import Path

import numpy as np
import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq

HERE = Path(__file__).parent
DAYS = [datetime.date(2024, 2, 29), datetime.date(1999, 12, 31), None]

book = openpyxl.Workbook()
book.active.title = "Cover"
book.active["A1"] = "Seeds"
sheet = book.create_sheet("Data")
sheet["B1"] = "Seed sizes"
sheet.append([])
sheet.append([None, "size", "day", "kind", "ripe"])
for size, day, kind in zip([1.25, "#DIV/0!", "3"], DAYS, ["oat", "rye", "oat"], strict=True):
    sheet.append([None, size, day, kind, kind == "oat"])
sheet.append([None, "Total", None, None, None])
book.save(HERE / "seeds.xlsx")

columns = {
    "size": pa.array([1.25, None, 3.0], pa.float32()),
    "day": DAYS,
    "kind": pa.array(["oat", "rye", "oat"]).dictionary_encode(),
    "ripe": [True, False, None],
    "count": pa.array([4_000_000_000, 0, None], pa.uint32()),
    "price": [decimal.Decimal("-1.50"), None, decimal.Decimal("300.25")],
    "seen": pa.array([datetime.datetime(2024, 2, 29, 12), None, None], pa.timestamp("ns")),
    "none": [None, None, None],
}
pq.write_table(pa.table(columns), HERE / "seeds.parquet", row_group_size=2, store_schema=False)
pq.write_table(pa.table({"x": [[1.0, 2.0]]}), HERE / "lists.parquet", store_schema=False)

matrix = np.array([[1, -2, 3], [4, 5, -6]])
np.save(HERE / "f8.npy", matrix.astype("<f8"))
np.save(HERE / "f2.npy", matrix.astype("<f2"))
np.save(HERE / "i2-big-endian.npy", matrix.astype(">i2"))
np.save(HERE / "f4-fortran.npy", np.asfortranarray(matrix.astype("<f4")))
np.save(HERE / "cube.npy", np.zeros((1, 1, 1)))
fields = [("size", "f4"), ("day", "M8[D]"), ("kind", "U4")]
np.save(HERE / "records.npy", np.array([(1.25, DAYS[0], "épi"), (np.nan, None, "rye")], fields))

(HERE / "two-members.csv.xz").write_bytes(lzma.compress(b"x,y\n1,a\n") + lzma.compress(b"2,b\n"))
with zipfile.ZipFile(HERE / "one.zip", "w", zipfile.ZIP_DEFLATED) as archive:
    archive.writestr("seeds/table.csv", "x,y\n1,a\n2,b\n")
    archive.writestr("__MACOSX/seeds/._table.csv", "\0")
with zipfile.ZipFile(HERE / "two.zip", "w") as archive:
    archive.writestr("train.csv", "x,y\n1,a\n")
    archive.writestr("test.csv", "x,y\n2,b\n")
