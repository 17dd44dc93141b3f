"""The dialect's `state` capability: keeps `storm.state` and the host in step."""

from __future__ import annotations

import sys

from ._wire import encode

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any, Callable, NoReturn

    from ._outbox import Outbox
    from ._state import Row, State

    Message = dict[str, Any]

TOO_EARLY = "storm.state was used before run(), when it had not been loaded. Use it in `initialize`, or later."
REPLACED = "storm.state was assigned to, and what took its place would not be kept. Use its clear() or update()."


class StateLink:
    def __init__(self, state: State, outbox: Outbox, receive: Callable[[], None]) -> None:
        self.outbox = outbox
        # Whether the script has run since the last checkpoint.
        self.is_owed = False
        self._state = state
        self._receive = receive
        self._reply: Message | None = None

    def start(self) -> None:
        state = self._state
        if state._values:
            self._stop_run(TOO_EARLY)
        start = self._await_reply()
        state._link, state._is_complete = self, start["complete"]
        state._ttl_secs = start["ttl"] and start["ttl"] / 1000
        self.outbox.checkpoint = self.checkpoint

    def take(self, message: Message) -> bool:
        """Whether the message was one that cannot wait for its turn."""
        command = message.get("command")
        if command == "state_rows":
            self._state._admit(message["rows"])
        elif command in ("state_start", "state_page"):
            self._reply = message
        else:
            return False
        return True

    def checkpoint(self) -> None:
        """Sends the changes, which is what makes the acks before them count. No call may be under way."""
        self.is_owed = self.outbox.is_state_due = False
        if sys.modules[__package__].state is not self._state:
            self._stop_run(REPLACED)
        try:
            changes = self._state._take_changes()
        except TypeError as error:  # A replay would only repeat it.
            self._stop_run(str(error))
        self.outbox.flush(encode({"command": "state_change", **changes}))

    def forget(self) -> None:
        self._state._forget()
        self.outbox.send('{"command":"state_forgot"}')

    def pages(self) -> Iterator[list[Row]]:
        cursor = None
        while True:
            page = self.ask({"command": "state_scan", "cursor": cursor})
            cursor = page["cursor"]
            yield page.pop("rows")
            if cursor is None:
                return

    def ask(self, request: Message) -> Message:
        self.outbox.send(encode(request))
        return self._await_reply()

    def _await_reply(self) -> Message:
        while self._reply is None:
            self._receive()
        reply, self._reply = self._reply, None
        return reply

    def _stop_run(self, message: str) -> NoReturn:
        self.outbox.send(encode({"command": "abort", "msg": message}))
        raise SystemExit(1)
