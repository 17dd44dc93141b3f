# The conformance suite for multilang children. docs/conformance.md specifies this format and the test components.
version: 1

files:
  - scenarios/handshake.yaml
  - scenarios/bolt.yaml
  - scenarios/framing.yaml
  - scenarios/task-ids.yaml
  - scenarios/spout.yaml
  - scenarios/values.yaml
  - scenarios/faults.yaml
  - scenarios/control.yaml
  - scenarios/batched.yaml
  - scenarios/state.yaml

handshakes:
  offer: '{"version":1,"capabilities":["batch"]}'
  bolt: |
    {"conf": {"topology.name": "conformance", "topology.debug": false, "topology.max.spout.pending": null},
     "context": {
       "taskid": 3, "componentid": "test",
       "task->component": {"1": "__acker", "2": "source", "3": "test", "4": "sink", "5": "sink", "6": "sink",
                           "7": "sink", "8": "sink", "9": "sink"},
       "streams": ["default", "report", "direct"],
       "stream->outputfields": {"default": ["value"], "report": ["kind", "value"], "direct": ["value"]},
       "stream->target->grouping": {"default": {"sink": {"type": "CUSTOM_SERIALIZED"}},
                                    "report": {"sink": {"type": "SHUFFLE"}}, "direct": {"sink": {"type": "DIRECT"}}},
       "source->stream->grouping": {"source": {"default": {"type": "SHUFFLE"}, "side": {"type": "SHUFFLE"}}},
       "source->stream->fields": {"source": {"default": ["action", "value"], "side": ["action", "value"]}}}}
  spout: |
    {"conf": {"topology.name": "conformance", "topology.debug": false, "topology.max.spout.pending": null},
     "context": {
       "taskid": 3, "componentid": "test",
       "task->component": {"1": "__acker", "2": "source", "3": "test", "4": "sink", "5": "sink", "6": "sink",
                           "7": "sink", "8": "sink", "9": "sink"},
       "streams": ["default", "report", "direct"],
       "stream->outputfields": {"default": ["value"], "report": ["kind", "value"], "direct": ["value"]},
       "stream->target->grouping": {"default": {"sink": {"type": "CUSTOM_SERIALIZED"}},
                                    "report": {"sink": {"type": "SHUFFLE"}}, "direct": {"sink": {"type": "DIRECT"}}},
       "source->stream->grouping": {},
       "source->stream->fields": {}}}
