"""What a child has to say in the batched dialect, and when it is sent."""

from __future__ import annotations

import _thread
import time
import weakref
from collections import deque
from itertools import count

from . import _samples
from ._task_ids import Page
from ._wire import HostGone, Wire

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Callable

BATCH_BYTES = 32 * 1024
# Each item counts this much on top of its text, which keeps a batch under 1,024 emits.
ITEM_BYTES = 32
# With one batch more, a page still lies within the 4,096 emits whose routes the host remembers.
PAGE_EMITS = 2048
# With the 5 ms that a thread may wait for the GIL, output is held for less than 10 ms.
FLUSH_SECS = 0.004
# A busy bolt sends its changes of state at about every fifth.
FLUSHES_PER_CHECKPOINT = 5
# Few, since the timer of each lightly loaded child would otherwise wake 250 times a second.
QUIET_FLUSHES = 2
LATE_SECS = 0.03
QUICK_CALL_SECS = 0.001
CAREFUL_CALLS = 32


class Outbox:
    """Items leave when a batch is full, when the child runs out of input, and on a timer.

    The timer is a thread, and no thread runs while C code holds the GIL. So at first, and again whenever the timer
    has been late, the outbox is `careful`: it sends at every emit and after every call, until calls prove quick.
    """

    def __init__(self, wire: Wire, receive: Callable[[], None]) -> None:
        self.items: list[str] = []
        self.room = -1
        self.emits = 0
        self.page = Page(0, self._fetch_routes)
        self.done = "0"
        self.careful = CAREFUL_CALLS
        self.busy = False
        self.is_state_due = False
        self.checkpoint: Callable[[], None] | None = None
        self._wire = wire
        self._receive = receive
        self._sent_done = "0"
        self._call_started = 0.0
        self._awaited_pages: deque[Page] = deque()
        self._active = False
        self._parked = False
        self._alarm = _thread.allocate_lock()
        self._alarm.acquire()
        _thread.start_new_thread(self._run_timer, ())

    def add(self, item: str) -> None:
        self.items.append(item)
        self.room -= len(item) + ITEM_BYTES
        if self.room < 0:
            self.make_room()

    def add_emit(self, item: str) -> None:
        self.emits += 1
        self.add(item)

    def send(self, item: str) -> None:
        self.items.append(item)
        self.flush()

    def flush(self, then: str | None = None) -> None:
        """`then` follows as a frame of its own, which leaves the batch quick to read."""
        with self._wire.lock:
            # Other threads may be appending, so take a prefix, and no `done` that is ahead of it.
            done, items = self.done, self.items[:]
            frames = [then] if then else []
            if items or done != self._sent_done:
                frames.insert(0, f'{{"command":"batch","done":{done},"items":[{",".join(items)}]}}')
            if _samples.pending:  # Ahead of the acks, so that a tuple that is done has been counted.
                frames[:0] = _samples.take_frames()
            del self.items[: len(items)]
            self._sent_done = done
            if frames:
                self._wire.write("\nend\n".join(frames))

    def make_room(self) -> None:
        if self.emits - self.page.first >= PAGE_EMITS:
            self._turn_page()
        self.flush()
        self.wake_timer()
        self.room = -1 if self.careful else BATCH_BYTES

    def wake_timer(self) -> None:
        self._active = True
        if self._parked:
            with self._wire.lock:
                if self._parked:
                    self._parked = False
                    self._alarm.release()

    def time_calls_from_now(self) -> None:
        self._call_started = time.monotonic()

    def end_careful_call(self) -> None:
        quick = time.monotonic() - self._call_started < QUICK_CALL_SECS
        self.careful = self.careful - 1 if quick else CAREFUL_CALLS
        if self.checkpoint is not None and not quick:
            self.checkpoint()
        self.flush()
        self.time_calls_from_now()

    def take_routes(self, routes: list[list[int]]) -> None:
        self._awaited_pages.popleft().routes += routes

    def _turn_page(self) -> None:
        # The latest emit opens the new page, since its `TaskIds` may be yet to be made.
        old = weakref.ref(self.page)
        self.page = Page(self.emits - 1, self._fetch_routes)
        held = old()
        if held is not None:
            self._ask_routes(held)

    def _ask_routes(self, page: Page) -> None:
        self._awaited_pages.append(page)
        self.send(f'{{"command":"task_ids","from":{page.first + len(page.routes)}}}')

    def _fetch_routes(self, page: Page, index: int) -> None:
        if page not in self._awaited_pages:
            self._ask_routes(page)
        while index >= len(page.routes):
            self._receive()

    def _run_timer(self) -> None:
        quiet = 0
        try:
            for round in count():
                before = time.monotonic()
                time.sleep(FLUSH_SECS)
                if time.monotonic() - before > LATE_SECS:
                    self.careful, self.room = CAREFUL_CALLS, -1
                quiet = 0 if self._active or self.items or self.done != self._sent_done else quiet + 1
                self._active = self.busy
                if self.checkpoint is not None and round % FLUSHES_PER_CHECKPOINT == 0:
                    self.is_state_due = True
                if quiet >= QUIET_FLUSHES:
                    self._park()
                self.flush()
        except HostGone:
            pass  # The main thread finds out at its next read.

    def _park(self) -> None:
        """An idle child uses no CPU. With no room, its next item wakes the timer."""
        with self._wire.lock:
            self._parked, self.room = True, -1
        if self._active or self.items:
            self.wake_timer()
        self._alarm.acquire()
