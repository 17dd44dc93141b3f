# Every tuple passes the one relay, so the flow stops with it. With no pending limit, it resumes without waiting for timeouts.
name: steady
config:
  topology.workers: 2

spouts:
  - id: source
    className: org.apache.storm.flux.wrappers.spouts.FluxShellSpout
    constructorArgs: [[python3, steady.py, source], [number]]

bolts:
  - id: relay
    className: org.apache.storm.flux.wrappers.bolts.FluxShellBolt
    constructorArgs: [[python3, steady.py, relay], [number]]
  - id: sink
    className: org.apache.storm.flux.wrappers.bolts.FluxShellBolt
    constructorArgs: [[python3, steady.py, sink]]

streams:
  - { from: source, to: relay, grouping: { type: SHUFFLE } }
  - { from: relay, to: sink, grouping: { type: SHUFFLE } }
