version: 1
defaults: { component: spout, dialect: both, needs: [spout/emit] }

scenarios:
  - id: spout/activation
    rule: A spout passes activate and deactivate to the user's code, and ends each with one sync.
    cause: It knows only next, ack and fail, or syncs before the user's code has emitted.
    needs: [handshake/spout]
    steps:
      - &activate
        command: activate
        expect: ['{"command":"emit","stream":"report","tuple":["activate",null]}', &sync '{"command":"sync"}']
      - command: deactivate
        expect: ['{"command":"emit","stream":"report","tuple":["deactivate",null]}', *sync]
      - *activate

  - id: spout/emit
    rule: A spout answers next with its emits and then one sync, also when it has nothing to emit.
    cause: The sync is missing or comes early, the emit lacks its id, or the task ids are taken for a command.
    needs: [spout/activation]
    script: ['["echo","a"]', '["count","b"]']
    steps:
      - *activate
      - { command: next, expect: ['{"command":"emit","tuple":["a"],"id":"a"}', *sync] }
      - command: next
        expect:
          - '{"command":"emit","tuple":[1],"id":"b"}'
          - '{"command":"emit","tuple":[2],"id":"b"}'
          - '{"command":"emit","tuple":[3],"id":"b"}'
          - *sync
      - { command: next, for: 2, expect: *sync }

  - id: spout/verdicts
    rule: A spout passes ack and fail to the user's code, also while it is deactivated, and ends each with one sync.
    cause: It syncs only after next, or mixes up ack and fail.
    script: ['["echo","a"]', '["echo","b"]']
    steps:
      - *activate
      - { command: next, for: ['"a"', '"b"'], expect: ['{"command":"emit","tuple":[$value],"id":$value}', *sync] }
      - { command: fail, id: '"b"', expect: ['{"command":"emit","stream":"report","tuple":["fail","b"]}', *sync] }
      - command: deactivate
        expect: ['{"command":"emit","stream":"report","tuple":["deactivate",null]}', *sync]
      - { command: ack, id: '"a"', expect: ['{"command":"emit","stream":"report","tuple":["ack","a"]}', *sync] }

  - id: spout/id-types
    rule: A message id keeps its JSON type on the way out and back. 0 and "" are ids too.
    cause: It turns ids into strings, or leaves out an id that its language takes for false.
    needs: [spout/verdicts]
    script: [{ order: '["echo",$value]', for: &plain-ids ["17", '"17"', "0", '""'] }]
    steps:
      - *activate
      - { command: next, for: *plain-ids, expect: &emitted ['{"command":"emit","tuple":[$value],"id":$value}', *sync] }
      - command: ack
        id: $value
        for: *plain-ids
        expect: &acked ['{"command":"emit","stream":"report","tuple":["ack",$value]}', *sync]

  - id: spout/compound-ids
    rule: A message id may be a list or an object.
    cause: Its ids are strings or numbers only.
    optional: true
    needs: [spout/verdicts]
    script: [{ order: '["echo",$value]', for: &compound-ids ['[1,"a"]', '{"partition":1,"offset":2}'] }]
    steps:
      - *activate
      - { command: next, for: *compound-ids, expect: *emitted }
      - { command: ack, id: $value, for: *compound-ids, expect: *acked }

  - id: spout/large-ids
    rule: A message id above 2^53 stays exact.
    cause: The integer is rounded, because JSON numbers are read as floats.
    optional: true
    needs: [spout/verdicts]
    script: [{ order: '["echo",$value]', for: &large-ids ["9007199254740993"] }]
    steps:
      - *activate
      - { command: next, for: *large-ids, expect: *emitted }
      - { command: ack, id: $value, for: *large-ids, expect: *acked }

  - id: spout/task-ids
    rule: A spout can learn which tasks an emit went to, and a direct emit gets no reply.
    cause: It waits for task ids after a direct emit, or they are out of order.
    script: ['["direct","a"]', '["route","b"]']
    routes: { b: [4, 7] }
    steps:
      - *activate
      - { command: next, expect: ['{"command":"emit","stream":"direct","task":7,"tuple":["a"],"id":"a"}', *sync] }
      - command: next
        expect:
          - '{"command":"emit","tuple":["b"],"id":"b"}'
          - '{"command":"emit","stream":"report","tuple":["b",[4,7]]}'
          - *sync

  - id: spout/default-callbacks
    rule: A spout syncs after every command, whether or not the user's code handles it.
    cause: The adapter's own activate, deactivate, ack or fail does not end the turn.
    component: idle-spout
    steps:
      - { command: activate, expect: *sync }
      - { command: next, expect: *sync }
      - { command: ack, id: "1", expect: *sync }
      - { command: fail, id: "2", expect: *sync }
      - { command: deactivate, expect: *sync }

  - id: spout/pipelining
    rule: A spout that is sent several commands at once runs them in order, as shamal.multilang.spout.pipelining needs.
    cause: It starts each command on arrival, or loses those that come while it waits for task ids.
    optional: true
    dialect: plain
    needs: [spout/task-ids]
    script: ['["route","a"]', '["echo","b"]']
    routes: { a: [4] }
    steps:
      - *activate
      - send: ['{"command":"next","id":""}', '{"command":"next","id":""}']
        expect:
          - '{"command":"emit","tuple":["a"],"id":"a"}'
          - '{"command":"emit","stream":"report","tuple":["a",[4]]}'
          - *sync
          - '{"command":"emit","tuple":["b"],"id":"b"}'
          - *sync

  - id: spout/end-of-input
    rule: A spout exits when its stdin closes.
    cause: It takes the end of input for an empty line and loops, or a thread or timer keeps it alive.
    ignore: [error]
    steps:
      - *activate
      - { close: true, expect: '{"exit":true}' }
