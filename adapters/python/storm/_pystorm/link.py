"""Does the work of pystorm's serializer: plain messages on pystorm's side, batches on the host's."""

from __future__ import annotations

import simplejson
from pystorm.exceptions import StormWentAwayError
from pystorm.serializers.serializer import log

from .. import _host
from .._wire import HostGone, _chunks, quote

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable

    from .._host import Message
    from .._outbox import Outbox

_encode_as_pystorm: Callable[[Any], str] = simplejson.JSONEncoder(
    namedtuple_as_object=False, separators=(",", ":")
).encode


class Link:
    def __init__(self, component: Any, outbox: Outbox) -> None:
        self.component = component
        self.outbox = outbox
        self._reader_lock = component._reader_lock
        self._awaited_task_ids = 0
        self._has_read = False
        self._erred = False

    def next_message(self) -> Message:
        raise NotImplementedError

    def sync(self, after_error: bool) -> None:
        raise NotImplementedError

    def add_shortcuts(self) -> None:
        """Gives the component quicker equivalents of its busiest methods, where those skip no code of the user's."""

    def read_message(self) -> Any:
        try:
            with self._reader_lock:
                if self._awaited_task_ids:
                    task_ids = _host.readTaskIds()
                    self._awaited_task_ids -= 1
                    return task_ids
                if not self._has_read:  # So `initialize` has run, which may replace methods too.
                    self._has_read = True
                    self.add_shortcuts()
                return self.next_message()
        except HostGone:
            raise StormWentAwayError() from None

    def send_message(self, message: Message) -> None:
        try:
            self._send(message)
        except HostGone:
            raise StormWentAwayError() from None
        except Exception:
            log.exception("Failed to send message: %r", message)

    def _send(self, message: Message) -> None:
        command = message.get("command")
        after_error, self._erred = self._erred, command == "error"
        if command == "sync":
            self.sync(after_error)
        elif command == "ack" and type(message.get("id")) is str and message["id"].isdigit():
            self.outbox.add(message["id"])
        elif command != "emit":
            self.outbox.send(encode(message))
        elif message.get("need_task_ids", True) and message.get("task") is None:
            self.outbox.send(encode(message))
            self._awaited_task_ids += 1
        else:
            link = message.get("anchors", message.get("id"))
            link = str(link) if type(link) is int else encode(link)
            self.outbox.add_emit(emit_item(link, message["tuple"], message.get("stream"), message.get("task")))


def encode(value: Any) -> str:
    """Takes and refuses what pystorm does. Its simplejson is slower, so that gets only the values in doubt."""
    try:
        text = "".join(_chunks(value, 0))
        if "NaN" not in text and "Infinity" not in text:
            return text
    except (TypeError, ValueError, RecursionError):
        pass
    return _encode_as_pystorm(value)


def emit_item(link: str, values: Any, stream: str | None, task: int | None) -> str:
    if stream is not None or task is not None:
        return f"[{link},{encode([values, stream, task])[1:]}"
    if type(values) is list and len(values) == 1 and type(values[0]) is str:
        return f"[{link},[{quote(values[0])}]]"
    return f"[{link},{encode(values)}]"
