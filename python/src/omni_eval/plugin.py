"""Speaks the plug-in protocol for a function, and serves it as a program for `--model exec:…` or `--memory exec:…`."""

import json
import os
import sys
import threading
from collections import deque
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack
from dataclasses import dataclass, field
from typing import Any, Literal

from .engine_calls import CallError, linked
from .records import Answer, Cue, Event, Prediction, Question, Recall, Scene, Situation, Tally, User

PROTOCOL = 1

Message = dict[str, Any]
Reply = Prediction | Mapping[str, Answer | None]
Simulator = Callable[[Situation], Reply]
BatchSimulator = Callable[[Sequence[Situation]], Sequence[Reply]]
Memory = Callable[[Cue], Recall | Sequence[Event]]


@dataclass
class _Timeline:
    user: User
    events: dict[int, Event] = field(default_factory=dict)


def plain(value: Any) -> Any:
    """Takes NumPy's and PyTorch's scalars and arrays, and any mapping."""
    if isinstance(value, Mapping):
        return dict(value)
    if hasattr(value, "tolist"):
        return value.tolist()
    if hasattr(value, "item"):
        return value.item()
    raise TypeError(f"{type(value).__name__} is not an answer. Give a bool, a number or a string.")


def _line(message: Message) -> bytes:
    return json.dumps(message, default=plain, allow_nan=False).encode() + b"\n"


def is_return(line: bytes) -> bool:
    """Whether a line answers a call. Others may come before it, and must wait."""
    return line.startswith(b'{"type":"return"')


def _tallies(given: Message) -> dict[str, Tally]:
    return {key: Tally(tally["count"], tally["sum"]) for key, tally in given.items()}


def _event(given: Message) -> Event:
    names = ("index", "scenario", "time", "context", "actions", "outcomes", "text", "tokens")
    return Event(item=given.get("item"), **{name: given[name] for name in names})


def _question(given: Message) -> Question:
    names = ("key", "kind", "text", "min", "max", "options", "several", "none")
    return Question(**{name: given[name] for name in names if name in given})


@dataclass(frozen=True)
class Plugin:
    role: Literal["simulator", "memory"]
    ready: Message
    """What it tells the engine about itself."""
    answer: Callable[["Session", Message], Message]


class Session:
    """One conversation with the engine. It keeps the users and their events."""

    def __init__(self, plugin: Plugin, exchange: Callable[[bytes], bytes]) -> None:
        """`exchange` sends a call, and gives the line that answers it, or nothing if the engine has gone."""
        self._plugin = plugin
        self._exchange = exchange
        self._one_call = threading.Lock()
        self._hello: Message = {}
        self.timelines: dict[str, _Timeline] = {}

    def take(self, line: bytes) -> bytes:
        """The reply to a line of the protocol, which is empty where none is due."""
        message: Message = json.loads(line)
        fields = self._reply_to(message)
        if fields is None:
            return b""
        return _line({"id": message["id"], **fields})

    def linking(self, asked: Situation | Cue, message_id: int, key: str) -> AbstractContextManager[None]:
        def link(call: Message) -> Any:
            with self._one_call:
                line = self._exchange(_line({"id": message_id, "key": key, **call}))
            outcome = json.loads(line) if line else {"error": "The engine has stopped."}
            if "error" in outcome:
                raise CallError(outcome["error"])
            return outcome["value"]

        return linked(asked, link, self.timelines[key].events)

    def _reply_to(self, message: Message) -> Message | None:
        kind = message["type"]
        if kind == "hello":
            if message["role"] != self._plugin.role:
                sys.exit(f"This program is a {self._plugin.role}, and it was named as a {message['role']}.")
            self._hello = message
            return {"protocol": PROTOCOL, "text": True, **self._plugin.ready}
        if kind == "user":
            self.timelines[message["key"]] = _Timeline(User(message["user"]["id"], message["user"]["profile"]))
        elif kind == "events":
            self.timelines[message["key"]].events.update((each["index"], _event(each)) for each in message["events"])
        elif kind == "leave":
            del self.timelines[message["key"]]
        elif kind in ("predict", "recall"):
            return self._plugin.answer(self, message)
        return None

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
            "questions": [_question(each) for each in target["questions"]],
            "crowd": _tallies(message["crowd"]["rates"]),
            "options": self._hello["options"],
            "seed": self._hello["seed"],
            "dry_run": self._hello["dryRun"],
        }


