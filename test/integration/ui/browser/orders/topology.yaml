# Healthy as it is. Each test turns on one fault.
name: orders

config:
  topology.max.spout.pending: 200
  orders.pause.ms: 10
  orders.note: leave at the door
  geocode.ms: 0
  parse.rejects.every: 0
  audit.forgets.every: 0

spouts:
  - { id: orders, command: python3 orders.py, outputs: [order, note] }

bolts:
  - { id: parse, command: python3 parse.py, outputs: [order, note], parallelism: 2 }
  - { id: geocode, command: python3 geocode.py, outputs: [order, city] }
  - { id: audit, command: python3 audit.py }
  - { id: count, builtin: global-count }

streams:
  - { from: orders, to: parse }
  - { from: parse, to: geocode }
  - { from: parse, to: audit }
  - { from: geocode, to: count }
