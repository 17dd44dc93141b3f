# Requests per minute and status, from an access log in the combined format:
#   shamal run examples/nginx-per-minute/topology.yaml -c input=examples/nginx-per-minute/access.log -c output=counts.jsonl
name: nginx-per-minute

config:
  # Each run reads the log from its start, so it must not find the windows of a run that was interrupted.
  # To go on from where that one stopped instead, remove this, and give the spout `resume: true`.
  shamal.state.store: memory

spouts:
  - id: log
    builtin: file
    options:
      path: ${input}
      position: true

bolts:
  - id: parse
    command: python3 parse.py
    outputs: [time, status, where]
  - id: count
    window:
      length: 1m
      key: status
      time: { field: time, format: "%d/%b/%Y:%H:%M:%S %z", lag: 1m }
      aggregate: { count: count }
      bounds: [minute]
  - id: write
    builtin: file
    options:
      path: ${output}

streams:
  - { from: log, to: parse }
  - { from: parse, to: count }
  - { from: count, to: write }
