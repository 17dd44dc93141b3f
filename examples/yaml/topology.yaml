# Flux's short form, which needs no Java class names: shamal run examples/yaml/topology.yaml
name: squares

config:
  squares.count: 5

spouts:
  - id: numbers
    command: bash numbers.sh
    outputs: [number]

bolts:
  - id: square
    command: python3 square.py
    outputs: [number, square]
    parallelism: 2
  - id: log
    builtin: log

streams:
  - { from: numbers, to: square, grouping: { fields: [number] } }
  - { from: square, to: log }
