"""The one conversation that a process has with its host: the handshake, and reading and sending messages."""

from __future__ import annotations

import os
from collections import deque
from itertools import count

from ._outbox import Outbox
from ._peek import begins_handshake, stdin_with_input
from ._state import State
from ._state_link import StateLink
from ._tuple import Tuple, tuple_of
from ._wire import Wire, encode

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence
    from io import BufferedReader
    from typing import Any, NoReturn

    Message = dict[str, Any]

DIALECT_VERSION = 1

pending_commands: deque[Message] = deque()
pending_taskids: deque[list[int]] = deque()
is_shamal = False
# Set once the batched dialect is agreed.
outbox: Outbox | None = None
state = State()
# Set if the bolt has state.
state_link: StateLink | None = None
# The latest `tuples` message, and the ids and values in it that are still to be read.
run: Message = {}
run_rest: Iterator[tuple[str, list[Any]]] = iter(())
# What a `batch_bolt` is working on, and so the anchors of an emit that names none.
batch: Sequence[Tuple] = ()

_wire: Wire | None = None
_peeked: BufferedReader | None = None


def open_wire() -> Wire:
    global _wire
    if _wire is None:
        _wire = Wire(_peeked)
    return _wire


def open_wire_if_awaited() -> None:
    """Guards the protocol from the import on, but only under a host: a unit test keeps its stdin and stdout."""
    global _peeked
    _peeked = stdin_with_input()
    if _peeked is not None and begins_handshake(_peeked.peek()):
        open_wire()


def sendMsgToParent(msg: Message) -> None:
    """Sends at once, so that a log line is not lost with a process that crashes next."""
    if outbox is None:
        open_wire().write(encode(msg))
    else:
        outbox.send(encode(msg))


def readMsg() -> Any:
    wire = open_wire()
    if outbox is not None and not wire.frames:
        outbox.flush()
    return wire.read()


def readCommand() -> Message:
    while True:
        for id, values in run_rest:
            return {"id": id, "comp": run["comp"], "stream": run["stream"], "task": run["task"], "tuple": values}
        message = next_command()
        if not open_run(message):
            return message


def readTaskIds() -> list[int]:
    while not pending_taskids:
        _receive()
    return pending_taskids.popleft()


def readTuple() -> Tuple:
    return tuple_of(readCommand())


def next_command() -> Message:
    if state_link is not None:
        return _next_command_with_state(state_link)
    while not pending_commands:
        _receive()
    return pending_commands.popleft()


def _next_command_with_state(link: StateLink) -> Message:
    """No call is under way here, so the state is whole. It is sent before any wait, and before any `sync`."""
    link.is_owed = True
    while True:
        message = peek_command()
        if link.is_owed and (message is None or "tuples" not in message or link.outbox.is_state_due):
            link.checkpoint()
        if message is None:
            _receive()
        elif pending_commands.popleft().get("command") == "state_forget":
            link.forget()
        else:
            return message


def peek_command() -> Message | None:
    """The next command, if it can be had without waiting."""
    while not pending_commands and open_wire().frames:
        _receive()
    return pending_commands[0] if pending_commands else None


def open_run(message: Message) -> bool:
    global run, run_rest
    if "tuples" not in message:
        return False
    run, run_rest = message, zip(map(str, count(message["id"])), message["tuples"])
    return True


def sendpid(heartbeatdir: str) -> None:
    _send_pid(heartbeatdir, {})


def initComponent() -> list[Any]:
    """The handshake, for a script with a loop of its own. The conversation stays plain."""
    return shake_hands(role=None)


def shake_hands(role: str | None) -> list[Any]:
    global outbox, is_shamal, state_link
    handshake = readMsg()
    offer = handshake.get("shamal")
    is_shamal = offer is not None
    answer: Message = {"role": role} if role and is_shamal else {}
    if role and offer and "batch" in offer["capabilities"]:
        taken = [name for name in offer["capabilities"] if name in ("batch", "state")]
        _send_pid(handshake["pidDir"], {**answer, "shamal": {"version": DIALECT_VERSION, "capabilities": taken}})
        outbox = Outbox(open_wire(), _receive)
        if "state" in taken:
            state_link = StateLink(state, outbox, _receive)
            state_link.start()
    else:
        _send_pid(handshake["pidDir"], answer)
    if state_link is None:
        state._refuse_use(_stop_run)
    return [handshake["conf"], handshake["context"]]


def _stop_run(message: str) -> NoReturn:
    sendMsgToParent({"command": "abort" if is_shamal else "error", "msg": message})
    raise SystemExit(1)


def _send_pid(folder: str, extra: Message) -> None:
    open(os.path.join(folder, str(os.getpid())), "w").close()
    sendMsgToParent({"pid": os.getpid(), **extra})


def _receive() -> None:
    message = readMsg()
    if type(message) is list:
        pending_taskids.append(message)
    elif outbox is not None and message.get("command") == "task_ids":
        outbox.take_routes(message["tasks"])
    elif state_link is None or not state_link.take(message):
        pending_commands.append(message)
