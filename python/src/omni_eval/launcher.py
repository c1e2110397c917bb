"""Runs the shards of one run, of any benchmark, as tasks on Ray, and merges them."""

import argparse
import itertools
import json
import os
import re
import sys
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple
from unittest import mock

from .command import OmniError, check_omni, complaint, run_omni

# A lost worker's lock on its folder lapses after a minute.
_LOCK_WAIT_SECONDS = 90
_OWN_FLAGS = {
    "--shard": "Give the launcher --shards.",
    "--out": "Give it to the launcher.",
    "--max-cost": "Give it to the launcher.",
    "--workers": "Give the launcher --cpus.",
    "--share-limit": "Leave it out.",
    "--json": "Leave it out.",
}
_ONE_RUN_FLAGS = ("--dry-run", "--requests-out")
# The variables that say where requests go: the engine's own, and those of the clients that plug-ins use.
_NAMES_A_SERVER = re.compile(r".+_(BASE_URL|API_BASE)|(HF|AZURE_OPENAI)_ENDPOINT|OLLAMA_HOST")


class _Outcome(NamedTuple):
    code: int
    message: str = ""


def _run_shard(arguments: list[str], cwd: str, servers: dict[str, str]) -> _Outcome:
    # A server that only this node names is dropped too, so each shard resolves just what the driver would.
    env = {name: value for name, value in os.environ.items() if not _NAMES_A_SERVER.fullmatch(name)} | servers
    deadline = time.monotonic() + _LOCK_WAIT_SECONDS
    while True:
        done = run_omni(arguments, cwd=cwd, env=env, tied=True)
        if done.returncode == 0:
            return _Outcome(0)
        if "is in use by process" not in done.stderr or time.monotonic() > deadline:
            return _Outcome(done.returncode, complaint(done))
        time.sleep(1)


def _say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def _start_ray(address: str | None) -> None:
    """
    A new local Ray asks cloud metadata services about the machine, and has no setting against it. Its API server asks
    even with the dashboard and usage reports off, and so does a node that sees a TPU. Shards need neither.
    """
    import ray

    with (
        mock.patch("ray._private.services.start_api_server", return_value=(None, None)),
        mock.patch(
            "ray._private.accelerators.tpu.TPUAcceleratorManager.get_current_node_num_accelerators", return_value=0
        ),
    ):
        ray.init(address=address, log_to_driver=False)


def _whole_command(arguments: Sequence[str]) -> list[str]:
    """The arguments behind the name of a command that takes --shard. If they name none, it is `eval`."""
    words = list(itertools.takewhile(lambda word: not word.startswith("-"), arguments[:2]))
    usage = check_omni([*words, "--help"])
    name = re.split(r" [\[<]", usage, maxsplit=1)[0].removeprefix("Usage: ")
    if name == "omni":
        return ["eval", *arguments]
    if not re.search(r"^ +--shard ", usage, re.MULTILINE):
        raise OmniError(f"{name} takes no --shard. Name a command that does, such as eval or persona eval.", 2)
    return list(arguments)


def _flags_to_merge(arguments: Sequence[str]) -> list[str]:
    """Those that shape the whole run's scores and report."""
    return [
        word
        for before, word in itertools.pairwise(["", *arguments])
        if word.split("=")[0] in ("--metric", "--no-report") or before == "--metric"
    ]


def _check_count(home: Path, shards: int) -> None:
    """Shards that were not begun would be asked, and paid for, before the others had refused the new count."""
    for header in home.glob("*/run.json"):
        count = json.loads(header.read_text(encoding="utf-8"))["settings"].get("shard", {}).get("count", shards)
        if count != shards and (header.parent / "journal.jsonl").exists():
            raise OmniError(f"{home.parent} was begun with --shards {count}. Use that, or another --out.", 2)


