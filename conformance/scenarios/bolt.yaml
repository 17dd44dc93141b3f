version: 1
defaults: { component: bolt, dialect: both, needs: [bolt/emit-and-ack] }

scenarios:
  - id: bolt/emit-and-ack
    rule: A bolt's emit names its anchors, and comes before their ack.
    cause: The emit lacks its anchors, the ack is missing, or the task ids that answer the emit are taken for a tuple.
    needs: [handshake/bolt]
    steps:
      - tuple: '["echo","a"]'
        expect: ['{"command":"emit","tuple":["a"],"anchors":["1"]}', '{"command":"ack","id":"1"}']
      - tuple: '["echo","b"]'
        expect: ['{"command":"emit","tuple":["b"],"anchors":["2"]}', '{"command":"ack","id":"2"}']

  - id: bolt/heartbeat
    rule: A bolt answers each heartbeat, a tuple from task -1 on the stream __heartbeat, with a sync, and does not ack it.
    cause: The heartbeat is ignored, or passed to the user's code. Its "comp" is null and its tuple empty.
    steps:
      - { heartbeat: true, expect: '{"command":"sync"}' }
      - { heartbeat: true, expect: '{"command":"sync"}' }
      - tuple: '["echo","a"]'
        expect: ['{"command":"emit","tuple":["a"],"anchors":["3"]}', '{"command":"ack","id":"3"}']

  - id: bolt/fail
    rule: A bolt can fail a tuple. It then does not ack it, and carries on.
    cause: The adapter acks each tuple by itself, whatever the user's code did.
    steps:
      - { tuple: '["fail",null]', expect: '{"command":"fail","id":"1"}' }
      - tuple: '["echo","a"]'
        expect: ['{"command":"emit","tuple":["a"],"anchors":["2"]}', '{"command":"ack","id":"2"}']

  - id: bolt/storm-ids
    rule: A tuple's id is an opaque string. Storm's are random signed 64-bit numbers.
    cause: It reads ids as numbers, or expects them to be positive or to count up.
    dialect: plain
    steps:
      - for: ['"-9223372036854775807"', '"9007199254740993"', '"0"']
        send: '{"id":$value,"comp":"source","stream":"default","task":2,"tuple":["echo","a"]}'
        expect: ['{"command":"emit","tuple":["a"],"anchors":[$value]}', '{"command":"ack","id":$value}']

  - id: bolt/origin
    rule: The user's code sees a tuple's component, stream and task. An emit may name a stream, and have no anchor.
    cause: The key is "comp", not "component"; or the adapter anchors every emit, or drops its stream.
    dialect: plain
    steps:
      - send: '{"id":"1","comp":"source","stream":"side","task":2,"tuple":["origin",null]}'
        expect:
          - '{"command":"emit","stream":"report","tuple":["origin",["source","side",2]]}'
          - '{"command":"ack","id":"1"}'

  - id: bolt/late-ack
    rule: A bolt may keep tuples unsettled, answer heartbeats meanwhile, and anchor one emit to them all.
    cause: The adapter acks by itself, reuses its tuple object, or sends only one anchor.
    needs: [bolt/heartbeat]
    steps:
      - { tuple: ['["hold",null]', '["hold",null]'], heartbeat: true, expect: '{"command":"sync"}' }
      - tuple: '["release","both"]'
        expect:
          - '{"command":"emit","tuple":["both"],"anchors":["1","2"]}'
          - '{"command":"ack","id":"1"}'
          - '{"command":"ack","id":"2"}'
          - '{"command":"ack","id":"4"}'

  - id: bolt/tick
    rule: A tick, from task -1 on the stream __tick, reaches the user's code and can be acked.
    cause: Everything from task -1 is taken for a heartbeat.
    dialect: plain
    steps:
      - send: '{"id":"1","comp":"__system","stream":"__tick","task":-1,"tuple":[5]}'
        expect: ['{"command":"emit","stream":"report","tuple":["tick",5]}', '{"command":"ack","id":"1"}']

  - id: bolt/direct
    rule: A direct emit names its task, and gets no reply.
    cause: It waits for task ids after a direct emit, or drops the task.
    steps:
      - tuple: '["direct","a"]'
        expect:
          - '{"command":"emit","stream":"direct","task":7,"tuple":["a"],"anchors":["1"]}'
          - '{"command":"ack","id":"1"}'

  - id: bolt/emit-order
    rule: Emits leave in the order in which they were made, with the values that they had then.
    cause: It encodes an emit later, when the user's code has changed the list.
    steps:
      - { tuple: '["count",null]', expect: '{"command":"emit","tuple":[1],"anchors":["1"]}' }
      - expect: '{"command":"emit","tuple":[2],"anchors":["1"]}'
      - expect: ['{"command":"emit","tuple":[3],"anchors":["1"]}', '{"command":"ack","id":"1"}']

  - id: bolt/log
    rule: A log message has its text in "msg", and a level from 0 (trace) to 4 (error).
    cause: The level is missing or is a name. A warning is 3.
    steps:
      - tuple: '["log","two\nlines"]'
        expect: '{"command":"ack","id":"1"}'
        heard: '{"command":"log","msg":"two\nlines","level":3}'

  - id: bolt/metrics
    rule: A child can add to a counter of Shamal's, with a "name" and "params".
    cause: The adapter has no call for metrics.
    optional: true
    handshake: '{"shamal":{"version":1,"capabilities":[]}}'
    dialect: plain
    steps:
      - tuple: '["metric",2]'
        expect: '{"command":"ack","id":"1"}'
        heard: '{"command":"metrics","name":"seen","params":2}'

  - id: bolt/any-context
    rule: A bolt needs no key of conf or context. Old hosts send few.
    cause: It reads a key that it can do without.
    optional: true
    dialect: plain
    handshake: '{"conf":{},"context":{}}'
    steps: &echo
      - tuple: '["echo","a"]'
        expect: ['{"command":"emit","tuple":["a"],"anchors":["1"]}', '{"command":"ack","id":"1"}']

  - id: bolt/any-field-name
    rule: A field's name may be any text.
    cause: It turns the names of fields into identifiers of its language.
    optional: true
    dialect: plain
    handshake: '{"context":{"taskid":3,"source->stream->fields":{"source":{"default":["a-b","class"]}}}}'
    steps: *echo

  - id: bolt/end-of-input
    rule: A bolt exits when its stdin closes. There is no other message of shutdown.
    cause: It takes the end of input for an empty line and loops, or a thread or timer keeps it alive.
    ignore: [error]
    steps:
      - tuple: '["echo","a"]'
        expect: ['{"command":"emit","tuple":["a"],"anchors":["1"]}', '{"command":"ack","id":"1"}']
      - { close: true, expect: '{"exit":true}' }
