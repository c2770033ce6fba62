"""The command `kankei-parse`, with real models."""

import gzip
import json
import subprocess
import sys
from pathlib import Path

import pytest
import spacy
from support import stated

from kankei.parse import command, pipeline
from kankei.parse.documents import date_in_path
from kankei.parse.files import zstd
from kankei.parse.paragraphs import LONGEST, paragraphs

LYON, OSLO = "Otto Aldane lives in Lyon.", "Otto Aldane lives in Oslo."
KYOTO = "髙橋太郎は京都に住んでいる。"


@pytest.fixture
def parse(server_url, english, japanese, tmp_path, monkeypatch, capsys):
    """Runs the command in this process, which has the models loaded, and gives all it said."""
    loaded, load = {"en_core_web_sm": english, "ja_ginza": japanese}, spacy.load
    monkeypatch.setattr(spacy, "load", lambda name: loaded.get(name) or load(name))
    monkeypatch.chdir(tmp_path)

    def parse(*arguments, status=0):
        monkeypatch.setattr(sys, "argv", ["", "test", "--url", server_url, *arguments])
        try:
            command.main()
            assert status == 0
        except SystemExit as exit:
            assert exit.code == status, capsys.readouterr().err
        return "".join(capsys.readouterr())

    return parse


def save(name, content):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_bytes(content.encode() if isinstance(content, str) else content)


def lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


def homes(corpus):
    return sorted((y, date) for _, _, y, date in stated(corpus))


def test_a_folder_in_two_languages(parse, corpus):
    save("news/2019-03-04 a.TXT", f"\ufeffMoving day\r\n{LYON}\r\n")
    save("news/2021/06/b.txt.gz", gzip.compress(OSLO.encode("utf-16")))
    save("news/2020年4月1日.txt.zst", zstd.compress(KYOTO.encode()))
    save("news/empty.txt", " \n")
    save("news/photo.png", b"\x89PNG")
    save("news/._a.txt", b"\0\5\x16\7")
    save("news/.git/notes.txt", "Otto Aldane lives in Rome.")
    said = parse("news")
    assert "3 documents stored" in said and "1 empty" in said and "passed over 1 file:" in said
    assert homes(corpus) == [("Lyon", "2019-03-04"), ("Oslo", "2021-06"), ("京都", "2020-04-01")]
    (evidence,) = corpus.facts("Otto Aldane")[0]["evidence"]
    assert (evidence["text"], evidence["doc_id"]) == (OSLO, "news/2021/06/b.txt.gz")


def test_a_rerun_parses_only_what_is_new(parse, corpus, monkeypatch):
    first, second = {"text": LYON, "date": 2019}, {"text": OSLO, "date": 2021}
    save("a.jsonl", lines(first, first))
    assert "1 document stored" in parse("a.jsonl", "./a.jsonl")
    save("moved/b.jsonl", lines(second, first))
    assert "1 document stored (1 sentence, by en_core_web_sm), 1 already in" in parse("moved")
    monkeypatch.setitem(sys.modules, "spacy", None)
    assert parse(".") == "test: 0 documents stored, 4 already in\n"
    assert homes(corpus) == [("Lyon", "2019"), ("Oslo", "2021")]


def test_an_interrupted_run_goes_on(parse, corpus, monkeypatch):
    save("a.jsonl", lines(*({"text": LYON, "date": year} for year in range(2001, 2006))))
    real = pipeline.parse

    def interrupted(*arguments):
        yield next(real(*arguments))
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(pipeline, "parse", interrupted)
        assert "run the same command" in parse("a.jsonl", status=130)
    assert "4 documents stored" in parse("a.jsonl")
    assert len(stated(corpus)) == 5


def test_changed_documents_are_withdrawn_only_on_request(parse, corpus):
    save("a.txt", LYON)
    save("b.txt", KYOTO)
    assert "2 documents had no date" in parse(".")
    save("a.txt", b"\xff")
    assert "withdrawn" not in parse("a.txt", "--replace", "--on-error", "skip")
    save("a.txt", OSLO)
    assert "nothing was withdrawn" in parse("a.txt", "--replace", "--on-error=skip", "--date=x")
    assert "keeps 1 document" in parse("a.txt", "--date", "2021")
    assert "1 withdrawn" in parse("a.txt", "--date", "2021", "--replace")
    assert homes(corpus) == [("Oslo", "2021"), ("京都", None)]


@pytest.mark.parametrize("layout", [lines, lambda *all: json.dumps(all, indent=1)])
def test_json_with_other_keys(parse, corpus, layout):
    records = [{"body": f"{LYON} \ud83d", "url": "u/1", "at": "03/04/2019"}, {"body": None}]
    save("a.json", layout(*records))
    assert "a.json:1: there is no text under 'text': give --text-field, one of body, url" in parse(
        "a.json", status=1
    )
    keys = ["a.json", "--text-field", "body", "--id-field", "url", "--date-field", "at"]
    assert 'a.json:1: the date "03/04/2019" is ambiguous: set --date-order' in parse(
        *keys, status=1
    )
    parse(*keys, "--date-order", "dmy")
    (mention,) = corpus.records("mentions")
    assert (mention["doc_id"], mention["date"]) == ("u/1", "2019-04-03")


