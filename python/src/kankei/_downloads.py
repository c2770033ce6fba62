"""Streamed answers, as files and as records."""

import os
import secrets
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

import orjson

from ._progress import bar
from ._transport import Json
from ._uploads import File


def save(chunks: Iterable[bytes], destination: File, progress: bool) -> int:
    """Writes the chunks, and tells how many bytes they were."""
    size = 0
    with _opened(destination) as file, bar(progress, "downloading", "B") as advance:
        for chunk in chunks:
            file.write(chunk)
            size += len(chunk)
            advance(len(chunk))
    return size


@contextmanager
def _opened(destination: File) -> Iterator[IO[bytes]]:
    """A regular file is replaced only once the new one is whole, and keeps its permissions."""
    if not isinstance(destination, str | os.PathLike):
        yield destination
        return
    path = Path(destination).expanduser()
    if path.exists() and not path.is_file():
        with path.open("wb") as device:
            yield device
        return
    path = path.resolve()
    partial = path.with_name(f".kankei-{secrets.token_hex(4)}.part")
    try:
        with partial.open("xb") as file:
            if path.exists():
                partial.chmod(path.stat().st_mode)
            yield file
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def json_lines(chunks: Iterable[bytes]) -> Iterator[Json]:
    rest = b""
    for chunk in chunks:
        *lines, rest = (rest + chunk).split(b"\n")
        yield from map(orjson.loads, lines)
    if rest:
        yield orjson.loads(rest)
