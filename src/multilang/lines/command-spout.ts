import { Buffer } from "node:buffer";
import { ExplainedError, StartError } from "../../engine/errors.ts";
import type { HostContext, HostedSpout } from "../../engine/hosting.ts";
import type { SpoutCode } from "../../topology/component.ts";
import { iterableSpout } from "../../topology/iterable-spout.ts";
import { ValueError, type Values } from "../../values/value.ts";
import { childError } from "../child-error.ts";
import { inspectLaunch } from "../diagnosis.ts";
import { Job } from "../job.ts";
import type { LineOptions } from "./filter-bolt.ts";
import { valuesOf } from "./format.ts";
import { LineReader } from "./line-reader.ts";
import { succeeded } from "./success.ts";

/** A command's output as a spout: each line is tracked, and replayed from memory until it is acked. */
export function commandSpout(context: HostContext, options: LineOptions): HostedSpout {
  const { launch, fields = [] } = options;
  const trouble = inspectLaunch(launch);
  if (trouble) {
    throw new StartError(childError({ ...trouble, launch, started: false, lastError: undefined, tail: [] }).message);
  }
  const source = () => rowsOf(options, context.settings["shamal.multilang.max.frame.bytes"]);
  return (iterableSpout({ outputs: fields, source }).code as SpoutCode).create(context);
}

async function* rowsOf(options: LineOptions, maxLength: number): AsyncGenerator<Values> {
  const { fields = [], format } = options;
  let number = 1;
  try {
    for await (const lines of linesOf(options, maxLength)) {
      for (const line of lines) {
        const values = valuesOf(line, fields, format);
        if (values) yield values as Values;
        number++;
      }
    }
  } catch (error) {
    if (!(error instanceof ValueError)) throw error;
    throw new ExplainedError(`its command's output cannot be emitted, at line ${number}: ${error.message}`);
  }
}

/** The command is read only as fast as the lines are taken, so its own writes block. */
async function* linesOf(options: LineOptions, maxLength: number): AsyncGenerator<Iterable<string>> {
  const reader = new LineReader(maxLength);
  const chunks: Buffer[] = [];
  let wake = () => {};
  let ended = false;
  const job: Job = new Job(options, "", (chunk) => {
    chunks.push(Buffer.from(chunk));
    job.pause();
    wake();
  });
  void job.ended.then(() => {
    ended = true;
    wake();
  });
  while (!ended || chunks.length > 0) {
    if (chunks.length > 0) {
      yield reader.read(chunks.shift());
    } else {
      job.resume();
      await new Promise<void>((resolve) => {
        wake = resolve;
      });
    }
  }
  const end = await job.ended;
  if (!succeeded(end)) throw childError(end);
  yield reader.read();
}
