version: 1
defaults: { component: bolt, dialect: both, needs: [bolt/emit-and-ack] }

scenarios:
  - id: faults/exception
    rule: When the user's code throws, its tuple is not acked. The bolt fails it, or exits.
    cause: The exception is swallowed, and the tuple is acked or left to time out.
    ignore: [error]
    steps:
      - tuple: '["throw","on purpose"]'
        either: &not-acked ['{"command":"fail","id":"1"}', '{"exit":true}']

  - id: faults/exception-reported
    rule: An exception in a bolt is reported with the command error.
    cause: It goes only to stderr, where Storm does not record it as the component's error.
    optional: true
    needs: [faults/exception]
    ignore: [fail]
    steps:
      - { tuple: '["throw","on purpose"]', expect: '{"command":"error","msg":"on purpose"}' }

  - id: faults/spout-exception-reported
    rule: An exception in a spout is reported with the command error.
    cause: It goes only to stderr, where Storm does not record it as the component's error.
    optional: true
    component: spout
    needs: [spout/emit]
    script: ['["throw","on purpose"]']
    steps:
      - command: activate
        expect: ['{"command":"emit","stream":"report","tuple":["activate",null]}', '{"command":"sync"}']
      - { command: next, expect: '{"command":"error","msg":"on purpose"}' }

  - id: faults/unwritable-value
    rule: When an emit cannot be written as JSON, its input is not acked. The bolt fails it, or exits.
    cause: The emit is dropped or altered in silence, so data is lost while the spout hears of success.
    ignore: [error]
    steps:
      - { tuple: '["unwritable",null]', either: *not-acked }

  - id: faults/print
    rule: What the user's code prints stays out of the protocol. Storm dies of it; Shamal logs it.
    cause: The adapter does not point stdout at stderr.
    optional: true
    steps:
      - { tuple: '["print","a stray line"]', expect: '{"command":"ack","id":"1"}' }
