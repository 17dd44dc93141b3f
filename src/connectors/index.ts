// The entry point `shamal/connectors`. A connector loads its client library when a task starts, not here.

export { amqpSink } from "./amqp/amqp-sink.ts";
export { amqpSpout } from "./amqp/amqp-spout.ts";
export { beanstalkdSpout } from "./beanstalkd/beanstalkd-spout.ts";
export { type BatchWriter, batchedSink } from "./custom/batched-sink.ts";
export { type RecordSource, reliableSpout, type SourceRecord } from "./custom/reliable-spout.ts";
export { fileBatchSpout } from "./files/file-batch-spout.ts";
export { fileSink } from "./files/file-sink.ts";
export { fileSpout } from "./files/file-spout.ts";
export { folderSpout } from "./files/folder-spout.ts";
export { stdinSpout } from "./files/stdin-spout.ts";
export { stdoutSink } from "./files/stdout-sink.ts";
export { tailSpout } from "./files/tail-spout.ts";
export { httpSink } from "./http/sink.ts";
export { httpSpout } from "./http/spout.ts";
export { kafkaBatchSpout } from "./kafka/kafka-batch-spout.ts";
export { kafkaSink } from "./kafka/kafka-sink.ts";
export { kafkaSpout } from "./kafka/kafka-spout.ts";
export { memcachedStore } from "./memcached/store.ts";
export { memcachedStoreBolt } from "./memcached/store-bolt.ts";
export { redisListSpout } from "./redis/list-spout.ts";
export { redisPubSubSpout } from "./redis/pubsub-spout.ts";
export { redisFilterBolt, redisLookupBolt } from "./redis/query-bolts.ts";
export { redisStore } from "./redis/store.ts";
export { redisStoreBolt } from "./redis/store-bolt.ts";
export { redisStreamSpout } from "./redis/stream-spout.ts";
export { stompSink } from "./stomp/stomp-sink.ts";
export { stompSpout } from "./stomp/stomp-spout.ts";
