"""Answers `import storm` with Shamal's adapter where it would find Storm's client, and hooks an imported pystorm."""

from __future__ import annotations

import os
import sys
from importlib import import_module
from importlib.machinery import PathFinder
from types import ModuleType

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from importlib.machinery import ModuleSpec
    from typing import Any

ADAPTERS = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))
# src/multilang/known-clients.ts has the same.
STOCK_MARKS = (b"def sendMsgToParent(", b"def readTaskIds(")


class Finder:
    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        if name not in ("storm", "pystorm"):
            return None
        later = [finder for finder in sys.meta_path[sys.meta_path.index(self) + 1 :] if hasattr(finder, "find_spec")]
        spec = next(filter(None, (finder.find_spec(name, path, target) for finder in later)), None)
        if spec is None or spec.origin is None:
            return spec
        if name == "pystorm":
            _hook_once_loaded(spec.loader)
        elif _is_stock(spec.origin):
            return PathFinder.find_spec(name, [ADAPTERS])
        return spec


def _is_stock(file: str) -> bool:
    if os.path.basename(file) != "storm.py" or not os.path.isfile(file):
        return False
    with open(file, "rb") as source:
        text = source.read()
    return all(mark in text for mark in STOCK_MARKS)


def _hook_once_loaded(loader: Any) -> None:
    load = loader.exec_module

    def load_and_hook(module: ModuleType) -> None:
        load(module)
        if module.__name__ == "pystorm":
            _import_from_adapter("_pystorm").hook(module)

    loader.exec_module = load_and_hook


def _import_from_adapter(name: str) -> ModuleType:
    """Under another name, and without its `__init__`: `storm` may be some other library, and stdin is pystorm's."""
    package = sys.modules.setdefault("_shamal", ModuleType("_shamal"))
    package.__path__ = [os.path.join(ADAPTERS, "storm")]
    return import_module(f"_shamal.{name}")
