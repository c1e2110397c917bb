"""Lets a situation or a cue call the engine, while its function works on it. Neither holds the link, so both pickle."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

Link = Callable[[dict[str, Any]], Any]

_open: dict[tuple[int, str], tuple[Link, Mapping[int, Any]]] = {}


class CallError(Exception):
    """The engine could not serve a call, as when its model failed. Let it pass: the engine then says why."""


def _key(asked: Any) -> tuple[int, str]:
    # Two runs may have the same target, and never the same `User` object.
    return id(asked.user), asked.id


@contextmanager
def linked(asked: Any, link: Link, events: Mapping[int, Any]) -> Iterator[None]:
    _open[_key(asked)] = link, events
    try:
        yield
    finally:
        del _open[_key(asked)]


def call_engine(asked: Any, call: str, **fields: Any) -> tuple[Any, Mapping[int, Any]]:
    """The call's value, and the user's events by index."""
    if _key(asked) not in _open:
        raise RuntimeError("The engine can be called only from the process that it asked, before the function returns.")
    link, events = _open[_key(asked)]
    return link({"call": call, **fields}), events
