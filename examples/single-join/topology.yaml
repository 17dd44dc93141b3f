# cargoes, berths (TypeScript) → join (Python) → log
name: single-join

spouts:
  - { id: cargoes, module: ./harbour.ts, export: cargoes }
  - { id: berths, module: ./harbour.ts, export: berths }

bolts:
  - id: join
    command: python3 single_join.py
    outputs: [ship, cargo, berth]
    parallelism: 2
    config: { topology.tick.tuple.freq.secs: 10 }
  - { id: log, builtin: log }

# Both sides are grouped by the key, so the halves of a pair meet in one task.
streams:
  - { from: cargoes, to: join, grouping: { fields: [ship] } }
  - { from: berths, to: join, grouping: { fields: [ship] } }
  - { from: join, to: log }
