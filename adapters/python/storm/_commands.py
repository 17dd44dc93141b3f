"""What a component tells its host, emits apart."""

from __future__ import annotations

import os

from . import _host
from ._host import sendMsgToParent
from ._wire import HostGone

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from ._tuple import Tuple

finished = False
last_settled: Tuple | None = None


def ack(tup: Tuple) -> None:
    global last_settled
    last_settled = tup
    outbox = _host.outbox
    if outbox is not None and type(tup.id) is str and tup.id.isdigit():
        outbox.add(tup.id)
    else:
        sendMsgToParent({"command": "ack", "id": tup.id})


def fail(tup: Tuple) -> None:
    global last_settled
    last_settled = tup
    sendMsgToParent({"command": "fail", "id": tup.id})


def finish() -> None:
    """Says that this spout has nothing more: `nextTuple` is not called again, and on Shamal the run can end."""
    global finished
    if _host.is_shamal and not finished:
        sendMsgToParent({"command": "finish"})
    finished = True


def abort(msg: str) -> None:
    """Stops the whole run with an error. Another host only hears of the error."""
    sendMsgToParent({"command": "abort" if _host.is_shamal else "error", "msg": msg})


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


def describe(error: Exception) -> str:
    """The traceback, less this package's own frames."""
    import traceback

    report = traceback.TracebackException.from_exception(error)
    own_folder = os.path.dirname(__file__)
    report.stack[:] = [frame for frame in report.stack if os.path.dirname(frame.filename) != own_folder]
    return "".join(report.format())


def fail_with(tup: Tuple, error: Exception) -> None:
    if isinstance(error, HostGone):
        raise error
    reportError(describe(error))
    if tup is not last_settled:  # A second verdict would end a Storm worker.
        fail(tup)
