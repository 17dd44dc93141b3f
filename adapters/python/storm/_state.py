"""`storm.state`: the keys of a task that are in memory, and which of them have changed."""

from __future__ import annotations

import sys
from collections.abc import MutableMapping
from time import time

from ._state_values import SCALARS, key_in, sent_key, slot_of, storable
from ._wire import encode

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any, Callable, NoReturn

    from ._state_link import StateLink

    Row = list[Any]

ABSENT: Any = object()
UNDECLARED = (
    "this component uses storm.state, but was given none. Declare `state: true` on the bolt. "
    "Only Shamal keeps a script's state, and only for a bolt that calls run()."
)
# One is the state's, and one the argument's.
OWN_REFERENCES = 2
_count_references: Callable[[object], int] = getattr(sys, "getrefcount", lambda _: OWN_REFERENCES)


class State(MutableMapping["Any", "Any"]):
    """A dictionary that survives a crash. With no host, as in a unit test, it is only a dictionary."""

    def __init__(self) -> None:
        self._values: dict[Any, Any] = {}
        self._changed: set[Any] = set()
        # The lists and dicts that the script may be changing in place, with their JSON as last seen.
        self._lent: dict[Any, str] = {}
        self._expiries: dict[Any, float] = {}
        self._ttl_secs: float | None = None
        self._now: float | None = None
        # Whether every key of the task is in memory.
        self._is_complete = False
        self._link: StateLink | None = None
        # The stored rows that an iteration has come to.
        self._page: dict[Any, Row] = {}

    def get(self, key: Any, default: Any = None) -> Any:
        slot = key if type(key) is str else slot_of(key)
        try:
            value = self._values[slot]
        except KeyError:
            if self._is_complete:
                return default
            value = self._fetch(slot)
        if self._expiries and self._has_expired(slot):
            return default
        if type(value) in SCALARS:
            return value
        if value is ABSENT:
            return default
        if slot not in self._lent:
            self._lent[slot] = encode(value)
        return value

    def __getitem__(self, key: Any) -> Any:
        value = self.get(key, ABSENT)
        if value is ABSENT:
            raise KeyError(key)
        return value

    def __setitem__(self, key: Any, value: Any) -> None:
        slot = key if type(key) is str else slot_of(key)
        if type(value) not in SCALARS and not (slot in self._lent and value is self._values[slot]):
            value = storable(value, slot)
            self._lent[slot] = ""
        self._values[slot] = value
        self._changed.add(slot)
        if self._expiries:
            self._expiries.pop(slot, None)

    def __delitem__(self, key: Any) -> None:
        self[key]
        slot = slot_of(key)
        self._values[slot] = ABSENT
        self._changed.add(slot)
        self._lent.pop(slot, None)

    def __contains__(self, key: object) -> bool:
        return self.get(key, ABSENT) is not ABSENT

    def setdefault(self, key: Any, default: Any = None) -> Any:
        if key not in self:
            self[key] = default
        return self[key]

    def clear(self) -> None:
        for key in self:
            del self[key]

    def __iter__(self) -> Iterator[Any]:
        """The keys may be changed or deleted on the way."""
        self._stop_clock()
        known = dict.fromkeys(self._values)
        for slot in known:
            if self._values.get(slot, ABSENT) is not ABSENT and not self._has_expired(slot):
                yield key_in(slot)
        for rows in self._link.pages() if self._link and not self._is_complete else ():
            page = self._page = {slot: row for row in rows if (slot := slot_of(row[0])) not in known}
            rows.clear()
            for slot in list(page):
                if self._values.get(slot) is not ABSENT:
                    yield key_in(slot)
            self._drop_unchanged(page)

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def __bool__(self) -> bool:
        return any(True for _ in self)

    def __repr__(self) -> str:
        return f"<storm.state with {len(self._values)} keys in memory>"

    def _refuse_use(self, stop_run: Callable[[str], NoReturn]) -> None:
        if self._values:
            stop_run(UNDECLARED)
        self._values = _Undeclared(stop_run)

    def _admit(self, rows: list[Row]) -> None:
        """What is in memory is never older than a row from the host."""
        values = self._values
        for row in rows:
            slot = row[0] if type(row[0]) is str else slot_of(row[0])
            if slot not in values:
                values[slot] = row[1] if len(row) > 1 else ABSENT
                if len(row) > 2:
                    self._expiries[slot] = row[2] / 1000

    def _take_changes(self) -> dict[str, list[Any]]:
        for slot in list(self._lent):
            self._inspect(slot)
        values, changed = self._values, self._changed
        self._changed, self._now = set(), None
        kept = [slot for slot in changed if values[slot] is not ABSENT]
        if self._ttl_secs:
            self._expiries.update(dict.fromkeys(kept, time() + self._ttl_secs))
        return {
            "keys": [slot if type(slot) is str else sent_key(slot) for slot in kept],
            "values": [values[slot] for slot in kept],
            "deleted": [sent_key(slot) for slot in changed.difference(kept)] if len(kept) < len(changed) else [],
        }

    def _forget(self) -> None:
        """Keeps only what the script still holds."""
        self._is_complete = False
        self._page = {}
        self._values = {slot: self._values[slot] for slot in self._lent}
        self._expiries = {slot: self._expiries[slot] for slot in self._lent if slot in self._expiries}

    def _inspect(self, slot: Any) -> None:
        """Notes a change made in place. The loan ends unless the script has kept the value."""
        if type(self._values[slot]) in SCALARS:
            del self._lent[slot]
            return
        try:
            text = encode(self._values[slot])
        except TypeError:
            text = None
        if text != self._lent[slot]:
            storable(self._values[slot], slot)
            self._changed.add(slot)
            self._expiries.pop(slot, None)
        if text and _count_references(self._values[slot]) > OWN_REFERENCES:
            self._lent[slot] = text
        else:
            del self._lent[slot]

    def _drop_unchanged(self, page: dict[Any, Row]) -> None:
        """So that an iteration does not bring the whole state into memory."""
        while page:
            slot = page.popitem()[0]
            if slot in self._lent:
                self._inspect(slot)
            if slot not in self._changed and slot not in self._lent:
                self._values.pop(slot, None)
                self._expiries.pop(slot, None)

    def _fetch(self, slot: Any) -> Any:
        row = self._page.get(slot)
        if row is not None:
            # Adding each row and dropping it again would have the dictionary rebuilt, larger, over and over.
            if len(row) == 2 and type(row[1]) in SCALARS:
                return row[1]
            self._admit([row])
        elif self._link is not None:
            self._admit(self._link.ask({"command": "state_get", "key": sent_key(slot)})["rows"])
        return self._values.setdefault(slot, ABSENT)

    def _has_expired(self, slot: Any) -> bool:
        return slot in self._expiries and self._expiries[slot] <= self._stop_clock()

    def _stop_clock(self) -> float:
        """Time stands still until the next checkpoint, so that a key which a call has seen is there when it is read."""
        if self._now is None:
            self._now = time()
        return self._now


class _Undeclared(dict["Any", "Any"]):
    """Stands for the values when the host keeps none, so that the usual path needs no check."""

    def __init__(self, stop_run: Callable[[str], NoReturn]) -> None:
        self._stop_run = stop_run

    def _refuse(self, *_: object) -> NoReturn:
        self._stop_run(UNDECLARED)

    __getitem__ = __setitem__ = __iter__ = _refuse
