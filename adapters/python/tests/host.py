"""A scripted host, which talks to a real child over pipes."""

import json
import os
import subprocess
import sys
import tempfile
import textwrap
import threading
import unittest
from collections import deque
from pathlib import Path

ADAPTER = Path(__file__).resolve().parent.parent
ENVIRONMENT = {**os.environ, "PYTHONPATH": str(ADAPTER)}
HANG_SECS = 20

CONTEXT = {
    "taskid": 2,
    "source->stream->grouping": {"source": {"default": {"type": "SHUFFLE"}}},
    "source->stream->fields": {"source": {"default": ["word", "count"], "other": ["count", "word"], "unread": ["x"]}},
    "stream->outputfields": {"default": ["value"], "pairs": ["left", "right"]},
}


class Child:
    """Gives what the child says in one form for both dialects, such as `("emit", values, link)` or `("ack", 1)`."""

    def __init__(self, test, source, context):
        self.batched = test.batched
        self._events = deque()
        self._ids = 0
        folder = tempfile.TemporaryDirectory()
        test.addCleanup(folder.cleanup)
        Path(folder.name, "child.py").write_text("import storm\n" + textwrap.dedent(source).lstrip("\n"))
        pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
        self.process = subprocess.Popen([sys.executable, "child.py"], cwd=folder.name, env=ENVIRONMENT, **pipes)
        watchdog = threading.Timer(HANG_SECS, self.process.kill)
        watchdog.start()
        test.addCleanup(self.process.__exit__, None, None, None)
        test.addCleanup(self.process.kill)
        test.addCleanup(watchdog.cancel)
        offer = {"shamal": {"version": 1, "capabilities": ["batch"]}} if self.batched else {}
        self.send({"conf": {"greeting": "hello"}, "context": context, "pidDir": folder.name, **offer})
        answer = self._read_frame()
        test.assertEqual((answer["pid"], "shamal" in answer), (self.process.pid, self.batched))

    def send(self, *messages):
        self.process.stdin.write("".join(f"{json.dumps(message)}\nend\n" for message in messages).encode())
        self.process.stdin.flush()

    def feed(self, *rows, stream="default", comp="source", task=1):
        """Sends tuples, whose ids count from 1, and returns all that the child says about them."""
        origin, first = {"comp": comp, "stream": stream, "task": task}, self._ids + 1
        self._ids += len(rows)
        if self.batched:
            messages = [{"command": "tuples", "id": first, "tuples": rows, **origin}]
        else:
            messages = [{"id": str(id), "tuple": row, **origin} for id, row in enumerate(rows, first)]
        return self._ask(*messages, {"id": "0", "comp": None, "stream": "__heartbeat", "task": -1, "tuple": []})

    def tick(self):
        return self.feed([1], stream="__tick", comp="__system", task=-1)

    def turn(self, acks=(), fails=()):
        """Gives a spout its verdicts, and asks for one tuple."""
        if self.batched:
            return self._ask({"command": "turn", "acks": acks, "fails": fails, "credit": 1})
        commands = [{"command": "ack", "id": id} for id in acks] + [{"command": "fail", "id": id} for id in fails]
        return [event for command in [*commands, {"command": "next"}] for event in self._ask(command)]

    def events(self):
        """Up to the next sync, or else the exit."""
        events = []
        while True:
            while not self._events:
                frame = self._read_frame()
                if frame is None:
                    return [*events, ("exit", self.process.wait())]
                self._events.extend(map(self._event_of, frame.get("items", [frame])))
            event = self._events.popleft()
            if event == ("sync",):
                return events
            events.append(event)

    def close(self):
        """Ends the input, and returns the child's last events and its stderr."""
        self.process.stdin.close()
        return self.events(), self.process.stderr.read().decode()

    def _ask(self, *messages):
        self.send(*messages)
        return self.events()

    def _read_frame(self):
        line = self.process.stdout.readline()
        if not line:
            return None
        assert self.process.stdout.readline() == b"end\n", f"not a frame: {line!r}"
        return json.loads(line)

    def _event_of(self, item):
        if isinstance(item, int):
            return ("ack", item)
        if isinstance(item, list):
            return _emit(item[1], item[0], *item[2:])
        command = item["command"]
        if command == "emit":
            if item.get("need_task_ids", True) and "task" not in item:
                self.send([3])
            link = [int(id) for id in item["anchors"]] if "anchors" in item else item.get("id")
            return _emit(item["tuple"], link, item.get("stream"), item.get("task"))
        if command in ("ack", "fail"):
            return (command, int(item["id"]))
        return (command, item["msg"]) if "msg" in item else (command,)


def _emit(values, link, stream=None, task=None):
    if isinstance(link, list):
        link = int(link[0]) if len(link) == 1 else [int(id) for id in link] or None
    return ("emit", values, link, *(part for part in (stream, task) if part not in (None, "default")))


class Containing:
    """Equal to any text that has all of these parts, and none of the adapter's own frames."""

    def __init__(self, *parts):
        self.parts = parts

    def __eq__(self, text):
        return isinstance(text, str) and str(ADAPTER) not in text and all(part in text for part in self.parts)

    def __repr__(self):
        return f"Containing{self.parts}"


class PlainTest(unittest.TestCase):
    """A subclass that sets `batched` runs the same tests in the batched dialect."""

    batched = False
    maxDiff = None

    def start(self, source, context=CONTEXT):
        return Child(self, source, context)

    def stopped(self, *parts):
        return [("abort" if self.batched else "error", Containing(*parts)), ("exit", 1)]
