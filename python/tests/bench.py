"""Times the client beside the command line, on a server of its own: python tests/bench.py [ROWS]"""

import os
import subprocess
import sys
import tempfile
import time
import uuid
from pathlib import Path

import numpy as np
import pandas as pd
from support import BINARY, serve

import kankei


def triples(rows):
    random = np.random.default_rng(0)
    kinds = {"subject": 100_000, "relation": 200, "object": 20_000}
    names = {key: [f"{key} {n}" for n in random.integers(0, kinds[key], rows)] for key in kinds}
    days = pd.to_timedelta(random.integers(0, 4000, rows), unit="D")
    return pd.DataFrame(names | {"date": pd.Timestamp("2010") + days})


def timed(action):
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def measure(client, frame, file):
    frame.to_csv(file, index=False)
    rows = list(frame.astype(str).itertuples(index=False, name=None))

    def run(*command):
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)

    def script(corpus):
        code = f"import kankei; kankei.Client().corpus({corpus.name!r}).ingest({str(file)!r})"
        run(sys.executable, "-c", code)

    uploads = {
        "kankei ingest": lambda corpus: run(BINARY, "ingest", corpus.name, file),
        "ingest, in a new Python": script,
        "ingest": lambda corpus: corpus.ingest(file),
        "ingest_triples, tuples": lambda corpus: corpus.ingest_triples(rows),
        "ingest_triples, DataFrame": lambda corpus: corpus.ingest_triples(frame),
    }
    reads = {
        "kankei ingest, again": uploads["kankei ingest"],
        "ingest, again": uploads["ingest"],
        "kankei export": lambda corpus: run(BINARY, "export", corpus.name, "mentions"),
        "export": lambda corpus: corpus.export("mentions", os.devnull),
        "records": lambda corpus: sum(1 for _ in corpus.records("mentions")),
        "kankei facts": lambda corpus: run(BINARY, "facts", corpus.name, rows[0][0]),
        "facts": lambda corpus: corpus.facts(rows[0][0]),
    }

    def once(name):
        corpus = client.corpus(uuid.uuid4().hex)
        corpus.create({"compaction": {"auto": False}})
        if name in reads:
            corpus.ingest(file)
        seconds = timed(lambda: (uploads | reads)[name](corpus))
        corpus.delete()
        return seconds

    return {name: min(once(name) for _ in range(3)) for name in uploads | reads}


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, serve(Path(folder)) as url:
        os.environ["KANKEI_URL"] = url
        client, file = kankei.Client(progress=False), Path(folder, "triples.csv")
        sizes = [10, int(sys.argv[1]) if len(sys.argv) > 1 else 500_000]
        seconds = {f"{rows:,} rows": measure(client, triples(rows), file) for rows in sizes}
        print(pd.DataFrame(seconds).round(3))
