import { builtin } from "../../topology/builtin.ts";
import { batchedSink } from "../shared/batched-sink.ts";
import type { Outgoing } from "./protocol/write-batch.ts";
import { recordOf } from "./writing/encode.ts";
import { writeOptions } from "./writing/options.ts";
import { Producer } from "./writing/producer.ts";

/** Writes a record for each tuple to Kafka, and acks once the brokers have it. */
export const kafkaSink = builtin(
  { name: "kafka", role: "bolt", summary: "Writes a record for each tuple to Kafka.", options: writeOptions },
  (settings) =>
    batchedSink<Outgoing>({
      batchSize: settings.batchSize,
      async open(context) {
        const producer = await Producer.open(settings, context);
        return {
          encode: (tuple) => recordOf(tuple, settings),
          async write(records) {
            const refused = await producer.write(records);
            return refused.size > 0 ? records.map((record) => refused.get(record)) : undefined;
          },
          close: () => producer.close(),
        };
      },
    }),
);
