"""What state can hold: only what reads the same after it has been stored as JSON."""

from __future__ import annotations

import json

from ._wire import encode

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Hashable
    from typing import Any

SCALARS = frozenset((str, int, float, bool, type(None)))
# Deeper than any host allows, and shallow enough to stop a value that contains itself.
MAX_DEPTH = 300


def slot_of(key: Any) -> Hashable:
    """Text and integers stand for themselves. Any other key is its JSON in a tuple, which keeps `True` from `1`."""
    plain = _plain_key(key)
    return plain if type(plain) in (str, int) else (json.dumps(plain, sort_keys=True),)


def sent_key(slot: Any) -> Any:
    return json.loads(slot[0]) if type(slot) is tuple else slot


def key_in(slot: Any) -> Any:
    """As the script sees it: a list is a tuple."""
    return _tupled(sent_key(slot))


def storable(value: Any, slot: Hashable) -> Any:
    """The value as it will read, which for a list or a dict is the very object."""
    fault = _fault_in(value, MAX_DEPTH)
    if fault is not None:
        raise TypeError(f"cannot keep storm.state[{key_in(slot)!r}]: {fault}.")
    return _settled(value)


def _settled(value: Any) -> Any:
    """Converts in place, at any depth, so that a script does not first meet a tuple's list after a restart."""
    kind = type(value)
    if kind is tuple:
        value = list(value)
    elif kind is not list and kind is not dict:
        return json.loads(encode(value))
    for place, item in value.items() if kind is dict else enumerate(value):
        if type(item) not in SCALARS:
            value[place] = _settled(item)
    return value


def _fault_in(value: Any, room: int) -> str | None:
    kind = type(value)
    if value is None or isinstance(value, (str, int, float)):
        return None
    if room == 0:
        return "it is nested too deep, or contains itself"
    if kind is dict:
        for name in value:
            if not isinstance(name, str):
                return f"it holds a dict with the key {name!r}, which would come back as text. Use str() on it"
        value = value.values()
    elif kind is not list and kind is not tuple:
        fix = "dict()" if isinstance(value, dict) else "list()" if isinstance(value, (set, list, tuple)) else "str()"
        return f"it holds a {kind.__name__}, and state is JSON. Convert it, as with {fix}"
    for item in value:
        if type(item) not in SCALARS and (fault := _fault_in(item, room - 1)):
            return fault
    return None


def _plain_key(key: Any) -> Any:
    if key is None or type(key) is bool:
        return key
    if isinstance(key, str):
        return key if type(key) is str else json.loads(encode(key))
    if isinstance(key, (int, float)):
        return int(key) if isinstance(key, int) or key.is_integer() else float(key)
    if isinstance(key, (list, tuple)):
        return [_plain_key(item) for item in key]
    if isinstance(key, dict):
        return {name: _plain_key(item) for name, item in key.items()}
    raise TypeError(f"a key of storm.state is a {type(key).__name__}. Use text, a number, or a tuple of those.")


def _tupled(value: Any) -> Any:
    return tuple(map(_tupled, value)) if type(value) is list else value
