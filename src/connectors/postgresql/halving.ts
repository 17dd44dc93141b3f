import { ExplainedError } from "../../engine/errors.ts";
import { chunksByWeight } from "../shared/chunks.ts";
import { isRefusal } from "./errors.ts";
import type { Row } from "./exchange.ts";

/** Far below the gigabyte that a message may have. */
const CHARACTERS_PER_CALL = 2 ** 24;

const weigh = (row: Row) => row.reduce((sum, text) => sum + (text?.length ?? 0), 1);

/** From behind a link: these rows are too many at once, though none is at fault. */
export class TooMany extends ExplainedError {}

/**
 * Gives each row its result, or the error that it alone causes. `attempt` succeeds or fails as a whole, so rows that the
 * server refuses together are tried again in halves, in order.
 */
export async function withoutRefused<Result>(
  rows: readonly Row[],
  attempt: (rows: readonly Row[]) => Promise<Result[]>,
): Promise<(Result | Error)[]> {
  async function inTurn(parts: readonly (readonly Row[])[]): Promise<(Result | Error)[]> {
    let outcomes: (Result | Error)[] = [];
    for (const part of parts) outcomes = outcomes.concat(await attempt(part).catch((error) => halve(part, error)));
    return outcomes;
  }
  function halve(part: readonly Row[], error: Error) {
    if (!isRefusal(error) && !(error.cause instanceof TooMany)) throw error;
    const half = part.length >> 1;
    return half === 0 ? [error] : inTurn([part.slice(0, half), part.slice(half)]);
  }
  return inTurn(chunksByWeight(rows, weigh, CHARACTERS_PER_CALL));
}
