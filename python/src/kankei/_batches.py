"""The methods of `Corpus` that send, list and withdraw input."""

from typing import TypedDict, Unpack, cast

from . import _docs, _triples
from ._routes import Date, Routes
from ._transport import Json
from ._uploads import Body, File, file_body, format_of, lines_body, name_of
from ._values import plain
from .errors import KankeiError
from .types import Batch, DateOrder, Extraction, Format, OnError, Receipt


class Reading(TypedDict, total=False):
    """How the server reads a body."""

    date: Date | None
    """The date of whatever has none of its own."""
    date_order: DateOrder | None
    """Settles dates such as 03/04/2010."""
    on_error: OnError | None
    """`skip` keeps the good rows of a body that has bad ones."""


class Storing(Reading, total=False):
    """How a body is read and stored."""

    id: str | None
    """The batch's id. By default it is a hash of the content, so nothing is counted twice."""
    name: str | None
    """A note for people."""
    wait: bool
    """Whether to return only once the batch is counted, as by default, or once it is stored."""


class Batches(Routes):
    def ingest(
        self,
        file: File,
        *,
        format: Format | None = None,
        charset: str | None = None,
        **options: Unpack[Storing],
    ) -> Receipt:
        """Stores a path or a binary file as one batch: plain, gzip or zstd."""
        name = name_of(file)
        format = format or format_of(name)
        with file_body(file) as body:
            if not options.get("id"):
                options["id"] = id = f"f_{body.digest()}"
                # Only the server can tell whether the file was read in the same way before.
                as_it_is = not (charset or options.get("date") or options.get("date_order"))
                if as_it_is and (receipt := self._earlier_receipt(id, format)):
                    return receipt
            options["name"] = options.get("name") or name or None
            return self._store(body, options, format=format, charset=charset)

    def ingest_triples(self, triples: _triples.Triples, **options: Unpack[Storing]) -> Receipt:
        """Stores a DataFrame, or rows that are tuples, mappings or objects, as one batch.

        The fields are subject, relation and object, and optionally date, count, doc_id and
        evidence. A plain tuple has them in this order.
        """
        with lines_body(_triples.encode(triples), "triples", self._progress) as body:
            return self._store(body, options, format="jsonl")

    def ingest_docs(self, docs: _docs.Docs, **options: Unpack[Storing]) -> Receipt:
        """Stores spaCy or GiNZA documents as one batch.

        An item is a Doc or its `to_json()`, alone or in a pair with a date or with a mapping that
        has `id` and `date`, as `nlp.pipe(..., as_tuples=True)` gives them.
        """
        with lines_body(_docs.encode(docs), "documents", self._progress) as body:
            return self._store(body, options, format="spacy")

    def extract(
        self,
        file: File,
        *,
        format: Format | None = None,
        charset: str | None = None,
        **options: Unpack[Reading],
    ) -> Extraction:
        """The mentions in a small file. Nothing is stored, and the corpus need not exist."""
        format = format or format_of(name_of(file))
        with file_body(file) as body:
            found = self._post("extract", body, format=format, charset=charset, **options)
        return cast(Extraction, found)

    def extract_docs(self, docs: _docs.Docs, **options: Unpack[Reading]) -> Extraction:
        """The mentions in a few documents. Nothing is stored, and the corpus need not exist."""
        with lines_body(_docs.encode(docs), "documents", self._progress) as body:
            return cast(Extraction, self._post("extract", body, format="spacy", **options))

    def batches(self, *, limit: int | None = None) -> list[Batch]:
        return self._list("batches", limit)

    def batch(self, id: str) -> Batch:
        return cast(Batch, self._call("GET", "batches", id))

    def withdraw(self, id: str) -> Batch:
        """Deletes a batch's text at once, and its counts with the next compaction."""
        return cast(Batch, self._call("DELETE", "batches", id))

    def _earlier_receipt(self, id: str, format: Format) -> Receipt | None:
        """What sending a file again would give, if its batch is enough to tell."""
        try:
            batch = self.batch(id)
        except KankeiError as error:
            if error.status != 404:
                raise
            return None
        if (batch["state"], batch["format"], batch["skipped"]) != ("counted", format, 0):
            return None
        seq, accepted = batch["seq"], batch["accepted"]
        return Receipt(id=id, seq=seq, accepted=accepted, skipped=0, skips=[], duplicate=True)

    def _store(self, body: Body, options: Storing, **reading: object) -> Receipt:
        # The same rows under another date are new evidence, and not a retry.
        batch = options.get("id") or "r_" + body.digest(salt=str(plain(options.get("date"))))
        query = {"wait": True, **reading, **options, "id": batch}
        return cast(Receipt, self._post("batches", body, **query))

    def _post(self, resource: str, body: Body, /, **query: object) -> Json:
        return body.send(self._http, "POST", self._route(resource, **query), self._progress)
