"""The methods of `Corpus` that only read."""

import os
from collections.abc import Iterable, Iterator
from typing import Literal, cast, overload

from . import _downloads
from ._routes import Date, Routes
from ._transport import Json
from ._uploads import File, name_of
from .types import (
    Classification,
    EntityAnswer,
    Fact,
    FactLine,
    MentionLine,
    PatternDetail,
    PatternLine,
    PatternSummary,
    Relation,
    RelationAnswer,
    Score,
    Similar,
    VectorSettings,
)

EXPORT_FORMATS = {".csv": "csv", ".ttl": "turtle"}


class Questions(Routes):
    def facts(
        self,
        x: str | None = None,
        pattern: str | None = None,
        *,
        y: str | None = None,
        at: Date | None = None,
        timeline: bool = False,
        limit: int | None = None,
    ) -> list[Fact]:
        """What holds for the entity in X or in Y, now or by the evidence up to the end of `at`."""
        return self._list("facts", limit, x=x, y=y, pattern=pattern, at=at, timeline=timeline)

    def similar(self, pattern: str, *, limit: int | None = None, collapse: bool = False) -> Similar:
        """The nearest patterns, 10 by default. `collapse` keeps one for each head word."""
        answer = self._call("GET", "similar", pattern=pattern, limit=limit, collapse=collapse)
        return cast(Similar, answer)

    def classify(self, pattern: str, *, features: bool = False) -> Classification:
        """Whether a relation is permanent and unique, both ways, and a state or an event."""
        answer = self._call("GET", "classification", pattern=pattern, features=features)
        return cast(Classification, answer)

    def scores(
        self, pairs: Iterable[tuple[str, str]], *, vectors: VectorSettings | None = None
    ) -> list[Score | None]:
        """The similarity of each pair of patterns, or None where one has no vector."""
        question = {"pairs": [list(pair) for pair in pairs], "vectors": vectors}
        return list(self._call("POST", "scores", json=question)["scores"])

    def patterns(self, q: str | None = None, *, limit: int | None = None) -> list[PatternSummary]:
        """The patterns with the words in `q`, the most frequent first."""
        return self._list("patterns", limit, q=q)

    def pattern(self, pattern: str, *, limit: int | None = None) -> PatternDetail:
        """A pattern's top pairs (20 by default), monthly counts and examples."""
        return cast(PatternDetail, self._call("GET", "patterns", pattern, limit=limit))

    def relations(self, pattern: str | None = None, *, limit: int | None = None) -> list[Relation]:
        """The groups of patterns that mean the same, or the group of one pattern."""
        return self._list("relations", limit, pattern=pattern)

    def relation(self, id: str) -> RelationAnswer:
        return cast(RelationAnswer, self._call("GET", "relations", id))

    def entity(self, name: str, *, limit: int | None = None) -> EntityAnswer:
        """An entity's type and patterns."""
        answer = self._http.pages("relations", limit, "corpora", self.name, "entities", name)
        return cast(EntityAnswer, answer)

    def export(
        self,
        what: Literal["mentions", "patterns", "facts", "vectors", "schema"],
        destination: File,
        *,
        format: Literal["jsonl", "csv", "turtle"] | None = None,
        at: Date | None = None,
        base: str | None = None,
        keys: Literal["text", "id"] | None = None,
    ) -> int:
        """Saves an export to a path or a binary file, and tells its size in bytes.

        Without `format`, a name in .csv or .ttl chooses it. `at` is for facts, `base` starts the
        IRIs in Turtle, and `keys` says what names a vector.
        """
        extension = os.path.splitext(name_of(destination))[1].lower()
        named = None if what in ("vectors", "schema") else EXPORT_FORMATS.get(extension)
        target = self._route("export", what, format=format or named, at=at, base=base, keys=keys)
        return _downloads.save(self._http.stream(target), destination, self._progress)

    @overload
    def records(self, what: Literal["mentions"]) -> Iterator[MentionLine]: ...
    @overload
    def records(self, what: Literal["patterns"]) -> Iterator[PatternLine]: ...
    @overload
    def records(self, what: Literal["facts"], *, at: Date | None = None) -> Iterator[FactLine]: ...
    def records(self, what: str, *, at: Date | None = None) -> Iterator[Json]:
        """The lines of an export, as they arrive."""
        return _downloads.json_lines(self._http.stream(self._route("export", what, at=at)))
