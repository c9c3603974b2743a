"""One column of a frame, with the values that it would have if it were read from a Parquet file."""

from __future__ import annotations

import re
from collections.abc import Callable
from contextlib import suppress
from datetime import date, datetime, time, timedelta, timezone
from decimal import Decimal
from itertools import filterfalse, islice
from numbers import Real
from typing import Any, NamedTuple
from uuid import UUID

import numpy as np
from numpy.typing import NDArray

from mercer._mercer import Block
from mercer._targets import is_missing
from mercer._warnings import warn

_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d([T ]\d\d:\d\d(:\d\d(\.\d+)?)?)?")
_DECIMAL = re.compile(r"\s*[-+]?((0|[1-9]\d*)(\.\d*)?|\.\d+)([eE][-+]?\d+)?\s*")
# Fewer different numbers than this may well be the codes of categories.
_FEWEST_MEASUREMENTS = 10
LARGEST_EXACT_INTEGER = 2**53


class RawColumn(NamedTuple):
    #: Numbers with NaN for a missing value, strings with None, or structured data.
    cells: NDArray[np.float64] | list[str | None] | Block
    #: Whether the numbers are days since 1970.
    is_date: bool = False
    #: The text of each number, for a model that takes the column as categories.
    spellings: list[str] | None = None
    #: Whether training is to take the values as categories, whatever they look like.
    is_category: bool = False


def raw_column(column: NDArray[Any] | Block, in_ticks: bool) -> RawColumn:
    """Dates and periods become days since 1970 in UTC, and durations and times become seconds.

    A model from release 0.1.0 takes durations, times and periods `in_ticks`, as they are stored.
    """
    if isinstance(column, Block):
        return RawColumn(column)
    if column.dtype.kind == "c":
        raise ValueError("Complex data not supported; give its two parts a column each")
    if column.dtype.kind == "M":
        return RawColumn(_days(column), is_date=True)
    if column.dtype.kind == "m":
        return _durations(column, in_ticks)
    if column.dtype.kind in "iuf":
        numbers = column.astype(np.float64)
        is_rounded = column.dtype.kind != "f" and (abs(numbers) >= LARGEST_EXACT_INTEGER).any()
        if is_rounded and not in_ticks:
            return RawColumn(numbers, spellings=[str(cell) for cell in column.tolist()])
        return RawColumn(numbers)
    return _objects([None if is_missing(cell) else cell for cell in column.tolist()], in_ticks)


def word_among_numbers(column: RawColumn) -> str | None:
    """The one word, such as "NA", for which a reader took a column of numbers for text."""
    if column.is_category or not isinstance(column.cells, list):
        return None
    distinct = {cell for cell in column.cells if cell is not None}
    words = list(islice(filterfalse(_DECIMAL.fullmatch, distinct), 2))
    return words[0] if len(words) == 1 and len(distinct) > _FEWEST_MEASUREMENTS else None


def _objects(cells: list[Any], in_ticks: bool) -> RawColumn:
    kinds = {type(cell) for cell in cells if cell is not None}

    def all_are(kind: type | tuple[type, ...]) -> bool:
        return bool(kinds) and all(issubclass(each, kind) for each in kinds)

    def numbers(convert: Callable[[Any], float]) -> NDArray[np.float64]:
        return np.array([np.nan if cell is None else convert(cell) for cell in cells], np.float64)

    if kinds == {float}:
        return RawColumn(numbers(float))
    if all_are((Real, Decimal, np.bool_)) and np.timedelta64 not in kinds:
        # Booleans are categories, as in a file. They also serve a model that took them as 0 and 1.
        is_boolean = all_are((bool, np.bool_))
        return RawColumn(numbers(float), False, [str(cell) for cell in cells], is_boolean)
    if all_are(date):
        return RawColumn(numbers(_days_of), is_date=True)
    if all_are(timedelta):
        return _durations(np.array(cells, dtype="timedelta64[us]"), in_ticks)
    if all_are(time):
        since_midnight = np.array([cell and _since_midnight(cell) for cell in cells], "m8[us]")
        return _durations(since_midnight, in_ticks)._replace(
            spellings=None if in_ticks else [str(cell) for cell in cells]
        )
    if {kind.__name__ for kind in kinds} == {"Period"}:
        if in_ticks:
            return RawColumn(numbers(lambda period: period.ordinal))
        return RawColumn(numbers(lambda period: _days_of(period.start_time)), is_date=True)

    if all_are(bytes):
        cells = _decoded(cells)
    texts = [None if cell is None else str(cell) for cell in cells]
    if any(texts) and all(text is None or _ISO_DATE.fullmatch(text) for text in texts):
        with suppress(ValueError):
            days = _days(np.array(texts, dtype="datetime64[us]"))
            return RawColumn(days, True, None if in_ticks else [text or "" for text in texts])
    return RawColumn(texts)


def _decoded(cells: list[bytes | None]) -> list[str | None]:
    """Bytes as text. Arrow and Polars give a UUID as its 16 bytes."""

    def text(cell: bytes) -> str:
        try:
            return cell.decode()
        except UnicodeDecodeError:
            return repr(cell)[2:-1]

    filled = [cell for cell in cells if cell is not None]
    is_binary = not all(cell.decode("latin-1").isprintable() for cell in filled)
    if is_binary and all(len(cell) == 16 for cell in filled):
        return [None if cell is None else str(UUID(bytes=cell)) for cell in cells]
    return [None if cell is None else text(cell) for cell in cells]


def _days(dates: NDArray[Any]) -> NDArray[np.float64]:
    return np.asarray((dates - np.datetime64(0, "D")) / np.timedelta64(1, "D"))


def _days_of(moment: date) -> float:
    if not isinstance(moment, datetime):
        return (moment - date(1970, 1, 1)).days
    epoch = datetime(1970, 1, 1, tzinfo=None if moment.utcoffset() is None else timezone.utc)
    return (moment - epoch) / timedelta(days=1)


def _since_midnight(clock: time) -> timedelta:
    return datetime.combine(date.min, clock, tzinfo=None) - datetime.min


def _durations(durations: NDArray[Any], in_ticks: bool) -> RawColumn:
    if not in_ticks:
        return RawColumn(durations / np.timedelta64(1, "s"))
    unit, _ = np.datetime_data(durations.dtype)
    # Release 0.1.0 took nanoseconds, and refused the other units.
    if unit != "ns":
        warn(
            f"the model does not record its unit of time, so a column is taken in its own, "
            f"{unit!r}; if the training file had another, convert it or train the model again"
        )
    return RawColumn(np.where(np.isnat(durations), np.nan, durations.astype(np.int64)))
