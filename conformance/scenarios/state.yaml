version: 1
defaults:
  component: bolt
  dialect: batched
  needs: [state/accept, bolt/emit-and-ack]
  handshake: '{"shamal":{"version":1,"capabilities":["batch","state"]}}'
  ignore: [state_change]

scenarios:
  - id: state/accept
    rule: A bolt may accept the capability "state". If it does, the rules of state apply to it.
    cause: It has no keyed state.
    optional: true
    dialect: plain
    needs: [batched/accept]
    steps:
      - heard: '{"shamal":{"version":1,"capabilities":["batch","state"]}}'

  - id: state/change-follows-ack
    rule: An ack counts once a "state_change" follows it, so a bolt sends one before it waits, even if nothing has changed.
    cause: It leaves out a change that is empty.
    steps:
      - send: &complete '{"command":"state_start","complete":true,"ttl":null}'
      - { tuple: '["nothing",null]', expect: '{"command":"ack","id":"1"}' }
      - expect: '{"command":"state_change"}'

  - id: state/changes
    rule: A "state_change" holds what was set and deleted since the last one.
    cause: It does not track its changes, or sends every row each time.
    steps:
      - send: ['{"command":"state_rows","rows":[["old",1]]}', *complete]
      - tuple: '["set",["a",{"n":2}]]'
        expect: ['{"command":"ack","id":"1"}', '{"command":"state_change","keys":["a"],"values":[{"n":2}]}']
      - tuple: '["delete","old"]'
        expect: ['{"command":"ack","id":"2"}', '{"command":"state_change","deleted":["old"]}']

  - id: state/complete
    rule: A bolt whose rows are complete asks for nothing. A row that has expired is absent.
    cause: It asks the host for a key that it lacks, or ignores a row's third item.
    ignore: [state_change, ack]
    steps:
      - send: ['{"command":"state_rows","rows":[["a",1],["stale",2,1000]]}', *complete]
      - tuple: ['["get","a"]', '["get","b"]', '["get","stale"]']
        expect:
          - '{"command":"emit","stream":"report","tuple":["a",1]}'
          - '{"command":"emit","stream":"report","tuple":["b",null]}'
          - '{"command":"emit","stream":"report","tuple":["stale",null]}'

  - id: state/own-rows-are-newer
    rule: A row from the host does not replace one that the bolt has.
    cause: It stores every row that comes, which undoes changes that are still on their way.
    ignore: [state_change, ack]
    steps:
      - send: &partial '{"command":"state_start","complete":false,"ttl":null}'
      - { tuple: '["set",["a",2]]', expect: '{"command":"ack","id":"1"}' }
      - send: '{"command":"state_rows","rows":[["a",1],["b",3]]}'
      - tuple: ['["get","a"]', '["get","b"]']
        expect:
          - '{"command":"emit","stream":"report","tuple":["a",2]}'
          - '{"command":"emit","stream":"report","tuple":["b",3]}'

  - id: state/get
    rule: A bolt whose rows are not complete asks for one that it lacks.
    cause: It takes a key that it has not been sent for absent.
    ignore: [state_change, ack]
    steps:
      - send: *partial
      - { tuple: '["get","a"]', expect: &ask '{"command":"state_get","key":"a"}' }
      - send: '{"command":"state_page","rows":[["a",5]],"cursor":null}'
        expect: '{"command":"emit","stream":"report","tuple":["a",5]}'

  - id: state/scan
    rule: To go through rows that are not complete, a bolt asks for pages until the cursor is null.
    cause: It stops after the first page, or gives a key that it has set twice.
    ignore: [state_change, ack]
    steps:
      - send: *partial
      - { tuple: ['["set",["c",3]]', '["keys",null]'], expect: '{"command":"state_scan","cursor":null}' }
      - send: '{"command":"state_page","rows":[["a",1],["c",3]],"cursor":1}'
        expect: '{"command":"state_scan","cursor":1}'
      - send: '{"command":"state_page","rows":[["b",2]],"cursor":null}'
        expect: '{"command":"emit","stream":"report","tuple":["keys",["a","b","c"]]}'

  - id: state/forget
    rule: On "state_forget" a bolt sends its changes, drops its rows and is no longer complete.
    cause: It keeps its rows, so its memory grows with the state.
    ignore: [state_change, ack]
    steps:
      - send:
          - *complete
          - '{"command":"tuples","id":1,"comp":"source","stream":"default","task":2,"tuples":[["set",["a",1]]]}'
          - '{"command":"state_forget"}'
        expect: '{"command":"state_forgot"}'
        heard: '{"command":"state_change","keys":["a"],"values":[1]}'
      - send: '{"command":"tuples","id":2,"comp":"source","stream":"default","task":2,"tuples":[["get","a"]]}'
        expect: *ask
