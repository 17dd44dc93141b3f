# A spout and a bolt in Go, built before they start: shamal run examples/go-adapter/topology.yaml
name: go-words

spouts:
  - id: sentences
    build: go build -o bin/sentences ./cmd/sentences
    command: bin/sentences
    outputs: [sentence]

bolts:
  - id: split
    build: go build -o bin/split ./cmd/split
    command: bin/split
    outputs: [word]
  - id: log
    builtin: log

streams:
  - { from: sentences, to: split }
  - { from: split, to: log }
