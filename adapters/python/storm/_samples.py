"""What `storm.metrics` has been told, until it is added up and sent."""

from __future__ import annotations

from collections import deque

from ._wire import encode

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

LIMIT = 1e300

# Kind, name and value. One thread may append while another takes, which a table of totals would not allow.
pending: deque[tuple[str, Any, Any]] = deque()


def take_frames() -> list[str]:
    """A message for each metric. What is wrong goes alone, so that the host can say why and the rest still counts."""
    groups: dict[tuple[str, str], list[float]] = {}
    frames = []
    for _ in range(len(pending)):
        kind, name, value = pending.popleft()
        if type(value) is not int and type(value) is not float:
            value = _number_or_text(value)
        if type(name) is not str:
            frames.append(_frame(kind, name if isinstance(name, str) else None, value))
        elif type(value) is str or not (0 if kind == "counter" else -LIMIT) <= value < LIMIT:
            frames.append(_frame(kind, name, value))
        else:
            groups.setdefault((kind, name), []).append(value)
    for (kind, name), values in groups.items():
        frames.append(
            _frame(kind, name, sum(values) if kind == "counter" else values[-1] if kind == "gauge" else values)
        )
    return frames


def _number_or_text(value: Any) -> float | str:
    """Decimal and NumPy's scalars are numbers too."""
    if isinstance(value, str):
        return str(value)
    try:
        return float(value)
    except (TypeError, ValueError):
        return repr(value)[:100]


def _frame(kind: str, name: str | None, value: Any) -> str:
    return encode({"command": "metrics", "name": name, "params": value if kind == "counter" else {kind: value}})
