"""The test components of docs/conformance.md, on pystorm."""

import sys
import time

import pystorm


class Actions:
    def report(self, kind, value):
        self.emit([kind, value], stream="report")

    def perform(self, action, value, **link):
        if action == "echo":
            self.emit([value], **link)
        elif action == "route":
            self.report(value, self.emit([value], need_task_ids=True, **link))
        elif action == "direct":
            self.emit([value], stream="direct", direct_task=7, **link)
        elif action == "count":
            values = [0]
            for _ in range(3):
                values[0] += 1
                self.emit(values, **link)
        elif action == "sleep":
            self.emit([value], **link)
            time.sleep(value)
        elif action == "log":
            self.log(value, "warn")
        elif action == "metric":
            self.report_metric("seen", value)
        elif action == "print":
            print(value, flush=True)
        elif action == "throw":
            raise RuntimeError(value)
        elif action == "unwritable":
            self.emit([object()], **link)


class Bolt(Actions, pystorm.Bolt):
    auto_ack = auto_anchor = False

    def initialize(self, conf, context):
        self.held = []
        if "conformance.greeting" in conf:
            self.log(f"{conf['conformance.greeting']} {context['taskid']}")

    def process_tick(self, tup):
        self.report("tick", tup.values[0])
        self.ack(tup)

    def process(self, tup):
        action, value = tup.values
        if action == "fail":
            return self.fail(tup)
        if action == "hold":
            return self.held.append(tup)
        if action == "release":
            self.emit([value], anchors=self.held)
            while self.held:
                self.ack(self.held.pop())
        elif action == "origin":
            self.report("origin", [tup.component, tup.stream, tup.task])
        self.perform(action, value, anchors=[tup])
        self.ack(tup)


class Spout(Actions, pystorm.Spout):
    def initialize(self, conf, context):
        self.script = conf["conformance.script"]

    def next_tuple(self):
        if self.script:
            action, value = self.script.pop(0)
            self.perform(action, value, tup_id=value)

    def activate(self):
        self.report("activate", None)

    def deactivate(self):
        self.report("deactivate", None)

    def ack(self, tup_id):
        self.report("ack", tup_id)

    def fail(self, tup_id):
        self.report("fail", tup_id)


class IdleSpout(pystorm.Spout):
    def next_tuple(self):
        pass


{"bolt": Bolt, "spout": Spout, "idle-spout": IdleSpout}[sys.argv[-1]]().run()
