# yaml-language-server: $schema=node_modules/shamal/schema/topology.json
name: word-count
spouts:
  - { id: lines, command: cat input.txt, lines: text, outputs: [line] }
bolts:
  - { id: split, command: bash split.sh, outputs: [word] }
  - { id: count, builtin: word-count }
  - { id: log, builtin: log }
streams:
  - { from: lines, to: split }
  - { from: split, to: count, grouping: { fields: [word] } }
  - { from: count, to: log }
