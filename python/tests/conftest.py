import json
import os
import random
import shlex
import sys
from pathlib import Path

import pytest

from omni_eval.command import run_omni

os.environ["OMNI_COMMAND"] = shlex.join(["node", str(Path(__file__).parents[2] / "bin/omni.js")])


@pytest.fixture(scope="session")
def data(tmp_path_factory):
    """Six users with 30 events each. An event's `n` is its place in the timeline."""
    folder = tmp_path_factory.mktemp("data")
    os.environ["OMNI_CACHE_DIR"] = str(folder / "cache")
    draw = random.Random(1)
    rows = [
        f"u{user},2025-01-{n + 1:02} 10:00:00,{n},{int(draw.random() < 0.4)}" for user in range(6) for n in range(30)
    ]
    (folder / "log.csv").write_text("\n".join(["user,time,n,clicked", *rows]))
    out = str(folder / "log")
    done = run_omni(
        ["import", str(folder / "log.csv"), "--user", "user", "--time", "time", "--flags", "clicked", "--out", out]
    )
    assert done.returncode == 0, done.stderr
    return out


@pytest.fixture
def plugin(tmp_path):
    """Writes a program, and gives the name that runs it."""

    def write(source):
        (tmp_path / "plugin.py").write_text(f"from omni_eval import *\n{source}")
        return f"exec:{shlex.join([sys.executable, str(tmp_path / 'plugin.py')])}"

    return write


@pytest.fixture
def evaluate(data, tmp_path):
    def run(*flags):
        done = run_omni(["eval", data, "--no-report", "--out", str(tmp_path / "run"), *flags])
        lines = (tmp_path / "run/predictions.jsonl").read_text().splitlines()
        return done, [json.loads(line) for line in lines]

    return run
