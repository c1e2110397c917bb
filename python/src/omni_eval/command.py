"""Finds and runs the `omni` command."""

import ctypes
import os
import shlex
import shutil
import signal
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

_SET_PARENT_DEATH_SIGNAL = 1


class OmniError(RuntimeError):
    """The command failed. The message is its own."""

    def __init__(self, message: str, exit_code: int = 1) -> None:
        super().__init__(message)
        self.exit_code = exit_code


def find_omni() -> list[str]:
    """OMNI_COMMAND, else the nearest install or checkout, else the one on PATH. It never fetches."""
    if named := os.environ.get("OMNI_COMMAND"):
        return shlex.split(named)
    for folder in (Path.cwd(), *Path.cwd().parents):
        for script in (folder / "node_modules/omni-eval/bin/omni.js", folder / "bin/omni.js"):
            if script.is_file():
                return ["node", str(script)]
    if found := shutil.which("omni"):
        return [found]
    raise OmniError("The omni command was not found. Install omni-eval with npm, or set OMNI_COMMAND to it.", 2)


def run_omni(
    arguments: Sequence[str], *, cwd: str | None = None, tied: bool = False
) -> "subprocess.CompletedProcess[str]":
    """With `tied`, on Linux, the command is stopped if this process dies, so it cannot go on spending unwatched."""
    prctl = ctypes.CDLL(None).prctl if tied and sys.platform == "linux" else None
    return subprocess.run(
        [*find_omni(), *arguments],
        cwd=cwd,
        capture_output=True,
        encoding="utf-8",
        stdin=subprocess.DEVNULL,
        preexec_fn=(lambda: prctl(_SET_PARENT_DEATH_SIGNAL, int(signal.SIGTERM))) if prctl else None,
    )


def complaint(done: "subprocess.CompletedProcess[str]") -> str:
    lines = done.stderr.strip().splitlines() or [f"omni ended with code {done.returncode}."]
    return next((line.removeprefix("omni: ") for line in reversed(lines) if line.startswith("omni: ")), lines[-1])


def check_omni(arguments: Sequence[str]) -> str:
    done = run_omni(arguments)
    if done.returncode != 0:
        raise OmniError(complaint(done), done.returncode)
    return done.stdout
