import { writeFileSync } from "node:fs";
import { join } from "node:path";
import process from "node:process";
import { createInterface } from "node:readline";
import type { Readable } from "node:stream";
import type { Clock } from "../../engine/clock.ts";
import { ExplainedError } from "../../engine/errors.ts";
import { shorten } from "../../values/json-encode.ts";
import { parseJson } from "../../values/json-parse.ts";
import { isMessage, type Message } from "../frames.ts";
import { JsonWriter } from "../writers.ts";
import type { Host, Servable, Served } from "./served.ts";
import { serveBolt } from "./served-bolt.ts";
import { serveSpout } from "./served-spout.ts";

export interface ServeOptions {
  readonly input: Readable;
  write(text: string): void;
  readonly clock: Clock;
}

/** Gives the component that is to be served. */
export type Choose = (handshake: Message) => Servable | Promise<Servable>;

/** Plays a multilang child with a native component, until the input ends. Rejects if the component stops the run. */
export async function serve(choose: Choose, options: ServeOptions): Promise<void> {
  const { clock } = options;
  const lines = createInterface({ input: options.input, crlfDelay: Number.POSITIVE_INFINITY });
  const writer = new JsonWriter();
  let failure: Error | undefined;
  let flushDue = false;

  function flush(): void {
    flushDue = false;
    const text = writer.take();
    if (text) options.write(text);
  }

  function hostOf(handshake: Message): Host {
    const send: Host["send"] = (message) => {
      writer.message(message);
      if (!flushDue) queueMicrotask(flush);
      flushDue = true;
    };
    const abort = (error: Error) => {
      failure ??= error;
      send({
        command: handshake.shamal && error.message.includes("stopped the run") ? "abort" : "error",
        msg: error.message,
      });
      lines.close();
    };
    return { handshake, clock, send, abort };
  }

  async function greet(handshake: Message): Promise<Served> {
    if (typeof handshake.pidDir !== "string" || !isMessage(handshake.conf) || !isMessage(handshake.context)) {
      throw new ExplainedError(`its first message is no multilang handshake. ${HOST_NEEDED}`);
    }
    const host = hostOf(handshake);
    const { code, ...definition } = await choose(handshake);
    writeFileSync(join(handshake.pidDir, String(process.pid)), "");
    host.send({ pid: process.pid });
    const served = code.role === "spout" ? serveSpout(definition, code, host) : serveBolt(definition, code, host);
    void served.start();
    return served;
  }

  let served: Served | undefined;
  let text = "";
  for await (const line of lines) {
    if (line !== "end") {
      text += `${line}\n`;
      continue;
    }
    const message = messageOf(text);
    text = "";
    if (served) served.hear(message);
    else served = await greet(message);
  }
  await served?.stop();
  flush();
  if (failure) throw failure;
  if (!served) throw new ExplainedError(`its input ended before the handshake. ${HOST_NEEDED}`);
}

const HOST_NEEDED = "Name this command in a topology, or try it with: shamal feed -- shamal serve FILE";

function messageOf(text: string): Message {
  try {
    const message = parseJson(text);
    if (isMessage(message)) return message;
  } catch {
    // Said below.
  }
  throw new ExplainedError(`its input is not multilang: ${shorten(text.trim(), 200)}. ${HOST_NEEDED}`);
}
