"""Triples from DataFrames and iterables."""

import dataclasses
import datetime
import decimal
import enum
from collections import namedtuple

import numpy as np
import pandas as pd
import polars as pl
import pydantic
import pytest
from support import stated

import kankei

ROW = {"subject": "Ada", "relation": "lives in", "object": "Lyon", "date": "2019-03-04"}


class Verb(enum.StrEnum):
    LIVES = "lives in"


def frame(**columns):
    return pd.DataFrame({"subject": "Ada", "relation": "lives in", "object": "Lyon"} | columns)


def test_every_form_of_the_same_triples_is_one_batch(corpus):
    values = list(ROW.values())
    table = pd.DataFrame([ROW], index=[0.5])
    forms = [
        [tuple(values)],
        [values],
        [("Ada", Verb.LIVES, b"Lyon", datetime.date(2019, 3, 4), None)],
        [dict(reversed(ROW.items())) | {"embedding": object(), "count": float("nan")}],
        [namedtuple("Triple", reversed(ROW))(**ROW)],
        [namedtuple("Edge", "head verb tail when")(*values)],
        [dataclasses.make_dataclass("Triple", ROW)(**ROW)],
        [pydantic.create_model("Triple", **dict.fromkeys(ROW, (str, ...)))(**ROW)],
        table,
        table.rename(columns=lambda name: f" {name.title()}"),
        table.astype({"date": "datetime64[ns]", "relation": "category"}),
        table.itertuples(),
        (row for _, row in table.iterrows()),
        table.to_numpy(),
        pl.DataFrame([ROW]).with_columns(pl.col("date").str.to_date()),
    ]
    assert [corpus.ingest_triples(form)["seq"] for form in forms] == [1] * len(forms)
    assert stated(corpus) == [("Ada", "X lives in Y", "Lyon", "2019-03-04")]


@pytest.mark.parametrize(
    ("dates", "expected"),
    [
        ([2019, np.nan], "2019"),
        ([20190304, None], "2019-03-04"),
        (pd.array([2019, pd.NA], dtype="Int64"), "2019"),
        (pd.array(["March 2019", pd.NA], dtype="string"), "2019-03"),
        (pd.to_datetime(["2019-03-04 10:00:00.123456789", None]), "2019-03-04"),
        (pd.to_datetime(["2019-03-04 00:30", None]).tz_localize("Asia/Tokyo"), "2019-03-04"),
        (pd.PeriodIndex(["2019-03", None], freq="M"), "2019-03"),
        (pd.Series([np.datetime64("2019-03"), np.datetime64("NaT")], dtype=object), "2019-03"),
        (pd.Series([np.int32(2019), np.float32("nan")], dtype=object), "2019"),
    ],
)
def test_dates_keep_their_day_and_precision(corpus, dates, expected):
    corpus.ingest_triples(frame(date=dates))
    assert [date for *_, date in stated(corpus)] == [expected, None]


def test_values_read_as_people_write_them(corpus):
    objects = [1984.0, 1.5, decimal.Decimal("2.50"), pd.Timestamp("1815-12-10"), 10**30, '"a"\nb']
    corpus.ingest_triples(frame(object=objects, count=[2, *[np.nan] * 5], doc_id=7.0))
    found = list(corpus.records("mentions"))
    spellings = ["1984", "1.5", "2.50", "1815-12-10", str(10**30), '"a"\nb']
    assert [mention["y"] for mention in found] == spellings
    assert [(mention["count"], mention["doc_id"]) for mention in found[:2]] == [(2, "7"), (1, "7")]


def test_bad_rows_are_skipped_by_their_number(corpus):
    bad = [None, "a sentence", (), ("a", "b"), ("a", "b", ["c"]), ("a", "b", "\ud83d"), {"a", "b"}]
    receipt = corpus.ingest_triples([ROW, *bad, ROW | {"object": pd.NA}], on_error="skip")
    assert receipt["accepted"] == 1
    assert [skip["line"] for skip in receipt["skips"]] == list(range(2, 10))


def test_a_bad_row_of_a_long_frame_rejects_it_all(client, corpus):
    with pytest.raises(kankei.KankeiError, match="the object is missing") as caught:
        corpus.ingest_triples(frame(object=["Lyon"] * 4999 + [np.nan]))
    assert caught.value.line == 5000
    assert sum(status["sentences"] for status in client.corpora()) == 0


def test_a_failing_source_stores_nothing(client, corpus):
    with pytest.raises(ZeroDivisionError):
        corpus.ingest_triples(("Ada", "knows", 1 / n) for n in range(5000, -1, -1))
    assert client.corpora() == []


def test_the_same_triples_on_another_day_are_new(corpus):
    days = ["2020-01-01", datetime.date(2020, 1, 1), "2020-01-02"]
    receipts = [corpus.ingest_triples([("Ada", "knows", "Ben")], date=day) for day in days]
    assert [receipt["duplicate"] for receipt in receipts] == [False, True, False]


def test_mistakes_say_what_to_do(corpus):
    with pytest.raises(ValueError, match=r"no subject or object: rename one of \['head'"):
        corpus.ingest_triples(pd.DataFrame(columns=["head", "relation", "tail"]))
    with pytest.raises(ValueError, match="more than one column 'subject'"):
        corpus.ingest_triples(pd.concat([pd.DataFrame([ROW])] * 2, axis=1))
    for wrong in "triples.csv", ROW:
        with pytest.raises(TypeError, match="list of triples"):
            corpus.ingest_triples(wrong)
