"""Documents from a real English and a real Japanese model."""

import datetime

import pandas as pd
import pytest
import spacy
from spacy.tokens import Doc
from support import stated

import kankei

FOUNDED = "Mira Voss founded Kelbrook Labs."


def test_english(corpus, english):
    texts = [(f"🎉 Great news. {FOUNDED}", datetime.date(2010, 6, 1)), ("", None)]
    assert corpus.ingest_docs(english.pipe(texts, as_tuples=True))["skipped"] == 0
    assert ("Mira Voss", "X founded Y", "Kelbrook Labs", "2010-06-01") in stated(corpus)


def test_japanese(corpus, japanese):
    doc = japanese("山田太郎は京都に住んでいる。彼は青葉電機を設立した。")
    corpus.ingest_docs([(doc, "令和2年4月1日")])
    assert stated(corpus) == [
        ("山田太郎", "XがYに住む", "京都", "2020-04-01"),
        ("山田太郎", "XがYを設立する", "青葉電機", "2020-04-01"),
    ]
    assert corpus.entity("山田太郎")["type"] == "person"


def test_where_an_id_and_a_date_may_stand(corpus, english):
    bare, extended, with_data = english.pipe([FOUNDED] * 3)
    with_data.user_data.update(id="data", date=2002)
    Doc.set_extension("date", default=None)
    try:
        extended._.date = pd.Timestamp("2001-02-03")
        docs = [
            extended,
            with_data,
            (with_data, {"doc_id": 3, "date": "2003"}),
            (bare, pd.Series({"id": "row", "date": pd.NaT})),
            bare.to_json() | {"id": "json", "date": "2005"},
        ]
        found = corpus.extract_docs(docs, date=1999)["mentions"]
    finally:
        Doc.remove_extension("date")
    assert [(mention["doc_id"], mention["date"]) for mention in found] == [
        (None, "2001-02-03"),
        ("data", "2002"),
        ("3", "2003"),
        ("row", "1999"),
        ("json", "2005"),
    ]


def test_one_doc_needs_no_list_and_counts_once(corpus, english):
    assert [corpus.ingest_docs(english(FOUNDED))["duplicate"] for _ in "12"] == [False, True]


def test_mistakes_say_what_to_do(corpus, english):
    with pytest.raises(TypeError, match="document 1 is a str.*nlp.pipe"):
        corpus.ingest_docs([FOUNDED])
    with pytest.raises(kankei.KankeiError, match="dependency parser") as caught:
        corpus.ingest_docs([english(FOUNDED), spacy.blank("en")(FOUNDED)])
    assert caught.value.line == 2
