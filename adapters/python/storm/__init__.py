"""Spouts and bolts in Python: as decorated functions, or with the API of Apache Storm's storm.py.

A component's `run` speaks the batched dialect to a host that offers it, and plain multilang to any other.
"""

# Scripts assign `storm.MODE` and `storm.ANCHOR_TUPLE`, so what uses those is here, where they are plain globals.
# A module `__getattr__` or a module subclass would slow every `storm.emit`.

from __future__ import annotations

import json

from . import _host, metrics
from ._commands import (
    abort,
    ack,
    describe,
    fail,
    fail_with,
    finish,
    log,
    logDebug,
    logError,
    logInfo,
    logTrace,
    logWarn,
    reportError,
    rpcMetrics,
    sync,
)
from ._decorators import Emit, batch_bolt, bolt, spout
from ._host import (
    initComponent,
    pending_commands,
    pending_taskids,
    readCommand,
    readMsg,
    readTaskIds,
    readTuple,
    sendMsgToParent,
    sendpid,
    state,
)
from ._outbox import ITEM_BYTES, Outbox
from ._task_ids import TaskIds
from ._tuple import Tuple, is_tick, tuple_of
from ._turns import obey_next
from ._wire import HostGone, Unserializable, encode, quote

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any, Callable

    from ._host import Message

__all__ = [
    "ANCHOR_TUPLE", "MODE", "BasicBolt", "Bolt", "Emit", "Spout", "Tuple", "abort", "ack", "batch_bolt", "bolt", "emit",
    "emitBolt", "emitDirect", "emitSpout", "fail", "finish", "initComponent", "json_decode", "json_encode", "log",
    "logDebug", "logError", "logInfo", "logTrace", "logWarn", "metrics", "pending_commands", "pending_taskids",
    "readCommand", "readMsg", "readTaskIds", "readTuple", "reportError", "rpcMetrics", "sendMsgToParent", "sendpid",
    "spout", "state", "sync",
]  # fmt: skip

MODE: type | None = None
ANCHOR_TUPLE: Tuple | None = None

json_encode = encode
json_decode = json.loads

# `_host.outbox`, one look-up nearer to `emit`.
_batched: Outbox | None = None

_host.open_wire_if_awaited()


def emit(
    tup: Sequence[Any], stream: str | None = None, anchors: Any = None, directTask: int | None = None, id: Any = None
) -> list[int]:
    """Emits a tuple and returns the ids of the tasks that it goes to. A spout's third argument is its message id."""
    outbox = _batched
    if outbox is None:
        _emit_plain(tup, stream, anchors if id is None else id, directTask)
        return readTaskIds() if directTask is None else [directTask]
    if ANCHOR_TUPLE is not None:
        link = ANCHOR_TUPLE.id
    elif MODE is Spout:
        link = str(id) if type(id) is int else encode(anchors if id is None else id)
    else:
        anchors = anchors or _host.batch
        link = encode([anchor.id for anchor in anchors]) if anchors else "null"
    try:
        if stream is not None or directTask is not None:
            item = f"[{link},{encode([tup, stream, directTask])[1:]}"
        elif type(tup) is list and len(tup) == 1 and type(tup[0]) is str:
            item = f"[{link},[{quote(tup[0])}]]"
        else:
            item = f"[{link},{encode(tup)}]"
    except Unserializable as error:
        error.anchors = anchors
        raise
    # `Outbox.add_emit`, written out: a call costs a fifth of an emit.
    number = outbox.emits
    outbox.emits = number + 1
    outbox.items.append(item)
    outbox.room -= len(item) + ITEM_BYTES
    if outbox.room < 0:
        outbox.make_room()
    task_ids = TaskIds()
    task_ids.page = outbox.page
    task_ids.emit = number
    return task_ids


def emitDirect(task: int, tup: Sequence[Any], stream: str | None = None, anchors: Any = None, id: Any = None) -> None:
    emit(tup, stream, anchors, task, id)


def emitBolt(
    tup: Sequence[Any], stream: str | None = None, anchors: Sequence[Tuple] = (), directTask: int | None = None
) -> None:
    """Sends an emit, and leaves its task ids to `readTaskIds`."""
    anchored = (anchors or _host.batch) if ANCHOR_TUPLE is None else [ANCHOR_TUPLE]
    try:
        _send_emit(tup=tup, anchors=[anchor.id for anchor in anchored], stream=stream, task=directTask)
    except Unserializable as error:
        error.anchors = anchored
        raise


