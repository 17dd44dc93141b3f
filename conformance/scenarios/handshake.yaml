version: 1
defaults: { component: bolt, needs: [handshake/bolt] }

scenarios:
  - id: handshake/bolt
    rule: 'A child answers the handshake with {"pid": N} and a line "end".'
    cause: It does not flush its stdout, or it reads its stdin to the end instead of to the line "end".
    needs: []
    steps: []

  - id: handshake/spout
    rule: A spout answers the handshake as a bolt does.
    cause: The command does not run the test spout when its last argument is "spout".
    component: spout
    steps: []

  - id: handshake/pid-file
    rule: A child creates an empty file in pidDir, named by its pid. Storm kills children by these files.
    cause: It makes no file, or its path breaks at a space.
    steps:
      - pidFile: true

  - id: handshake/pid-first
    rule: The user's code gets conf and context, and what it sends while starting comes after the pid.
    cause: conf or context is not passed on, or the test component does not log conformance.greeting.
    handshake: '{"conf":{"conformance.greeting":"hello"}}'
    steps:
      - expect: '{"command":"log","msg":"hello 3"}'

  - id: handshake/unknown-keys
    rule: A child ignores keys and capabilities that it does not know.
    cause: It decodes the handshake into a strict type.
    handshake: '{"later":[1],"shamal":{"version":1,"capabilities":["teleport"],"later":{}}}'
    steps: []

  - id: handshake/batch-not-offered
    rule: A child accepts the batched dialect only if "batch" is among the capabilities.
    cause: It looks only for the key "shamal".
    handshake: '{"shamal":{"version":1,"capabilities":[]}}'
    steps: []

  - id: batched/accept
    rule: A child may accept the batched dialect. If it does, the dialect's rules apply to it.
    cause: It speaks only plain multilang, which is slower.
    optional: true
    handshake: '{"shamal":{"version":1,"capabilities":["batch"]}}'
    steps:
      - heard: '{"shamal":{"version":1,"capabilities":["batch"]}}'
