"""The engine's commands as functions."""

from __future__ import annotations

import contextlib
import hashlib
import inspect
import json
import os
import re
import tempfile
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from .command import OmniError
from .driver import Output, drive
from .frames import FilePath, Table, is_frame, write_frame
from .functions import plugin_name
from .identity import identity_of
from .plugin import BatchSimulator, Memory, Plugin, Simulator, batch_plugin, memory_plugin, plain, simulator_plugin
from .results import Check, Comparison, Dataset, Experiment, Forecast, Result, Run

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from .options import (
        AuditOptions,
        BacktestOptions,
        CheckOptions,
        CompareOptions,
        DialogueAuditOptions,
        EstimateOptions,
        EvaluateOptions,
        ExperimentOptions,
        ForecastOptions,
        ImportOptions,
        PredictOptions,
        RankOptions,
        RolloutOptions,
    )


class _Staging:
    """Turns Python's values into those of a request. A table becomes a temporary file."""

    def __init__(self, folder: str) -> None:
        self.folder = Path(folder)
        self.aliases: dict[str, str] = {}

    def value(self, given: Any, name: str) -> Any:
        if isinstance(given, str | os.PathLike):
            return os.fspath(given)
        if isinstance(given, Mapping):
            return given
        if hasattr(given, "tolist"):
            return given.tolist()
        if is_frame(given):
            file = self.folder / str(len(self.aliases)) / f"{name}.parquet"
            write_frame(given, file)
            self.aliases[str(file)] = "the table" if name == "table" else f"the table of {name}"
            return str(file)
        return [self.value(each, name) for each in given] if isinstance(given, Iterable) else given

    def argument(self, given: Any) -> str:
        if not (isinstance(given, str | os.PathLike) or is_frame(given)) or hasattr(given, "tolist"):
            raise TypeError(
                f"A {type(given).__name__} cannot be read. Give a pandas, Polars or Arrow table, or a path."
            )
        return str(self.value(given, "table"))

    def options(self, given: Mapping[str, Any]) -> dict[str, Any]:
        return {name: self.value(value, name) for name, value in given.items() if value is not None}


def _take_functions(options: dict[str, Any]) -> tuple[list[Any], list[Plugin]]:
    """Replaces each function among the options with its name as a plug-in."""
    size, whole_past = options.pop("batch_size", None), options.pop("whole_past", False)
    stateless = options.pop("stateless", False)
    if "simulator" in options:
        options["model"] = options.pop("simulator")
    functions = {role: options[role] for role in ("model", "memory") if callable(options.get(role))}
    if any(map(inspect.iscoroutinefunction, functions.values())):
        raise TypeError("A function here cannot be async. For several requests at once, use batch_size and threads.")
    plugins = []
    if "model" in functions:
        simulate = functions["model"]
        if size is None:
            plugins.append(simulator_plugin(simulate, whole_past, stateless))
        elif isinstance(size, int) and size > 0:
            plugins.append(batch_plugin(simulate, size, whole_past, stateless))
        else:
            raise OmniError("batch_size takes a whole number from 1.", 2)
    elif size is not None or whole_past:
        raise OmniError("batch_size and whole_past need a function as the simulator.", 2)
    if "memory" in functions:
        plugins.append(memory_plugin(functions["memory"], stateless))
    options.update({role: plugin_name(function) for role, function in functions.items()})
    return list(functions.values()), plugins


def _run(command: str, arguments: Sequence[Any], given: Mapping[str, Any]) -> Output:
    options = dict(given)
    progress, version = options.pop("progress", True), options.pop("version", None)
    functions, plugins = _take_functions(options)
    if version is not None and not functions:
        raise OmniError("version needs a function as the simulator or the memory. For a served model, use revision.", 2)
    with contextlib.ExitStack() as stack:
        staging = _Staging(stack.enter_context(tempfile.TemporaryDirectory(prefix="omni-")))
        words = [staging.argument(each) for each in arguments]
        options = staging.options(options)
        if functions:
            # The size of a batch is left out, so that a run which ran out of memory can go on with a smaller one.
            identity = stack.enter_context(identity_of(functions, version, repr([*map(os.path.abspath, words)])))
            file = staging.folder / "identity"
            file.write_text(repr([identity, [plugin.ready.get("wholePast") for plugin in plugins]]))
            others = options.get("plugin_file", [])
            options["plugin_file"] = [str(file), *([others] if isinstance(others, str) else others)]
        request = {"command": command.split(), "arguments": words, "options": options}
        output = drive(request, plugins, staging.aliases, progress)
    if output.job:
        # It must stay valid when the notebook changes its folder.
        output.job["folder"] = os.path.abspath(output.job["folder"])
    return output


