"""Find relation patterns that mean the same, with ordinary Python tools.

The method of Takase, Okazaki and Inui: entities, the shortest dependency path between two
of them if it holds a predicate, counts of pattern by entity pair, discounted PMI, randomized
SVD, nearest neighbours by cosine. Input is CoNLL-U with spaCy's English labels and NER=B-/I-
tags in MISC. Needs conllu, numpy, scipy, scikit-learn and zstandard.
"""

from __future__ import annotations

import argparse
import hashlib
import itertools
import json
import resource
import sys
import time
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import conllu
import numpy as np
import zstandard
from scipy import sparse
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd

MAX_PATH_WORDS = 4
SUBJECTS = {"nsubj", "nsubjpass"}
CLAUSE_LINKS = {"ccomp", "advcl", "conj", "parataxis", "csubj", "dep"}
SECONDS: dict[str, float] = defaultdict(float)


class Entity(NamedTuple):
    text: str
    type: str  # the NER type, or NOUN for a run of nouns outside any named entity
    tokens: range
    head: int


class Mention(NamedTuple):
    doc_id: str
    sentence_id: str
    date: str | None
    x: str
    y: str
    text: str
    x_type: str
    y_type: str
    path: str  # X/nsubjpass|^bear+pass/ROOT|in/prep|Y/pobj: lemma/deprel from X to Y; ^ is the top


@dataclass
class Model:
    patterns: list[str]
    neighbours: np.ndarray  # per pattern, the rows of its nearest patterns, best first
    scores: np.ndarray
    inverse: np.ndarray  # whether that neighbour matches with X and Y swapped


@contextmanager
def stage(name: str) -> Iterator[None]:
    start = time.perf_counter()
    yield
    SECONDS[name] += time.perf_counter() - start


def read(path: Path) -> Iterator[conllu.TokenList]:
    opener = zstandard.open if path.suffix == ".zst" else open
    with opener(path, "rt", encoding="utf-8") as lines:
        sentences = conllu.parse_incr(lines)
        while True:
            with stage("read"):
                sentence = next(sentences, None)
            if sentence is None:
                return
            yield sentence


def entities(words: Sequence[conllu.Token], heads: list[int]) -> list[Entity]:
    """Named-entity spans, and runs of nouns outside them."""
    spans: list[tuple[str, int, int]] = []
    for i, word in enumerate(words):
        tag = (word["misc"] or {}).get("NER", "")
        kind = tag[2:] or ("NOUN" if word["upos"] in ("NOUN", "PROPN") else "")
        if not kind:
            continue
        if spans and not tag.startswith("B-") and spans[-1][0] == kind and spans[-1][2] == i:
            spans[-1] = (kind, spans[-1][1], i + 1)
        else:
            spans.append((kind, i, i + 1))
    found = []
    for kind, start, end in spans:
        span = range(start, end)
        head = next(i for i in reversed(span) if heads[i] not in span)
        glue = ["" if "SpaceAfter" in (words[i]["misc"] or {}) else " " for i in span]
        text = "".join(
            words[i]["form"] + space for i, space in zip(span, glue, strict=True)
        ).strip()
        found.append(Entity(text, kind, span, head))
    return found


def ancestry(i: int, words: Sequence[conllu.Token], heads: list[int]) -> list[int]:
    """The token and its ancestors. A later conjunct stands in for the first ("A and B win")."""
    chain = [i]
    while heads[i] >= 0:
        coordinated = words[i]["deprel"] == "conj" and words[i]["upos"] not in ("VERB", "AUX")
        i = heads[i]
        if not coordinated:
            chain.append(i)
    return chain


def spell(i: int, words: Sequence[conllu.Token], children: list[list[int]]) -> str:
    """A path word: its lemma with any negation and particle; a passive is "be" + participle."""
    word = words[i]
    below = {words[c]["deprel"]: words[c]["lemma"].lower() for c in children[i]}
    text = word["lemma"].lower()
    if (
        word["xpos"] == "VBN"
        and word["deprel"] != "prep"
        and ("auxpass" in below or "aux" not in below)
    ):
        text = "be " + word["form"].lower()
    if "neg" in below:
        text = "not " + text
    return f"{text} {below['prt']}" if "prt" in below else text


def one_clause(
    up: list[int], top: int, down: list[int], roles: list[str], children: list[list[int]]
) -> list[int]:
    """The path if it runs from a subject into its own clause, else nothing."""
    for subject, rest in ((up, down), (down, up)):
        if subject and roles[subject[-1]] in SUBJECTS:
            while (
                rest
                and roles[rest[-1]] == "conj"
                and not SUBJECTS & {roles[c] for c in children[rest[-1]]}
            ):
                top = rest.pop()  # "X was born in A and died in Y" shares its subject
            break
        if not subject and rest and roles[rest[-1]] in ("acl", "relcl"):
            break
    else:
        return []
    return (
        []
        if any(roles[i] in CLAUSE_LINKS for i in up[1:] + down[1:])
        else [*up, top, *reversed(down)]
    )


