"""Brings a corpus up to date with files of text. Each document is a batch of its own."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from .._progress import bar
from .._uploads import label
from ..corpus import Corpus
from ..errors import KankeiError
from . import pipeline
from .documents import Document, Reader
from .files import InputError


@dataclass
class Plan:
    """What a first reading of the files shows, before anything is parsed."""

    wanted: dict[str, dict[str, Path]] = field(default_factory=lambda: defaultdict(dict))
    """For each model, the ids of the batches to make, each with its file."""
    outdated: list[str] = field(default_factory=list)
    """Batches that came from these files, whose documents have since changed or gone."""
    known: int = 0
    empty: int = 0
    undated: int = 0


@dataclass
class Loader:
    corpus: Corpus
    reader: Reader
    on_fault: Callable[[InputError], None]
    progress: bool
    stored: Counter[str] = field(default_factory=Counter)

    def plan(self, paths: list[Path], model: str | None) -> Plan:
        plan, present, seen, whole = Plan(), self._present(), set(), set()
        with bar(self.progress, "reading", " documents") as advance:
            for path in paths:
                whole.add(_name(path))
                for document in self.reader.read(path):
                    advance(1)
                    if isinstance(document, InputError):
                        self.on_fault(document)
                        # What could not be read may be unchanged.
                        whole.discard(_name(path))
                        continue
                    if not document.text.strip():
                        plan.empty += 1
                    elif document.batch in present or document.batch in seen:
                        plan.known += 1
                    else:
                        plan.wanted[model or pipeline.model_for(document)][document.batch] = path
                        plan.undated += document.date is None
                    seen.add(document.batch)
        plan.outdated = [id for id, name in present.items() if name in whole and id not in seen]
        return plan

    def store(self, nlp: pipeline.Language, wanted: dict[str, Path], processes: int) -> None:
        left = len(wanted)
        with bar(self.progress, "parsing", " documents", left) as advance:
            for document, sections in pipeline.parse(nlp, self._documents(wanted), processes):
                left -= 1
                self._send(document, sections, _name(wanted[document.batch]), wait=not left)
                advance(1)

    def _present(self) -> dict[str, str | None]:
        """The documents in the corpus, by batch, with the files that they came from."""
        try:
            batches = self.corpus.batches()
        except KankeiError as error:
            if error.code != "unknown_corpus":
                raise
            return {}
        live = (batch for batch in batches if batch["state"] in ("stored", "counted"))
        return {batch["id"]: batch.get("name") for batch in live if batch["id"].startswith("d_")}

    def _documents(self, wanted: dict[str, Path]) -> Iterator[Document]:
        left = set(wanted)
        for path in dict.fromkeys(wanted.values()):
            for document in self.reader.read(path):
                if isinstance(document, Document) and document.batch in left:
                    left.remove(document.batch)
                    yield document

    def _send(
        self, document: Document, sections: Iterator[pipeline.Parse], name: str, wait: bool
    ) -> None:
        context = {"id": document.id, "date": document.date}
        docs = ((section, context) for section in sections)
        try:
            receipt = self.corpus.ingest_docs(
                docs, id=document.batch, name=name, wait=wait, date_order=self.reader.date_order
            )
        except KankeiError as error:
            if error.code not in ("bad_input", "too_large"):
                raise
            reason = error.detail.removeprefix(f"line {error.line}: ")
            reason = reason.replace("date_order", "--date-order")
            self.on_fault(InputError(f"{document.place}: {reason}"))
        else:
            self.stored.update(documents=1, sentences=receipt["accepted"])


def _name(path: Path) -> str:
    return label(str(path.resolve()))
