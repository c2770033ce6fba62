"""Generates and parses the sample corpus: `python sample/make.py en ja`."""

import argparse
from collections.abc import Callable, Iterator
from pathlib import Path
from random import Random

from english import ENGLISH
from japanese import JAPANESE
from news import Document, Reporter

LANGUAGES = {"en": ENGLISH, "ja": JAPANESE}


def conllu(code: str, documents: list[Document], parse: Callable[[str], str]) -> Iterator[str]:
    for number, document in enumerate(documents, 1):
        name = f"{code}-{number:04}"
        yield f"# newdoc id = {name}\n# date = {document.day}\n"
        for i, sentence in enumerate(document.sentences, 1):
            yield f"# sent_id = {name}-{i}\n{parse(sentence)}\n\n"


def write(code: str, documents: list[Document], directory: Path) -> None:
    # Imported here so that --text needs only the standard library.
    import zstandard
    from parsers import ginza_japanese, spacy_english

    parse = spacy_english() if code == "en" else ginza_japanese()
    data = "".join(conllu(code, documents, parse)).encode()
    path = directory / f"{code}.conllu.zst"
    size = path.write_bytes(zstandard.ZstdCompressor(level=19, write_checksum=True).compress(data))
    sentences = sum(len(document.sentences) for document in documents)
    print(f"{path}: {len(documents)} documents, {sentences} sentences, {size} bytes")


def main() -> None:
    cli = argparse.ArgumentParser(description=__doc__)
    cli.add_argument("languages", nargs="+", choices=LANGUAGES)
    cli.add_argument("--seed", type=int, default=1)
    cli.add_argument("--out", type=Path, default=Path(__file__).parent, help="output directory")
    cli.add_argument("--text", action="store_true", help="print the documents, do not parse them")
    args = cli.parse_args()
    for code in args.languages:
        documents = Reporter(Random(args.seed), LANGUAGES[code]).documents()
        if args.text:
            for document in documents:
                print(document.day, *document.sentences)
        else:
            write(code, documents, args.out)


if __name__ == "__main__":
    main()
