"""A bolt's input."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class Tuple:
    def __init__(self, id: str, component: str, stream: str, task: int, values: list[Any]) -> None:
        self.id = id
        self.component = component
        self.stream = stream
        self.task = task
        self.values = values

    def __repr__(self) -> str:
        attributes = " ".join(f"{name}={value!r}" for name, value in sorted(vars(self).items()))
        return f"<{type(self).__name__} {attributes}>"

    def is_heartbeat_tuple(self) -> bool:
        return self.task == -1 and self.stream == "__heartbeat"


def tuple_of(message: dict[str, Any]) -> Tuple:
    return Tuple(message["id"], message["comp"], message["stream"], message["task"], message["tuple"])


def is_tick(tup: Tuple) -> bool:
    return tup.task == -1 and tup.stream == "__tick"
