import { Buffer } from "node:buffer";
import process from "node:process";
import { ExplainedError, plural } from "../engine/errors.ts";
import type { SoloEvent, SoloOptions } from "../multilang/solo/solo.ts";
import type { BoltTally } from "../multilang/solo/solo-bolt.ts";
import { escapeControls } from "../observe/terminal-text.ts";
import { maskValue } from "../secrets/mask.ts";
import type { LogLevel } from "../topology/component.ts";
import { InvalidTopologyError } from "../topology/problem.ts";
import { DEFAULT_STREAM } from "../topology/spec.ts";
import { encodeJson, preview } from "../values/json-encode.ts";
import type { Exact } from "../values/value.ts";
import { systemClock } from "../worker/system-clock.ts";
import { EXIT } from "./exit-status.ts";
import type { Output } from "./output.ts";
import { stopSignal } from "./signals.ts";

export interface SoloFlags {
  readonly json?: boolean;
  readonly logLevel: LogLevel;
}

/** Call it just before the child starts: from then on, Ctrl-C closes the child first. */
export type Surroundings = () => Pick<SoloOptions, "clock" | "log" | "signal" | "report">;

/** What `feed` and `replay` share: events on stdout, and the log and the outcome on stderr. Returns the exit status. */
export async function soloCommand(
  flags: SoloFlags,
  output: Output,
  run: (surroundings: Surroundings) => Promise<BoltTally | number>,
): Promise<number> {
  const format = flags.json ? eventJson : eventText;
  const report = (event: SoloEvent) => void process.stdout.write(`${escapeControls(format(masked(event)))}\n`);
  const log = output.openLog(flags.logLevel);
  try {
    const tally = await run(() => ({
      clock: systemClock,
      log,
      report,
      signal: stopSignal(output, "closing the child"),
    }));
    if (typeof tally === "number") {
      output.say("info", `${plural(tally, "tuple")} emitted`);
      return EXIT.clean;
    }
    const { inputs, emitted, acked, failed } = tally;
    const open = inputs - acked - failed;
    const verdicts = `${acked} acked, ${failed} failed${open > 0 ? `, ${open} left without a verdict` : ""}`;
    output.say(
      acked === inputs ? "info" : "error",
      `${plural(inputs, "input")}: ${verdicts}; ${plural(emitted, "tuple")} emitted`,
    );
    return acked === inputs ? EXIT.clean : EXIT.unclean;
  } catch (error) {
    if (error instanceof InvalidTopologyError) for (const { message } of error.problems) output.error(message);
    else if (error instanceof ExplainedError) output.error(error.message);
    else throw error;
    return EXIT.unclean;
  }
}

function masked(event: SoloEvent): SoloEvent {
  const values = maskValue(event.values);
  return event.event === "emit" ? { ...event, values, id: event.id && maskValue(event.id) } : { ...event, values };
}

function eventText(event: SoloEvent): string {
  if (event.event !== "emit") return `${event.event.padEnd(4)} #${event.input} ${preview(event.values, 100)}`;
  const { values, stream, task, anchors, id } = event;
  return [
    `emit ${preview(values, Number.POSITIVE_INFINITY)}`,
    stream !== DEFAULT_STREAM && `on ${stream}`,
    task !== undefined && `to task ${task}`,
    anchors && (anchors.length > 0 ? `from ${anchors.map((input) => `#${input}`).join(" ")}` : "unanchored"),
    id !== undefined && `id ${preview(id)}`,
  ]
    .filter(Boolean)
    .join(" ");
}

function eventJson(event: SoloEvent): string {
  const given = Object.fromEntries(Object.entries(event).filter(([, value]) => value !== undefined));
  return encodeJson(given as Exact, (bytes) => `{"base64":"${Buffer.from(bytes).toString("base64")}"}`);
}
