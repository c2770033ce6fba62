"""Runs spaCy or GiNZA over documents."""

import itertools
import multiprocessing
from collections.abc import Iterable, Iterator
from typing import Any, TypeAlias

from .documents import Document
from .files import InputError
from .paragraphs import is_japanese, paragraphs

Language: TypeAlias = Any
Parse: TypeAlias = dict[str, Any]

ENGLISH, JAPANESE = "en_core_web_sm", "ja_ginza"
PARAGRAPHS_AT_ONCE = 64
# A longer document goes as several, to stay far below the server's limit for a line.
SECTION_TOKENS = 50_000


def model_for(document: Document) -> str:
    return JAPANESE if is_japanese(document.text) else ENGLISH


def load(model: str) -> Language:
    ginza = model.startswith(JAPANESE)
    try:
        import spacy
    except ModuleNotFoundError:
        package = model if ginza else "spacy"
        raise InputError(f"spaCy is missing: run pip install {package}") from None
    try:
        nlp = spacy.load(model)
    except OSError:
        remedy = f"pip install {model}" if ginza else f"python -m spacy download {model}"
        raise InputError(f"the model {model} is missing: run {remedy}, or give --model") from None
    if not any("token.dep" in nlp.get_pipe_meta(name).assigns for name in nlp.pipe_names):
        raise InputError(f"the model {model} has no dependency parser: give another --model")
    return nlp


def parse(
    nlp: Language, documents: Iterable[Document], processes: int
) -> Iterator[tuple[Document, Iterator[Parse]]]:
    """Each document with its sections in spaCy's JSON, which must be read before the next."""
    cut = ((document, list(paragraphs(document.text))) for document in documents)
    ahead, behind = itertools.tee(cut)
    texts = itertools.chain.from_iterable(pieces for _, pieces in ahead)
    docs = nlp.pipe(texts, batch_size=PARAGRAPHS_AT_ONCE, n_process=processes)
    try:
        for document, pieces in behind:
            yield document, _sections(doc.to_json() for doc in itertools.islice(docs, len(pieces)))
    finally:
        # If the run stops early, spaCy waits forever for workers whose output nobody reads.
        for worker in multiprocessing.active_children():
            worker.terminate()


def _sections(parses: Iterator[Parse]) -> Iterator[Parse]:
    """Joins paragraphs again, since pronouns and short names are resolved within a document."""
    for section in parses:
        texts, length = [section["text"]], len(section["text"])
        for paragraph in parses:
            for token in paragraph["tokens"]:
                token["head"] += len(section["tokens"])
            for key in ("tokens", "sents", "ents"):
                for span in paragraph.get(key, ()):
                    span["start"] += length + 1
                    span["end"] += length + 1
                    section.setdefault(key, []).append(span)
            texts.append(paragraph["text"])
            length += 1 + len(paragraph["text"])
            if len(section["tokens"]) >= SECTION_TOKENS:
                break
        yield section | {"text": "\n".join(texts)}
