"""The word count on Bytewax, with one worker."""

import json
import sys

import bytewax.operators as op
import workload
from bytewax.dataflow import Dataflow
from bytewax.inputs import DynamicSource, StatelessSourcePartition
from bytewax.testing import TestingSink, run_main

source = workload.Untracked(json.loads(sys.argv[1]))


class Batches(StatelessSourcePartition):
    def __init__(self):
        self.batches = source.batches()

    def next_batch(self):
        return next(self.batches)


class Lines(DynamicSource):
    def build(self, step_id, worker_index, worker_count):
        return Batches()


counts = []
flow = Dataflow("word_count")
words = op.flat_map("split", op.input("lines", flow, Lines()), str.split)
op.output("report", op.count_final("count", words, lambda word: word), TestingSink(counts))
run_main(flow)
source.finish_with(dict(counts))
