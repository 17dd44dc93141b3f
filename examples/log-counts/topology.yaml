# Counts server errors by path, exactly once, from an access log in Kafka. It needs a broker and Redis.
name: log-counts
config:
  brokers: 127.0.0.1:9092
  redis: redis://127.0.0.1:6379
  batch.size: 10000

trident:
  - source: kafka
    options:
      brokers: ${brokers}
      topics: access-log
      fields: [value]
      batchSize: ${batch.size}
    parallelism: 2
    steps:
      - flatMap: { command: python3 extract.py, outputs: [client, path, status] }
      - filter: { command: python3 server_errors.py, inputs: status }
      - repartition: global
      - sink: { builtin: file, options: { path: errors.jsonl } }
      - groupBy: path
      - persistentAggregate:
          name: errors
          aggregates: { count: count }
          store: { type: redis, url: "${redis}" }
        parallelism: 2

  - drpc: errors
    steps:
      - stateQuery: { state: errors, key: args }
