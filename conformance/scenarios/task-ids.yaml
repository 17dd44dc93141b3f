version: 1
defaults:
  component: bolt
  dialect: both
  needs: [task-ids/reply]
  routes: { a: [4, 7], b: [5], c: [], never: null }

scenarios:
  - id: task-ids/reply
    rule: The user's code can learn which tasks an emit went to. The list may be empty.
    cause: 'It waits for a reply after saying "need_task_ids": false, or does not hand the reply to the caller.'
    needs: [bolt/emit-and-ack]
    steps:
      - tuple: '["route","a"]'
        expect:
          - '{"command":"emit","tuple":["a"],"anchors":["1"]}'
          - '{"command":"emit","stream":"report","tuple":["a",[4,7]]}'
          - '{"command":"ack","id":"1"}'
      - tuple: '["route","c"]'
        expect:
          - '{"command":"emit","tuple":["c"],"anchors":["2"]}'
          - '{"command":"emit","stream":"report","tuple":["c",[]]}'
          - '{"command":"ack","id":"2"}'

  - id: task-ids/tuples-come-first
    rule: Tuples and heartbeats may arrive ahead of a reply. They are kept, and replies match emits in order.
    cause: Task ids are out of order, or the next frame is taken for the reply. In plain multilang only a list is one.
    needs: [task-ids/reply, bolt/heartbeat]
    steps:
      - tuple: ['["route","a"]', '["route","b"]', '["route","c"]']
        heartbeat: true
        expect:
          - '{"command":"emit","tuple":["a"],"anchors":["1"]}'
          - '{"command":"emit","stream":"report","tuple":["a",[4,7]]}'
          - '{"command":"ack","id":"1"}'
          - '{"command":"emit","tuple":["b"],"anchors":["2"]}'
          - '{"command":"emit","stream":"report","tuple":["b",[5]]}'
          - '{"command":"ack","id":"2"}'
          - '{"command":"emit","tuple":["c"],"anchors":["3"]}'
          - '{"command":"emit","stream":"report","tuple":["c",[]]}'
          - '{"command":"ack","id":"3"}'
          - '{"command":"sync"}'

  - id: task-ids/after-other-emits
    rule: A reply belongs to its own emit, also after emits whose task ids were not wanted, and direct ones.
    cause: Task ids are out of order. An unread reply is left over, or a direct emit is counted wrongly.
    needs: [task-ids/reply, bolt/direct]
    steps:
      - tuple: ['["echo","a"]', '["direct","c"]', '["route","b"]']
        expect:
          - '{"command":"emit","tuple":["a"],"anchors":["1"]}'
          - '{"command":"ack","id":"1"}'
          - '{"command":"emit","stream":"direct","task":7,"tuple":["c"],"anchors":["2"]}'
          - '{"command":"ack","id":"2"}'
          - '{"command":"emit","tuple":["b"],"anchors":["3"]}'
          - '{"command":"emit","stream":"report","tuple":["b",[5]]}'
          - '{"command":"ack","id":"3"}'

  - id: task-ids/end-of-input
    rule: A child exits when its stdin closes while it waits for task ids.
    cause: The loop that waits for the reply does not notice the end of input.
    needs: [task-ids/reply, bolt/end-of-input]
    ignore: [error, fail]
    steps:
      - { tuple: '["route","never"]', expect: '{"command":"emit","tuple":["never"],"anchors":["1"]}' }
      - { close: true, expect: '{"exit":true}' }
