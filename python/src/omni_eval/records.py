"""What a plug-in is given, and what it gives back."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from .engine_calls import call_engine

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
    kind: Literal["binary", "number", "text", "choice"]
    text: str
    min: float | None = None
    max: float | None = None
    options: Sequence[str] = ()
    """For a choice: the ids, in the order shown. A slate's fields are in the scene's context."""
    several: bool = False
    none: bool = False
    """Whether more than one option may be taken, and whether none may be."""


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

    def recall(self, memory: str, budget: int | None = None, **options: Any) -> "Recall":
        """
        What a built-in memory recalls, such as "rag" with `top=20`, or several joined with +. A simulator must have the
        whole past. Left out, the budget is all that the prompt leaves for history.
        """
        value, known = call_engine(self, "memory", name=memory, options=options, budget=budget)
        events, examples = ([known[index] for index in value[name]] for name in ("events", "examples"))
        return Recall(events, value["notes"], value["figures"], examples)

    def prompts(self, recall: "Recall | None" = None) -> list["Prompt"]:
        """The requests that a language model would be sent: with the run's recall, or with one of your own."""
        value, _ = call_engine(self, "prompts", recall=recall and recall.as_message())
        return [Prompt(each["questions"], each["messages"], each.get("schema"), each["maxTokens"]) for each in value]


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
    examples: Sequence[Event] = ()
    """Those of `events` that a prompt shows as worked examples."""
    popularity: Mapping[str, Sequence[int]] = field(default_factory=dict)
    """By choice: how often other users had taken each option."""

    def read(self, *replies: str) -> "Prediction":
        """What a model's replies answer, one for each of `prompts()` and in their order."""
        return Prediction(**call_engine(self, "read", replies=replies)[0])


@dataclass(frozen=True)
class Cue(_Asked):
    """What a memory is asked."""

    past: Sequence[Event]
    """Oldest first."""
    budget: int
    """The tokens that the recall may take. Past it, the oldest events are cut."""
    held: Sequence[Event] = ()
    """In a join, the events that earlier memories have recalled. They are in the prompt already."""


@dataclass(frozen=True)
class Prediction:
    """By question. A chance with no answer gets a drawn one, and a question with neither is unanswered."""

    answers: Mapping[str, Answer | Sequence[str] | None] = field(default_factory=dict)
    probabilities: Mapping[str, float] = field(default_factory=dict)
    usage: Mapping[Literal["input", "output", "cost"], float] | None = None
    """Tokens, and US dollars."""
    failure: str | None = None
    """Why it could not answer for now. A resume asks again."""
    quantiles: Mapping[str, Sequence[float]] = field(default_factory=dict)
    """An amount's 10%, 50% and 90% quantiles."""
    reasoning: str | None = None
    """The run keeps it, and `omni show` prints it."""
    chances: Mapping[str, Mapping[str, float] | Sequence[float]] = field(default_factory=dict)
    """By choice: the chance of each option, by its id or in their order."""
    own: Mapping[str, Answer | Sequence[str]] = field(default_factory=dict)
    """A model's own answers, as `Situation.read` gives them, where the action is left to the draw."""


@dataclass(frozen=True)
class Prompt:
    """One request for a language model."""

    questions: Sequence[str]
    messages: Sequence[Mapping[str, str]]
    """Each has a `role` and a `content`, as chat APIs take them."""
    schema: Mapping[str, Any] | None
    """The JSON schema of the reply, if it is asked for as JSON."""
    max_tokens: int


@dataclass(frozen=True)
class Recall:
    events: Sequence[Event] = ()
    notes: Sequence[str] = ()
    figures: Sequence[Mapping[str, Any]] = ()
    examples: Sequence[Event] = ()
    """Events to show as worked examples: each as a scene, with its true answers."""

    def as_message(self) -> dict[str, Any]:
        events, examples = ([event.index for event in some] for some in (self.events, self.examples))
        return {"events": events, "examples": examples, "notes": list(self.notes), "figures": list(self.figures)}
