name: shell
config:
  topology.workers: 1

spouts:
  - id: texts
    className: org.apache.storm.flux.wrappers.spouts.FluxShellSpout
    constructorArgs: [[bash, round-trip.sh, spout], [text, number]]

bolts:
  - id: echo
    className: org.apache.storm.flux.wrappers.bolts.FluxShellBolt
    constructorArgs: [[bash, round-trip.sh, echo]]
    configMethods:
      - { name: setNamedStream, args: [echoes, [text, number]] }
  - id: sink
    className: org.apache.storm.flux.wrappers.bolts.FluxShellBolt
    constructorArgs: [[bash, round-trip.sh, sink]]

streams:
  - { from: texts, to: echo, grouping: { type: SHUFFLE } }
  - { from: echo, to: sink, grouping: { type: SHUFFLE, streamId: echoes } }
