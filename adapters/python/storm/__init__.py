"""Spouts and bolts in Python, with the API of Apache Storm's storm.py.

A component's `run` speaks the batched dialect to a host that offers it, and plain multilang to any other.
"""

from __future__ import annotations

import json
import os
import time
from collections import deque
from itertools import count

from ._outbox import ITEM_BYTES, Outbox
from ._task_ids import TaskIds
from ._wire import HostGone, Wire, encode, quote

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence
    from typing import Any, Callable

    Message = dict[str, Any]

_DIALECT_VERSION = 1
_TURN_SECS = 0.005

MODE: type | None = None
ANCHOR_TUPLE: Tuple | None = None
pending_commands: deque[Message] = deque()
pending_taskids: deque[list[int]] = deque()

json_encode = encode
json_decode = json.loads

_wire: Wire | None = None
_outbox: Outbox | None = None
_host_is_shamal = False
_finished = False
# The latest `tuples` message, and the ids and values in it that are still to be read.
_run: Message = {}
_run_rest: Iterator[tuple[str, list[Any]]] = iter(())


class Tuple:
    def __init__(self, id: str, component: str, stream: str, task: int, values: list[Any]) -> None:
        self.id = id
        self.component = component
        self.stream = stream
        self.task = task
        self.values = values

    def __repr__(self) -> str:
        attributes = " ".join(f"{name}={value!r}" for name, value in sorted(vars(self).items()))
        return f"<{type(self).__name__} {attributes}>"

    def is_heartbeat_tuple(self) -> bool:
        return self.task == -1 and self.stream == "__heartbeat"


def emit(
    tup: Sequence[Any], stream: str | None = None, anchors: Any = None, directTask: int | None = None, id: Any = None
) -> list[int]:
    """Emits a tuple and returns the ids of the tasks that it goes to. A spout's third argument is its message id."""
    outbox = _outbox
    if outbox is None:
        _emit_plain(tup, stream, anchors if id is None else id, directTask)
        return readTaskIds() if directTask is None else [directTask]
    if ANCHOR_TUPLE is not None:
        link = ANCHOR_TUPLE.id
    elif MODE is Spout:
        link = str(id) if type(id) is int else encode(anchors if id is None else id)
    else:
        link = encode([anchor.id for anchor in anchors]) if anchors else "null"
    if stream is not None or directTask is not None:
        item = f"[{link},{encode([tup, stream, directTask])[1:]}"
    elif type(tup) is list and len(tup) == 1 and type(tup[0]) is str:
        item = f"[{link},[{quote(tup[0])}]]"
    else:
        item = f"[{link},{encode(tup)}]"
    # `Outbox.add`, written out: a call costs a fifth of an emit.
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
    anchored = anchors if ANCHOR_TUPLE is None else [ANCHOR_TUPLE]
    _send_emit(tup=tup, anchors=[anchor.id for anchor in anchored], stream=stream, task=directTask)


def emitSpout(tup: Sequence[Any], stream: str | None = None, id: Any = None, directTask: int | None = None) -> None:
    """Sends an emit, and leaves its task ids to `readTaskIds`."""
    _send_emit(tup=tup, id=id, stream=stream, task=directTask)


def ack(tup: Tuple) -> None:
    if _outbox is not None and type(tup.id) is str and tup.id.isdigit():
        _outbox.add(tup.id)
    else:
        sendMsgToParent({"command": "ack", "id": tup.id})


def fail(tup: Tuple) -> None:
    sendMsgToParent({"command": "fail", "id": tup.id})


def finish() -> None:
    """Says that this spout has nothing more: `nextTuple` is not called again, and on Shamal the run can end."""
    global _finished
    if _host_is_shamal and not _finished:
        sendMsgToParent({"command": "finish"})
    _finished = True


def abort(msg: str) -> None:
    """Stops the whole run with an error. Another host only hears of the error."""
    sendMsgToParent({"command": "abort" if _host_is_shamal else "error", "msg": msg})


def reportError(msg: str) -> None:
    sendMsgToParent({"command": "error", "msg": msg})


def log(msg: str, level: int = 2) -> None:
    sendMsgToParent({"command": "log", "msg": msg, "level": level})


def logTrace(msg: str) -> None:
    log(msg, 0)


def logDebug(msg: str) -> None:
    log(msg, 1)


def logInfo(msg: str) -> None:
    log(msg, 2)


def logWarn(msg: str) -> None:
    log(msg, 3)


def logError(msg: str) -> None:
    log(msg, 4)


def rpcMetrics(name: str, params: Any) -> None:
    sendMsgToParent({"command": "metrics", "name": name, "params": params})


def sync() -> None:
    sendMsgToParent({"command": "sync"})


def sendMsgToParent(msg: Message) -> None:
    """Sends at once, so that a log line is not lost with a process that crashes next."""
    if _outbox is None:
        _open_wire().write(encode(msg))
    else:
        _outbox.send(encode(msg))


def readMsg() -> Any:
    wire = _open_wire()
    if _outbox is not None and not wire.frames:
        _outbox.flush()
    return wire.read()


def readCommand() -> Message:
    while True:
        for id, values in _run_rest:
            return {"id": id, "comp": _run["comp"], "stream": _run["stream"], "task": _run["task"], "tuple": values}
        message = _next_command()
        if not _open_run(message):
            return message


def readTaskIds() -> list[int]:
    while not pending_taskids:
        _receive()
    return pending_taskids.popleft()


def readTuple() -> Tuple:
    return _tuple_of(readCommand())


