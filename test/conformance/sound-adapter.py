"""A small adapter that meets every required rule. broken-adapters.test.ts breaks it, one line at a time."""

import json
import os
import sys
from collections import deque
from types import SimpleNamespace

out, sys.stdout = os.fdopen(1, "w", closefd=False), sys.stderr
backlog, items = deque(), []
state = SimpleNamespace(batched=False, on_shamal=False, emits=0, done=0)


def write(message):
    out.write(json.dumps(message) + "\nend\n")
    out.flush()


def send(message):
    items.append(message) if state.batched else write(message)


def flush():
    if state.batched:
        write({"command": "batch", "done": state.done, "items": items})
        items.clear()


def read():
    flush()
    frame = b""
    while (line := sys.stdin.buffer.readline()) != b"end\n":
        if not line:
            sys.exit()
        frame += line
    return json.loads(frame)


def emit(values, stream=None, anchors=(), id=None, task=None):
    anchors = [anchor.id for anchor in anchors]
    if state.batched:
        send([anchors or id, list(values), stream, task])
        state.emits += 1
        return ask_later(state.emits - 1)
    send({"command": "emit", "tuple": values, "stream": stream, "anchors": anchors, "id": id, "task": task})
    return reply() if task is None else [task]


def ask_later(number):
    send({"command": "task_ids", "from": number})
    yield from reply()["tasks"][0]


def reply():
    while isinstance(message := read(), dict) and message.get("command") != "task_ids":
        backlog.append(message)
    return message


def emitDirect(task, values, **options):
    emit(values, task=task, **options)


def ack(tup):
    send({"command": "ack", "id": tup.id})


def fail(tup):
    send({"command": "fail", "id": tup.id})


def log(text, level=2):
    send({"command": "log", "msg": text, "level": level})


def logWarn(text):
    log(text, 3)


def finish():
    if state.on_shamal:
        send({"command": "finish"})


def sync():
    send({"command": "sync"})


class Component:
    def initialize(self, *_):
        pass

    activate = deactivate = ack = fail = initialize

    def run(self):
        hello = read()
        open(os.path.join(hello["pidDir"], str(os.getpid())), "w").close()
        state.on_shamal = "shamal" in hello
        accepted = [name for name in hello.get("shamal", {}).get("capabilities", []) if name == "batch"]
        write({"pid": os.getpid(), "shamal": {"version": 1, "capabilities": accepted}})
        state.batched = "batch" in accepted
        self.initialize(hello["conf"], hello["context"])
        while True:
            self.obey(backlog.popleft() if backlog else read())


class Bolt(Component):
    def obey(self, message):
        origin = {"component": message["comp"], "stream": message["stream"], "task": message["task"]}
        if message["stream"] == "__heartbeat":
            sync()
        elif "tuples" in message:
            for id, values in enumerate(message["tuples"], message["id"]):
                self.process(SimpleNamespace(id=id, values=values, **origin))
                state.done = id
        else:
            self.process(SimpleNamespace(id=message["id"], values=message["tuple"], **origin))


class Spout(Component):
    def obey(self, message):
        command = message["command"]
        if command == "turn":
            for verdict in ("ack", "fail"):
                for id in message[verdict + "s"]:
                    getattr(self, verdict)(id)
            before, limit = -1, state.emits + message["credit"]
            while before < state.emits < limit:
                before = state.emits
                self.nextTuple()
        elif command in ("ack", "fail"):
            getattr(self, command)(message["id"])
        else:
            getattr(self, "nextTuple" if command == "next" else command)()
        return sync()
