"""What a plug-in is given, and what it gives back."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

Answer = bool | float | str


@dataclass(frozen=True)
class User:
    id: str
    profile: str


@dataclass(frozen=True)
class Event:
    """One thing shown to the user, and what they did."""

    index: int
    scenario: str
    time: int
    """Milliseconds since 1970, in UTC."""
    item: str | None
    context: Mapping[str, Any]
    actions: Sequence[Mapping[str, Any]]
    outcomes: Mapping[str, float]
    """By question: 1 or 0 for a yes or no, and otherwise the number."""
    text: str
    """As a prompt shows it."""
    tokens: int


@dataclass(frozen=True)
class Scene:
    """What the user sees now."""

    scenario: str
    time: int
    item: str | None
    context: Mapping[str, Any]
    turns: Sequence[Mapping[str, str]]
    text: str


@dataclass(frozen=True)
class Question:
    key: str
    kind: Literal["binary", "number", "text"]
    text: str
    min: float | None = None
    max: float | None = None


@dataclass(frozen=True)
class Tally:
    """Other users' outcomes for one question."""

    count: int
    sum: float

    @property
    def mean(self) -> float:
        return self.sum / self.count


@dataclass(frozen=True)
class _Asked:
    id: str
    user: User
    scene: Scene
    questions: Sequence[Question]
    crowd: Mapping[str, Tally]
    """By question: all other users, before this scene."""
    options: Mapping[str, Any]
    """From --model-option or --memory-option."""
    seed: int
    dry_run: bool
    """Under --dry-run and omni prompt, a memory is still asked. It should then spend nothing."""


@dataclass(frozen=True)
class Situation(_Asked):
    """What a simulator is asked."""

    events: Sequence[Event]
    """What the memory recalled, oldest first; or the whole past, if that was asked for."""
    notes: Sequence[str]
    figures: Sequence[Mapping[str, Any]]
    item_crowd: Mapping[str, Tally]
    """By question: other users on the scene's item."""
    repeat: int


@dataclass(frozen=True)
class Cue(_Asked):
    """What a memory is asked."""

    past: Sequence[Event]
    """Oldest first."""
    budget: int
    """The tokens that the recall may take. Past it, the oldest events are cut."""


@dataclass(frozen=True)
class Prediction:
    """By question. A chance with no answer is a yes from one half up, and a question with neither is unanswered."""

    answers: Mapping[str, Answer | None] = field(default_factory=dict)
    probabilities: Mapping[str, float] = field(default_factory=dict)
    usage: Mapping[Literal["input", "output", "cost"], float] | None = None
    """Tokens, and US dollars."""
    failure: str | None = None
    """Why it could not answer for now. A resume asks again."""


@dataclass(frozen=True)
class Recall:
    events: Sequence[Event] = ()
    notes: Sequence[str] = ()
