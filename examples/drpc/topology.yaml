# A function in Python. Run it, then: curl localhost:3774/drpc/shout/hello
name: shout

spouts:
  - id: calls
    builtin: drpc
    options: { function: shout }

bolts:
  - id: shout
    command: python3 shout.py
    outputs: [result, return-info]
    parallelism: 2
  - id: answer
    builtin: drpc-result

streams:
  - { from: calls, to: shout }
  - { from: shout, to: answer }
