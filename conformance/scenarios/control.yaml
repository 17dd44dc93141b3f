version: 1
defaults: { component: spout, needs: [spout/emit] }

scenarios:
  - id: control/finish
    rule: A spout can tell Shamal that it has nothing more, with or without the batched dialect.
    cause: The adapter has no call for finish.
    optional: true
    handshake: &shamal '{"shamal":{"version":1,"capabilities":[]}}'
    script: &finishing ['["echo","a"]', '["finish",null]']
    steps: &finish
      - &activate
        command: activate
        expect: ['{"command":"emit","stream":"report","tuple":["activate",null]}', &sync '{"command":"sync"}']
      - { command: next, expect: ['{"command":"emit","tuple":["a"],"id":"a"}', *sync] }
      - { command: next, expect: ['{"command":"finish"}', *sync] }
      - { command: fail, id: '"a"', expect: ['{"command":"emit","stream":"report","tuple":["fail","a"]}', *sync] }

  - id: control/abort
    rule: A child can stop Shamal's run with a message, with or without the batched dialect.
    cause: The adapter has no call for abort.
    optional: true
    component: bolt
    needs: [bolt/emit-and-ack]
    handshake: *shamal
    steps: &abort
      - { tuple: '["abort","on purpose"]', expect: '{"command":"abort","msg":"on purpose"}' }

  - id: control/no-finish-on-storm
    rule: A spout sends finish only if the handshake had the key "shamal". Storm dies of it.
    cause: It exits, or does not end the turn. On Storm a finished spout idles.
    script: ['["finish",null]']
    steps:
      - *activate
      - { command: next, for: 2, expect: *sync }

  - id: control/no-abort-on-storm
    rule: A child sends abort only if the handshake had the key "shamal". Storm dies of it.
    cause: On Storm it should report an error, and then exit or end the turn.
    script: ['["abort","on purpose"]']
    ignore: [error]
    steps:
      - *activate
      - { command: next, either: [*sync, '{"exit":true}'] }

  - id: batched/control/finish
    rule: In the batched dialect too, finish follows the spout's emits, and verdicts are still heard after it.
    cause: finish overtakes the batch, or the spout stops reading.
    optional: true
    dialect: batched
    needs: [control/finish, spout/emit]
    script: *finishing
    steps: *finish

  - id: batched/control/abort
    rule: In the batched dialect too, abort reaches the host.
    cause: It exits with the message still in its batch.
    optional: true
    component: bolt
    dialect: batched
    needs: [control/abort, bolt/emit-and-ack]
    steps: *abort
