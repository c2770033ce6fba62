"""Runs the examples of the pages about Python, in order, and compares what they print."""

import doctest
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from support import BINARY, ROOT, SAMPLE

PAGES = ["python/README.md", "docs/python.md", "docs/tutorial.md", "docs/knowledge-graph.md"]


def shell(script):
    done = subprocess.run(["bash", "-ec", script], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout + done.stderr


@pytest.mark.parametrize("page", PAGES)
def test_the_examples(page, server_url, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("sample").symlink_to(SAMPLE)
    Path("kankei").symlink_to(BINARY)
    monkeypatch.setenv("PATH", f"{tmp_path}:{Path(sys.executable).parent}", prepend=os.pathsep)
    monkeypatch.setenv("KANKEI_URL", server_url)
    blocks = re.findall(r"^```(\w+)\n(.*?)^```", (ROOT / page).read_text(), re.M | re.S)
    assert blocks
    names = {}
    for language, code in blocks:
        if language == "python":
            exec(code, names)
        elif language == "pycon":
            example = doctest.DocTestParser().get_doctest(code, {}, page, page, 0)
            example.globs = names
            assert not doctest.DocTestRunner(verbose=False).run(example, clear_globs=False).failed
        elif language == "console":
            command, expected = code.removeprefix("$ ").split("\n", 1)
            assert shell(command) == expected
        elif not code.startswith("pip install"):
            shell(code)
