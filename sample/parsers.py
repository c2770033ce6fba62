"""Parsers that turn one sentence into one CoNLL-U tree."""

from collections.abc import Callable

import spacy

Parser = Callable[[str], str]


def spacy_english() -> Parser:
    """spaCy's own labels, with entity tags and spacing in MISC."""
    nlp = spacy.load("en_core_web_sm")

    def parse(text: str) -> str:
        doc = nlp.make_doc(text)
        for token in doc:
            token.is_sent_start = token.i == 0
        lines = [f"# text = {text}"]
        for token in nlp(doc):
            misc = [f"NER={token.ent_iob_}-{token.ent_type_}"] if token.ent_type_ else []
            if not token.whitespace_ and token.i + 1 < len(doc):
                misc.append("SpaceAfter=No")
            head = 0 if token.head.i == token.i else token.head.i + 1
            word = (token.i + 1, token.text, token.lemma_, token.pos_, token.tag_, token.morph)
            columns = (*word, head, token.dep_, "", "|".join(misc))
            lines.append("\t".join(str(column) or "_" for column in columns))
        return "\n".join(lines)

    return parse


def ginza_japanese() -> Parser:
    """What `ginza --disable-sentencizer` prints."""
    from ginza.analyzer import Analyzer

    analyzer = Analyzer(
        model_name_or_path="ja_ginza",
        split_mode="C",
        hash_comment="analyze",
        output_format="conllu",
        require_gpu=-1,
        disable_sentencizer=True,
        use_normalized_form=False,
    )
    analyzer.set_nlp()
    return lambda text: str(analyzer.analyze_line(text)).strip("\n")
