"""Matches a function's parameters to the fields of its input."""

from __future__ import annotations

import inspect
from collections.abc import Sequence
from typing import Any, Callable, NoReturn

from ._commands import abort

# Takes a tuple's values, and what the parameter `tup` stands for.
Call = Callable[[Sequence[Any], Any], Any]


def stop_run(message: str) -> NoReturn:
    """For a mistake that a restart would only repeat."""
    abort(message)
    raise SystemExit(1)


def name_of(function: Callable[..., object]) -> str:
    """Such as `split (split.py:12)`."""
    name = getattr(function, "__name__", type(function).__name__)
    code = getattr(inspect.unwrap(function), "__code__", None)
    return f"{name} ({code.co_filename}:{code.co_firstlineno})" if code else name


def bind_hook(function: Callable[..., object], given: dict[str, Any]) -> Callable[[], Any]:
    """For a function that has no input tuple."""
    arguments = {}
    for parameter in _parameters(function):
        if parameter.name in given:
            arguments[parameter.name] = given[parameter.name]
        elif _is_required(parameter):
            stop_run(f'{name_of(function)} has the parameter "{parameter.name}", but can take only conf and context.')
    return lambda: function(**arguments)


def bind(function: Callable[..., object], given: dict[str, Any], component: str, stream: str) -> Call:
    """For the tuples of one stream. A field wins over `conf`, `context` or `tup`."""
    fields = given["context"].get("source->stream->fields", {}).get(component, {}).get(stream, [])
    parameters = _parameters(function)
    if [each.name for each in parameters] == fields and all(p.kind is p.POSITIONAL_OR_KEYWORD for p in parameters):
        return lambda values, _tup: function(*values)

    names = {each.name for each in parameters if each.kind is not each.VAR_KEYWORD}
    takes_all = len(names) < len(parameters)
    positions = [(field, index) for index, field in enumerate(fields) if takes_all or field in names]
    others = names.difference(fields)
    fixed = {name: value for name, value in given.items() if name in others}
    for parameter in parameters:
        if parameter.name in others.difference(given, ["tup"]) and _is_required(parameter):
            stop_run(
                f'{name_of(function)} has the parameter "{parameter.name}", but the stream "{stream}" of '
                f'"{component}" has no such field. Its fields are: {", ".join(fields) or "none that the host names"}. '
                "Rename the parameter, or give it a default. It may also be conf, context or tup."
            )

    def call(values: Sequence[Any], tup: Any) -> Any:
        arguments = {field: values[index] for field, index in positions}
        if "tup" in others:
            arguments["tup"] = tup
        return function(**arguments, **fixed)

    return call


def _parameters(function: Callable[..., object]) -> list[inspect.Parameter]:
    if inspect.iscoroutinefunction(function) or inspect.isasyncgenfunction(function):
        stop_run(f"{name_of(function)} is async. Make it a plain function, which may call asyncio.run.")
    parameters = list(inspect.signature(function).parameters.values())
    for parameter in parameters:
        if parameter.kind in (parameter.POSITIONAL_ONLY, parameter.VAR_POSITIONAL):
            stop_run(
                f'{name_of(function)} takes "{parameter.name}" by position, but fields are passed by name. '
                "Name each field, or take **fields."
            )
    return parameters


def _is_required(parameter: inspect.Parameter) -> bool:
    return parameter.default is parameter.empty and parameter.kind is not parameter.VAR_KEYWORD
