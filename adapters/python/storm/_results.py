"""Turns what a function returns or yields into emits."""

from __future__ import annotations

import reprlib
from collections.abc import Sequence
from types import GeneratorType, TracebackType
from typing import Any, Optional

from . import _host
from ._decorators import Emit
from ._tuple import Tuple
from ._wire import Unserializable, encode, quote

# The values as JSON, which nothing can alter before a replay; the stream; the task of a direct emit.
Encoded = tuple[str, str, Optional[int]]


class Outputs:
    def __init__(self, producer: str, context: dict[str, Any]) -> None:
        self.producer = producer
        # A host that does not name the fields gets values in order, unchecked.
        self._streams: dict[str, list[str]] | None = context.get("stream->outputfields")
        self._takes_one = self._streams is None or len(self._streams.get("default", ())) == 1

    def emit_all(self, result: Any, anchor: Tuple) -> None:
        link = anchor.id if _host.outbox is not None else f'"anchors":[{encode(anchor.id)}]'
        for item in result if hasattr(result, "__next__") else (result,):
            if item is not None:
                send(self.encode(item, result), link)

    def encode(self, item: Any, source: object) -> Encoded:
        if type(item) is str and self._takes_one:
            return f"[{quote(item)}]", "default", None
        values, stream, task = (item.values, item.stream, item.task) if type(item) is Emit else (item, "default", None)
        try:
            return encode(self.in_order(values, stream)), stream, task
        except Unserializable as error:
            raise Unserializable(f"{self.producer} {error}").with_traceback(_at_yield(source)) from None

    def in_order(self, values: Any, stream: str) -> Any:
        fields = None if self._streams is None else self._streams.get(stream)
        if fields is None and self._streams is not None:
            raise _refusal(values, f'"{stream}" is not among its streams ({", ".join(self._streams) or "it has none"})')
        if isinstance(values, tuple) and hasattr(values, "_asdict"):
            values = values._asdict()
        if fields is None:
            return list(values.values()) if isinstance(values, dict) else _as_sequence(values)
        if isinstance(values, dict):
            if len(values) == len(fields) and all(field in values for field in fields):
                return [values[field] for field in fields]
        elif len(ordered := _as_sequence(values)) == len(fields):
            return ordered
        fix = "A list or dict that is the value goes in a tuple: (value,)" if len(fields) == 1 else "Give one for each"
        raise _refusal(values, f'the fields of the stream "{stream}" are: {", ".join(fields)}. {fix}')


def send(emit: Encoded, link: str) -> None:
    """`link` is the anchor or message id: as in a short emit, or in plain multilang as a whole member."""
    values, stream, task = emit
    outbox = _host.outbox
    if outbox is None:
        route = f'"stream":{encode(stream)}' + ("" if task is None else f',"task":{encode(task)}')
        _host.open_wire().write(f'{{"command":"emit","tuple":{values},{link},{route},"need_task_ids":false}}')
    elif stream == "default" and task is None:
        outbox.add_emit(f"[{link},{values}]")
    else:
        outbox.add_emit(f"[{link},{values},{encode(stream)},{encode(task)}]")


def _as_sequence(values: object) -> Sequence[object]:
    return values if isinstance(values, (tuple, list)) else (values,)


def _refusal(values: object, reason: str) -> Unserializable:
    return Unserializable(f"cannot send {reprlib.repr(values)}: {reason}.")


def _at_yield(source: object) -> TracebackType | None:
    """A generator is suspended while its item is sent, so its line would be in no traceback."""
    frame = source.gi_frame if isinstance(source, GeneratorType) else None
    return TracebackType(None, frame, frame.f_lasti, frame.f_lineno) if frame else None
