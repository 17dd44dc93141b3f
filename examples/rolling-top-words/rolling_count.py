"""Counts words over a window of the last few ticks, and emits the counts at each."""

from collections import Counter, deque
from collections.abc import Iterator
from typing import Any

import storm

slots: deque[Counter[str]] = deque([Counter()])
window: Counter[str] = Counter()


@storm.bolt
def count(word: str) -> None:
    slots[-1][word] += 1
    window[word] += 1


def slide(conf: dict[str, Any]) -> Iterator[tuple[str, int]]:
    for word, total in list(window.items()):
        yield word, total
        if total == 0:  # It has left the window, and now the rankers know.
            del window[word]
    slots.append(Counter())
    if len(slots) > conf["rolling.window.ticks"]:
        window.subtract(slots.popleft())


if __name__ == "__main__":
    count.run(tick=slide)
