"""A steady tracked load, which notes where its relay runs and when each tuple arrives."""

import collections
import json
import os
import pathlib
import sys
import time

import storm

TUPLES_PER_SEC = 100


class Source(storm.Spout):
    def initialize(self, conf, context):
        self.failed = collections.deque()
        self.emitted = 0
        self.started = time.monotonic()

    def nextTuple(self):
        if self.failed:
            number = self.failed.popleft()
        elif self.emitted < TUPLES_PER_SEC * (time.monotonic() - self.started):
            number = self.emitted = self.emitted + 1
        else:
            return
        storm.emit([number], id=number)

    def fail(self, id):
        self.failed.append(id)


class Relay(storm.BasicBolt):
    def initialize(self, conf, context):
        place = {"child": os.getpid(), "worker": os.getppid(), "machine": int(os.environ.get("MACHINE", "0"))}
        pathlib.Path(conf["workload.out"], "relay.json").write_text(json.dumps(place))

    def process(self, tup):
        storm.emit(tup.values)


class Sink(storm.BasicBolt):
    def initialize(self, conf, context):
        self.arrivals = pathlib.Path(conf["workload.out"], "arrivals")

    def process(self, tup):
        with self.arrivals.open("a") as file:
            print(time.time(), file=file)


{"source": Source, "relay": Relay, "sink": Sink}[sys.argv[1]]().run()
