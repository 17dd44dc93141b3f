# calls (Python) → exclaim (bash) → exclaim-again (bash) → log
name: exclamation

spouts:
  - { id: calls, command: python3 calls.py, outputs: [word] }

bolts:
  - { id: exclaim, command: bash exclaim.sh, outputs: [word], parallelism: 2 }
  - { id: exclaim-again, command: bash exclaim.sh, outputs: [word] }
  - { id: log, builtin: log }

streams:
  - { from: calls, to: exclaim }
  - { from: exclaim, to: exclaim-again }
  - { from: exclaim-again, to: log }
