"""Stands first on a child's PYTHONPATH under --use-adapters, and hands over to the next `sitecustomize`.

Every Python that the child starts runs this file, so it keeps to the syntax of the oldest.
"""

import os
import sys

_here = os.path.dirname(os.path.abspath(__file__))
try:
    if sys.version_info[:2] >= (3, 9):  # noqa: UP036
        import shamal_finder

        sys.meta_path.insert(0, shamal_finder.Finder())
finally:
    sys.path[:] = [folder for folder in sys.path if os.path.abspath(folder) != _here]

_this = sys.modules.pop(__name__)
# Where there is no other, `site` expects this very ImportError.
__import__(__name__)
