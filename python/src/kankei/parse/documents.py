"""The documents in a file, with their ids and dates."""

import itertools
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import IO

import xxhash

from .._uploads import label
from .._values import plain
from ..types import DateOrder
from .files import InputError, is_json, open_text

YEAR, MONTH, DAY = r"(1[5-9]\d\d|20\d\d)", r"(0?[1-9]|1[0-2])", r"(0?[1-9]|[12]\d|3[01])"
DATES_IN_NAMES = [
    re.compile(rf"(?<!\d){YEAR}[-_.年]{MONTH}[-_.月]{DAY}(?!\d)"),
    re.compile(r"(?<![^\W_])((?:19|20)\d\d)(0[1-9]|1[0-2])(0[1-9]|[12]\d|3[01])(?!\d)"),
    re.compile(rf"(?<!\d){YEAR}(?:-(?=\d\d)|年){MONTH}(?![-_.]?\d)"),
]
DATE_AS_FOLDERS = re.compile(rf"/{YEAR}(?:[-/](?=\d\d){MONTH}(?:[-/]{DAY})?)?$")
SURROGATE = re.compile("[\ud800-\udfff]")


@dataclass(frozen=True)
class Document:
    place: str
    id: object
    date: object
    text: str

    @cached_property
    def batch(self) -> str:
        """The id of its batch, which is known before parsing and does not depend on its file."""
        words = " ".join(self.text.split())
        return "d_" + xxhash.xxh3_128_hexdigest(f"{self.date!r}\n{words}".encode())


@dataclass(frozen=True)
class Reader:
    charset: str
    text_field: str
    id_field: str
    date_field: str
    date: str | None
    date_order: DateOrder | None

    def read(self, path: Path) -> Iterator[Document | InputError]:
        """Each document. A fault is given in its place, so reading can go on."""
        date = date_in_path(path) or self.date
        try:
            with open_text(path, self.charset) as file:
                if is_json(path):
                    for number, record in _records(file):
                        yield from self._from_record(path, number, record, date)
                elif "\0" in (text := file.read()):
                    remedy = "if it is UTF-16, give --charset utf-16le"
                    yield InputError(f"{path}: this is not text; {remedy}")
                else:
                    yield Document(str(path), label(str(path)), date, text)
        except InputError as error:
            yield error

    def _from_record(
        self, path: Path, number: int, record: object, date: object
    ) -> Iterator[Document | InputError]:
        place = f"{path}:{number}"
        if isinstance(record, ValueError):
            yield InputError(f"{place}: this is not JSON: {record}")
        elif not isinstance(record, dict):
            yield InputError(f"{place}: a document must be a JSON object")
        elif not isinstance(text := record.get(self.text_field, False), str | None):
            yield InputError(
                f"{place}: there is no text under {self.text_field!r}: give --text-field, "
                f"one of {', '.join(itertools.islice(record, 20))}"
            )
        else:
            id = plain(record.get(self.id_field))
            id = label(place) if id is None else id
            date = plain(record.get(self.date_field)) or date
            # Half of an emoji, as scrapers leave them, would stop the tokenizer.
            yield Document(place, id, date, SURROGATE.sub("\ufffd", text or ""))


def _records(file: IO[str]) -> Iterator[tuple[int, object]]:
    """JSON lines by their numbers, or the items of a file that is one JSON value by theirs."""
    lines = ((number, line) for number, line in enumerate(file, 1) if line.strip())
    for number, line in itertools.islice(lines, 1):
        spans_the_file = line.lstrip().startswith("[") or line.strip() == "{"
        value = _parse(line + file.read() if spans_the_file else line)
        yield from enumerate(value, 1) if isinstance(value, list) else [(number, value)]
    yield from ((number, _parse(line)) for number, line in lines)


def _parse(text: str) -> object:
    try:
        return json.loads(text, strict=False)
    except json.JSONDecodeError as error:
        line = f"line {error.lineno}, " if "\n" in text.strip() else ""
        return ValueError(f"{error.msg.removesuffix(' at')} at {line}character {error.pos + 1}")
    except (ValueError, RecursionError) as error:
        return ValueError(error)


def date_in_path(path: Path) -> str | None:
    """From a name such as 2021-03-04-merger.txt, or else from folders such as 2021/03/."""
    in_name = (date.search(path.name) for date in DATES_IN_NAMES)
    found = next(filter(None, in_name), None)
    found = found or DATE_AS_FOLDERS.search(path.resolve().parent.as_posix())
    return "-".join(f"{int(part):02}" for part in found.groups() if part) if found else None
