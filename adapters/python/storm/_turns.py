"""How a spout answers its host's commands."""

from __future__ import annotations

import time

from . import _commands, _host

TYPE_CHECKING = False
if TYPE_CHECKING:
    from . import Spout
    from ._host import Message
    from ._outbox import Outbox

TURN_SECS = 0.005


def obey_next(spout: Spout) -> None:
    message = _host.next_command()
    command = message["command"]
    if command == "turn" and _host.outbox is not None:
        _take_turn(spout, message, _host.outbox)
    elif command == "next" and not _commands.finished:
        spout.nextTuple()
    elif command in ("ack", "fail"):
        getattr(spout, command)(message["id"])
    elif command in ("activate", "deactivate"):
        getattr(spout, command)()
    _commands.sync()


def _take_turn(spout: Spout, turn: Message, outbox: Outbox) -> None:
    for id in turn["acks"]:
        spout.ack(id)
    for id in turn["fails"]:
        spout.fail(id)
    next_tuple, now = spout.nextTuple, time.monotonic
    limit, deadline = outbox.emits + turn["credit"], now() + TURN_SECS
    outbox.time_calls_from_now()
    before = -1
    while before < outbox.emits < limit and not _commands.finished:
        before = outbox.emits
        next_tuple()
        if outbox.careful:
            outbox.end_careful_call()
        if now() > deadline:
            break
