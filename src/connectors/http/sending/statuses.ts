// What an answer means for the tuples that were sent.
import { STATUS_CODES } from "node:http";
import type { Answer } from "./exchange.ts";

const PASSING = new Set([408, 425, 429]);
const MAX_RETRY_AFTER_MS = 10 * 60_000;

/** `passing` may go better later; `refused` is the tuples' fault; `misdirected` is that of the options. */
export type Meaning = "passing" | "refused" | "misdirected";

interface Known {
  /** Tuples choose the path, so one of them may be to blame for it. */
  readonly isPathFilled: boolean;
  readonly hasSucceeded: boolean;
}

export class BadAnswer extends Error {
  readonly status: number;
  readonly meaning: Meaning;

  constructor({ status, excerpt }: Answer, known: Known) {
    const said = `it answered ${`${status} ${STATUS_CODES[status] ?? ""}`.trim()}${excerpt && `: ${excerpt}`}`;
    const meaning = meaningOf(status, known);
    super(meaning === "misdirected" ? `${said.replace(/\.$/, "")}. ${fixFor(status)}` : said);
    this.status = status;
    this.meaning = meaning;
  }
}

function meaningOf(status: number, { isPathFilled, hasSucceeded }: Known): Meaning {
  if (status < 400 || [401, 405, 407, 415, 501].includes(status)) return "misdirected";
  if (!isPathFilled && (status === 404 || (status === 403 && !hasSucceeded))) return "misdirected";
  return status >= 500 || PASSING.has(status) ? "passing" : "refused";
}

function fixFor(status: number): string {
  if (status < 400)
    return 'Give the final address as "url": only 307 and 308 are followed, and never from HTTPS to HTTP';
  if ([401, 403, 407].includes(status)) return 'Check "token", or "username" and "password"';
  return 'Check "url", "method" and "format"';
}

/** The header holds seconds or a date. 0 if it is absent, or neither. */
export function retryAfterMs({ retryAfter = "" }: Answer): number {
  const ms = /^\d+(\.\d+)?$/.test(retryAfter) ? 1000 * Number(retryAfter) : Date.parse(retryAfter) - Date.now();
  return ms > 0 ? Math.min(ms, MAX_RETRY_AFTER_MS) : 0;
}
