version: 1
defaults: { component: bolt, dialect: batched, needs: [bolt/emit-and-ack] }

scenarios:
  - id: batched/unknown-capability
    rule: A child takes "batch" from among capabilities that it does not know, and names none of those.
    cause: It sends the offer back as it came, or compares the whole list.
    dialect: plain
    needs: [batched/accept]
    handshake: '{"shamal":{"version":1,"capabilities":["teleport","batch"],"later":{}}}'
    steps:
      - heard: '{"shamal":{"version":1,"capabilities":["batch"]}}'

  - id: batched/tuples
    rule: The tuples of a "tuples" message share its component, stream and task, and their ids count up from its id.
    cause: It counts ids by itself, or keeps the origin of an earlier message.
    steps:
      - send:
          - '{"command":"tuples","id":7,"comp":"source","stream":"default","task":2,"tuples":[["echo","a"],["fail",null]]}'
          - '{"command":"tuples","id":4294967296,"comp":"source","stream":"side","task":2,"tuples":[["origin",null]]}'
        expect:
          - '{"command":"emit","tuple":["a"],"anchors":["7"]}'
          - '{"command":"ack","id":"7"}'
          - '{"command":"fail","id":"8"}'
          - '{"command":"emit","stream":"report","tuple":["origin",["source","side",2]]}'
          - '{"command":"ack","id":"4294967296"}'

  - id: batched/tick
    rule: A tick comes in a "tuples" message.
    cause: Ticks are recognised only in plain messages.
    steps:
      - send: '{"command":"tuples","id":1,"comp":"__system","stream":"__tick","task":-1,"tuples":[[5]]}'
        expect: ['{"command":"emit","stream":"report","tuple":["tick",5]}', '{"command":"ack","id":"1"}']

  - id: batched/plain-tuple
    rule: Every plain message stays legal in the batched dialect.
    cause: It takes each plain tuple for a heartbeat.
    steps:
      - send: '{"id":"1","comp":"source","stream":"default","task":2,"tuple":["echo","a"]}'
        expect: ['{"command":"emit","tuple":["a"],"anchors":["1"]}', '{"command":"ack","id":"1"}']

  - id: batched/any-locale
    rule: In the batched dialect the host writes raw UTF-8, whatever the locale.
    cause: Its stdin is decoded by the locale.
    env: { LC_ALL: C }
    steps:
      - tuple: '["echo","é€😀"]'
        expect: ['{"command":"emit","tuple":["é€😀"],"anchors":["1"]}', '{"command":"ack","id":"1"}']

  - id: batched/batch
    rule: A bolt gathers its emits and acks into "batch" messages.
    cause: It accepts the dialect but answers in plain messages, which is slower.
    optional: true
    steps:
      - for: 200
        tuple: '["echo",$value]'
        expect: &echoed ['{"command":"emit","tuple":[$value],"anchors":["$id"]}', '{"command":"ack","id":"$id"}']
        heard: '{"command":"batch"}'

  - id: batched/done
    rule: A bolt that holds tuples says with "done" how far it has got. Without it the host feeds it slowly.
    cause: It omits "done", or sends no batch when it has no items.
    optional: true
    needs: [bolt/late-ack]
    steps:
      - { for: 3, tuple: '["hold",null]' }
      - { heartbeat: true, expect: &sync '{"command":"sync"}' }
      - { heartbeat: true, expect: *sync }
      - { heartbeat: true, expect: *sync, heard: '{"command":"batch","done":3}' }

  - id: batched/recent-task-ids
    rule: task_ids counts emits in the short form from 0, and reaches back 4,096 at most.
    cause: Task ids are out of order. The count starts again with each batch, or it asks from the first emit.
    needs: [task-ids/reply]
    routes: { a: [4, 7] }
    steps:
      - { for: 4200, tuple: '["echo",$value]', expect: *echoed }
      - tuple: '["route","a"]'
        expect:
          - '{"command":"emit","tuple":["a"],"anchors":["$id"]}'
          - '{"command":"emit","stream":"report","tuple":["a",[4,7]]}'
          - '{"command":"ack","id":"$id"}'

  - id: batched/hold-limit
    rule: A bolt does not hold its output while the user's code is busy. It should leave within 10 ms.
    cause: It sends a batch only when it runs out of input. It needs a timer too.
    optional: true
    steps:
      - { for: 200, tuple: '["echo",$value]', expect: *echoed }
      - tuple: '["sleep",3600]'
        expect: '{"command":"emit","tuple":[3600],"anchors":["$id"]}'

  - id: batched/turn
    rule: A turn delivers its acks and fails, then calls for tuples, and ends when the spout has none.
    cause: Verdicts are dropped or come last, or it calls an idle spout until the credit is used.
    component: spout
    needs: [spout/verdicts]
    script: [{ order: '["echo",$value]', for: 4 }]
    steps:
      - &activate
        command: activate
        expect: ['{"command":"emit","stream":"report","tuple":["activate",null]}', *sync]
      - { command: next, for: 3, expect: ['{"command":"emit","tuple":[$value],"id":$value}', *sync] }
      - send: '{"command":"turn","acks":[3,1],"fails":[2],"credit":1000000000}'
        expect:
          - '{"command":"emit","stream":"report","tuple":["ack",3]}'
          - '{"command":"emit","stream":"report","tuple":["ack",1]}'
          - '{"command":"emit","stream":"report","tuple":["fail",2]}'
          - '{"command":"emit","tuple":[4],"id":4}'
          - *sync

  - id: batched/credit
    rule: A spout is not called again once its turn's credit is used, and not at all with a credit of 0.
    cause: It ignores the credit, which defeats topology.max.spout.pending and back pressure.
    component: spout
    needs: [spout/activation]
    script: [{ order: '["echo","a"]', for: 50 }]
    steps:
      - *activate
      - { send: '{"command":"turn","acks":[],"fails":[],"credit":0}', expect: *sync }
      - for: 2
        send: '{"command":"turn","acks":[],"fails":[],"credit":5}'
        several: { like: '{"command":"emit","tuple":["a"],"id":"a"}', atMost: 5 }
        expect: *sync

  - id: batched/queued-turns
    rule: In the batched dialect a spout may be sent a command before it has answered the last. It runs them in order.
    cause: It starts each command on arrival, or loses those that come while it waits for task ids.
    component: spout
    needs: [spout/task-ids]
    script: ['["route","a"]']
    routes: { a: [4] }
    steps:
      - *activate
      - send: '{"command":"turn","acks":[],"fails":[],"credit":1}'
        command: deactivate
        expect:
          - '{"command":"emit","tuple":["a"],"id":"a"}'
          - '{"command":"emit","stream":"report","tuple":["a",[4]]}'
          - *sync
          - '{"command":"emit","stream":"report","tuple":["deactivate",null]}'
          - *sync

  - id: batched/short-turn
    rule: A turn ends after a few milliseconds, even with credit left, since verdicts wait for the next.
    cause: It has no deadline for a turn.
    optional: true
    component: spout
    needs: [spout/emit]
    script: [{ order: '["sleep",0.02]', for: 20 }]
    steps:
      - *activate
      - send: '{"command":"turn","acks":[],"fails":[],"credit":1000}'
        several: { like: '{"command":"emit","tuple":[0.02],"id":0.02}', atMost: 10 }
        expect: *sync

  - id: batched/spout-hold-limit
    rule: A spout does not hold its emits while the user's code blocks.
    cause: It sends a batch only at the end of a turn. It needs a timer too.
    optional: true
    component: spout
    needs: [spout/emit]
    script: ['["sleep",3600]']
    steps:
      - *activate
      - { command: next, expect: '{"command":"emit","tuple":[3600],"id":3600}' }
