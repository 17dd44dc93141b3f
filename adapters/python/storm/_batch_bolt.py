"""Runs a `@storm.batch_bolt`."""

from __future__ import annotations

import reprlib
from collections.abc import Iterable
from typing import Any, Callable

from . import Bolt, _host, _serve
from ._commands import ack, describe, fail_with, logWarn, sync
from ._function_bolt import FunctionBolt
from ._tuple import Tuple, is_tick, tuple_of
from ._wire import HostGone, Unserializable


class BatchBolt(FunctionBolt):
    def __init__(
        self,
        function: Callable[..., object],
        initialize: Callable[..., object] | None,
        tick: Callable[..., object] | None,
        max_rows: int,
    ) -> None:
        if type(max_rows) is not int or max_rows < 1:
            raise ValueError(f"max_rows must be an integer of at least 1, not {max_rows!r}")
        super().__init__(function, initialize, tick)
        self._max_rows = max_rows

    def run(self) -> None:
        _serve(Bolt, self.initialize, self._step)

    def _step(self) -> None:
        rows = _read_rows(self._max_rows)
        if rows[0].is_heartbeat_tuple():
            for _ in rows:
                sync()
        elif is_tick(rows[0]):
            for tick in rows:
                self._take_tick(tick)
        else:
            for start in range(0, len(rows), self._max_rows):
                self._take(rows[start : start + self._max_rows])

    def _take_tick(self, tick: Tuple) -> None:
        _begin_call([tick])
        try:
            self.process(tick)
        except Exception as error:
            fail_with(tick, error)
        else:
            ack(tick)

    def _take(self, rows: list[Tuple]) -> bool:
        """Settles the rows, and says whether the function raised."""
        try:
            results = self._results_for(rows)
        except HostGone:
            raise
        except Exception as error:
            failure = error  # Handled below, or each row's own exception would be chained to it.
        else:
            self._settle(rows, results)
            return False
        if len(rows) == 1:
            fail_with(rows[0], failure)
            return True
        # Failing them all would replay the good rows beside the bad one, again and again.
        raised = [self._take([row]) for row in rows]
        if not any(raised):
            logWarn(f"A batch of {len(rows)} rows raised, though none of them does alone.\n{describe(failure)}")
        return True

    def _results_for(self, rows: list[Tuple]) -> list[Any]:
        _begin_call(rows)
        columns = [list(column) for column in zip(*[row.values for row in rows])]
        result = self._call_for(rows[0])(columns, list(rows))
        if result is None:
            return [None] * len(rows)
        if hasattr(result, "keys") and not hasattr(result, "tolist"):  # A dict or a data frame, but not a series.
            result = dict(result)
        if not isinstance(result, (dict, tuple)):
            return self._column(result, len(rows))
        try:
            ordered = self._outputs.in_order(result, "default")
        except Unserializable as error:
            raise Unserializable(f"{self._outputs.producer} {error}") from None
        return list(zip(*[self._column(column, len(rows)) for column in ordered])) or [()] * len(rows)

    def _column(self, given: Any, length: int) -> list[Any]:
        # `tolist` turns an array's numbers into Python's, which JSON can hold.
        column = given.tolist() if hasattr(given, "tolist") else given
        if isinstance(column, Iterable) and not isinstance(column, (str, bytes)):
            entries = column = list(column)
            if len(entries) == length:
                return entries
        raise ValueError(
            f"{self._outputs.producer} gave {reprlib.repr(column)} for a batch of {length}. "
            "Give a list with one entry for each row, and None for a row that emits nothing."
        )

    def _settle(self, rows: list[Tuple], results: list[Any]) -> None:
        outbox, emit_all = _host.outbox, self._outputs.emit_all
        for row, result in zip(rows, results):
            _host.batch = (row,)  # A result may be a generator, which runs only now.
            try:
                emit_all(result, row)
            except Exception as error:
                fail_with(row, error)
            else:
                ack(row)
            if outbox is not None and outbox.careful:
                outbox.end_careful_call()


def _begin_call(rows: list[Tuple]) -> None:
    _host.batch = rows
    if _host.outbox is not None:
        _host.outbox.flush()  # Vectorised code may hold the GIL, which stops the timer.


def _read_rows(enough: int) -> list[Tuple]:
    """Waits for one message, and adds those of the same stream that have come with it."""
    rows: list[Tuple] = []
    while True:
        message = _host.next_command()
        component, stream, task = message["comp"], message["stream"], message["task"]
        if _host.open_run(message):
            rows += [Tuple(id, component, stream, task, values) for id, values in _host.run_rest]
        else:
            rows.append(tuple_of(message))
        following = _host.peek_command()
        if len(rows) >= enough or following is None or _origin_of(following) != (component, stream):
            return rows


def _origin_of(message: _host.Message) -> tuple[object, object]:
    return message.get("comp"), message.get("stream")