def patterns_in(
    sentence: conllu.TokenList, every_path: bool
) -> Iterator[tuple[Entity, Entity, str, str]]:
    words = [word for word in sentence if isinstance(word["id"], int)]
    heads = [word["head"] - 1 for word in words]
    roles = [word["deprel"] for word in words]
    children: list[list[int]] = [[] for _ in words]
    for i, head in enumerate(heads):
        if head >= 0:
            children[head].append(i)
            if roles[i] == "conj" and words[i]["upos"] not in ("VERB", "AUX"):
                roles[i] = roles[head]
    found = entities(words, heads)
    named = {i for entity in found if entity.type != "NOUN" for i in entity.tokens}
    chains = {entity.head: ancestry(entity.head, words, heads) for entity in found}
    for x, y in itertools.combinations(found, 2):
        top = next((i for i in chains[x.head] if i in chains[y.head]), None)
        if top is None:
            continue
        up, down = (chain[: chain.index(top)] for chain in (chains[x.head], chains[y.head]))
        path = (
            [*up, top, *reversed(down)]
            if every_path
            else one_clause(up, top, down, roles, children)
        )
        inner = [i for i in path if i not in x.tokens and i not in y.tokens]
        if len(inner) > MAX_PATH_WORDS or named.intersection(inner):
            continue
        if any(words[i]["upos"] in ("VERB", "AUX") for i in inner):
            steps = {x.head: "X", **{i: spell(i, words, children) for i in inner}, y.head: "Y"}
            text = " ".join(steps[i] for i in sorted(steps))
            for i in inner:
                passive = words[i]["xpos"] == "VBN" and steps[i].removeprefix("not ").startswith(
                    "be "
                )
                steps[i] = words[i]["lemma"].lower().replace("|", "") + "+pass" * passive
            peak = sum(i in steps for i in up)
            yield (
                x,
                y,
                text,
                "|".join(
                    f"{'^' * (k == peak)}{w}/{roles[i]}" for k, (i, w) in enumerate(steps.items())
                ),
            )


def extract(files: Iterable[Path], every_path: bool) -> tuple[list[Mention], int]:
    mentions: list[Mention] = []
    sentences = 0
    for file in files:
        doc, date = file.name, None
        for sentence in read(file):
            sentences += 1
            meta = sentence.metadata
            if "newdoc id" in meta:
                doc, date = meta["newdoc id"], meta.get("date")
            name = meta.get("sent_id", str(sentences))
            with stage("extract"):
                for x, y, text, path in patterns_in(sentence, every_path):
                    mentions.append(
                        Mention(doc, name, date, x.text, y.text, text, x.type, y.type, path)
                    )
    return mentions, sentences


