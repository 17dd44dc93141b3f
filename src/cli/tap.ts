import { setTimeout as delay } from "node:timers/promises";
import type { Tapped } from "../engine/insight/findings.ts";
import { clockTime } from "../observe/log-format.ts";
import { SiteError } from "../ui/site.ts";
import { EXIT } from "./exit-status.ts";
import type { Output } from "./output.ts";
import { printResult } from "./print-result.ts";
import { type ViewsFlags, viewsSession } from "./views-session.ts";

const RETRY_MS = 1000;

interface TapFlags extends ViewsFlags {
  readonly rate: number;
  readonly count?: number;
}

/** `shamal tap`. Without `--count`, it ends only with the topology, on an error, or when its reader has gone. */
export function tapCommand(topology: string, source: string, flags: TapFlags, output: Output): Promise<number> {
  return viewsSession(topology, flags, output, async (views) => {
    // An id may hold a colon too.
    const { id, components } = await views.topology({ topology });
    const ids = components.map(({ id }) => id).sort((a, b) => b.length - a.length);
    const component =
      ids.find((id) => source === id || source.startsWith(`${id}:`)) ?? (source.split(":")[0] as string);
    const stream = source.slice(component.length + 1) || undefined;
    // This rejects if the site itself has gone, and not only some workers.
    const hasEnded = async () =>
      (await views.overview({})).topologies.some((each) => each.id === id && each.status === "ENDED");
    let isWaiting = false;
    for (let left = flags.count ?? Number.POSITIVE_INFINITY; left > 0 && !output.terminal.closed.aborted; ) {
      const startMs = performance.now();
      const tapped = await views.tap({ topology, component, stream, limit: Math.min(flags.rate, left) }).catch(silence);
      const isSilent = tapped instanceof SiteError;
      if ((isSilent || tapped.length === 0) && (await hasEnded())) {
        output.say("info", "the run has ended");
        break;
      }
      if (isSilent && !isWaiting) output.problem("warn", { message: `${tapped.message} The tap waits.` });
      isWaiting = isSilent;
      if (isSilent) {
        await delay(RETRY_MS);
        continue;
      }
      printResult(...tapped.map(flags.json ? jsonOf : lineOf));
      left -= tapped.length;
      if (left > 0) await delay(Math.max(0, startMs + (1000 * tapped.length) / flags.rate - performance.now()));
    }
    return EXIT.clean;
  });
}

/** Workers are out of reach for a while in a restart or a rebalance. */
function silence(error: unknown): SiteError {
  if (error instanceof SiteError && error.kind === "unreachable") return error;
  throw error;
}

function lineOf({ timeMs, component, task, stream, fields, values }: Tapped): string {
  const named = values.map((value, index) => `${fields[index]}=${value}`);
  return `${clockTime(new Date(timeMs))} [${component}:${task} ${stream}] ${named.join(" ")}`;
}

/** A value keeps its spelling. One that was cut short, or that JSON cannot hold, is given as text. */
function jsonOf({ timeMs, component, task, stream, fields, values }: Tapped): string {
  const members = values.map(
    (value, index) => `${JSON.stringify(fields[index])}:${isJson(value) ? value : JSON.stringify(value)}`,
  );
  return `${JSON.stringify({ time: new Date(timeMs), component, task, stream }).slice(0, -1)},"values":{${members.join(",")}}}`;
}

function isJson(text: string): boolean {
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}
