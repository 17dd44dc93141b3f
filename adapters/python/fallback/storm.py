"""Stands on a child's PYTHONPATH, and hands over to the first real module named `storm`.

PYTHONPATH comes before site-packages, so naming Shamal's adapter there would hide a copy that the user installed.
"""

import importlib
import os
import sys

_here = os.path.dirname(os.path.abspath(__file__))
sys.path[:] = [folder for folder in sys.path if os.path.abspath(folder) != _here] + [os.path.dirname(_here)]
del sys.modules[__name__]
importlib.import_module(__name__)
