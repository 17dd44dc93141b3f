import { builtin } from "../../topology/builtin.ts";
import { batchedSink } from "../shared/batched-sink.ts";
import { type Item, itemEncoder } from "./sending/encode.ts";
import { sinkOptions } from "./sending/options.ts";
import { Sender } from "./sending/sender.ts";

/** Sends tuples to an HTTP server, and acks them once it has taken them. */
export const httpSink = builtin(
  { name: "http", role: "bolt", summary: "Sends tuples to an HTTP server.", options: sinkOptions },
  (options) =>
    batchedSink<Item>({
      batchSize: options.batchSize,
      concurrency: options.concurrency,
      async open(context) {
        const sender = await Sender.open(options, context);
        return { encode: itemEncoder(options), write: (items) => sender.write(items), close: () => sender.close() };
      },
    }),
);
