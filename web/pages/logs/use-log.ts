import { useRef, useState } from "preact/hooks";
import type { LogPage } from "../../../src/observe/log-query.ts";
import { type ApiError, type QueryOf, read, toApiError } from "../../core/api.ts";
import { useRepeat } from "../../core/poll.ts";
import { sumOf } from "../../core/sum.ts";

const PAGE_SIZE = 200;
const KEPT_ENTRIES = 1000;
const MOST_EMPTY_PAGES = 10;

interface Stretch {
  /** Oldest first, with no gap between them. */
  readonly pages: readonly (LogPage & { readonly serial: number })[];
  /** Of the latest answer, which is not among the pages if it was empty. */
  readonly latest: LogPage;
}

function withoutOldest(pages: Stretch["pages"]): Stretch["pages"] {
  const rest = pages.slice(1);
  const isSpare = rest[0]?.older !== undefined && sumOf(rest, ({ entries }) => entries.length) >= KEPT_ENTRIES;
  return isSpare ? withoutOldest(rest) : pages;
}

/** The latest entries for a query that does not change, and newer ones for as long as `shouldFollow` says so. */
export function useLog(query: QueryOf<"logs">, shouldFollow: () => boolean) {
  const [stretch, setStretch] = useState<Stretch>();
  const [olderError, setOlderError] = useState<ApiError>();
  const [isLoadingOlder, setLoadingOlder] = useState(false);
  const live = useRef({ stretch, shouldFollow });
  live.current = { stretch, shouldFollow };
  const serial = useRef(0);
  const fetchPage = async (cursor: Pick<QueryOf<"logs">, "after" | "before">) => ({
    ...(await read("logs", { ...query, ...cursor, limit: PAGE_SIZE })),
    serial: serial.current++,
  });

  // One query reads only so much, so a rare match may lie a few pages back.
  async function fetchBack(before?: string) {
    let page = await fetchPage({ before });
    for (let tries = 1; tries < MOST_EMPTY_PAGES && page.entries.length === 0 && page.older !== undefined; tries++) {
      page = { ...(await fetchPage({ before: page.older })), newer: page.newer };
    }
    return page;
  }

  const error = useRepeat("", async () => {
    const after = live.current.stretch?.latest.newer;
    if (after !== undefined) {
      if (!live.current.shouldFollow()) return;
      const latest = await fetchPage({ after });
      if (!live.current.shouldFollow()) return;
      if (!latest.hasNewer) {
        const added = latest.entries.length > 0 ? [latest] : [];
        return setStretch((old) => old && { latest, pages: withoutOldest([...old.pages, ...added]) });
      }
    }
    // The first page; or else the log outruns us, and its end matters more than what "Load older" can bring back.
    const latest = await fetchBack();
    setStretch({ latest, pages: [latest] });
  });

  const first = stretch?.pages[0];
  function loadOlder() {
    if (isLoadingOlder) return;
    setLoadingOlder(true);
    setOlderError(undefined);
    fetchBack(first?.older)
      .then((page) =>
        setStretch((old) => (old && old.pages[0] === first ? { ...old, pages: [page, ...old.pages] } : old)),
      )
      .catch((failure: unknown) => setOlderError(toApiError(failure)))
      .finally(() => setLoadingOlder(false));
  }

  return {
    pages: stretch?.pages,
    problems: stretch?.latest.problems ?? [],
    error: error ?? olderError,
    loadOlder: first?.older === undefined ? undefined : loadOlder,
    isLoadingOlder,
  };
}
