"""Runs a `@storm.spout`."""

from __future__ import annotations

import heapq
import time
from collections.abc import Iterator
from typing import Any, Callable, NoReturn

from . import Spout, _host
from ._commands import describe, finish
from ._parameters import bind_hook, name_of, stop_run
from ._results import Encoded, Outputs, send
from ._wire import HostGone

FIRST_REPLAY_SECS = 0.1
LONGEST_REPLAY_SECS = 10.0
# Reading pauses at this many, or a bolt that fails everything would pull the whole source into memory.
MAX_WAITING_REPLAYS = 10_000

_END = object()


class IterableSpout(Spout):
    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function
        self._items: Iterator[Any] | None = None
        self._next_id = 0
        self._unacked: dict[int, Encoded] = {}
        self._pauses: dict[int, float] = {}
        self._replays: list[tuple[float, int]] = []  # A heap, by the time that each is due.

    def initialize(self, conf: dict[str, Any], context: dict[str, Any]) -> None:
        self._outputs = Outputs(name_of(self._function), context)
        try:
            self._items = iter(bind_hook(self._function, {"conf": conf, "context": context})())
        except Exception as error:
            _give_up(error)

    def nextTuple(self) -> None:
        if self._replays and self._replays[0][0] <= time.monotonic():
            self._send(heapq.heappop(self._replays)[1])
        elif self._items is not None and len(self._replays) < MAX_WAITING_REPLAYS:
            self._read(self._items)
        if self._items is None and not self._unacked:
            finish()

    def ack(self, id: int) -> None:
        self._unacked.pop(id, None)
        self._pauses.pop(id, None)

    def fail(self, id: int) -> None:
        if id in self._unacked:
            pause = self._pauses.get(id, FIRST_REPLAY_SECS)
            self._pauses[id] = min(2 * pause, LONGEST_REPLAY_SECS)
            heapq.heappush(self._replays, (time.monotonic() + pause, id))

    def _read(self, items: Iterator[Any]) -> None:
        try:
            item = next(items, _END)
            if item is _END:
                self._items = None
            elif item is not None:
                self._unacked[self._next_id] = self._outputs.encode(item, items)
                self._send(self._next_id)
                self._next_id += 1
        except Exception as error:
            _give_up(error)

    def _send(self, id: int) -> None:
        send(self._unacked[id], str(id) if _host.outbox is not None else f'"id":{id}')


def _give_up(error: Exception) -> NoReturn:
    """A restart would read the source from its beginning, and repeat every item."""
    if isinstance(error, HostGone):
        raise error
    stop_run(describe(error))
