"""A spout or bolt on the bare protocol, which writes down every frame that its host sends."""

import json
import os
import pathlib
import sys

backlog = []
record = None


def read():
    lines = []
    for line in sys.stdin:
        if line == "end\n":
            frame = "".join(lines).replace("\n", " ")
            if record:
                with record.open("a") as file:
                    print(frame, file=file)
            return json.loads(frame)
        lines.append(line)
    sys.exit()


def send(**message):
    print(json.dumps(message), "end", sep="\n", flush=True)


def emit(values, **options):
    send(command="emit", tuple=values, **options)
    while not isinstance(frame := read(), list):
        backlog.append(frame)


def frames():
    while True:
        yield backlog.pop(0) if backlog else read()


def run_spout():
    emits = [
        (["apple", 1], {"id": 1}),
        (["pear", 2.5], {"id": "two"}),
        (["apple", None], {"id": 2**53 + 1}),
        (["plum é 😀", {"nested": [True]}], {"id": ["a", 4]}),
        (["pear", "refuse"], {"id": "refused"}),
        (["fig", "untracked"], {}),
        (["to everyone"], {"id": "note", "stream": "notes"}),
        (["to nobody"], {"id": "unheard", "stream": "unheard"}),
    ]
    for frame in frames():
        if frame["command"] == "next" and emits:
            values, options = emits.pop(0)
            emit(values, **options)
        send(command="sync")


def run_bolt(relays):
    for frame in frames():
        if frame["stream"] == "__heartbeat":
            send(command="sync")
            continue
        if relays:
            emit(frame["tuple"], anchors=[frame["id"]])
            emit(frame["tuple"][:1], anchors=[frame["id"]], stream="keys")
        send(command="fail" if "refuse" in frame["tuple"] else "ack", id=frame["id"])


handshake = read()
record = pathlib.Path(handshake["conf"]["test.out"], f"{handshake['context']['taskid']}.jsonl")
record.write_text(json.dumps(handshake) + "\n")
pathlib.Path(handshake["pidDir"], str(os.getpid())).touch()
send(pid=os.getpid())
if sys.argv[1] == "spout":
    run_spout()
else:
    run_bolt(relays=sys.argv[1] == "relay")
