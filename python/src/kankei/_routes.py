"""What the parts of `Corpus` share: the routes under one corpus."""

import datetime
from typing import TypeAlias

from ._transport import Json, Transport, route

Date: TypeAlias = str | int | datetime.date


class Routes:
    def __init__(self, name: str, http: Transport, progress: bool) -> None:
        self.name = name
        self._http = http
        self._progress = progress

    def _route(self, /, *segments: str, **query: object) -> str:
        return route("corpora", self.name, *segments, **query)

    def _call(self, method: str, /, *segments: str, json: object = None, **query: object) -> Json:
        return self._http.call(method, self._route(*segments, **query), json)

    def _list(self, key: str, limit: int | None, **query: object) -> list[Json]:
        """The items of a route that is named after them."""
        return list(self._http.pages(key, limit, "corpora", self.name, key, **query)[key])
