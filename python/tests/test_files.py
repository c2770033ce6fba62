"""Uploads of files, and progress bars."""

import gzip
import io
import os
import subprocess
import threading
import tracemalloc

import pytest
from support import BINARY, FIXTURES, SAMPLE, stated

import kankei

CSV = "subject,relation,object\n太郎,住む,京都\n"
FILES = [path for path in FIXTURES.iterdir() if path.suffix not in (".md", ".txt")]


def test_the_command_line_and_the_client_know_each_others_files(server_url, corpus):
    files = [*FILES, SAMPLE / "ja.conllu.zst"]
    subprocess.run([BINARY, "--url", server_url, "ingest", "test", *files], check=True)
    assert [corpus.ingest(path)["duplicate"] for path in files] == [True] * len(files)


def test_a_file_that_is_in_is_not_sent_again(relay):
    corpus, path = kankei.Client(relay.url).corpus("test"), FIXTURES / "triples.tsv"
    receipt = corpus.ingest(path)
    assert corpus.ingest(path) == receipt | {"duplicate": True}
    assert [request.command for request in relay.requests].count("POST") == 1
    with pytest.raises(kankei.KankeiError, match="batch_conflict"):
        corpus.ingest(path, date=2020)
    corpus.withdraw(receipt["id"])
    assert not corpus.ingest(path)["duplicate"]


@pytest.mark.parametrize(
    ("name", "content", "options"),
    [
        ("表 1.CSV.txt", CSV.encode("utf-16"), {}),
        ("a.csv", gzip.compress(CSV.encode()), {}),
        ("a.csv.gz", gzip.compress(CSV.encode("cp932")), {"charset": "shift_jis"}),
        (os.fsdecode(b"\x95\x5c\n.csv"), CSV.encode(), {}),
        ("csv", CSV.encode(), {"format": "csv"}),
    ],
)
def test_files_as_people_save_them(corpus, tmp_path, name, content, options):
    (tmp_path / name).write_bytes(content)
    corpus.ingest(str(tmp_path / name), **options)
    assert stated(corpus) == [("太郎", "X 住む Y", "京都", None)]


def test_open_files_and_pipes(corpus, tmp_path):
    file = io.BytesIO(b"\xff\xff" + CSV.encode())
    file.seek(2)
    assert corpus.ingest(file, format="csv")["accepted"] == 1
    pipe = tmp_path / "pipe.csv"
    os.mkfifo(pipe)
    threading.Thread(target=pipe.write_text, args=[CSV]).start()
    assert corpus.ingest(pipe)["duplicate"]
    with (FIXTURES / "triples.tsv").open("rb") as file:
        corpus.ingest(file)
    assert corpus.batches()[-1]["name"] == "triples.tsv"


def test_mistakes_say_what_to_do(corpus):
    with pytest.raises(ValueError, match="give format=.*kankei-parse"):
        corpus.ingest(FIXTURES / "ja-tree.txt")
    with pytest.raises(TypeError, match="binary"):
        corpus.ingest(io.StringIO(CSV), format="csv")
    with pytest.raises(FileNotFoundError):
        corpus.ingest("missing.csv")
    with pytest.raises(kankei.KankeiError, match="unknown field `dates`"):
        corpus.ingest(FIXTURES / "triples.tsv", dates="2020")


def test_a_large_upload_is_not_held_in_memory(corpus):
    rows = (("Ada", "knows", "Ben", None, 1, n, "word " * 200) for n in range(100_000))
    tracemalloc.start()
    try:
        assert corpus.ingest_triples(rows)["accepted"] == 100_000
        assert tracemalloc.get_traced_memory()[1] < 50e6
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("progress", [True, None])
def test_bars_are_shown_on_request_and_not_in_a_log(server_url, capsys, monkeypatch, progress):
    monkeypatch.setattr("kankei._progress.DELAY_SECONDS", 0)
    corpus = kankei.Client(server_url, progress=progress).corpus("test")
    corpus.ingest_triples((f"Person {n}", "knows", "Ben") for n in range(10_000))
    corpus.compact()
    corpus.export("mentions", os.devnull)
    output = capsys.readouterr()
    actions = ["reading", "uploading", "building the model", "downloading"]
    assert [action in output.err for action in actions] == [bool(progress)] * 4
    assert output.out == ""
