"""Tells whether a host started this process, and takes nothing from `sys.stdin` to do so."""

from __future__ import annotations

import os
import stat
import sys
from io import BufferedReader

# A host writes its handshake as it starts the child, so this is only spent on pipes that are not a host's.
PATIENCE_SECS = 0.25


def stdin_with_input() -> BufferedReader | None:
    """The buffer of stdin, if stdin and stdout are pipes and a read would not block."""
    reader = getattr(sys.stdin, "buffer", None)
    try:
        if not (isinstance(reader, BufferedReader) and reader.fileno() == 0 and _is_pipe(0) and _is_pipe(1)):
            return None
        from select import select

        return reader if select([0], [], [], PATIENCE_SECS)[0] else None
    except (OSError, ValueError):  # One of them is closed.
        return None


def begins_handshake(head: bytes) -> bool:
    """A long `conf` may push `pidDir` beyond the first read."""
    return b'"pidDir"' in head or head.startswith(b'{"conf":')


def _is_pipe(descriptor: int) -> bool:
    mode = os.fstat(descriptor).st_mode
    return stat.S_ISFIFO(mode) or stat.S_ISSOCK(mode)
