"""Functions as components. What runs them is imported by `run`, so a script that has none does not pay for it."""

from __future__ import annotations

from functools import wraps

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Any, Callable, Optional, Protocol, TypeVar, overload

    from typing_extensions import ParamSpec

    P = ParamSpec("P")
    R = TypeVar("R", covariant=True)
    Item = TypeVar("Item")
    Items = TypeVar("Items", bound=Iterable[object])
    Hook = Optional[Callable[..., object]]

    class BoltFunction(Protocol[P, R]):
        def __call__(self, *args: P.args, **kwargs: P.kwargs) -> R: ...

        def run(self, *, initialize: Hook = None, tick: Hook = None) -> None:
            """Serves the host until it leaves. `initialize` is called first, and `tick` for each tick."""

    class BatchBoltFunction(Protocol[P, R]):
        def __call__(self, *args: P.args, **kwargs: P.kwargs) -> R: ...

        def run(self, *, initialize: Hook = None, tick: Hook = None, max_rows: int = 1000) -> None:
            """Serves the host until it leaves. `initialize` is called first, and `tick` for each tick."""

    class SpoutFunction(Protocol[P, R]):
        def __call__(self, *args: P.args, **kwargs: P.kwargs) -> R: ...

        def run(self) -> None:
            """Serves the host until it leaves."""


class Emit:
    """A result that goes to a named stream, or directly to one task."""

    __slots__ = ("stream", "task", "values")

    def __init__(self, values: object, stream: str = "default", task: int | None = None) -> None:
        self.values = values
        self.stream = stream
        self.task = task

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Emit):
            return NotImplemented
        return (self.values, self.stream, self.task) == (other.values, other.stream, other.task)

    def __repr__(self) -> str:
        return f"Emit({self.values!r}, stream={self.stream!r}, task={self.task!r})"


def bolt(function: Callable[P, R]) -> BoltFunction[P, R]:
    """Makes a bolt of a function whose parameters name the input's fields. What it returns or yields is emitted."""

    def run(*, initialize: Hook = None, tick: Hook = None) -> None:
        from ._function_bolt import FunctionBolt

        FunctionBolt(function, initialize, tick).run()

    component: BoltFunction[P, R] = _runnable(function, run)
    return component


def batch_bolt(function: Callable[P, R]) -> BatchBoltFunction[P, R]:
    """Like `bolt`, for many tuples at once: each parameter is a list, and the result has an entry for each row."""

    def run(*, initialize: Hook = None, tick: Hook = None, max_rows: int = 1000) -> None:
        from ._batch_bolt import BatchBolt

        BatchBolt(function, initialize, tick, max_rows).run()

    component: BatchBoltFunction[P, R] = _runnable(function, run)
    return component


if TYPE_CHECKING:

    @overload
    def spout(source: Callable[P, Items]) -> SpoutFunction[P, Items]: ...

    @overload
    def spout(source: Iterable[Item]) -> SpoutFunction[[], Iterable[Item]]: ...


def spout(source: Any) -> Any:
    """Makes a spout of a generator function or an iterable. It replays what fails, and finishes when all is acked."""

    def items() -> Any:
        return source

    function = items if hasattr(type(source), "__iter__") or not callable(source) else source

    def run() -> None:
        from ._iterable_spout import IterableSpout

        IterableSpout(function).run()

    return _runnable(function, run)


def _runnable(function: Callable[..., object], run: Callable[..., None]) -> Any:
    """A wrapper, since a bound method takes no attributes."""

    @wraps(function)
    def component(*args: object, **kwargs: object) -> object:
        return function(*args, **kwargs)

    vars(component)["run"] = run
    return component
