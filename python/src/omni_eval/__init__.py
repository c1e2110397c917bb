"""The Python side of omni-eval. The engine itself is the `omni` command."""

from .command import OmniError
from .plugin import serve_batches, serve_memory, serve_simulator
from .records import Cue, Event, Prediction, Question, Recall, Scene, Situation, Tally, User
from .tables import load, sql

__all__ = [
    "Cue",
    "Event",
    "OmniError",
    "Prediction",
    "Question",
    "Recall",
    "Scene",
    "Situation",
    "Tally",
    "User",
    "load",
    "serve_batches",
    "serve_memory",
    "serve_simulator",
    "sql",
]
