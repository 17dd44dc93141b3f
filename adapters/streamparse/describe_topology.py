"""Imports a streamparse topology, and prints it as one line of JSON for src/storm/streamparse/.

Usage, in the project's folder: describe_topology.py FILE < {"config": config.json, "environment": NAME}
"""

from __future__ import annotations

import json
import os
import signal
import sys
import traceback
import warnings
from typing import Any

Json = dict[str, Any]

TOPOLOGY_FILE = sys.argv[1]
OWN_FOLDERS = (os.path.dirname(TOPOLOGY_FILE) + os.sep, os.path.abspath("src") + os.sep)


def describe(project: Json, environment_name: str) -> Json:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # Its SSH libraries warn of their own age.
        from streamparse.cli.common import resolve_options
        from streamparse.dsl.component import ComponentSpec
        from streamparse.util import get_topology_from_file

    note_places(ComponentSpec)
    topology = get_topology_from_file(TOPOLOGY_FILE)
    name = os.path.splitext(os.path.basename(TOPOLOGY_FILE))[0]
    environment = {"virtualenv_root": "", **project["envs"][environment_name]}
    config = resolve_options(None, environment, topology, name, local_only=True)
    return {
        "name": name,
        "config": entries_of(config),
        "ownKeys": list(map(str, topology.config)),
        "components": [describe_component(spec, spec.name in topology.thrift_spouts) for spec in topology.specs],
    }


def note_places(spec_class: Any) -> None:
    initialize = spec_class.__init__

    def initialize_and_note(spec: Any, *args: Any, **kwargs: Any) -> None:
        initialize(spec, *args, **kwargs)
        spec.shamal_location = innermost_own(traceback.extract_stack())

    spec_class.__init__ = initialize_and_note


def describe_component(spec: Any, is_spout: bool) -> Json:
    shell, java = spec.component_object.shell, spec.component_object.java_object
    return {
        "id": spec.name,
        "role": "spout" if is_spout else "bolt",
        "location": spec.shamal_location,
        "shell": shell and {"command": shell.execution_command, "script": shell.script},
        "javaClass": java and java.full_class_name,
        "par": spec.par,
        "config": entries_of(json.loads(spec.config)),
        "streams": [
            {"id": id, "fields": stream.output_fields, "direct": stream.direct} for id, stream in spec.outputs.items()
        ],
        "inputs": [
            {"from": source.componentId, "stream": source.streamId, **describe_grouping(grouping)}
            for source, grouping in spec.inputs.items()
        ],
    }


def describe_grouping(grouping: Any) -> Json:
    """A Thrift union, of which one member is set."""
    kind = next(name for name, value in vars(grouping).items() if value is not None)
    java = grouping.custom_object
    return {"kind": kind, "fields": grouping.fields, "javaClass": java and java.full_class_name}


def entries_of(config: Json) -> list[tuple[str, str]]:
    """Each value is JSON text of its own, to be read exactly."""
    import simplejson

    entries = []
    for key, value in config.items():
        try:
            entries.append((str(key), simplejson.dumps(value)))
        except (TypeError, ValueError) as error:
            raise ValueError(f'config "{key}" is {value!r}, which cannot be sent as JSON: {error}') from None
    return entries


def innermost_own(stack: traceback.StackSummary) -> Json:
    for frame in reversed(stack):
        file = os.path.abspath(frame.filename)
        if file.startswith(OWN_FOLDERS) and "site-packages" not in file and os.path.isfile(file):
            return {"file": file, "line": frame.lineno}
    return {"file": TOPOLOGY_FILE}


def describe_failure(error: BaseException) -> Json:
    location = innermost_own(traceback.extract_tb(error.__traceback__))
    message = f"{type(error).__name__}: {error}"
    if isinstance(error, SyntaxError) and error.filename and os.path.isfile(error.filename):
        location = {"file": os.path.abspath(error.filename), "line": error.lineno, "column": error.offset or 1}
        message = f"syntax error: {error.msg}"
    elif isinstance(error, ModuleNotFoundError):
        wanted = {"pkg_resources": '"setuptools<81"', "streamparse": 'streamparse "setuptools<81"'}.get(str(error.name))
        install = f"Run pip install {wanted}" if wanted else "Check its name, or install it"
        message = f'{sys.executable} cannot find the module "{error.name}". {install}, or activate a venv that has it.'
    return {"failure": {"message": message, "location": location}}


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    request = json.loads(sys.stdin.buffer.read())
    with os.fdopen(os.dup(1), "w") as result:
        os.dup2(2, 1)  # For what the user's code prints.
        try:
            text = json.dumps(describe(request["config"], request["environment"]))
        except BaseException as error:
            text = json.dumps(describe_failure(error))
        print(f"\n{text}", file=result)
    sys.stdout.flush()
    os._exit(0)  # An import may have started threads.


main()
