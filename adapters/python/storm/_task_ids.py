"""The list that `emit` returns in the batched dialect, which asks the host for its contents only when read."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable


class Page:
    """The routes of a run of emits. It lives as long as one of their `TaskIds` does."""

    def __init__(self, first: int, fetch: Callable[[Page, int], None]) -> None:
        self.first = first
        self.routes: list[list[int]] = []
        self.fetch = fetch

    def route(self, emit: int) -> list[int]:
        index = emit - self.first
        if index >= len(self.routes):
            self.fetch(self, index)
        return self.routes[index]


class TaskIds(list):  # type: ignore[type-arg]
    __slots__ = ("emit", "page")
    emit: int
    page: Page | None

    def __radd__(self, other: list[Any]) -> list[Any]:
        return other + list(self)

    def __reduce_ex__(self, _protocol: object) -> tuple[Any, ...]:
        return list, (list(self),)


def _fill(value: object) -> None:
    if type(value) is TaskIds and value.page is not None:
        list.extend(value, value.page.route(value.emit))
        value.page = None


def _filling(method: Callable[..., Any]) -> Callable[..., Any]:
    def call(*args: Any, **kwargs: Any) -> Any:
        for arg in args:
            _fill(arg)
        return method(*args, **kwargs)

    return call


for _name, _method in vars(list).items():
    if callable(_method) and _name not in ("__new__", "__init__", "__getattribute__", "__class_getitem__"):
        setattr(TaskIds, _name, _filling(_method))
