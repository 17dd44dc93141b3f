"""Moves a component that has accepted the batched dialect onto the adapter's wire."""

from __future__ import annotations

import atexit
import os
from _thread import RLock
from contextlib import suppress

from pystorm import Bolt

from .. import _host, _samples
from .._outbox import CAREFUL_CALLS, Outbox
from .._wire import HostGone
from .bolt_link import BoltLink
from .spout_link import SpoutLink

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def attach(component: Any) -> None:
    outbox = _host.outbox = Outbox(_host.open_wire(), _host._receive)
    link = (BoltLink if isinstance(component, Bolt) else SpoutLink)(component, outbox)
    # The serializer stays the same object, since log handlers hold it.
    component.serializer.read_message = link.read_message
    component.serializer.send_message = link.send_message
    atexit.register(_flush_at_exit, outbox)
    os.register_at_fork(after_in_child=lambda: _disown(outbox))


def _flush_at_exit(outbox: Outbox) -> None:
    with suppress(HostGone):
        outbox.flush()


def _disown(outbox: Outbox) -> None:
    """A forked worker that logs must not send its parent's items again. It has no timer, so it holds none."""
    _host.open_wire().lock = RLock()
    outbox.items.clear()
    _samples.pending.clear()
    outbox.careful, outbox.room, outbox.busy = CAREFUL_CALLS, -1, False
