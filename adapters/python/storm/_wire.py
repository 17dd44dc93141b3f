"""Multilang's frames, on descriptors that the user's prints and subprocesses cannot reach."""

from __future__ import annotations

import json
import json.encoder
import os
import sys
from _thread import RLock
from collections import deque

TYPE_CHECKING = False  # Importing `typing` would slow every child's start.
if TYPE_CHECKING:
    from io import BufferedReader
    from typing import Any, Callable

END = b"\nend\n"
READ_BYTES = 1 << 16

quote: Callable[[str], str] = json.encoder.encode_basestring_ascii
_encoder = json.JSONEncoder(separators=(",", ":"), check_circular=False)
# `JSONEncoder.encode` builds this C encoder anew for each call, which takes longer than encoding a tuple.
_make_encoder = getattr(json.encoder, "c_make_encoder", None)
_chunks = (
    _make_encoder(None, _encoder.default, quote, None, ":", ",", False, False, True)
    if _make_encoder
    else lambda value, _indent: _encoder.iterencode(value)
)


class Unserializable(TypeError, ValueError):
    """Stands for both of the errors that `json` raises, so a script's handler for either still works."""

    anchors: Any = None


class HostGone(EOFError):
    """The host has closed the conversation."""


def encode(value: Any) -> str:
    try:
        return "".join(_chunks(value, 0))
    except (TypeError, ValueError, RecursionError):
        pass
    return _encode_slowly(value)


def _encode_slowly(value: Any) -> str:
    """Storm's client prefers simplejson, so where that is installed scripts may emit Decimal and bytes."""
    import reprlib
    from importlib import import_module, util

    library = import_module("simplejson") if util.find_spec("simplejson") else json
    try:
        return str(library.dumps(value))
    except (TypeError, ValueError, RecursionError) as error:
        raise Unserializable(f"cannot send {reprlib.repr(value)}: {error}") from None


class Wire:
    def __init__(self, peeked: BufferedReader | None) -> None:
        self.lock = RLock()
        self._input = os.dup(0)
        self._output = os.dup(1)
        self._buffer = bytearray()
        self.frames: deque[str] = deque()
        with open(os.devnull) as nothing:
            os.dup2(nothing.fileno(), 0)
        os.dup2(2, 1)
        if hasattr(sys.stdout, "reconfigure"):
            sys.stdout.reconfigure(line_buffering=True)
        if peeked is not None and not peeked.closed:
            self._take(peeked.read())  # Only what it has buffered, now that its descriptor is empty.

    def read(self) -> Any:
        while not self.frames:
            self._fill()
        return json.loads(self.frames.popleft())

    def write(self, text: str) -> None:
        data = text.encode() + END
        with self.lock:
            try:
                while data:
                    data = data[os.write(self._output, data) :]
            except ConnectionError:
                raise HostGone("the host has closed this component's output") from None

    def _fill(self) -> None:
        try:
            chunk = os.read(self._input, READ_BYTES)
        except ConnectionError:  # How a socket ends when its peer leaves output unread.
            chunk = b""
        if not chunk:
            raise HostGone("Read EOF from stdin")
        self._take(chunk)

    def _take(self, chunk: bytes) -> None:
        buffer = self._buffer
        searched = max(0, len(buffer) - len(END))
        buffer += chunk
        last = buffer.rfind(END, searched)
        if last >= 0:
            self.frames.extend(buffer[:last].decode().split("\nend\n"))
            del buffer[: last + len(END)]