def pattern_id(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def entity_key(text: str) -> str:
    return text.lower().removeprefix("the ").removesuffix("'s")


def count(
    mentions: Sequence[Mention], min_pattern: int, min_pair: int
) -> tuple[list[str], sparse.csr_array]:
    """Patterns by ordered pairs. Row n + i is pattern i read with X and Y swapped."""
    totals = Counter(m.text for m in mentions)
    patterns = [text for text, n in totals.most_common() if n >= min_pattern]
    row = {text: i for i, text in enumerate(patterns)}
    triples = [(row[m.text], entity_key(m.x), entity_key(m.y)) for m in mentions if m.text in row]
    pairs = Counter((min(x, y), max(x, y)) for _, x, y in triples if x != y)
    column = {pair: 2 * i for i, pair in enumerate(p for p, n in pairs.items() if n >= min_pair)}
    cells = [
        (r, column[pair] + (x > y))
        for r, x, y in triples
        if (pair := (min(x, y), max(x, y))) in column
    ]
    if not cells:
        sys.exit("no pattern and pair reach the thresholds: lower --min-pattern or --min-pair")
    print(f"patterns: {len(totals):,} seen, {len(patterns):,} kept")
    print(f"pairs of kept patterns: {len(pairs):,} seen, {len(column):,} kept")
    rows, columns = np.array(cells).T
    where = np.concatenate([rows, rows + len(patterns)]), np.concatenate([columns, columns ^ 1])
    ones = np.ones(2 * len(cells), np.float32)
    return patterns, sparse.csr_array((ones, where), shape=(2 * len(patterns), 2 * len(column)))


def discounted_pmi(counts: sparse.csr_array) -> sparse.csr_array:
    """Equation 4 of the paper; negative values are dropped."""
    cells = counts.tocoo()
    f, by_row, by_column = cells.data, counts.sum(axis=1)[cells.row], counts.sum(axis=0)[cells.col]
    rarer = np.minimum(by_row, by_column)
    pmi = np.log(f * f.sum() / (by_row * by_column)) * f / (f + 1) * rarer / (rarer + 1)
    return sparse.csr_array((np.maximum(pmi, 0), (cells.row, cells.col)), shape=counts.shape)


def reduce(weights: sparse.csr_array, dimensions: int) -> np.ndarray:
    _, _, vt = randomized_svd(weights, min(dimensions, *weights.shape), n_iter=2, random_state=0)
    return np.asarray(normalize(weights @ vt.T))


def nearest(patterns: list[str], vectors: np.ndarray, k: int) -> Model:
    n = len(patterns)
    k = min(k, n - 1)
    model = Model(
        patterns, np.empty((n, k), np.int32), np.empty((n, k), np.float32), np.empty((n, k), bool)
    )
    for start in range(0, n, 512):
        rows = np.arange(start, min(start + 512, n))
        same, swapped = vectors[rows] @ vectors[:n].T, vectors[rows] @ vectors[n:].T
        best = np.maximum(same, swapped)
        best[np.arange(len(rows)), rows] = -2
        top = np.argpartition(-best, k, axis=1)[:, :k]
        top = np.take_along_axis(top, np.argsort(-np.take_along_axis(best, top, 1), axis=1), 1)
        model.neighbours[rows] = top
        model.scores[rows] = np.take_along_axis(best, top, 1)
        model.inverse[rows] = np.take_along_axis(swapped > same, top, 1)
    return model


def learn(
    mentions: Sequence[Mention], min_pattern: int, min_pair: int, dimensions: int, k: int
) -> Model:
    with stage("count"):
        patterns, counts = count(mentions, min_pattern, min_pair)
    with stage("pmi"):
        weights = discounted_pmi(counts)
    with stage("svd"):
        vectors = reduce(weights, dimensions)
    with stage("neighbours"):
        return nearest(patterns, vectors, k)


def show(model: Model, pattern: str) -> None:
    if pattern not in model.patterns:
        print(f"\n{pattern}: unknown or too rare")
        return
    i = model.patterns.index(pattern)
    print(f"\n{pattern}")
    for j, score, inverse in zip(
        model.neighbours[i], model.scores[i], model.inverse[i], strict=True
    ):
        if score > 0:
            print(f"  {score:.2f}  {model.patterns[j]}{'  (inverse)' if inverse else ''}")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("files", nargs="+", type=Path, help="CoNLL-U, plain or .zst")
    parser.add_argument(
        "--every-path", action="store_true", help="keep paths that have no subject or cross clauses"
    )
    parser.add_argument(
        "--min-pattern", type=int, default=5, help="mentions a pattern needs (%(default)s)"
    )
    parser.add_argument(
        "--min-pair", type=int, default=2, help="mentions a pair needs (%(default)s)"
    )
    parser.add_argument(
        "--dimensions", type=int, default=256, help="of the SVD (%(default)s; the paper has 1,024)"
    )
    parser.add_argument("--top", type=int, default=10, help="neighbours per pattern (%(default)s)")
    parser.add_argument(
        "--query", action="append", default=[], help='show the neighbours of, say, "X win Y"'
    )
    parser.add_argument("--mentions", type=Path, help="write every mention here as JSON lines")
    args = parser.parse_args()

    mentions, sentences = extract(args.files, args.every_path)
    print(f"sentences: {sentences:,}; mentions: {len(mentions):,}")
    if args.mentions:
        with stage("export"), args.mentions.open("w", encoding="utf-8") as out:
            for m in mentions:
                print(
                    json.dumps(
                        {**m._asdict(), "pattern_id": pattern_id(m.text), "pattern_text": m.text},
                        ensure_ascii=False,
                    ),
                    file=out,
                )
    model = learn(mentions, args.min_pattern, args.min_pair, args.dimensions, args.top)
    print("most frequent:", "; ".join(model.patterns[:30]))
    for pattern in args.query:
        show(model, pattern)
    usage = resource.getrusage(resource.RUSAGE_SELF)
    peak = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    print("\nseconds:", ", ".join(f"{name} {seconds:.1f}" for name, seconds in SECONDS.items()))
    print(f"total {sum(SECONDS.values()):.1f} s, peak {peak:.0f} MiB")


if __name__ == "__main__":
    main()
