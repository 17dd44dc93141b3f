version: 1
defaults: { component: bolt, needs: [bolt/emit-and-ack] }

scenarios:
  - id: framing/several-lines
    rule: A frame is everything up to a line that is exactly "end". It may have several lines, and blank ones.
    cause: It takes each line for a message.
    steps:
      - send: "\n{\"id\": \"1\", \"comp\": \"source\",\n\n  \"stream\": \"default\", \"task\": 2,\n  \"tuple\": [\"echo\",\n\"end\"\n]}\n"
        expect: ['{"command":"emit","tuple":["end"],"anchors":["1"]}', '{"command":"ack","id":"1"}']

  - id: framing/end-in-a-value
    rule: The word "end" inside a value does not end a frame.
    cause: It searches for "end" anywhere, or writes a newline in a string unescaped.
    steps:
      - for: ['"end"', '"\nend\n"', '"the end"']
        tuple: '["echo",$value]'
        expect: ['{"command":"emit","tuple":[$value],"anchors":["$id"]}', '{"command":"ack","id":"$id"}']

  - id: framing/any-keys
    rule: The order of keys means nothing, and unknown keys are ignored.
    cause: It picks fields by position or by a pattern, or decodes into a strict type.
    steps:
      - send: '{"tuple":["echo","a"],"later":{"id":"9"},"task":2,"stream":"default","comp":"source","id":"1"}'
        expect: ['{"command":"emit","tuple":["a"],"anchors":["1"]}', '{"command":"ack","id":"1"}']

  - id: framing/many-at-once
    rule: One read may bring many frames.
    cause: It handles only the first frame of a read, or loses the tuples that arrive while it waits for task ids.
    steps:
      - for: 120
        tuple: '["echo",$value]'
        expect: ['{"command":"emit","tuple":[$value],"anchors":["$id"]}', '{"command":"ack","id":"$id"}']

  - id: framing/split-anywhere
    rule: A read may end anywhere, even inside a character or the line "end".
    cause: It takes each read for a whole frame, or decodes each read by itself.
    dialect: both
    env: { LC_ALL: C.UTF-8 }
    steps:
      - tuple: '["echo","a"]'
        expect: ['{"command":"emit","tuple":["a"],"anchors":["1"]}', '{"command":"ack","id":"1"}']
      - tuple: '["echo","é€😀"]'
        trickle: true
        expect: ['{"command":"emit","tuple":["é€😀"],"anchors":["2"]}', '{"command":"ack","id":"2"}']

  - id: framing/long-frame
    rule: A frame has no limit of size.
    cause: It reads lines into a buffer of fixed size, or does not finish a write that the pipe took only in part.
    dialect: both
    steps:
      - tuple: '["echo","$long"]'
        expect: ['{"command":"emit","tuple":["$long"],"anchors":["1"]}', '{"command":"ack","id":"1"}']
