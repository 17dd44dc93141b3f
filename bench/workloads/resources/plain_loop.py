"""The word count with no framework, which is the most that one core of Python can do."""

import collections
import json
import sys

import workload

source = workload.Untracked(json.loads(sys.argv[1]))
counts = collections.defaultdict(int)
for batch in source.batches():
    for sentence in batch:
        for word in sentence.split():
            counts[word] += 1
source.finish_with(counts)
