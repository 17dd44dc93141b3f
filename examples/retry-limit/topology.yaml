# parcels (Python) → deliver (bash) → log
name: retry-limit

config:
  parcels.max.retries: 2

spouts:
  - { id: parcels, command: python3 parcels.py, outputs: [address, attempt] }

bolts:
  - { id: deliver, command: bash deliver.sh, outputs: [address, attempt] }
  - { id: log, builtin: log }

streams:
  - { from: parcels, to: deliver }
  - { from: deliver, to: log }
