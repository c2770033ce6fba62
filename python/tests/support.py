"""Where things are, and how to run the real server."""

import json
import os
import re
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
SAMPLE = ROOT / "sample"
FIXTURES = ROOT / "tests" / "fixtures"
SPECIFICATION = json.loads((ROOT / "api" / "openapi.json").read_bytes())
BINARY = Path(os.environ.get("KANKEI_BINARY") or ROOT / "target/release/kankei").absolute()


@contextmanager
def serve(folder, listen="127.0.0.1:0", **environment):
    """Runs a server on the data in `folder`, and gives its address."""
    assert BINARY.is_file(), f"{BINARY} is missing: run ./dev build, or set KANKEI_BINARY"
    log = folder / "server.log"
    command = [BINARY, "serve", "--data", folder / "data", "--listen", listen]
    with log.open("wb") as output:
        server = subprocess.Popen(command, stderr=output, env=os.environ | environment)
    try:
        while not (found := re.search(r"listening on (http://[\d.:]+)\s", log.read_text())):
            assert server.poll() is None, log.read_text()
            time.sleep(0.01)
        yield found[1]
    finally:
        server.kill()
        server.wait()


def stated(corpus):
    """Every mention as (x, pattern, y, date)."""
    return [(m["x"], m["pattern_text"], m["y"], m["date"]) for m in corpus.records("mentions")]
