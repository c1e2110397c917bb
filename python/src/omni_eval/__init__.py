"""Tells whether a user simulator can be trusted. Every call runs the engine of the `omni` command."""

from .calls import (
    audit,
    audit_dialogues,
    backtest,
    call,
    check,
    compare,
    estimate,
    evaluate,
    experiment,
    forecast_effects,
    import_log,
    open_run,
    predict,
    rank,
    rollout,
)
from .command import OmniError
from .engine_calls import CallError
from .plugin import serve_batches, serve_memory, serve_simulator
from .records import Cue, Event, Prediction, Prompt, Question, Recall, Scene, Situation, Tally, User
from .results import Check, Comparison, Dataset, Experiment, Forecast, Result, Run
from .tables import load, sql

__all__ = [
    "CallError",
    "Check",
    "Comparison",
    "Cue",
    "Dataset",
    "Event",
    "Experiment",
    "Forecast",
    "OmniError",
    "Prediction",
    "Prompt",
    "Question",
    "Recall",
    "Result",
    "Run",
    "Scene",
    "Situation",
    "Tally",
    "User",
    "audit",
    "audit_dialogues",
    "backtest",
    "call",
    "check",
    "compare",
    "estimate",
    "evaluate",
    "experiment",
    "forecast_effects",
    "import_log",
    "load",
    "open_run",
    "predict",
    "rank",
    "rollout",
    "serve_batches",
    "serve_memory",
    "serve_simulator",
    "sql",
]
