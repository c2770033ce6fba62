"""Questions over HTTP: how many a second, and how fast while the server is busy."""

import itertools
import json
import random
import statistics
import time
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlencode

from .harness import Inputs, Server, report, run, serving, timed

Question = tuple[str, dict[str, object]]

# Has wrk ask the paths of a file in turn.
SCRIPT = """
local requests, at = {}, 0
function init(arguments)
  for path in io.lines(arguments[1]) do requests[#requests + 1] = wrk.format("GET", path) end
end
function request() at = at % #requests + 1; return requests[at] end
"""


def questions(server: Server) -> dict[str, list[Question]]:
    """About the 1,000 most frequent patterns, and an entity of each."""
    ids = [pattern["id"] for pattern in server.json("GET", "patterns", limit=1000)["patterns"]]
    xs = [server.json("GET", f"patterns/{id}", limit=1)["pairs"][0]["x"] for id in ids]
    return {
        "similar": [("similar", {"pattern": id}) for id in ids],
        "classification": [("classification", {"pattern": id}) for id in ids],
        "facts": [("facts", {"pattern": id, "x": x}) for id, x in zip(ids, xs, strict=True)],
    }


def throughput(inputs: Inputs) -> None:
    script, paths = inputs.folder / "paths.lua", inputs.folder / "paths"
    script.write_text(SCRIPT)

    def rate(lines: list[str]) -> float:
        paths.write_text("\n".join(lines))
        output, _ = run(
            "wrk", "-t1", "-c16", "-d4", "-s", script, f"http://{server.address}", "--", paths
        )
        assert "Non-2xx" not in output, output
        return float(output.split("Requests/sec:")[1].split()[0])

    with serving(inputs) as server:
        server.ingest(*inputs.news())
        server.compact()
        health = rate(["/healthz"])
        for route, asked in questions(server).items():
            send = server.connect()
            first = [timed(lambda: send("GET", route, **query)) for _, query in asked]  # noqa: B023
            again = rate([f"/v1/corpora/c/{route}?{urlencode(query)}" for _, query in asked])
            figure = f"{again / health:.2f} of /healthz's {health:,.0f} a second"
            report(
                route,
                f"{figure}; asked for the first time, {1000 * statistics.median(first):.2f} ms",
            )


def latencies(server: Server, asked: list[Question], seconds: float) -> tuple[float, list[float]]:
    """The p99 of about 100 questions a second, and the server's memory once a second."""
    send, taken = server.connect(), []
    memory: list[float] = []
    for step, (route, query) in enumerate(itertools.cycle(asked)):
        # Another path for the same question, so that no answer is a remembered one.
        spelling = f"{query['pattern']}{' ' * (1 + step // len(asked))}"
        taken.append(timed(lambda: send("GET", route, **{**query, "pattern": spelling})))  # noqa: B023
        time.sleep(0.01)
        if len(memory) < sum(taken) + 0.01 * step:
            memory.append(server.memory("VmRSS"))
        if len(memory) > seconds:
            break
    return statistics.quantiles(taken, n=100)[98], memory


def load(inputs: Inputs, seconds: float = 600) -> None:
    """Any answer that is an error ends the run."""
    batches = [inputs.generated("sentences", 2000, seed, 0).read_bytes() for seed in range(2, 22)]
    ended = False

    def upload() -> int:
        """Withdraws old batches, so that the corpus keeps its size and growth would be a leak."""
        for number in itertools.takewhile(lambda _: not ended, itertools.count()):
            server.connect()("POST", "batches", batches[number % len(batches)], id=number)
            if number >= len(batches):
                server.json("DELETE", f"batches/{number - len(batches)}")
            time.sleep(0.25)
        return number

    def compact() -> int:
        while not ended:
            generation: int = json.loads(server.connect()("POST", "compactions", wait="true"))[
                "generation"
            ]
        return generation

    with serving(inputs, "--memory", "512MiB") as server, ThreadPoolExecutor() as pool:
        server.ingest(*inputs.news())
        server.compact()
        asked = list(itertools.chain(*questions(server).values()))
        random.Random(1).shuffle(asked)
        idle, _ = latencies(server, asked, 30)
        server.json("PATCH", "", {})
        work = [pool.submit(upload), pool.submit(compact)]
        try:
            busy, memory = latencies(server, asked, seconds)
        finally:
            ended = True
        report(
            "Under load",
            "{:,} uploads and {:,} compactions, no error".format(*(w.result() for w in work)),
        )
    report(
        "Query p99",
        f"{busy / idle:.1f}x  idle {1000 * idle:.1f} ms, under load {1000 * busy:.1f} ms",
    )
    fifths = [memory[len(memory) * n // 5 : len(memory) * (n + 1) // 5] for n in range(5)]
    report("Peak memory in each fifth of the run, MiB", [round(max(part)) for part in fifths])