def _situation(session: Session, message: Message) -> Situation:
    known = session.timelines[message["key"]].events
    recall = message.get("recall", {"events": known, "notes": (), "figures": ()})
    return Situation(
        **session.asked(message),
        events=[known[index] for index in recall["events"]],
        notes=recall["notes"],
        figures=recall["figures"],
        item_crowd=_tallies(message["crowd"]["item"]),
        repeat=message["repeat"],
        examples=[known[index] for index in recall.get("examples", ())],
        popularity=message["crowd"].get("options", {}),
    )


def _result(result: Reply) -> Mapping[str, Any]:
    if isinstance(result, Prediction):
        return vars(result)
    if isinstance(result, Mapping):
        return {"answers": result}
    raise TypeError(f"A simulator returns a dict of answers or a Prediction, and this gave {type(result).__name__}.")


def batch_plugin(simulate: BatchSimulator, size: int, whole_past: bool, stateless: bool) -> Plugin:
    def answer(session: Session, message: Message) -> Message:
        situations = [_situation(session, each) for each in message["targets"]]
        with ExitStack() as links:
            for situation, each in zip(situations, message["targets"], strict=True):
                links.enter_context(session.linking(situation, message["id"], each["key"]))
            try:
                results = list(simulate(situations))
            except CallError as error:
                results = [Prediction(failure=str(error)) for _ in situations]
        return {"results": [_result(result) for result in results]}

    return Plugin("simulator", {"batch": size, "wholePast": whole_past, "stateless": stateless}, answer)


def simulator_plugin(simulate: Simulator, whole_past: bool, stateless: bool) -> Plugin:
    return batch_plugin(lambda situations: [simulate(each) for each in situations], 1, whole_past, stateless)


def memory_plugin(remember: Memory, stateless: bool) -> Plugin:
    def answer(session: Session, message: Message) -> Message:
        known = session.timelines[message["key"]].events
        held = [known[index] for index in message.get("held", ())]
        cue = Cue(**session.asked(message), past=list(known.values()), budget=message["budget"], held=held)
        with session.linking(cue, message["id"], message["key"]):
            try:
                chosen = remember(cue)
            except CallError:
                chosen = ()
        return (chosen if isinstance(chosen, Recall) else Recall(chosen)).as_message()

    return Plugin("memory", {"stateless": stateless}, answer)


def _serve(plugin: Plugin) -> None:
    if sys.stdin.isatty():
        flag = "--model" if plugin.role == "simulator" else "--memory"
        sys.exit(f'omni runs this program: omni eval {flag} "exec:python3 {sys.argv[0]}"')
    # The protocol gets stdout to itself: prints, even a C library's, go to stderr from here on.
    with os.fdopen(os.dup(1), "wb") as out:
        os.dup2(2, 1)
        sys.stdout.flush()
        sys.stdout = sys.stderr
        waiting: deque[bytes] = deque()

        def send(line: bytes) -> None:
            out.write(line)
            out.flush()

        def exchange(call: bytes) -> bytes:
            send(call)
            while (line := sys.stdin.buffer.readline()) and not is_return(line):
                waiting.append(line)
            return line

        session = Session(plugin, exchange)
        while line := waiting.popleft() if waiting else sys.stdin.buffer.readline():
            send(session.take(line))


def serve_batches(
    simulate: BatchSimulator, *, size: int = 16, whole_past: bool = False, stateless: bool = False
) -> None:
    """Serves a simulator that answers up to `size` situations at once, in order. Each is of another user."""
    _serve(batch_plugin(simulate, size, whole_past, stateless))


def serve_simulator(simulate: Simulator, *, whole_past: bool = False, stateless: bool = False) -> None:
    """
    Serves a simulator. With `whole_past`, it gets every earlier event, and no memory or budget applies. `stateless`
    promises that it keeps nothing from one user for another, so users need not be asked in order of time.
    """
    _serve(simulator_plugin(simulate, whole_past, stateless))


def serve_memory(remember: Memory, *, stateless: bool = False) -> None:
    """Serves a memory, which picks among the events of `cue.past` and may add notes."""
    _serve(memory_plugin(remember, stateless))
