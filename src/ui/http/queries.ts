// What each of the `Views` may be asked.
import { z } from "zod";
import { LOG_LEVELS } from "../../engine/log.ts";
import { MAX_LOG_ENTRIES } from "../../observe/log-query.ts";
import { text, whole, wholeText } from "./input.ts";

const name = text(1000);
const cursor = text(12_000).optional();
const task = wholeText(0).optional();
const waitSecs = whole(0).optional();
const topology = z.strictObject({ topology: name });

export const QUERIES = {
  overview: z.object({}),
  topology,
  component: topology.extend({ component: name, task }),
  failures: topology.extend({ messageId: name.optional() }),
  traces: topology,
  trace: topology.extend({ trace: name }),
  tap: topology.extend({ component: name, stream: name.optional(), limit: wholeText(1, 1000).optional() }),
  logs: topology.extend({
    component: name.optional(),
    task,
    level: z.enum(LOG_LEVELS).optional(),
    search: name.optional(),
    after: cursor,
    before: cursor,
    limit: wholeText(0, MAX_LOG_ENTRIES).optional(),
  }),
};

export const ACTION = z.looseObject({ action: z.enum(["activate", "deactivate", "kill", "rebalance"]) }).pipe(
  z.discriminatedUnion("action", [
    topology.extend({ action: z.enum(["activate", "deactivate"]) }),
    topology.extend({ action: z.literal("kill"), waitSecs }),
    topology.extend({
      action: z.literal("rebalance"),
      waitSecs,
      workers: whole(1).optional(),
      executors: z.record(name, whole(1)).optional(),
    }),
  ]),
);
