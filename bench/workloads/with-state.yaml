# with-storm.yaml, with the counts in durable state.
name: word-count
config:
  topology.workers: 1
  topology.max.spout.pending: 1000
  workload.rate: 0

spouts:
  - { id: lines, command: python3 with_storm.py lines, outputs: { default: [sentence], report: [folder] } }

bolts:
  - { id: split, command: python3 with_storm.py split, outputs: [word] }
  - { id: count, command: python3 with_state.py words, parallelism: 2, state: true }

streams:
  - { from: lines, to: split, grouping: shuffle }
  - { from: split, to: count, grouping: { fields: [word] } }
  - { from: lines, to: count, stream: report, grouping: all }
