"""Plays each of the host's turns to a pystorm spout as plain commands."""

from __future__ import annotations

import time

from .. import _host
from .._turns import TURN_SECS
from .link import Link

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

    from .._host import Message
    from .._outbox import Outbox


class SpoutLink(Link):
    def __init__(self, component: Any, outbox: Outbox) -> None:
        super().__init__(component, outbox)
        self._commands: Iterator[Message] | None = None

    def next_message(self) -> Message:
        while True:
            if self._commands is not None:
                for command in self._commands:
                    return command
                self._commands = None
                self.outbox.send('{"command":"sync"}')
            message = _host.next_command()
            self._commands = self._commands_of(message) if message["command"] == "turn" else iter([message])

    def sync(self, after_error: bool) -> None:
        """A turn takes one `sync`, which goes when the spout asks for a command beyond its last."""

    def _commands_of(self, turn: Message) -> Iterator[Message]:
        for id in turn["acks"]:
            yield {"command": "ack", "id": id}
        for id in turn["fails"]:
            yield {"command": "fail", "id": id}
        outbox = self.outbox
        limit, deadline = outbox.emits + turn["credit"], time.monotonic() + TURN_SECS
        outbox.time_calls_from_now()
        before = -1
        while before < outbox.emits < limit:
            before = outbox.emits
            yield {"command": "next"}
            if outbox.careful:
                outbox.end_careful_call()
            if time.monotonic() > deadline:
                break
