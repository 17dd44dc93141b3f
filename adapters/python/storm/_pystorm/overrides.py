"""Tells whether a method is still pystorm's own."""

from __future__ import annotations

from types import FunctionType


def is_stock(instance: object, *names: str) -> bool:
    """Looks at every class, since a mixin that comes after pystorm's is reached by its `super()`."""
    scopes = [vars(owner) for owner in (instance, *type(instance).__mro__)]
    return all(_is_pystorms(scope[name]) for scope in scopes for name in names if name in scope)


def _is_pystorms(method: object) -> bool:
    # A decorator copies `__module__`, but not the globals.
    return type(method) is FunctionType and method.__globals__.get("__name__", "").startswith("pystorm.")
