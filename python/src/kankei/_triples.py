"""DataFrames and iterables of triples as JSON lines, one line for each row.

Values are converted a column at a time, since most columns need no conversion at all.
"""

import functools
import itertools
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, Protocol, TypeAlias

from ._values import MIDNIGHT, plain, to_json

FIELDS = ("subject", "relation", "object", "date", "count", "doc_id", "evidence")
REQUIRED = FIELDS[:3]
GROUP_ROWS = 1000


class DataFrame(Protocol):
    """A table of pandas or Polars."""

    @property
    def columns(self) -> Any: ...  # noqa: ANN401


Triples: TypeAlias = DataFrame | Iterable[object]
Columns: TypeAlias = dict[str, Sequence[object]]


def encode(triples: Triples) -> Iterator[list[bytes]]:
    """Groups of lines. A malformed row is sent too: the server judges it, and can skip it."""
    if isinstance(triples, str | bytes | os.PathLike | Mapping):
        raise TypeError("give a DataFrame or a list of triples; a file goes to ingest()")
    groups = _frame_columns(triples) if hasattr(triples, "columns") else _row_columns(triples)
    return map(_lines, groups)


def _lines(columns: Columns) -> list[bytes]:
    for field, values in list(columns.items()):
        if not set(map(type, values)) <= {str, int, type(None)}:
            values = columns[field] = list(map(plain, values))
        if field not in REQUIRED and values.count(None) == len(values):
            del columns[field]
    rows = map(zip, itertools.repeat(list(columns)), zip(*columns.values(), strict=True))
    # Without missing values, the same triples make the same batch in whatever form they come.
    if any(None in values for values in columns.values()):
        return [to_json({key: value for key, value in row if value is not None}) for row in rows]
    return list(map(to_json, map(dict, rows)))


def _frame_columns(frame: Any) -> Iterator[Columns]:  # noqa: ANN401
    names = dict(zip(FIELDS, _names(tuple(frame.columns)), strict=True))
    if missing := " or ".join(field for field in REQUIRED if names[field] is None):
        raise ValueError(f"the DataFrame has no {missing}: rename one of {list(frame.columns)}")
    if twice := [name for name in names.values() if list(frame.columns).count(name) > 1]:
        raise ValueError(f"the DataFrame has more than one column {twice[0]!r}")
    # Slicing a pandas frame goes by label for some indexes.
    by_position = getattr(frame, "iloc", frame)
    for start in range(0, len(frame), GROUP_ROWS):
        part = by_position[start : start + GROUP_ROWS]
        yield {key: _values(key, part[name]) for key, name in names.items() if name is not None}


def _values(field: str, column: Any) -> list[object]:  # noqa: ANN401
    if field != "date" or not str(column.dtype).startswith("datetime64"):
        return list(column.to_list())
    # NumPy spells a column of times many times faster than Timestamps can be made.
    times = column.dt.tz_localize(None).to_numpy().astype("datetime64[s]").astype(str).tolist()
    return [None if time == "NaT" else time.removesuffix(MIDNIGHT) for time in times]


def _row_columns(triples: Iterable[object]) -> Iterator[Columns]:
    rows = map(_in_order, triples)
    while group := list(itertools.islice(rows, GROUP_ROWS)):
        yield dict(zip(FIELDS, itertools.zip_longest(*group), strict=False))


def _in_order(row: Any) -> Sequence[object]:  # noqa: ANN401
    """A row's values in the order of `FIELDS`: at least a subject, so that it has a line."""
    if type(row) is tuple and row:
        return row
    if hasattr(row, "keys"):
        return tuple(map(row.get, _names(tuple(row.keys()))))
    if hasattr(row, "_asdict") and all(_names(row._fields)[: len(REQUIRED)]):
        return _in_order(row._asdict())
    if hasattr(row, "subject") and not isinstance(row, tuple):
        return [getattr(row, field, None) for field in FIELDS]
    ordered = isinstance(row, Iterable) and not isinstance(row, str | bytes | set | frozenset)
    return (tuple(row) if ordered else ()) or (None,)


@functools.lru_cache(maxsize=256)
def _names(keys: tuple[object, ...]) -> tuple[object, ...]:
    """The key of each field, or None. As in the server, case and padding do not matter."""
    known = {str(key).strip().lower().replace(" ", "_").replace("-", "_"): key for key in keys}
    return tuple(map(known.get, FIELDS))
