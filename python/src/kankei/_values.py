"""The values of Python, NumPy and pandas as those of JSON, without importing either library."""

import datetime
import enum
import json
import math
from typing import Any

import orjson


def plain(value: Any) -> Any:  # noqa: ANN401
    """A missing value is None, a whole float an int, and a date its ISO text.

    Lists and mappings stay as they are, for the server to refuse with their place.
    """
    if value is None or type(value) in (str, int, bool):
        return value
    if type(value).__name__ in ("NAType", "NaTType"):
        return None
    if isinstance(value, enum.Enum):
        return plain(value.value)
    if isinstance(value, float):
        # pandas turns a column of years or ids into floats as soon as one is missing.
        return None if not math.isfinite(value) else _whole_or_float(value)
    if isinstance(value, datetime.date):
        return value.isoformat().removesuffix("T00:00:00")
    if isinstance(value, list | tuple | set | frozenset):
        return [plain(item) for item in value]
    if isinstance(value, dict):
        return {str(key): plain(item) for key, item in value.items()}
    if isinstance(value, bytes):
        return value.decode(errors="surrogateescape")
    if type(value).__name__ == "datetime64":
        # Its text keeps the precision of a year or a month, which `tolist` would lose.
        return None if value != value else str(value)
    if type(value).__module__ == "numpy":
        return plain(value.tolist())
    return str(value)


def _whole_or_float(number: float) -> int | float:
    return int(number) if number.is_integer() else float(number)


def json_line(record: object) -> bytes:
    try:
        return orjson.dumps(record, option=orjson.OPT_APPEND_NEWLINE)
    except TypeError:
        # Half a surrogate pair or a huge integer: the server judges the line, and can skip it.
        return json.dumps(record).encode() + b"\n"
