"""Large and lopsided inputs."""

import json
import random
import subprocess
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import quote

from .harness import NATIVE, Inputs, Server, Took, report, serving, timed

# What the generator calls the entity that it favours.
HUB = "Babak Babak"


def growth(inputs: Inputs) -> None:
    for millions in (1, 10):
        file = inputs.generated("sentences", millions * 1_000_000, 1, 0)
        with serving(inputs) as server:
            counted, built = server.ingest(file), server.compact()
            status = server.json("GET", "")
            size = f"{status['patterns']:,} patterns, {status['model']['vectors']:,} vectors"
            report(
                f"{millions} million sentences", f"counted in {counted}; model in {built}; {size}"
            )
            disk = f"{server.disk() / status['sentences']:.0f} bytes a sentence"
            report("  on disk", f"{disk}, {server.disk() / file.stat().st_size:.0%} of the CoNLL-U")
            more = server.ingest(inputs.generated("sentences", millions * 10_000, 2, 0))
            report(
                "  1% more",
                f"counted in {more.seconds:.2f} s; model in {server.compact().seconds:.1f} s",
            )
        file.unlink()


def paper(inputs: Inputs) -> None:
    """A model of the size of Takase's, with some of its neighbours checked against every score."""
    with serving(inputs, vectors={"features": "pairs", "dimensions": 1024}) as server:
        counted = server.ingest(inputs.generated("matrix", inputs.patterns, 1))
        stages = server.json("POST", "compactions", wait="true")["seconds"]
        built = Took(stages["total"], server.memory())
        report(f"{inputs.patterns:,} patterns", f"counted in {counted}; model in {built}")
        report("  by stage", stages)
        lines = server.connect()("GET", "export/patterns").splitlines()
        ids = [json.loads(line)["id"] for line in lines]
        recall = []
        for asked in random.Random(1).sample(ids, 5):
            pairs = [[asked, other] for other in ids if other != asked]
            parts = (pairs[start : start + 25_000] for start in range(0, len(pairs), 25_000))
            scores = (
                s
                for part in parts
                for s in server.json("POST", "scores", {"pairs": part})["scores"]
            )
            least = sorted(max(score.values()) for score in scores if score)[-20]
            found = server.json("GET", "similar", pattern=asked, limit=20)["similar"]
            recall += [other["score"] >= least for other in found]
        report("  recall of the top 20", f"{sum(recall) / 100:.2f}")


def many_corpora(inputs: Inputs) -> None:
    body = inputs.generated("triples", 200, 1, 50).read_bytes()
    with serving(inputs) as server:
        send = server.connect()
        paths = [f"/v1/corpora/c{number}" for number in range(1000)]
        stored = timed(
            lambda: [send("POST", f"{path}/batches", body, format="tsv") for path in paths]
        )
        built = timed(lambda: [send("POST", f"{path}/compactions", wait="true") for path in paths])
        figure = f"stored in {stored:.1f} s; models in {Took(built, server.memory())}"
        server.stop()
        restarted: list[Server] = []
        start = timed(lambda: restarted.append(Server(server.data)))
        restarted[0].stop()
    report("1,000 corpora", f"{figure}; restart in {start:.2f} s")


def many_batches(inputs: Inputs) -> None:
    header, *rows = (
        inputs.generated("triples", 100_000, 1, 5000).read_bytes().splitlines(keepends=True)
    )

    def upload(client: int) -> None:
        send = server.connect()
        for row in rows[client::8]:
            send("POST", "batches", header + row, format="tsv")

    with serving(inputs) as server, ThreadPoolExecutor(8) as pool:
        stored = timed(lambda: list(pool.map(upload, range(8))))
        built = server.compact()
        assert server.json("GET", "")["mentions"] == len(rows)
    report("100,000 one-row batches, 8 clients", f"stored in {stored:.0f} s; model in {built}")


def hub(inputs: Inputs) -> None:
    with serving(inputs) as server:
        counted = server.ingest(inputs.generated("sentences", 500_000, 1, 0.1))
        report(
            "One entity in a tenth of 500,000 sentences",
            f"counted in {counted}; model in {server.compact()}",
        )
        pattern = server.json("GET", f"entities/{quote(HUB)}", limit=1)["relations"][0]["pattern"]
        for line in (["entity"], ["facts"], ["facts", "--pattern", pattern["id"]]):
            report(f"  {' '.join(line[:2])}", f"{server.cli(line[0], 'c', HUB, *line[1:]):.2f} s")


def small_memory(inputs: Inputs) -> None:
    line = [str(NATIVE), "sentences", "3000000", "1", "0"]
    with (
        serving(inputs, "--memory", "256MiB") as server,
        subprocess.Popen(line, stdout=subprocess.PIPE) as text,
    ):
        sent = 0

        def chunk() -> bytes:
            nonlocal sent
            part: bytes = text.stdout.read(1 << 20) if text.stdout else b""
            sent += len(part)
            return part

        receipt = json.loads(server.connect()("POST", "batches", iter(chunk, b""), wait="true"))
        size = f"{sent / 1e9:.1f} GB, {receipt['accepted']:,} sentences"
        figure = f"{size}: peak {server.memory():.0f} MiB"
    report("One upload under --memory 256MiB", figure)