def _data(dataset: FilePath | None) -> list[FilePath]:
    if is_frame(dataset):
        raise TypeError("This takes a dataset, not a table. Make one with omni_eval.import_log(table, …).")
    return [] if dataset is None else [dataset]


def _stamp(value: Any, staging: _Staging) -> Any:
    """Changes whenever a value does, or the file that it names."""
    if isinstance(value, str) and value in staging.aliases:
        digest = hashlib.sha256()
        with open(value, "rb") as file:
            while chunk := file.read(2**20):
                digest.update(chunk)
        return digest.hexdigest()
    if isinstance(value, str) and os.path.exists(value):
        files = sorted(Path(value).rglob("*")) if os.path.isdir(value) else [Path(value)]
        return [(os.path.abspath(file), file.stat().st_size, file.stat().st_mtime_ns) for file in files]
    return value


def import_log(
    log: Table,
    *,
    name: str | None = None,
    out: FilePath | None = None,
    progress: bool = True,
    **options: Unpack[ImportOptions],
) -> Dataset:
    """
    Builds a dataset from a log with a row for each thing that a user saw. Name its columns with `user`, `time`, and
    `flags`, `amounts` or `texts`. With no `out`, it goes in runs/datasets/, named from its content.
    """
    with tempfile.TemporaryDirectory(prefix="omni-") as folder:
        staging = _Staging(folder)
        source = staging.argument(log)
        flags = staging.options({**options, "name": name or ("log" if is_frame(log) else None)})
        if out is None:
            files = {key: _stamp(flags[key], staging) for key in ("items", "profiles", "taxonomy") if key in flags}
            stamp = repr([_stamp(source, staging), sorted((flags | files).items())])
            stem = re.sub(r"\W+", "-", flags.get("name") or Path(source).stem)
            out = Path("runs", "datasets", f"{stem}-{hashlib.sha256(stamp.encode()).hexdigest()[:12]}")
        request = {"command": ["import"], "arguments": [source], "options": {**flags, "out": os.fspath(out)}}
        output = drive(request, (), staging.aliases, progress)
    output.job = {"folder": os.path.abspath(out)}
    return Dataset(output)


def evaluate(
    dataset: FilePath | None = None,
    simulator: Simulator | BatchSimulator | FilePath | None = None,
    *,
    memory: Memory | FilePath | None = None,
    whole_past: bool = False,
    batch_size: int | None = None,
    stateless: bool = False,
    version: str | None = None,
    progress: bool = True,
    **options: Unpack[EvaluateOptions],
) -> Run:
    """
    Asks a simulator what each user did next, and gives the verdict. The same call resumes.

    simulator: a function of a `Situation`, or a name such as "openai:gpt-4.1-mini" or "baseline:adaptive".
    memory: a function of a `Cue`, or a name such as "rag".
    whole_past: the function gets every earlier event, and no memory or budget applies.
    batch_size: the function takes a list of up to this many situations, and gives a list.
    stateless: the functions keep nothing from one user for another, so users need not be asked in order of time.
    version: names the state of the objects that the functions use, which are then not read. Change it when they change.
    """
    own = dict(whole_past=whole_past, batch_size=batch_size, stateless=stateless, version=version, progress=progress)
    return Run(_run("eval", _data(dataset), {**options, **own, "simulator": simulator, "memory": memory}))


def rollout(
    dataset: FilePath,
    simulator: Simulator | BatchSimulator | FilePath | None = None,
    *,
    memory: Memory | FilePath | None = None,
    whole_past: bool = False,
    batch_size: int | None = None,
    stateless: bool = False,
    version: str | None = None,
    progress: bool = True,
    **options: Unpack[RolloutOptions],
) -> Run:
    """Lets a simulator run from real pasts until it leaves. Its tables are `steps` and `sessions`."""
    own = dict(whole_past=whole_past, batch_size=batch_size, stateless=stateless, version=version, progress=progress)
    return Run(_run("rollout", _data(dataset), {**options, **own, "simulator": simulator, "memory": memory}))