def sendpid(heartbeatdir: str) -> None:
    _send_pid(heartbeatdir, {})


def initComponent() -> list[Any]:
    """The handshake, for a script with a loop of its own. The conversation stays plain."""
    return _shake_hands(accept_batching=False)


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
        _serve(Spout, self.initialize, lambda: _obey_next(self))


def _open_wire() -> Wire:
    global _wire
    if _wire is None:
        _wire = Wire()
    return _wire


def _receive() -> None:
    message = readMsg()
    if type(message) is list:
        pending_taskids.append(message)
    elif _outbox is not None and message.get("command") == "task_ids":
        _outbox.take_routes(message["tasks"])
    else:
        pending_commands.append(message)


def _next_command() -> Message:
    while not pending_commands:
        _receive()
    return pending_commands.popleft()


def _open_run(message: Message) -> bool:
    global _run, _run_rest
    if "tuples" not in message:
        return False
    _run, _run_rest = message, zip(map(str, count(message["id"])), message["tuples"])
    return True


def _tuple_of(message: Message) -> Tuple:
    return Tuple(message["id"], message["comp"], message["stream"], message["task"], message["tuple"])


def _emit_plain(tup: Sequence[Any], stream: str | None, link: Any, task: int | None) -> None:
    if MODE is Spout:
        emitSpout(tup, stream, link, task)
    else:
        emitBolt(tup, stream, link or (), task)


def _send_emit(tup: Sequence[Any], **optional: Any) -> None:
    given = {key: value for key, value in optional.items() if value is not None}
    sendMsgToParent({"command": "emit", "tuple": tup, **given})


def _send_pid(folder: str, extra: Message) -> None:
    open(os.path.join(folder, str(os.getpid())), "w").close()
    sendMsgToParent({"pid": os.getpid(), **extra})


def _shake_hands(accept_batching: bool) -> list[Any]:
    global _outbox, _host_is_shamal
    handshake = readMsg()
    offer = handshake.get("shamal")
    _host_is_shamal = offer is not None
    if accept_batching and offer and "batch" in offer["capabilities"]:
        _send_pid(handshake["pidDir"], {"shamal": {"version": _DIALECT_VERSION, "capabilities": ["batch"]}})
        _outbox = Outbox(_open_wire(), _receive)
    else:
        sendpid(handshake["pidDir"])
    return [handshake["conf"], handshake["context"]]


def _serve(mode: type, initialize: Callable[[Message, Message], None], step: Callable[[], None]) -> None:
    global MODE
    MODE = mode
    try:
        conf, context = _shake_hands(accept_batching=True)
        try:
            initialize(conf, context)
            while True:
                step()
        except HostGone:
            raise
        except Exception as error:
            _report(error)
        finally:
            if _outbox is not None:
                _outbox.flush()
    except HostGone:
        pass


def _report(error: Exception) -> None:
    """Sends the traceback, less this package's own frames."""
    import traceback

    report = traceback.TracebackException.from_exception(error)
    own_folder = os.path.dirname(__file__)
    report.stack[:] = [frame for frame in report.stack if os.path.dirname(frame.filename) != own_folder]
    reportError("".join(report.format()))


def _process_next(bolt: Bolt | BasicBolt, basic: bool) -> None:
    global ANCHOR_TUPLE
    message = _next_command()
    if _outbox is not None and _open_run(message):
        run = None
        while run is not _run:  # A `process` that calls `readTuple` may have opened the next.
            run = _run
            _process_run(bolt, basic, _outbox)
        return
    tup = _tuple_of(message)
    if tup.is_heartbeat_tuple():
        sync()
    elif not basic:
        bolt.process(tup)
    else:
        ANCHOR_TUPLE = tup
        try:
            bolt.process(tup)
        except Exception as error:
            _fail_with(tup, error)
        else:
            ack(tup)


def _process_run(bolt: Bolt | BasicBolt, basic: bool, outbox: Outbox) -> None:
    global ANCHOR_TUPLE
    component, stream, task = _run["comp"], _run["stream"], _run["task"]
    process, add_item, new = bolt.process, outbox.items.append, object.__new__
    outbox.busy = True
    outbox.wake_timer()
    outbox.time_calls_from_now()
    for id, values in _run_rest:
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
                _fail_with(tup, error)
            else:
                add_item(id)
        else:
            process(tup)
        outbox.done = id
        if outbox.careful:
            outbox.end_careful_call()
    outbox.busy = False


def _fail_with(tup: Tuple, error: Exception) -> None:
    if isinstance(error, HostGone):
        raise error
    _report(error)
    fail(tup)


def _obey_next(spout: Spout) -> None:
    message = _next_command()
    command = message["command"]
    if command == "turn" and _outbox is not None:
        _take_turn(spout, message, _outbox)
    elif command == "next" and not _finished:
        spout.nextTuple()
    elif command in ("ack", "fail"):
        getattr(spout, command)(message["id"])
    elif command in ("activate", "deactivate"):
        getattr(spout, command)()
    sync()


def _take_turn(spout: Spout, turn: Message, outbox: Outbox) -> None:
    for id in turn["acks"]:
        spout.ack(id)
    for id in turn["fails"]:
        spout.fail(id)
    next_tuple, now = spout.nextTuple, time.monotonic
    limit, deadline = outbox.emits + turn["credit"], now() + _TURN_SECS
    outbox.time_calls_from_now()
    before = -1
    while before < outbox.emits < limit and not _finished:
        before = outbox.emits
        next_tuple()
        if outbox.careful:
            outbox.end_careful_call()
        if now() > deadline:
            break
