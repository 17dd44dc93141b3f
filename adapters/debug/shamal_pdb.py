"""pdb on the terminal that Shamal runs in, since a child's own stdin and stdout carry the protocol.

`breakpoint()` comes here by way of PYTHONBREAKPOINT.
`python3 -m shamal_pdb SCRIPT` stands for `python3 -m pdb SCRIPT`.
"""

import os
import pdb
import sys


class TerminalPdb(pdb.Pdb):
    def __init__(self, **options: object) -> None:
        terminal = os.open(os.environ["SHAMAL_TTY"], os.O_RDWR | os.O_NOCTTY)
        super().__init__(stdin=os.fdopen(terminal, closefd=False), stdout=os.fdopen(terminal, "w", 1))


def set_trace() -> None:
    TerminalPdb().set_trace(sys._getframe(1))


if __name__ == "__main__":
    # By its name, since pdb empties `__main__` to run the script there.
    import shamal_pdb

    pdb.Pdb = shamal_pdb.TerminalPdb  # type: ignore[misc]
    pdb.main()  # type: ignore[attr-defined]
