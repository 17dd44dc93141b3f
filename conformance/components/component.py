"""The test components of docs/conformance.md, for Shamal's Python adapter or Storm's storm.py."""

import sys
import time

import storm


def report(kind, value):
    storm.emit([kind, value], stream="report")


def perform(action, value, **link):
    if action == "echo":
        storm.emit([value], **link)
    elif action == "route":
        report(value, list(storm.emit([value], **link)))
    elif action == "direct":
        storm.emitDirect(7, [value], stream="direct", **link)
    elif action == "count":
        values = [0]
        for _ in range(3):
            values[0] += 1
            storm.emit(values, **link)
    elif action == "sleep":
        storm.emit([value], **link)
        time.sleep(value)
    elif action == "log":
        storm.logWarn(value)
    elif action == "metric":
        storm.rpcMetrics("seen", value)
    elif action == "print":
        print(value, flush=True)
    elif action == "throw":
        raise RuntimeError(value)
    elif action == "unwritable":
        storm.emit([object()], **link)
    elif action == "finish" and hasattr(storm, "finish"):
        storm.finish()
    elif action == "abort" and hasattr(storm, "abort"):
        storm.abort(value)


class Bolt(storm.Bolt):
    def initialize(self, conf, context):
        self.held = []
        if "conformance.greeting" in conf:
            storm.log(f"{conf['conformance.greeting']} {context['taskid']}")

    def process(self, tup):
        action, value = ["tick", *tup.values] if tup.stream == "__tick" else tup.values
        if action == "fail":
            return storm.fail(tup)
        if action == "hold":
            return self.held.append(tup)
        if action == "release":
            storm.emit([value], anchors=self.held)
            while self.held:
                storm.ack(self.held.pop())
        elif action == "tick":
            report("tick", value)
        elif action == "origin":
            report("origin", [tup.component, tup.stream, tup.task])
        elif action == "set":
            storm.state[value[0]] = value[1]
        elif action == "delete":
            del storm.state[value]
        elif action == "get":
            report(value, storm.state.get(value))
        elif action == "keys":
            report("keys", sorted(key for key in storm.state))
        perform(action, value, anchors=[tup])
        storm.ack(tup)


class Spout(storm.Spout):
    def initialize(self, conf, context):
        self.script = conf["conformance.script"]

    def nextTuple(self):
        if self.script:
            action, value = self.script.pop(0)
            perform(action, value, id=value)

    def activate(self):
        report("activate", None)

    def deactivate(self):
        report("deactivate", None)

    def ack(self, id):
        report("ack", id)

    def fail(self, id):
        report("fail", id)


class IdleSpout(storm.Spout):
    def nextTuple(self):
        pass


{"bolt": Bolt, "spout": Spout, "idle-spout": IdleSpout}[sys.argv[-1]]().run()
