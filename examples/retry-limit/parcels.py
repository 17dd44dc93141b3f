"""A spout that replays a failed tuple a few times, and then gives it up."""

from collections import deque
from typing import Any

import storm


class Parcels(storm.Spout):
    def initialize(self, conf: dict[str, Any], context: dict[str, Any]) -> None:
        self.max_retries = conf["parcels.max.retries"]
        self.due = deque(["bakery", "lighthouse", "shipwreck", "school"])
        # An address is its tuple's message id, and is here until it is acked or given up.
        self.attempts = dict.fromkeys(self.due, 0)

    def nextTuple(self) -> None:
        if self.due:
            address = self.due.popleft()
            self.attempts[address] += 1
            storm.emit([address, self.attempts[address]], id=address)
        elif not self.attempts:
            storm.finish()

    def ack(self, id: str) -> None:
        del self.attempts[id]

    def fail(self, id: str) -> None:
        if self.attempts[id] <= self.max_retries:
            self.due.append(id)
        else:
            storm.logWarn(f"Gave up on the {id} at attempt {self.attempts.pop(id)}")


if __name__ == "__main__":
    Parcels().run()
