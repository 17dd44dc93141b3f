"""Runs a `@storm.bolt`."""

from __future__ import annotations

from typing import Any, Callable

from . import BasicBolt
from ._parameters import Call, bind, bind_hook, name_of
from ._results import Outputs
from ._tuple import Tuple, is_tick


class FunctionBolt(BasicBolt):
    def __init__(
        self,
        function: Callable[..., object],
        initialize: Callable[..., object] | None,
        tick: Callable[..., object] | None,
    ) -> None:
        self._function = function
        self._initialize = initialize or _nothing
        self._tick = tick or _nothing
        self._calls: dict[tuple[str, str], Call] = {}

    def initialize(self, stormconf: dict[str, Any], context: dict[str, Any]) -> None:
        self._given = {"conf": stormconf, "context": context}
        self._outputs = Outputs(name_of(self._function), context)
        self._tick_outputs = Outputs(name_of(self._tick), context)
        self._call_tick = bind_hook(self._tick, self._given)
        # Now, so that a misnamed parameter stops the run before its first tuple.
        for component, streams in context.get("source->stream->grouping", {}).items():
            for stream in streams:
                self._bind(component, stream)
        bind_hook(self._initialize, self._given)()

    def process(self, tuple: Tuple) -> None:
        if is_tick(tuple):
            self._tick_outputs.emit_all(self._call_tick(), tuple)
        else:
            self._outputs.emit_all(self._call_for(tuple)(tuple.values, tuple), tuple)

    def _call_for(self, tup: Tuple) -> Call:
        return self._calls.get((tup.component, tup.stream)) or self._bind(tup.component, tup.stream)

    def _bind(self, component: str, stream: str) -> Call:
        call = self._calls[component, stream] = bind(self._function, self._given, component, stream)
        return call


def _nothing() -> None:
    pass