def launch(
    arguments: Sequence[str],
    *,
    shards: int,
    out: str | os.PathLike[str],
    max_cost: float | None = None,
    retries: int = 3,
    cpus: float = 1,
    address: str | None = None,
) -> dict[str, Any]:
    """
    Runs `omni ARGUMENTS` in shards, and gives the merged scores. The arguments begin with any command that takes
    --shard, and `eval` may be left out. Every node must see the same data, working folder and `out`. Called again with
    the same values, it resumes.
    """
    for flag in (word.split("=")[0] for word in arguments):
        if flag in _OWN_FLAGS:
            raise OmniError(f"The launcher sets {flag} for each shard. {_OWN_FLAGS[flag]}", 2)
        if flag in _ONE_RUN_FLAGS:
            raise OmniError(f"{flag} is for one whole run. Give it to omni itself, without the launcher.", 2)
    if shards < 1:
        raise OmniError("--shards must be 1 or more.", 2)
    command = [word for word in _whole_command(arguments) if word != "--no-report"]
    home = Path(out).resolve() / "shards"
    _check_count(home, shards)
    try:
        import ray
    except ImportError as error:
        raise OmniError("The launcher needs Ray. Install it with: pip install ray", 2) from error

    if not ray.is_initialized():
        _start_ray(address)
    servers = {name: value for name, value in os.environ.items() if _NAMES_A_SERVER.fullmatch(name)}
    task = ray.remote(num_cpus=cpus, max_retries=0)(_run_shard)
    limit = [] if max_cost is None else ["--max-cost", str(max_cost), "--share-limit"]
    # Left alone, each shard would take all the cores of its node.
    alike = [*command, *limit, "--workers", str(max(1, int(cpus))), "--no-report", "--json"]

    def start(shard: int) -> Any:
        own = ["--shard", f"{shard}/{shards}", "--out", str(home / str(shard))]
        return task.remote([*alike, *own], os.getcwd(), servers)

    def outcome_of(reference: Any) -> _Outcome:
        try:
            outcome: _Outcome = ray.get(reference)
            return outcome
        except ray.exceptions.RayError as error:
            return _Outcome(1, f"Its task was lost ({type(error).__name__}).")

    everyone = range(1, shards + 1)
    running = {start(shard): (shard, retries) for shard in everyone}
    unfinished: dict[int, _Outcome] = {}
    while running:
        [reference], _ = ray.wait(list(running))
        shard, tries_left = running.pop(reference)
        outcome = outcome_of(reference)
        _say(f"Shard {shard}/{shards}: {outcome.message or 'done.'}")
        if outcome.code not in (0, 2) and tries_left > 0 and "--max-cost" not in outcome.message:
            running[start(shard)] = (shard, tries_left - 1)
        elif outcome.code != 0:
            unfinished[shard] = outcome
    if unfinished:
        shard, outcome = max(unfinished.items(), key=lambda entry: entry[1].code == 2)
        names = ", ".join(map(str, sorted(unfinished)))
        raise OmniError(f"Unfinished shards: {names}. Shard {shard}: {outcome.message}", 2 if outcome.code == 2 else 1)
    parts = [str(home / str(shard)) for shard in everyone]
    merged: dict[str, Any] = json.loads(
        check_omni(["merge", *parts, *_flags_to_merge(arguments), "--out", str(out), "--json"])
    )
    return merged


def main() -> None:
    parser = argparse.ArgumentParser(prog="omni-ray", description=__doc__, allow_abbrev=False)
    parser.add_argument("--shards", type=int, required=True)
    parser.add_argument("--out", required=True, help="the whole run's folder, which every node can write")
    parser.add_argument("--max-cost", type=float, help="US dollars for all the shards together")
    parser.add_argument("--retries", type=int, default=3, help="further tries of a lost or failed shard (default: 3)")
    parser.add_argument("--cpus", type=float, default=1, help="cores for each shard, and so its --workers (default: 1)")
    parser.add_argument("--address", help="the cluster (default: RAY_ADDRESS, or a local one)")
    parser.add_argument("arguments", nargs="*", help="after --: any command that takes --shard (default: eval)")
    options = vars(parser.parse_args())
    try:
        launch(options.pop("arguments"), **options)
    except OmniError as error:
        _say(f"omni-ray: {error}")
        sys.exit(error.exit_code)
    except KeyboardInterrupt:
        _say("Interrupted. Run the same command again to resume.")
        sys.exit(130)
    print(check_omni(["score", options["out"]]), end="")


if __name__ == "__main__":
    main()
