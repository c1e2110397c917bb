"""Turns a function into a program that `--model exec:…` or `--memory exec:…` can run."""

import json
import os
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from .records import Answer, Cue, Event, Prediction, Question, Recall, Scene, Situation, Tally, User

PROTOCOL = 1

Message = dict[str, Any]
Result = Prediction | Mapping[str, Answer | None]


@dataclass
class _Timeline:
    user: User
    events: dict[int, Event] = field(default_factory=dict)


def _plain(value: Any) -> Any:
    """Takes NumPy's and PyTorch's scalars, and any mapping."""
    if isinstance(value, Mapping):
        return dict(value)
    if hasattr(value, "item"):
        return value.item()
    raise TypeError(f"{type(value).__name__} is not an answer. Give a bool, a number or a string.")


def _tallies(given: Message) -> dict[str, Tally]:
    return {key: Tally(tally["count"], tally["sum"]) for key, tally in given.items()}


def _event(given: Message) -> Event:
    names = ("index", "scenario", "time", "context", "actions", "outcomes", "text", "tokens")
    return Event(item=given.get("item"), **{name: given[name] for name in names})


class _Session:
    """Keeps the users and their events, and yields the messages that need a reply."""

    def __init__(self, role: str, **ready: Any) -> None:
        # The protocol gets stdout to itself: prints, even a C library's, go to stderr from here on.
        self._out = os.fdopen(os.dup(1), "w", encoding="utf-8")
        os.dup2(2, 1)
        sys.stdout.flush()
        sys.stdout = sys.stderr
        self._role = role
        self._ready = ready
        self._hello: Message = {}
        self.timelines: dict[str, _Timeline] = {}

    def reply(self, asked: Message, **fields: Any) -> None:
        self._out.write(json.dumps({"id": asked["id"], **fields}, default=_plain, allow_nan=False) + "\n")
        self._out.flush()

    def __iter__(self) -> Iterator[Message]:
        if sys.stdin.isatty():
            flag = "--model" if self._role == "simulator" else "--memory"
            sys.exit(f'omni runs this program: omni eval {flag} "exec:python3 {sys.argv[0]}"')
        for line in sys.stdin.buffer:
            message: Message = json.loads(line)
            kind = message["type"]
            if kind == "hello":
                if message["role"] != self._role:
                    sys.exit(f"This program is a {self._role}, and it was named as a {message['role']}.")
                self._hello = message
                self.reply(message, protocol=PROTOCOL, text=True, **self._ready)
            elif kind == "user":
                self.timelines[message["key"]] = _Timeline(User(message["user"]["id"], message["user"]["profile"]))
            elif kind == "events":
                self.timelines[message["key"]].events.update(
                    (each["index"], _event(each)) for each in message["events"]
                )
            elif kind == "leave":
                del self.timelines[message["key"]]
            elif kind in ("predict", "recall"):
                yield message

    def asked(self, message: Message) -> dict[str, Any]:
        """The fields that a situation and a cue share."""
        target = message["target"]
        scene = target["scene"]
        return {
            "id": target["id"],
            "user": self.timelines[message["key"]].user,
            "scene": Scene(
                scene["scenario"],
                scene["time"],
                scene.get("item"),
                scene["context"],
                scene.get("turns", ()),
                scene["text"],
            ),
            "questions": [
                Question(q["key"], q["kind"], q["text"], q.get("min"), q.get("max")) for q in target["questions"]
            ],
            "crowd": _tallies(message["crowd"]["rates"]),
            "options": self._hello["options"],
            "seed": self._hello["seed"],
            "dry_run": self._hello["dryRun"],
        }


def _situation(session: _Session, message: Message) -> Situation:
    known = session.timelines[message["key"]].events
    recall = message.get("recall", {"events": known, "notes": (), "figures": ()})
    return Situation(
        **session.asked(message),
        events=[known[index] for index in recall["events"]],
        notes=recall["notes"],
        figures=recall["figures"],
        item_crowd=_tallies(message["crowd"]["item"]),
        repeat=message["repeat"],
    )


def _result(result: Result) -> Mapping[str, Any]:
    if isinstance(result, Prediction):
        return vars(result)
    if isinstance(result, Mapping):
        return {"answers": result}
    raise TypeError(f"A simulator returns a dict of answers or a Prediction, and this gave {type(result).__name__}.")


def serve_batches(
    simulate: Callable[[Sequence[Situation]], Sequence[Result]], *, size: int = 16, whole_past: bool = False
) -> None:
    """Serves a simulator that answers up to `size` situations at once, in order. Each is of another user."""
    session = _Session("simulator", batch=size, wholePast=whole_past)
    for message in session:
        results = simulate([_situation(session, each) for each in message["targets"]])
        session.reply(message, results=[_result(result) for result in results])


def serve_simulator(simulate: Callable[[Situation], Result], *, whole_past: bool = False) -> None:
    """Serves a simulator. With `whole_past`, it gets every earlier event, and no memory or budget applies."""
    serve_batches(lambda situations: [simulate(each) for each in situations], size=1, whole_past=whole_past)


def serve_memory(remember: Callable[[Cue], Recall | Sequence[Event]]) -> None:
    """Serves a memory, which picks among the events of `cue.past` and may add notes."""
    session = _Session("memory")
    for message in session:
        past = list(session.timelines[message["key"]].events.values())
        chosen = remember(Cue(**session.asked(message), past=past, budget=message["budget"]))
        recall = chosen if isinstance(chosen, Recall) else Recall(chosen)
        session.reply(message, events=[event.index for event in recall.events], notes=list(recall.notes))
