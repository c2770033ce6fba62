"""Finds files of text, and reads them as people save them."""

import codecs
import gzip
import io
import os
import sys
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, Any

from .._uploads import compression_of, extensions_of

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

JSON_EXTENSIONS = ("jsonl", "ndjson", "json")
# UTF-32's little-endian mark begins with UTF-16's, so it comes first.
MARKS = {
    codecs.BOM_UTF8: "utf-8-sig",
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
# What is called by these names was usually saved by Windows, with its extra characters.
SUPERSETS = {"shift_jis": "cp932", "iso8859-1": "cp1252"}


class InputError(Exception):
    """Something that the user can put right. The message has the place and the remedy."""


def charset(name: str) -> str:
    """Python's codec for an encoding's name."""
    try:
        b" ".decode(name, errors="ignore")
    except LookupError:
        raise ValueError(name) from None
    codec = codecs.lookup(name).name
    return SUPERSETS.get(codec, codec)


def find(paths: list[Path]) -> tuple[list[Path], int]:
    """The named files and those of text in the named folders, and how many others those hold."""
    found: dict[Path, Path] = {}
    others = 0
    for path in paths:
        if not path.exists():
            raise InputError(f"{path}: no such file or folder")
        if not path.is_dir() and not path.is_file():
            raise InputError(f"{path}: this is read twice, so save it as a file first")
        for file in _walk(path) if path.is_dir() else [path]:
            if file == path or (file.is_file() and _extension(file) in ("txt", *JSON_EXTENSIONS)):
                found.setdefault(file.resolve(), file)
            else:
                others += 1
    if not found:
        raise InputError(f"there is no .txt or .jsonl file in {', '.join(map(str, paths))}")
    return list(found.values()), others


def _walk(folder: Path) -> Iterator[Path]:
    def refuse(error: OSError) -> None:
        raise InputError(f"{error.filename}: {error.strerror}")

    for parent, folders, names in os.walk(folder, onerror=refuse):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        yield from (Path(parent, name) for name in sorted(names) if not name.startswith("."))


def _extension(path: Path) -> str:
    return next(iter(extensions_of(path.name)), "")


def is_json(path: Path) -> bool:
    return _extension(path) in JSON_EXTENSIONS


@contextmanager
def open_text(path: Path, encoding: str) -> Iterator[IO[str]]:
    """Decompressed and decoded, with LF for every line end. A byte-order mark has the last word."""
    try:
        with ExitStack() as stack:
            stream: Any = stack.enter_context(path.open("rb"))
            match compression_of(stream):
                case "gzip":
                    stream = gzip.GzipFile(fileobj=stream)
                case "zstd":
                    stream = zstd.ZstdFile(stream)
            start = stream.peek(4)
            encoding = next((MARKS[mark] for mark in MARKS if start.startswith(mark)), encoding)
            yield stack.enter_context(io.TextIOWrapper(stream, encoding))
    except UnicodeError:
        remedy = "give --charset, such as shift_jis or windows-1252"
        raise InputError(f"{path}: this is not {encoding} text: {remedy}") from None
    except (OSError, EOFError, zlib.error, zstd.ZstdError) as error:
        raise InputError(f"{path}: {getattr(error, 'strerror', None) or error}") from None
