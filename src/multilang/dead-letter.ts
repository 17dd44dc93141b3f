import { Buffer } from "node:buffer";
import { appendFileSync } from "node:fs";
import type { HostContext } from "../engine/hosting.ts";
import type { EngineTuple } from "../engine/tuple.ts";
import { encodeJson } from "../values/json-encode.ts";
import type { ShellBoltOutput } from "./bolt-feed.ts";

const FILE_FORMAT_VERSION = 1;

/**
 * Sends a poison tuple down the component's dead-letter routes, and returns their names: none if it has no route.
 * Throws if a route cannot take it, in which case the tuple must not be acked.
 */
export function sendDeadLetter(
  tuple: EngineTuple,
  error: string,
  context: HostContext,
  out: ShellBoltOutput,
): string[] {
  const file = context.settings["shamal.dead.letter.file"];
  const stream = context.settings["shamal.dead.letter.stream"];
  const routes: string[] = [];
  if (file !== null) {
    const record = {
      version: FILE_FORMAT_VERSION,
      time: new Date().toISOString(),
      component: context.componentId,
      task: context.taskId,
      source: tuple.component,
      stream: tuple.stream,
      fields: tuple.fields,
      values: tuple.values,
      error,
    };
    const line = encodeJson(record, (bytes) => `{"base64":"${Buffer.from(bytes).toString("base64")}"}`);
    // On disk before the ack that lets the spout forget it.
    appendFileSync(file, `${line}\n`, { flush: true });
    routes.push(`the file ${file}`);
  }
  if (stream !== null) {
    out.send([tuple.values, error], stream, undefined, tuple);
    routes.push(`the stream "${stream}"`);
  }
  return routes;
}
