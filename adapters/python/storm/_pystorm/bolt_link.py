"""Hands each run of tuples to a pystorm bolt one by one."""

from __future__ import annotations

from pystorm import BatchingBolt, Tuple
from pystorm.exceptions import StormWentAwayError

from .. import _host
from .._wire import HostGone
from .link import Link, emit_item
from .overrides import is_stock

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable

    from .._host import Message
    from .._outbox import Outbox

new = tuple.__new__


class BoltLink(Link):
    def __init__(self, component: Any, outbox: Outbox) -> None:
        super().__init__(component, outbox)
        self._in_hand = outbox.done
        self._owes_sync = False
        self._origin: tuple[str, str, int, Any] = ("", "", 0, tuple)

    def next_message(self) -> Message:
        outbox = self.outbox
        outbox.done = self._in_hand
        if outbox.careful and outbox.busy:
            outbox.end_careful_call()
        while True:
            for id, values in _host.run_rest:
                self._in_hand = id
                source, stream, task, _ = self._origin
                return {"id": id, "comp": source, "stream": stream, "task": task, "tuple": values}
            outbox.busy = False
            message = _host.next_command()
            if not _host.open_run(message):
                self._owes_sync = True
                return message
            source, stream = message["comp"], message["stream"]
            self._origin = (
                source,
                stream,
                message["task"],
                self.component._source_tuple_types[source].get(stream, tuple),
            )
            outbox.busy = True
            outbox.wake_timer()
            outbox.time_calls_from_now()

    def sync(self, after_error: bool) -> None:
        # pystorm follows each error with a `sync`, which the host would take for the answer to a heartbeat.
        if self._owes_sync or not after_error:
            self._owes_sync = False
            self.outbox.send('{"command":"sync"}')

    def add_shortcuts(self) -> None:
        bolt = self.component
        if is_stock(bolt, "read_tuple", "read_command", "read_message"):
            bolt.read_tuple = self._quick_read_tuple(bolt.read_tuple)
        if is_stock(bolt, "ack", "send_message"):
            bolt.ack = self._quick_ack(bolt.ack)
        if is_stock(bolt, "emit", "send_message") and not isinstance(bolt, BatchingBolt):
            bolt.emit = self._quick_emit(bolt.emit)

    def _quick_read_tuple(self, stock: Callable[[], Any]) -> Callable[[], Any]:
        outbox = self.outbox

        def read_tuple() -> Any:
            if not outbox.careful:
                for id, values in _host.run_rest:
                    outbox.done, self._in_hand = self._in_hand, id
                    source, stream, task, kind = self._origin
                    return new(Tuple, (id, source, stream, task, new(kind, values)))
            return stock()

        return read_tuple

    def _quick_ack(self, stock: Callable[[Any], None]) -> Callable[[Any], None]:
        add_item = self.outbox.items.append
        outbox = self.outbox

        def ack(tup: Any) -> None:
            # The timer is awake during a run, so no more is needed to have this sent.
            if type(tup) is Tuple and tup[0] is self._in_hand and outbox.busy:
                add_item(tup[0])
            else:
                stock(tup)

        return ack

    def _quick_emit(self, stock: Callable[..., Any]) -> Callable[..., Any]:
        bolt, outbox = self.component, self.outbox

        def emit(
            tup: Any, stream: Any = None, anchors: Any = None, direct_task: Any = None, need_task_ids: Any = False
        ) -> Any:
            linked = anchors if anchors is not None else bolt._current_tups if bolt.auto_anchor else []
            if need_task_ids or type(linked) is not list or not isinstance(tup, (list, tuple)):
                return stock(tup, stream, anchors, direct_task, need_task_ids)
            if not linked:
                link = "null"
            elif len(linked) == 1 and type(linked[0]) is Tuple and linked[0][0] is self._in_hand:
                link = linked[0][0]
            else:
                return stock(tup, stream, anchors, direct_task)
            try:
                outbox.add(emit_item(link, tup, stream, direct_task))
            except HostGone:
                raise StormWentAwayError() from None
            except (TypeError, ValueError, RecursionError):
                stock(tup, stream, anchors, direct_task)  # Which reports it in pystorm's way.
            return None

        return emit
