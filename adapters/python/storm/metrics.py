"""Counters, gauges and histograms, with no registration. Only Shamal is told: Storm dies of a name that it lacks."""

from __future__ import annotations

from . import _host
from ._samples import pending, take_frames

_MAX_PENDING = 4096


def count(name: str, by: float = 1) -> None:
    """Adds to a counter."""
    _record("counter", name, by)


def gauge(name: str, value: float) -> None:
    """Sets a value that may rise and fall."""
    _record("gauge", name, value)


def histogram(name: str, value: float) -> None:
    """Notes one value of a distribution."""
    _record("histogram", name, value)


def _record(kind: str, name: str, value: float) -> None:
    pending.append((kind, name, value))
    if _host.outbox is not None:
        if len(pending) >= _MAX_PENDING:
            _host.outbox.flush()
    elif _host.is_shamal:
        wire = _host.open_wire()
        with wire.lock:
            for frame in take_frames():
                wire.write(frame)
    elif len(pending) >= _MAX_PENDING:  # Some are kept, since the handshake may be yet to come.
        pending.clear()
