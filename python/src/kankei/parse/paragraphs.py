"""Cuts text into the pieces that a parser reads well: paragraphs, without line breaks."""

import re
from collections.abc import Iterator

# Sudachi refuses more than 49,149 bytes, and a parser's memory grows with its input.
LONGEST = 4000
NARROWEST_WRAP = 60
JAPANESE = re.compile("[\u3001-\u30ff\u3400-\u9fff\uff01-\uff9f]+")
CONTROLS = re.compile("[\0-\x08\x0e-\x1f\x7f-\x84\x86-\x9f]")
INVISIBLE = re.compile("[\u00ad\u200b\u2060\ufeff]")
# Greedy, so each finds the last place to cut: after a sentence, or failing that after a word.
CUTS = [
    re.compile(r".*(?:[。！？]|[a-z)][.!?] (?=[A-Z]))"),
    re.compile(r".*[ 、]"),
    re.compile(".*"),
]


def is_japanese(text: str) -> bool:
    start = text.lstrip()[:2000]
    return sum(map(len, JAPANESE.findall(start))) > len(start) / 5


def paragraphs(text: str) -> Iterator[str]:
    text = CONTROLS.sub(" ", INVISIBLE.sub("", text))
    lines = "\n".join(" ".join(line.split()) for line in text.splitlines())
    for block in re.split("\n\n+", lines.strip("\n")):
        for paragraph in _unwrap(block.split("\n")):
            yield from _shorten(paragraph)


def _unwrap(lines: list[str]) -> Iterator[str]:
    """Joins lines that were broken at a margin. A headline or an item of a list stays apart."""
    margin = max(NARROWEST_WRAP, 0.75 * max(map(_columns, lines)))
    pieces: list[str] = []
    for line, following in zip(lines, [*lines[1:], ""], strict=True):
        pieces.append(line)
        if not following or not (following[0].islower() or _columns(line) >= margin):
            yield "".join(pieces)
            pieces = []
        elif not (JAPANESE.match(line[-1]) or JAPANESE.match(following)):
            pieces.append(" ")


def _columns(line: str) -> int:
    """Japanese takes three bytes and two columns for a character."""
    return (len(line) + len(line.encode())) // 2


def _shorten(paragraph: str) -> Iterator[str]:
    start = 0
    while len(paragraph) - start > LONGEST:
        end = next(m.end() for cut in CUTS if (m := cut.match(paragraph, start, start + LONGEST)))
        yield paragraph[start:end].strip()
        start = end
    if start < len(paragraph):
        yield paragraph[start:].strip()
