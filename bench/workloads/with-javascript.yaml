name: word-count
config:
  topology.workers: 1
  topology.max.spout.pending: 1000
  workload.warmup.secs: 20
  workload.measure.secs: 15

spouts:
  - id: lines
    className: org.apache.storm.flux.wrappers.spouts.FluxShellSpout
    constructorArgs: [[node, with_storm.cjs, lines], [sentence]]
    configMethods:
      - { name: setNamedStream, args: [report, [folder]] }

bolts:
  - id: split
    className: org.apache.storm.flux.wrappers.bolts.FluxShellBolt
    constructorArgs: [[node, with_storm.cjs, split], [word]]
  - id: count
    className: org.apache.storm.flux.wrappers.bolts.FluxShellBolt
    constructorArgs: [[node, with_storm.cjs, count]]
    parallelism: 2

streams:
  - { from: lines, to: split, grouping: { type: SHUFFLE } }
  - { from: split, to: count, grouping: { type: FIELDS, args: [word] } }
  - { from: lines, to: count, grouping: { type: ALL, streamId: report } }
