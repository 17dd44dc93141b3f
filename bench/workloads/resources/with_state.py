"""The word count's counter, with its counts in `storm.state`."""

import sys

import storm
import workload

# What each task reports: every count, or their sum where the keys are too many for that.
REPORTS = {"words": lambda: dict(storm.state), "total": lambda: {"total": sum(storm.state.values())}}


class Count(storm.BasicBolt):
    def initialize(self, conf, context):
        self.task = context["taskid"]

    def process(self, tup):
        if tup.stream == "report":
            workload.write_counts(tup.values[0], self.task, REPORTS[sys.argv[1]]())
        else:
            word = tup.values[0]
            storm.state[word] = storm.state.get(word, 0) + 1


Count().run()
