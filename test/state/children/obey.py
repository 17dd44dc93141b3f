"""Does to its state what each tuple says, and emits the result."""

import os
import time

import storm
from storm import state

held = {}


def append_to_all(item):
    for value in state.values():
        if isinstance(value, list):
            value.append(item)


def crash_midway(key):
    if not os.path.exists("crashed"):
        open("crashed", "w").close()
        del state[key]
        storm.log("half done")
        os._exit(3)


ACTIONS = {
    "get": state.get,
    "set": state.__setitem__,
    "delete": lambda key: state.pop(key, None),
    "append": lambda key, item: state.setdefault(key, []).append(item),
    "append to all": append_to_all,
    "entries": lambda: [list(entry) for entry in state.items()],
    "read slowly": lambda secs: [time.sleep(secs) or state.get(key) for key in state],
    "size": lambda: len(state),
    "hold": lambda key: held.update(value=state.setdefault(key, [])),
    "append to held": lambda item: held["value"].append(item),
    "set tuples": lambda key: state.__setitem__(key, {"pairs": [(1, (2,))]}),
    "append tuple": lambda key: state[key]["pairs"].append((3,)),
    "show": lambda key: repr(state[key]),
    "set unfit": lambda key: state.__setitem__(key, {"inner": {1, 2}}),
    "crash midway": crash_midway,
}


@storm.bolt
def obey(value):
    action, *arguments = value
    return (ACTIONS[action](*arguments),)


obey.run()