def test_bad_input_stops_the_run_before_it_stores_or_is_skipped(parse, client, corpus):
    save("a.jsonl", lines({"text": LYON}) + '\n{"text": "cut\n7\n' + lines({"text": OSLO}))
    save("b.txt", KYOTO.encode("cp932"))
    save("c.txt.gz", gzip.compress(LYON.encode())[:-9])
    save("d\x1b[2J.txt", OSLO.encode("utf-16le"))
    assert "a.jsonl:3: this is not JSON" in parse(".", status=1)
    assert client.corpora() == []
    said = parse(".", "--on-error", "skip")
    assert "2 documents stored" in said and "5 skipped" in said
    assert "b.txt: this is not utf-8 text: give --charset" in said
    assert "d\\x1b[2J.txt: this is not text" in said
    parse("b.txt", "--charset", "Shift-JIS")
    assert stated(corpus)[-1][:3] == ("髙橋太郎", "XがYに住む", "京都")


def test_what_is_missing_is_named(parse, monkeypatch, tmp_path):
    assert "there is no .txt or .jsonl file in ." in parse(".", status=1)
    assert "a.txt: no such file" in parse("a.txt", status=1)
    save("a.txt", LYON)
    assert "invalid charset value" in parse("a.txt", "--charset", "hex", status=2)
    assert "python -m spacy download xx_none" in parse("a.txt", "--model", "xx_none", status=1)
    spacy.blank("en").to_disk("blank")
    assert "no dependency parser" in parse("a.txt", "--model", "./blank", status=1)
    monkeypatch.setitem(sys.modules, "spacy", None)
    assert "pip install spacy" in parse("a.txt", status=1)


def test_paragraphs_stay_one_document(parse, corpus):
    save("a.txt", "Laura Pennick founded Veltrix Group.\n\n\x0c\nPennick lives\nin Lyon.")
    parse("a.txt")
    assert corpus.facts(y="Lyon")[0]["x"] == "Laura Pennick"


def test_long_documents_lose_nothing(parse, corpus, monkeypatch):
    monkeypatch.setattr(pipeline, "SECTION_TOKENS", 20)
    save("a.txt", f"{LYON}\n\n" * 30)
    save("b.txt", "\u200b")
    save("c.txt", OSLO)
    parse(".", "--processes", "2")
    assert homes(corpus) == [("Lyon", None)] * 30 + [("Oslo", None)]


def test_a_fault_stops_the_workers_too(server_url, tmp_path):
    texts = ({"text": f"{n}. {LYON * 8}", "date": "soon"} for n in range(2000))
    save(tmp_path / "a.jsonl", lines(*texts))
    arguments = ["test", tmp_path, "--processes", "2", "--url", server_url]
    done = subprocess.run(
        [sys.executable, "-m", "kankei.parse", *arguments], capture_output=True, timeout=300
    )
    assert done.returncode == 1
    assert done.stderr.count(b"\n") == 1 and b"a.jsonl:1: " in done.stderr


WRAPPED = "The board of the company met on Monday in its offices and named Laura"
WRAPPED_JAPANESE = "青葉電機は月曜日に本社で取締役会を開き、新しい社長として山田太郎氏を選"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            f"A New Head\n{WRAPPED}\nPennick.\nIt grew.",
            ["A New Head", f"{WRAPPED} Pennick.", "It grew."],
        ),
        (f"{WRAPPED_JAPANESE}\nんだ。", [f"{WRAPPED_JAPANESE}んだ。"]),
        ("Ada knows Ben\nBen knows Chie", ["Ada knows Ben", "Ben knows Chie"]),
        ("\u3000co\u00adop\t\x1b a \n \n\nb", ["coop a", "b"]),
    ],
)
def test_lines_are_joined_where_a_margin_broke_them(text, expected):
    assert list(paragraphs(text)) == expected


@pytest.mark.parametrize("unit", [KYOTO, f"{LYON} ", "word ", "語"])
def test_an_endless_line_is_cut_between_sentences(unit):
    pieces = list(paragraphs(unit * 9000))
    assert max(map(len, pieces)) <= LONGEST
    assert sum(piece.count(unit.strip()) for piece in pieces) == 9000


@pytest.mark.parametrize(
    ("path", "date"),
    [
        ("2021_3_4.txt", "2021-03-04"),
        ("wire_20210304T1200.txt", "2021-03-04"),
        ("report-2021-03.txt", "2021-03"),
        ("2021年3月号.txt", "2021-03"),
        ("2021/03/04/a.txt", "2021-03-04"),
        ("2021/a.txt", "2021"),
        ("2021/news/a.txt", None),
        ("1984.txt", None),
        ("season-2010-2011.txt", None),
        ("id920210304.txt", None),
        ("2021-13-01.txt", None),
    ],
)
def test_dates_in_paths(path, date):
    assert date_in_path(Path("/", path)) == date
