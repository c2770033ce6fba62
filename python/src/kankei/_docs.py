"""spaCy's and GiNZA's documents as JSON lines, one line for each."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any, Protocol, TypeAlias

from ._values import plain, to_json


class Doc(Protocol):
    """A parsed `spacy.tokens.Doc`."""

    def to_json(self) -> dict[str, Any]: ...


Parsed: TypeAlias = Doc | Mapping[str, Any]
Docs: TypeAlias = Doc | Iterable[Parsed | tuple[Parsed, object]]


def encode(docs: Docs) -> Iterator[list[bytes]]:
    # A Doc is iterable too, but over its tokens.
    items: Iterable[object] = [docs] if hasattr(docs, "to_json") else docs
    for number, item in enumerate(items, 1):
        doc, context = item if isinstance(item, tuple) and len(item) == 2 else (item, None)
        yield [to_json(_record(number, doc, context))]


def _record(number: int, doc: Any, context: Any) -> dict[str, object]:  # noqa: ANN401
    if isinstance(doc, Mapping):
        parse, sources = doc, [doc, doc.get("_", {})]
    elif hasattr(doc, "to_json"):
        parse, sources = doc.to_json(), [_extensions(doc), doc.user_data]
    else:
        raise TypeError(
            f"document {number} is a {type(doc).__name__}, not a spaCy Doc: "
            "give nlp.pipe(texts), or pairs of a Doc and its date"
        )
    sources.insert(0, context if hasattr(context, "get") else {"date": context})
    record = {key: parse[key] for key in ("text", "tokens", "sents", "ents") if key in parse}
    return record | {"id": _first(sources, "id", "doc_id"), "date": _first(sources, "date")}


def _extensions(doc: Any) -> dict[str, object]:  # noqa: ANN401
    return {name: doc._.get(name) for name in ("id", "doc_id", "date") if doc.has_extension(name)}


def _first(sources: list[Mapping[str, object]], *names: str) -> object:
    values = (plain(source.get(name)) for source in sources for name in names)
    return next((value for value in values if value is not None), None)
