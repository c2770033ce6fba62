"""Errors, retries, the key and proxies."""

import io
import json
import pickle
import socket
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from support import SAMPLE, serve

import kankei

TRIPLE = [("Ada", "knows", "Ben")]


@pytest.fixture
def pauses(monkeypatch):
    """The waits between attempts, which are noted and not waited for."""
    pauses = []
    monkeypatch.setattr("kankei._transport.time", type("Clock", (), {"sleep": pauses.append}))
    return pauses


def refusal(status, code, after):
    return status, {"Retry-After": after}, json.dumps({"code": code, "detail": "later"}).encode()


def test_a_problem_is_an_exception(corpus):
    with pytest.raises(kankei.KankeiError, match="line 2: the object is missing") as caught:
        corpus.ingest_triples([*TRIPLE, ("Ada", "knows")])
    for error in caught.value, pickle.loads(pickle.dumps(caught.value)):
        assert (error.code, error.status, error.line) == ("bad_input", 422, 2)
        assert error.detail == "line 2: the object is missing"


def test_an_unknown_pattern_has_suggestions(news):
    with pytest.raises(kankei.KankeiError) as caught:
        news.similar("X lives happily in Y")
    assert caught.value.code == "unknown_pattern"
    assert "X lives in Y" in [pattern["text"] for pattern in caught.value.closest]


@pytest.mark.parametrize("fault", ["lose the request", "lose the answer", "cut the answer"])
def test_a_repeated_upload_counts_once(relay, corpus, pauses, fault):
    relay.faults += [fault, fault]
    once_only = ((f"Person {n}", "knows", "Ben") for n in range(20_000))
    receipt = kankei.Client(relay.url).corpus("test").ingest_triples(once_only)
    assert receipt["duplicate"] == (fault != "lose the request")
    assert corpus.status()["mentions"] == receipt["accepted"] == 20_000
    assert pauses == [0.25, 0.5]


def test_a_busy_server_says_how_long_to_wait(relay, corpus, pauses):
    relay.faults += [refusal(429, "busy", 3), refusal(503, "stopping", 9999), (502, {}, b"<p>")]
    relay.faults += [refusal(429, "busy", "Wed, 21 Oct 2015 07:28:00 GMT"), (503, {}, b"")]
    kankei.Client(relay.url).corpus("test").ingest(SAMPLE / "en.conllu.zst", id="sample")
    assert pauses == [3, 60, 1, 0, 4]
    assert corpus.status()["sentences"] == 2500


def test_a_lasting_problem_is_not_retried(relay):
    relay.faults.append((503, {}, b'{"code": "out_of_resources", "detail": "no memory"}'))
    with pytest.raises(kankei.KankeiError, match="no memory"):
        kankei.Client(relay.url).corpora()


def test_retries_end_with_the_last_problem(relay, pauses):
    relay.faults += [refusal(429, "busy", 1)] * 9
    with pytest.raises(kankei.KankeiError) as caught:
        kankei.Client(relay.url, retries=2).corpora()
    assert (caught.value.code, len(relay.requests)) == ("busy", 3)


@pytest.mark.parametrize(
    "answer",
    [(404, {}, b"<p>"), (200, {}, b"<p>"), (500, {}, b"[]"), (302, {"Location": "/"}, b"")],
)
def test_another_program_is_not_asked_again(relay, answer):
    relay.faults.append(answer)
    with pytest.raises(kankei.KankeiError, match="not as kankei does"):
        kankei.Client(relay.url).corpora()
    assert len(relay.requests) == 1


def test_no_server(pauses):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        client = kankei.Client(f"127.0.0.1:{deaf.getsockname()[1]}")
        with pytest.raises(kankei.Unreachable, match="refused.*kankei serve"):
            client.corpora()
        assert len(pauses) == 5
        assert not client.is_ready()


def test_a_silent_server_times_out():
    with socket.create_server(("127.0.0.1", 0)) as silent:
        client = kankei.Client(f"127.0.0.1:{silent.getsockname()[1]}", timeout=0.05, retries=0)
        with pytest.raises(kankei.Unreachable, match="timed out"):
            client.corpora()


def test_an_upload_outlasts_a_restart(tmp_path, caplog):
    with serve(tmp_path) as url:
        corpus = kankei.Client(url, retries=8).corpus("test")
        corpus.ingest_triples(TRIPLE)
    with ThreadPoolExecutor() as threads:
        upload = threads.submit(corpus.ingest_triples, [("Ada", "knows", "Chie")])
        while "trying again" not in caplog.text and not upload.done():
            time.sleep(0.01)
        with serve(tmp_path, url.removeprefix("http://")):
            assert upload.result()["seq"] == 2
            assert corpus.status()["mentions"] == 2


def test_threads_share_a_client(corpus):
    with ThreadPoolExecutor(8) as threads:
        list(threads.map(corpus.ingest_triples, ([("Ada", "met", n % 20)] for n in range(40))))
    assert corpus.status()["mentions"] == 20


def test_a_broken_download_leaves_the_old_file(relay, news, tmp_path):
    path = tmp_path / "mentions.jsonl"
    path.write_text("old")
    path.chmod(0o600)
    relayed = kankei.Client(relay.url).corpus("en")
    relay.faults += ["cut the answer"] * 2
    with pytest.raises(kankei.Unreachable, match="broke off"):
        relayed.export("mentions", path)
    with pytest.raises(kankei.Unreachable, match="broke off"):
        list(relayed.records("mentions"))
    assert (list(tmp_path.iterdir()), path.read_text()) == ([path], "old")
    assert relayed.export("mentions", path) == path.stat().st_size
    assert path.stat().st_mode & 0o777 == 0o600


def test_a_half_read_export_does_no_harm(news):
    assert next(news.records("mentions"))["x"]
    assert news.status()["sentences"] == 2500


def test_the_key(tmp_path, monkeypatch):
    key, large = "a-long-enough-test-key", io.BytesIO(b"x" * 9_000_000)
    with serve(tmp_path, KANKEI_API_KEY=key) as url:
        with pytest.raises(kankei.KankeiError) as caught:
            kankei.Client(url).corpus("test").ingest(large, format="csv", id="large")
        assert caught.value.code == "unauthorized"
        assert kankei.Client(url, key).corpora() == []
        monkeypatch.setenv("KANKEI_URL", f"{url}/")
        monkeypatch.setenv("KANKEI_API_KEY", key)
        assert kankei.Client().corpora() == []
        assert key not in repr(kankei.Client())


@pytest.mark.parametrize(
    "given",
    [("ftp://localhost",), ("http://",), ("http://me:secret@localhost",), (None, "secret\n")],
)
def test_a_bad_address_or_key_is_refused(given):
    with pytest.raises(ValueError) as caught:
        kankei.Client(*given)
    assert "secret" not in str(caught.value)


def test_only_other_machines_are_reached_by_proxy(server_url, relay, monkeypatch):
    monkeypatch.setenv("http_proxy", relay.url.replace("//", "//me:p%40ss@"))
    monkeypatch.setenv("no_proxy", "")
    for url in server_url, server_url.replace("127.0.0.1", "LocalHost"):
        kankei.Client(url).corpus("test").ingest_triples(TRIPLE, id="..")
    assert relay.requests == []
    assert kankei.Client("kankei.invalid").corpus("test").withdraw("..")["id"] == ".."
    assert relay.requests[0].headers["Proxy-Authorization"] == "Basic bWU6cEBzcw=="
