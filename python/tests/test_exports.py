"""The exports load in pandas, gensim and rdflib, and an OWL reasoner draws nothing false."""

import contextlib
import json
import os
import pty
import subprocess

import owlrl
import pandas as pd
import pytest
import rdflib
from gensim.models import KeyedVectors
from rdflib.namespace import OWL, RDF, RDFS
from support import BINARY, FIXTURES, SAMPLE

KANKEI = rdflib.Namespace("urn:kankei:terms#")
AWKWARD = ['say "hi" \\', "<a> {b} |c|", "50% a_b", "U.S.", "..", "本田 圭佑", "two\nlines", "🙂"]


class Commands:
    """The command line, on the corpus `c`."""

    def __init__(self, url, folder):
        self.start = [BINARY, "--url", url]
        self.folder = folder

    def run(self, command, *arguments):
        return subprocess.check_output([*self.start, command, "c", *arguments])

    def load(self, *files):
        self.run("ingest", *files)
        self.run("compact")

    def load_triples(self, triples, *more_files):
        rows = [dict(zip(["subject", "relation", "object"], t, strict=True)) for t in triples]
        path = self.folder / "triples.jsonl"
        path.write_text("".join(json.dumps(row) + "\n" for row in rows))
        self.load(path, *more_files)

    def export(self, what, extension, *options):
        path = self.folder / f"{what}.{extension}"
        self.run("export", what, "-o", path, *options)
        return path

    def graph(self, *exports):
        graph = rdflib.Graph()
        for what in exports:
            graph.parse(self.export(what, "ttl"))
        return graph


@pytest.fixture
def cli(server_url, tmp_path):
    return Commands(server_url, tmp_path)


@pytest.mark.parametrize(("language", "pattern"), [("en", "X wrote Y"), ("ja", "XがYに所属する")])
def test_pandas_reads_the_same_table_from_csv_and_json_lines(cli, language, pattern):
    cli.load(SAMPLE / f"{language}.conllu.zst")
    for what in ["facts", "patterns"]:
        sheet = pd.read_csv(cli.export(what, "csv"))
        lines = pd.read_json(cli.export(what, "jsonl"), lines=True)
        assert len(sheet) > 50
        pd.testing.assert_frame_equal(sheet.fillna(""), lines.fillna(""), check_dtype=False)
    assert pattern in set(sheet["text"])
    assert sheet["count"].sum() == pd.read_csv(cli.export("mentions", "csv"))["count"].sum()


def test_gensim_finds_paraphrases(cli):
    cli.load(SAMPLE / "en.conllu.zst")
    vectors = KeyedVectors.load_word2vec_format(cli.export("vectors", "txt"))
    nearest = [key for key, _ in vectors.most_similar("X_wrote_Y", topn=5)]
    assert {"X_is_the_author_of_Y", "X_penned_Y"} <= set(nearest)
    by_id = KeyedVectors.load_word2vec_format(cli.export("vectors", "txt", "--keys", "id"))
    patterns = pd.read_csv(cli.export("patterns", "csv"), index_col="text")
    assert (by_id[patterns["id"]["X wrote Y"]] == vectors["X_wrote_Y"]).all()


def test_every_vector_has_a_key_of_its_own(cli):
    relations = ["wrote", *AWKWARD]
    triples = [(f"A{n}", relation, f"B{n}") for n in range(5) for relation in relations]
    cli.load_triples(triples, SAMPLE / "en.conllu.zst")
    vectors = KeyedVectors.load_word2vec_format(cli.export("vectors", "txt"))
    assert len(vectors.key_to_index) == len(vectors.vectors)
    assert sum(key.startswith("X_wrote_Y#p_") for key in vectors.key_to_index) == 1
    assert "X_本田_圭佑_Y" in vectors


def test_the_graph_describes_the_facts_of_the_table(cli):
    cli.load_triples([(name, "knows", "Bob") for name in AWKWARD], FIXTURES / "triples.csv")
    graph = cli.graph("facts")
    parts = [RDF.subject, RDF.predicate, RDF.object]
    described = []
    for statement in graph.subjects(RDF.type, RDF.Statement):
        labels = [graph.value(graph.value(statement, part), RDFS.label) for part in parts]
        details = [graph.value(statement, key) for key in [KANKEI.status, KANKEI.mentions]]
        described.append([term.toPython() for term in labels + details])
    facts = pd.read_json(cli.export("facts", "jsonl"), lines=True)
    columns = ["x", "pattern_text", "y", "status", "count"]
    assert sorted(described) == sorted(facts[columns].values.tolist())
    assert set(AWKWARD) <= set(facts["x"])


def test_a_reasoner_takes_no_two_entities_for_one(cli):
    cli.load(SAMPLE / "en.conllu.zst")
    graph = cli.graph("schema", "facts")

    def properties(kind):
        return {str(graph.value(p, RDFS.label)) for p in graph.subjects(RDF.type, kind)}

    assert "X was born in Y" in properties(OWL.FunctionalProperty)
    assert "X wrote Y" in properties(OWL.InverseFunctionalProperty)
    assert not {"X lives in Y", "X wrote Y"} & properties(OWL.FunctionalProperty)

    # Descriptions entail nothing, and would only make the reasoner slow.
    for statement in list(graph.subjects(RDF.type, RDF.Statement)):
        graph.remove((statement, None, None))

    def claims():
        return {(x, p, y) for x, p, y in graph if "/entity/" in x and "/entity/" in y and x != y}

    stated = claims()
    owlrl.DeductiveClosure(owlrl.OWLRL_Semantics).expand(graph)
    assert len(stated) > 100
    assert claims() == stated


def test_an_export_to_a_terminal_cannot_drive_it(cli):
    name = "A\x1b[31m\x9b\u202eB"
    cli.load_triples([(name, "knows", "Bob")])
    shown = {}
    for kind in ["jsonl", "csv", "turtle"]:
        screen, terminal = pty.openpty()
        command = [*cli.start, "export", "c", "facts", "--format", kind]
        with subprocess.Popen(command, stdout=terminal), open(screen, "rb", buffering=0) as reader:
            os.close(terminal)
            output = b""
            with contextlib.suppress(OSError):  # How Linux ends a terminal's output.
                while chunk := reader.read(4096):
                    output += chunk
        shown[kind] = output.decode()
        assert "Bob" in shown[kind]
        assert not set(shown[kind]) & set("\x1b\x9b\u202e")
    assert json.loads(shown["jsonl"])["x"] == name
    assert rdflib.Literal(name) in rdflib.Graph().parse(data=shown["turtle"]).objects()