def emitSpout(tup: Sequence[Any], stream: str | None = None, id: Any = None, directTask: int | None = None) -> None:
    """Sends an emit, and leaves its task ids to `readTaskIds`."""
    _send_emit(tup=tup, id=id, stream=stream, task=directTask)


class Bolt:
    """Anchors and acks by hand. An exception is reported, and ends the component."""

    def initialize(self, stormconf: Message, context: Message) -> None:
        pass

    def process(self, tuple: Tuple) -> None:
        pass

    def run(self) -> None:
        _serve(Bolt, self.initialize, lambda: _process_next(self, basic=False))


class BasicBolt:
    """Anchors each emit to the input, and acks that. An exception is reported, and fails the input."""

    def initialize(self, stormconf: Message, context: Message) -> None:
        pass

    def process(self, tuple: Tuple) -> None:
        pass

    def run(self) -> None:
        _serve(Bolt, self.initialize, lambda: _process_next(self, basic=True))


class Spout:
    def initialize(self, conf: Message, context: Message) -> None:
        pass

    def activate(self) -> None:
        pass

    def deactivate(self) -> None:
        pass

    def nextTuple(self) -> None:
        pass

    def ack(self, id: Any) -> None:
        pass

    def fail(self, id: Any) -> None:
        pass

    def run(self) -> None:
        _serve(Spout, self.initialize, lambda: obey_next(self))


def _emit_plain(tup: Sequence[Any], stream: str | None, link: Any, task: int | None) -> None:
    if MODE is Spout:
        emitSpout(tup, stream, link, task)
    else:
        emitBolt(tup, stream, link or (), task)


def _send_emit(tup: Sequence[Any], **optional: Any) -> None:
    given = {key: value for key, value in optional.items() if value is not None}
    sendMsgToParent({"command": "emit", "tuple": tup, **given})


def _serve(mode: type, initialize: Callable[[Message, Message], None], step: Callable[[], None]) -> None:
    global MODE, _batched
    MODE = mode
    try:
        conf, context = _host.shake_hands("spout" if mode is Spout else "bolt")
        _batched = _host.outbox
        try:
            initialize(conf, context)
            while True:
                step()
        except HostGone:
            raise
        except Exception as error:
            reportError(describe(error))
        finally:
            if _batched is not None:
                _batched.flush()
    except HostGone:
        pass


def _process_next(bolt: Bolt | BasicBolt, basic: bool) -> None:
    global ANCHOR_TUPLE
    message = _host.next_command()
    if _batched is not None and _host.open_run(message):
        run = None
        while run is not _host.run:  # A `process` that calls `readTuple` may have opened the next.
            run = _host.run
            _process_run(bolt, basic, _batched)
        return
    tup = tuple_of(message)
    if tup.is_heartbeat_tuple():
        sync()
    elif basic:
        ANCHOR_TUPLE = tup
        try:
            bolt.process(tup)
        except Exception as error:
            fail_with(tup, error)
        else:
            ack(tup)
    else:
        try:
            bolt.process(tup)
        except Unserializable as error:
            _fail_unsent(tup, error)


def _process_run(bolt: Bolt | BasicBolt, basic: bool, outbox: Outbox) -> None:
    global ANCHOR_TUPLE
    component, stream, task = _host.run["comp"], _host.run["stream"], _host.run["task"]
    process, add_item, new = bolt.process, outbox.items.append, object.__new__
    outbox.busy = True
    outbox.wake_timer()
    outbox.time_calls_from_now()
    for id, values in _host.run_rest:
        # `Tuple.__init__`, written out for speed.
        tup = new(Tuple)
        tup.id = id
        tup.component = component
        tup.stream = stream
        tup.task = task
        tup.values = values
        if basic:
            ANCHOR_TUPLE = tup
            try:
                process(tup)
            except Exception as error:
                fail_with(tup, error)
            else:
                add_item(id)
        else:
            try:
                process(tup)
            except Unserializable as error:
                _fail_unsent(tup, error)
        outbox.done = id
        if outbox.careful:
            outbox.end_careful_call()
        if outbox.is_state_due and outbox.checkpoint:
            outbox.checkpoint()
    outbox.busy = False


def _fail_unsent(tup: Tuple, error: Unserializable) -> None:
    """Fails a `Bolt`'s input. One that was emitting for tuples that it holds must end, or it would hold them still."""
    fail_with(tup, error)
    if is_tick(tup) or any(anchor is not tup for anchor in error.anchors or ()):
        raise SystemExit(1)
