import type { Builtin } from "../topology/builtin.ts";
import type { ComponentSpec } from "../topology/spec.ts";

/** A built-in whose options are not known to the compiler, as when YAML gives them. */
export type AnyBuiltin = Pick<Builtin, "about"> & ((options: never) => ReturnType<Builtin>);

type Entries = Readonly<Record<string, () => Promise<AnyBuiltin>>>;

/** What `builtin:` can name, beside Storm's examples. Each is loaded on use, under the name in its `about`. */
export const CATALOG: Readonly<Record<ComponentSpec["role"], Entries>> = {
  spout: {
    amqp: async () => (await import("../connectors/amqp/amqp-spout.ts")).amqpSpout,
    beanstalkd: async () => (await import("../connectors/beanstalkd/beanstalkd-spout.ts")).beanstalkdSpout,
    drpc: async () => (await import("../drpc/spout.ts")).drpcSpout,
    file: async () => (await import("../connectors/files/file-spout.ts")).fileSpout,
    folder: async () => (await import("../connectors/files/folder-spout.ts")).folderSpout,
    http: async () => (await import("../connectors/http/spout.ts")).httpSpout,
    "redis-list": async () => (await import("../connectors/redis/list-spout.ts")).redisListSpout,
    "redis-pubsub": async () => (await import("../connectors/redis/pubsub-spout.ts")).redisPubSubSpout,
    "redis-stream": async () => (await import("../connectors/redis/stream-spout.ts")).redisStreamSpout,
    kafka: async () => (await import("../connectors/kafka/kafka-spout.ts")).kafkaSpout,
    stdin: async () => (await import("../connectors/files/stdin-spout.ts")).stdinSpout,
    stomp: async () => (await import("../connectors/stomp/stomp-spout.ts")).stompSpout,
    tail: async () => (await import("../connectors/files/tail-spout.ts")).tailSpout,
  },
  bolt: {
    amqp: async () => (await import("../connectors/amqp/amqp-sink.ts")).amqpSink,
    "drpc-result": async () => (await import("../drpc/result-bolt.ts")).drpcResult,
    file: async () => (await import("../connectors/files/file-sink.ts")).fileSink,
    http: async () => (await import("../connectors/http/sink.ts")).httpSink,
    kafka: async () => (await import("../connectors/kafka/kafka-sink.ts")).kafkaSink,
    "memcached-store": async () => (await import("../connectors/memcached/store-bolt.ts")).memcachedStoreBolt,
    "mongodb-lookup": async () => (await import("../connectors/mongodb/lookup-bolt.ts")).mongodbLookupBolt,
    "mongodb-upsert": async () => (await import("../connectors/mongodb/upsert-bolt.ts")).mongodbUpsertBolt,
    postgresql: async () => (await import("../connectors/postgresql/sink.ts")).postgresqlSink,
    "postgresql-lookup": async () => (await import("../connectors/postgresql/lookup-bolt.ts")).postgresqlLookupBolt,
    "redis-filter": async () => (await import("../connectors/redis/query-bolts.ts")).redisFilterBolt,
    "redis-lookup": async () => (await import("../connectors/redis/query-bolts.ts")).redisLookupBolt,
    "redis-store": async () => (await import("../connectors/redis/store-bolt.ts")).redisStoreBolt,
    stdout: async () => (await import("../connectors/files/stdout-sink.ts")).stdoutSink,
    stomp: async () => (await import("../connectors/stomp/stomp-sink.ts")).stompSink,
    window: async () => (await import("../windowing/windowed.ts")).windowBuiltin,
  },
};

export function loadBuiltin(role: ComponentSpec["role"], name: string): Promise<AnyBuiltin> | undefined {
  return Object.hasOwn(CATALOG[role], name) ? CATALOG[role][name]?.() : undefined;
}
