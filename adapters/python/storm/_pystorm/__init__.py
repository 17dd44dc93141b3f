"""Puts the batched dialect beneath pystorm, whose own loop, logging and error handling go on running above it."""

from __future__ import annotations

import os

from .._host import DIALECT_VERSION

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from .._host import Message

KNOWN_VERSION = "3.1.4"
ACCEPTANCE = {"shamal": {"version": DIALECT_VERSION, "capabilities": ["batch"]}}


def hook(pystorm: Any) -> None:
    """All else waits for a handshake, so a process that only imports pystorm is as it was."""
    base = getattr(getattr(pystorm, "component", None), "Component", None)
    if base is None or not hasattr(base, "read_handshake"):
        return
    shake_hands = base.read_handshake

    def read_handshake(component: Any) -> Any:
        handshake = component.read_message()
        offer = handshake.get("shamal")
        obstacle = offer and _obstacle(pystorm, component)
        batched = offer and not obstacle and "batch" in offer["capabilities"]
        send, attributes = component.send_message, vars(component)
        stand_ins = {
            "read_message": lambda: handshake,
            "send_message": lambda pid: send({**pid, **ACCEPTANCE} if batched else pid),
        }
        own = {name: attributes[name] for name in stand_ins if name in attributes}
        attributes.update(stand_ins)
        try:
            introduction = shake_hands(component)
        finally:
            for name in stand_ins:
                del attributes[name]
            attributes.update(own)
        if batched:
            from .attach import attach

            attach(component)
        elif obstacle and _is_first_to_say(obstacle, handshake):
            component.log(f"pystorm is left on plain multilang, despite --use-adapters: {obstacle}")
        return introduction

    base.read_handshake = read_handshake


def _obstacle(pystorm: Any, component: Any) -> str | None:
    version = getattr(pystorm, "__version__", "unknown")
    if version != KNOWN_VERSION:
        return f"its version is {version}, and Shamal knows only {KNOWN_VERSION}"
    from .overrides import is_stock

    serializer = component.serializer
    if type(serializer) is not pystorm.component.JSONSerializer:
        return f"its serializer is {type(serializer).__name__}, and only its own JSONSerializer can be batched"
    if not is_stock(serializer, "read_message", "send_message", "serialize_dict"):
        return "a method of its serializer has been replaced"
    if not _is_on(serializer.input_stream, 0) or not _is_on(serializer.output_stream, 1):
        return "it was given other streams than stdin and stdout"
    if not isinstance(component, (pystorm.Bolt, pystorm.Spout)):
        return f"{type(component).__name__} is neither a Bolt nor a Spout"
    return None


def _is_on(stream: Any, descriptor: int) -> bool:
    try:
        return bool(stream.fileno() == descriptor)
    except OSError:
        return False


def _is_first_to_say(text: str, handshake: Message) -> bool:
    """The pid folders of a run lie in one that lasts as long as the run."""
    import zlib

    try:
        os.mkdir(os.path.join(os.path.dirname(handshake["pidDir"]), f"said-{zlib.crc32(text.encode())}"))
    except FileExistsError:
        return False
    return True
