"""Checked by mypy, which in strict mode also fails if a line marked `ignore` has no such error."""

from collections.abc import Iterator

import storm


@storm.bolt
def split(line: str) -> Iterator[str]:
    yield from line.split()


@storm.batch_bolt
def double(number: list[int]) -> list[int]:
    return [2 * each for each in number]


@storm.spout
def numbers(conf: dict[str, int]) -> Iterator[int]:
    yield from range(conf["count"])


def accepted() -> tuple[list[str], list[int], list[int], list[str]]:
    split.run(tick=lambda: storm.Emit("tick", stream="ticks"))
    double.run(max_rows=10)
    numbers.run()
    return list(split(line="a b")), double([1]), list(numbers({"count": 1})), list(storm.spout(["a"])())


def refused() -> int:
    split(1)  # type: ignore[arg-type]
    split.run(max_rows=10)  # type: ignore[call-arg]
    numbers()  # type: ignore[call-arg]
    return next(split("a"))  # type: ignore[return-value]
