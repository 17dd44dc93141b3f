name: enrich
spouts:
  - id: visits
    builtin: kafka
    options: { brokers: "${brokers}", topics: visits, group: "${sink}", fields: [key, value], format: json }
bolts:
  - { id: enrich, command: python3 on_shamal.py, outputs: [key, value] }
  - { id: sink, builtin: kafka, options: { brokers: "${brokers}", topic: "${sink}", key: key, value: value } }
streams:
  - { from: visits, to: enrich }
  - { from: enrich, to: sink }
