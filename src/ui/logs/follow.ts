// Reading on through the pages of a topology's logs.
import { setTimeout as sleep } from "node:timers/promises";
import { type LogPage, type LogQuery, MAX_LOG_ENTRIES } from "../../observe/log-query.ts";
import { SiteError } from "../site.ts";

const POLL_MS = 500;

/** Asks for a page, under a filter that stays the same. */
export type Pager = (query: Pick<LogQuery, "after" | "before" | "limit">) => Promise<LogPage>;

/** The last `count` entries, however far back they lie, as one page. */
export async function latest(pager: Pager, count: number): Promise<LogPage> {
  const pages: LogPage[] = [];
  let [left, before] = [count, undefined as string | undefined];
  do {
    const page = await pager({ before, limit: Math.min(left, MAX_LOG_ENTRIES) });
    pages.push(page);
    left -= page.entries.length;
    before = page.older;
  } while (left > 0 && before !== undefined);
  return {
    newer: (pages[0] as LogPage).newer,
    entries: pages.toReversed().flatMap(({ entries }) => entries),
    problems: [...new Set(pages.flatMap(({ problems }) => problems))],
  };
}

/** The pages that come after a cursor, until `signal` aborts. It waits for a site that is out of reach. */
export async function* follow(pager: Pager, cursor: string, signal: AbortSignal): AsyncGenerator<LogPage> {
  for (let after = cursor; !signal.aborted; ) {
    const page = await pager({ after, limit: MAX_LOG_ENTRIES }).catch((error): LogPage => {
      if (!(error instanceof SiteError) || error.kind !== "unreachable") throw error;
      return { entries: [], newer: after, problems: [error.message] };
    });
    yield page;

    if (!page.hasNewer) await sleep(POLL_MS, undefined, { signal }).catch(() => {});
    after = page.newer;
  }
}
