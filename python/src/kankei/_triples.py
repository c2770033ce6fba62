"""DataFrames and iterables of triples as JSON lines, one line for each row."""

import functools
import itertools
import os
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, Protocol, TypeAlias

from ._values import json_line, plain

FIELDS = ("subject", "relation", "object", "date", "count", "doc_id", "evidence")
REQUIRED = FIELDS[:3]
GROUP_ROWS = 10_000


class DataFrame(Protocol):
    """A table of pandas or Polars."""

    @property
    def columns(self) -> Any: ...  # noqa: ANN401


Triples: TypeAlias = DataFrame | Iterable[object]


def encode(triples: Triples) -> Iterator[list[bytes]]:
    if isinstance(triples, str | bytes | os.PathLike | Mapping):
        raise TypeError("give a DataFrame or a list of triples; a file goes to ingest()")
    rows = _frame_rows(triples) if hasattr(triples, "columns") else iter(triples)
    while lines := [json_line(_record(row)) for row in itertools.islice(rows, GROUP_ROWS)]:
        yield lines


def _frame_rows(frame: Any) -> Iterator[object]:
    names = list(frame.columns)
    for row in frame.itertuples(index=False, name=None):
        yield dict(zip(names, row))


@functools.lru_cache(maxsize=1024)
def _field(name: object) -> str | None:
    """The field that a column or a key names, by the server's rule."""
    field = str(name).strip().lower().replace(" ", "_").replace("-", "_")
    return field if field in FIELDS else None


def _record(row: Any) -> object:
    if isinstance(row, Mapping):
        pairs = ((_field(key), value) for key, value in row.items())
    else:
        pairs = zip(FIELDS, row)
    return {f: v for f, value in pairs if f and (v := plain(value)) is not None}
