"""The server as a whole."""

import os
from typing import Self

from . import _downloads
from ._progress import is_watched
from ._transport import Json, Transport, route
from ._uploads import File
from .corpus import Corpus
from .errors import KankeiError
from .types import Status

DEFAULT_URL = "http://127.0.0.1:7440"


class Client:
    """A kankei server. Threads may share a client; each process needs its own.

    `url` and `api_key` default to KANKEI_URL and KANKEI_API_KEY. `timeout` is the seconds of
    silence after which an attempt fails; by default an answer may take any time. A request is
    repeated up to `retries` times. `progress` shows bars, by default in a terminal or a notebook.
    """

    def __init__(
        self,
        url: str | None = None,
        api_key: str | None = None,
        *,
        timeout: float | None = None,
        retries: int = 5,
        progress: bool | None = None,
    ) -> None:
        url = url or os.environ.get("KANKEI_URL") or DEFAULT_URL
        self._http = Transport(url, api_key or os.environ.get("KANKEI_API_KEY"), timeout, retries)
        self._progress = is_watched() if progress is None else progress

    @property
    def url(self) -> str:
        return self._http.url

    def corpus(self, name: str) -> Corpus:
        """A handle, which sends nothing yet. The first upload creates the corpus."""
        return Corpus(name, self._http, self._progress)

    def corpora(self, *, limit: int | None = None) -> list[Status]:
        return list(self._http.pages("corpora", limit, "corpora")["corpora"])

    def backup(self, destination: File) -> int:
        """Saves the whole store as a tar archive, and tells its size in bytes."""
        return _downloads.save(self._http.stream(route("backup")), destination, self._progress)

    def is_ready(self) -> bool:
        """Whether the server takes work, if need be after the retries."""
        try:
            self._http.send("GET", "/readyz")
        except KankeiError:
            return False
        return True

    def metrics(self) -> str:
        """Prometheus's text."""
        return self._http.send("GET", "/metrics").data.decode()

    def specification(self) -> Json:
        """The server's OpenAPI document."""
        return self._http.call("GET", "/openapi.json")

    def close(self) -> None:
        self._http.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"Client({self.url!r})"
