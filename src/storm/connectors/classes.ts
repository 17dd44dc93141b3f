// Storm's connectors that have an equivalent here. Each only gives a built-in its options.
import type { ComponentClasses } from "../java-components.ts";
import { JDBC_BEANS, JDBC_BOLTS } from "./jdbc.ts";
import { KAFKA_BEANS } from "./kafka-beans.ts";
import { kafkaBolt } from "./kafka-bolt.ts";
import { kafkaSpout } from "./kafka-spout.ts";
import { REDIS_BEANS, REDIS_BOLTS } from "./redis.ts";

export const CONNECTOR_CLASSES: ComponentClasses = {
  spout: new Map([["org.apache.storm.kafka.spout.KafkaSpout", kafkaSpout]]),
  bolt: new Map([["org.apache.storm.kafka.bolt.KafkaBolt", kafkaBolt], ...REDIS_BOLTS, ...JDBC_BOLTS]),
};

export const CONNECTOR_BEANS = new Map([...KAFKA_BEANS, ...REDIS_BEANS, ...JDBC_BEANS]);
