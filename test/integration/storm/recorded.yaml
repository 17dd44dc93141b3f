# The ids sort on both sides of `__acker`, which takes part in the numbering of tasks.
name: recorded
config:
  topology.workers: 1
  topology.message.timeout.secs: 120
  custom.setting: { list: [1, 2.5, text] }

spouts:
  - id: source
    className: org.apache.storm.flux.wrappers.spouts.FluxShellSpout
    constructorArgs: [[python3, recorder.py, spout], [key, value]]
    configMethods:
      - { name: setNamedStream, args: [notes, [note]] }
      - { name: setNamedStream, args: [unheard, [note]] }

bolts:
  - id: Relay
    className: org.apache.storm.flux.wrappers.bolts.FluxShellBolt
    constructorArgs: [[python3, recorder.py, relay], [key, value]]
    configMethods:
      - { name: setNamedStream, args: [keys, [key]] }
    parallelism: 2
  - id: by-key
    className: org.apache.storm.flux.wrappers.bolts.FluxShellBolt
    constructorArgs: [[python3, recorder.py, sink]]
    parallelism: 3
  - id: everyone
    className: org.apache.storm.flux.wrappers.bolts.FluxShellBolt
    constructorArgs: [[python3, recorder.py, sink]]
    parallelism: 2
  - id: ticking
    className: org.apache.storm.flux.wrappers.bolts.FluxShellBolt
    constructorArgs: [[python3, recorder.py, sink]]
    configMethods:
      - { name: addComponentConfig, args: [topology.tick.tuple.freq.secs, 1] }
    parallelism: 2

streams:
  - { from: source, to: Relay, grouping: { type: SHUFFLE } }
  - { from: source, to: everyone, grouping: { type: ALL, streamId: notes } }
  - { from: Relay, to: by-key, grouping: { type: FIELDS, args: [key] } }
  - { from: Relay, to: ticking, grouping: { type: GLOBAL, streamId: keys } }
