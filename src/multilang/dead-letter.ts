import { Buffer } from "node:buffer";
import { appendFileSync } from "node:fs";
import { describeError, plural } from "../engine/errors.ts";
import type { HostContext } from "../engine/hosting.ts";
import type { EngineTuple } from "../engine/tuple.ts";
import { mask, maskValue } from "../secrets/mask.ts";
import type { AnyTuple } from "../topology/component.ts";
import { encodeJson } from "../values/json-encode.ts";
import type { ShellBoltOutput } from "./bolt-feed.ts";
import type { Suspects } from "./suspects.ts";

const FILE_FORMAT_VERSION = 1;

/** Acks a tuple that has too often been to blame, if a dead-letter route takes it. Says so, unless it is no poison yet. */
export function setAsideIfPoison(
  tuple: EngineTuple,
  error: string,
  suspects: Suspects,
  context: HostContext,
  out: ShellBoltOutput,
): string | undefined {
  const soloCrashes = suspects.find(tuple)?.soloCrashes ?? 0;
  if (soloCrashes < context.settings["shamal.poison.max.crashes"]) return undefined;
  return `this tuple alone has ended a child ${plural(soloCrashes, "time")}. ${setAside(tuple, mask(error), context, out)}`;
}

function setAside(tuple: EngineTuple, error: string, context: HostContext, out: ShellBoltOutput): string {
  try {
    const routes = sendDeadLetter(tuple, error, context, out);
    if (routes.length === 0) {
      return "It fails, to be replayed. To set it aside, set shamal.dead.letter.file or shamal.dead.letter.stream";
    }
    out.settle(tuple, "acked");
    return `It was sent to ${routes.join(" and ")}, and acked`;
  } catch (failure) {
    return `It fails, since its dead-letter route did not take it: ${describeError(failure)}`;
  }
}

/**
 * Sends a poison tuple down the component's dead-letter routes, and returns their names: none if it has no route.
 * Throws if a route cannot take it, in which case the tuple must not be acked.
 */
function sendDeadLetter(tuple: EngineTuple, error: string, context: HostContext, out: ShellBoltOutput): string[] {
  const file = context.settings["shamal.dead.letter.file"];
  const stream = context.settings["shamal.dead.letter.stream"];
  const routes: string[] = [];
  if (appendDeadLetter(tuple, error, context)) routes.push(`the file ${file}`);
  if (stream !== null) {
    out.send([tuple.values, error], stream, undefined, tuple);
    routes.push(`the stream "${stream}"`);
  }
  return routes;
}

/** Writes a line of the dead-letter file, and says whether there is one. */
export function appendDeadLetter(
  tuple: Pick<AnyTuple, "component" | "stream" | "fields" | "values">,
  error: string,
  context: HostContext,
): boolean {
  const file = context.settings["shamal.dead.letter.file"];
  if (file === null) return false;
  const record = {
    version: FILE_FORMAT_VERSION,
    time: new Date().toISOString(),
    component: context.componentId,
    task: context.taskId,
    source: tuple.component,
    stream: tuple.stream,
    fields: tuple.fields,
    values: maskValue(tuple.values),
    error,
  };
  const line = encodeJson(record, (bytes) => `{"base64":"${Buffer.from(bytes).toString("base64")}"}`);
  // On disk before the ack that lets the spout forget it.
  appendFileSync(file, `${line}\n`, { flush: true });
  return true;
}
