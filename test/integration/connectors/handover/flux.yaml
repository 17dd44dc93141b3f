name: handover
config:
  topology.message.timeout.secs: 600
  topology.max.spout.pending: 200
  handover.held: ${held}

components:
  - id: soon
    className: org.apache.storm.kafka.spout.KafkaSpoutRetryExponentialBackoff$TimeInterval
    constructorArgs: [500, MICROSECONDS]
  - id: period
    className: org.apache.storm.kafka.spout.KafkaSpoutRetryExponentialBackoff$TimeInterval
    factory: milliSeconds
    factoryArgs: [2]
  - id: longest
    className: org.apache.storm.kafka.spout.KafkaSpoutRetryExponentialBackoff$TimeInterval
    factory: seconds
    factoryArgs: [10]
  - id: retry
    className: org.apache.storm.kafka.spout.KafkaSpoutRetryExponentialBackoff
    constructorArgs: [ref: soon, ref: period, 2147483647, ref: longest]
  - id: builder
    className: org.apache.storm.kafka.spout.KafkaSpoutConfig$Builder
    constructorArgs: ["${brokers}", [numbers]]
    properties:
      - { name: firstPollOffsetStrategy, value: UNCOMMITTED_EARLIEST }
      - { name: offsetCommitPeriodMs, value: 200 }
      - { name: retry, ref: retry }
    configMethods:
      - { name: setProp, args: [group.id, handover] }
      - name: setProp
        args:
          - key.deserializer: org.apache.kafka.common.serialization.StringDeserializer
            value.deserializer: org.apache.kafka.common.serialization.StringDeserializer
            max.poll.records: 100
  - id: spoutConfig
    className: org.apache.storm.kafka.spout.KafkaSpoutConfig
    constructorArgs: [ref: builder]
  - id: producer
    className: java.util.Properties
    configMethods:
      # Storm takes a placeholder to end at the last brace of its line.
      - name: put
        args: [bootstrap.servers, "${brokers}"]
      - { name: put, args: [acks, all] }
      - { name: put, args: [key.serializer, org.apache.kafka.common.serialization.StringSerializer] }
      - { name: put, args: [value.serializer, org.apache.kafka.common.serialization.StringSerializer] }
  - id: topic
    className: org.apache.storm.kafka.bolt.selector.DefaultTopicSelector
    constructorArgs: [described]
  - id: mapper
    className: org.apache.storm.kafka.bolt.mapper.FieldNameBasedTupleToKafkaMapper
    constructorArgs: [number, description]

spouts:
  - id: numbers
    className: org.apache.storm.kafka.spout.KafkaSpout
    constructorArgs: [ref: spoutConfig]
    parallelism: 2

bolts:
  - id: describe
    className: org.apache.storm.flux.wrappers.bolts.FluxShellBolt
    constructorArgs: [[python3, describe.py], [number, description]]
  - id: described
    className: org.apache.storm.kafka.bolt.KafkaBolt
    configMethods:
      - { name: withProducerProperties, args: [ref: producer] }
      - { name: withTopicSelector, args: [ref: topic] }
      - { name: withTupleToKafkaMapper, args: [ref: mapper] }

streams:
  - { from: numbers, to: describe, grouping: { type: SHUFFLE } }
  - { from: describe, to: described, grouping: { type: FIELDS, args: [number] } }