def predict(
    dataset: FilePath | None,
    scenes: Table,
    simulator: Simulator | BatchSimulator | FilePath | None = None,
    *,
    memory: Memory | FilePath | None = None,
    whole_past: bool = False,
    batch_size: int | None = None,
    stateless: bool = False,
    version: str | None = None,
    progress: bool = True,
    **options: Unpack[PredictOptions],
) -> Forecast:
    """Puts new scenes, one a row, to each user at the end of their timeline. The rest is as in `evaluate`."""
    own = dict(whole_past=whole_past, batch_size=batch_size, stateless=stateless, version=version, progress=progress)
    subject = {"scenes": scenes, "simulator": simulator, "memory": memory}
    return Forecast(_run("predict", _data(dataset), {**options, **own, **subject}))


def experiment(
    people: Table | None,
    arms: Table | Sequence[Mapping[str, Any]],
    simulator: Simulator | BatchSimulator | FilePath | None = None,
    *,
    memory: Memory | FilePath | None = None,
    whole_past: bool = False,
    batch_size: int | None = None,
    stateless: bool = False,
    version: str | None = None,
    progress: bool = True,
    **options: Unpack[ExperimentOptions],
) -> Experiment:
    """
    Puts the same scenes to the same users under each arm. `people` is a dataset, or a table of profiles. `arms` is a
    table, or a list of {"name", "scene"} with the control first. The rest is as in `evaluate`.
    """
    own = dict(whole_past=whole_past, batch_size=batch_size, stateless=stateless, version=version, progress=progress)
    with tempfile.TemporaryDirectory(prefix="omni-") as folder:
        if isinstance(arms, list | tuple):
            file = Path(folder, "arms.json")
            file.write_text(json.dumps(arms, default=plain), encoding="utf-8")
            arms = file
        subject = {"arms": arms, "simulator": simulator, "memory": memory}
        return Experiment(_run("experiment run", [] if people is None else [people], {**options, **own, **subject}))


def backtest(table: Table, *, study: str, **options: Unpack[BacktestOptions]) -> Result:
    """Sets past predictions against real effects. `data["record"]` is the path of the track record that it saves."""
    return Result(_run("experiment backtest", [table], {**options, "study": study}))


def forecast_effects(source: Table, record: FilePath, **options: Unpack[ForecastOptions]) -> Result:
    """Shrinks the effects of an experiment, or of a table, to the size that a track record bears out."""
    return Result(_run("experiment forecast", [source], {**options, "record": record}))


def audit(
    table: Table, *, user: str, real: str, simulated: str, progress: bool = True, **options: Unpack[AuditOptions]
) -> Run:
    """Gives the verdict on a table of real and simulated answers, one a row. It needs no timeline."""
    columns = {"user": user, "real": real, "simulated": simulated}
    return Run(_run("audit", [table], {**options, **columns, "progress": progress}))


def audit_dialogues(
    simulated: Table, real: Table | None = None, *, progress: bool = True, **options: Unpack[DialogueAuditOptions]
) -> Run:
    """Sets simulated conversations against real ones. A frame has one turn a row, or a column of messages."""
    return Run(_run("dialogue audit", [], {**options, "simulated": simulated, "real": real, "progress": progress}))


def compare(*runs: FilePath | Iterable[FilePath], **options: Unpack[CompareOptions]) -> Comparison:
    """Ranks runs, with paired differences. Give them one by one, or as a list."""
    folders = [each for run in runs for each in ([run] if isinstance(run, str | os.PathLike) else run)]
    return Comparison(_run("compare", folders, options))


def check(run: FilePath, against: FilePath, **options: Unpack[CheckOptions]) -> Check:
    """Tests whether a run is worse than another, or than a saved reference."""
    return Check(_run("check", [run], {**options, "against": against}))


def rank(run: FilePath, **options: Unpack[RankOptions]) -> Result:
    """Tells whether a run puts items or arms in their real order."""
    return Result(_run("rank", [run], options))


def estimate(run: FilePath, **options: Unpack[EstimateOptions]) -> Result:
    """Estimates real rates from a run over many users and the truth for a few."""
    return Result(_run("estimate", [run], options))


def open_run(folder: FilePath, *, details: bool = False) -> Run:
    """Scores the work in a run's folder, finished or not. `details` adds each question, slice and baseline."""
    output = _run("score", [folder], {"details": details})
    output.job = {"folder": os.path.abspath(folder)}
    return Run(output)


def call(command: str, *arguments: Table, **options: Any) -> Result:
    """Runs any command, such as "sweep" or "analyze drift". Tables and functions go in as in the other calls."""
    return Result(_run(command, arguments, options))
