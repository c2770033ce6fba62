"""Fixtures: a real server for each test, and real parsers for the session."""

import os

import pytest
from relay import Relay
from support import SAMPLE, serve

import kankei


@pytest.fixture(scope="session", autouse=True)
def plain_environment():
    """The developer's own address and key must not reach a test."""
    with pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            if name.startswith("KANKEI_"):
                patch.delenv(name)
        yield


@pytest.fixture
def server_url(tmp_path_factory):
    """The address of a fresh server, without a trailing slash."""
    with serve(tmp_path_factory.mktemp("server")) as url:
        yield url


@pytest.fixture
def client(server_url):
    with kankei.Client(server_url) as client:
        yield client


@pytest.fixture
def relay(server_url):
    with Relay(server_url) as relay:
        yield relay


@pytest.fixture
def corpus(client):
    return client.corpus("test")


@pytest.fixture
def news(client):
    """The English sample, with a model."""
    news = client.corpus("en")
    news.ingest(SAMPLE / "en.conllu.zst")
    news.compact()
    return news


@pytest.fixture(scope="session")
def english():
    import spacy

    return spacy.load("en_core_web_sm")


@pytest.fixture(scope="session")
def japanese():
    import spacy

    return spacy.load("ja_ginza")
