"""Lets the engine call functions of this process, as the plug-ins `exec:python-function NAME`."""

import contextlib
import hmac
import json
import os
import queue
import re
import secrets
import socket
import threading
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from .plugin import Plugin, Session, is_return

_RELAY_FOLDER = Path(__file__).parent / "bin"
_HANG_UP_SECONDS = 5

Task = Callable[[], None]


def plugin_name(function: object) -> str:
    """A run records this, so it holds nothing that differs from one process to the next."""
    inner = function.func if isinstance(function, partial) else function
    name = getattr(inner, "__name__", type(inner).__name__)
    return "exec:python-function " + re.sub(r"\W", "", name)


def _exchange(connection: socket.socket, returns: "queue.SimpleQueue[bytes]", call: bytes) -> bytes:
    with contextlib.suppress(OSError):
        connection.sendall(call)
    while True:
        # On Windows, a wait with no end cannot be interrupted.
        with contextlib.suppress(queue.Empty):
            line = returns.get(timeout=1)
            if not line:
                # The engine has hung up, so no later call may wait either.
                returns.put(line)
            return line


class FunctionServer:
    """Threads only read. Each message is handed to `post`, so that functions run in the thread that owns them."""

    def __init__(self, plugins: Sequence[Plugin], post: Callable[[Task], None]) -> None:
        self._plugins = {plugin.role: plugin for plugin in plugins}
        self._post = post
        self._token = secrets.token_hex(16)
        self._listener = socket.create_server(("127.0.0.1", 0))
        self._readers: dict[socket.socket, threading.Thread] = {}
        self._closed = False
        self.environment: dict[str, str] = {
            "OMNI_PYTHON_FUNCTIONS": json.dumps({"port": self._listener.getsockname()[1], "token": self._token}),
            "PATH": os.pathsep.join([str(_RELAY_FOLDER), os.environ.get("PATH", "")]),
        }
        threading.Thread(target=self._accept, daemon=True).start()

    def _accept(self) -> None:
        with contextlib.suppress(OSError):
            while True:
                connection, _ = self._listener.accept()
                threading.Thread(target=self._read, args=(connection,), daemon=True).start()

    def _read(self, connection: socket.socket) -> None:
        with contextlib.suppress(OSError), connection, connection.makefile("rb") as lines:
            if not hmac.compare_digest(lines.readline(100).strip(), self._token.encode()):
                return
            connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            self._readers[connection] = threading.current_thread()
            if self._closed:
                return
            session = None
            returns: queue.SimpleQueue[bytes] = queue.SimpleQueue()
            exchange = partial(_exchange, connection, returns)
            try:
                for line in lines:
                    session = session or Session(self._plugins[json.loads(line)["role"]], exchange)
                    if is_return(line):
                        returns.put(line)
                    else:
                        self._post(partial(self._answer, session, connection, line))
            finally:
                returns.put(b"")

    def _answer(self, session: Session, connection: socket.socket, line: bytes) -> None:
        if self._closed or connection.fileno() < 0:
            return
        reply = session.take(line)
        # Where the engine has hung up, it says why by itself.
        with contextlib.suppress(OSError):
            connection.sendall(reply)

    def close(self) -> None:
        """Returns once every reply that was sent has been passed on."""
        self._closed = True
        with contextlib.suppress(OSError), self._listener:
            self._listener.shutdown(socket.SHUT_RDWR)
        for connection, reader in list(self._readers.items()):
            with contextlib.suppress(OSError):
                connection.shutdown(socket.SHUT_WR)
            reader.join(_HANG_UP_SECONDS)
