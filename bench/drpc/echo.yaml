# Answers each call with its arguments. Shamal and Apache Storm both run this file.
name: echo

spouts:
  - id: calls
    className: org.apache.storm.drpc.DRPCSpout
    constructorArgs: [echo]

bolts:
  - id: answer
    className: org.apache.storm.drpc.ReturnResults

streams:
  - { from: calls, to: answer, grouping: { type: SHUFFLE } }
