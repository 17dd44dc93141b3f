import { z } from "zod";
import type { HostContext } from "../../engine/hosting.ts";
import { describeTuple } from "../../engine/observer.ts";
import type { EngineTuple } from "../../engine/tuple.ts";
import type { AnyTuple, Fields } from "../../topology/component.ts";
import { type BoltDefinition, basicBolt } from "../../topology/definition.ts";
import type { Exact, Values } from "../../values/value.ts";
import { MissingField } from "./encode.ts";
import { setAside } from "./set-aside.ts";

/** This many answers are awaited at once. Tuples keep their order. */
const CONCURRENCY = 256;

export const keepOption = z.array(z.string().min(1)).describe("The fields of the input to pass on.");

export const missingOption = z
  .enum(["null", "drop"])
  .default("null")
  .describe("With no answer: emit null, or nothing.");

/** Asks a server about tuples. */
export interface Query {
  /** The rows to emit. Wait out an outage with `retrying`. */
  answer(tuple: AnyTuple): Promise<readonly (readonly Exact[])[]>;
  /** Whether an error is the tuple's own, so that it may go to the dead-letter file. Any other fails it. Default: always. */
  blamesTuple?(error: unknown): boolean;
  close(): void;
}

export function queryBolt(
  outputs: readonly string[],
  open: (context: HostContext) => Promise<Query>,
): BoltDefinition<unknown, { readonly default: Fields }> {
  return basicBolt<unknown, readonly string[]>({
    outputs,
    concurrency: CONCURRENCY,
    create(given) {
      const context = given as HostContext;
      let query: Query | undefined;
      const passOver = (tuple: AnyTuple, error: unknown) => {
        const isOfTuple = error instanceof MissingField || query?.blamesTuple?.(error) !== false;
        if (context.signal.aborted || !isOfTuple || !setAside(tuple, error, context)) throw error;
        context.log.recurringError(error, () => `set aside ${describeTuple(tuple as EngineTuple)}: `);
        return [];
      };
      return {
        async prepare() {
          query = await open(context);
        },
        async execute(tuple, out) {
          const rows = await (query as Query).answer(tuple).catch((error) => passOver(tuple, error));
          for (const row of rows) out.emit(row as Values);
        },
        tick() {},
        cleanup: () => query?.close(),
      };
    },
  });
}
