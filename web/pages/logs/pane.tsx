import { useLayoutEffect, useRef } from "preact/hooks";
import type { QueryOf } from "../../core/api.ts";
import { hasSelectionIn } from "../../core/dom.ts";
import { Empty, Notice, Refusal } from "../../parts/notice.tsx";
import { Line } from "./line.tsx";
import { useLog } from "./use-log.ts";

const NEAR_END = 24;

interface Props {
  readonly query: QueryOf<"logs">;
  readonly isFollowing: boolean;
  readonly setFollowing: (isFollowing: boolean) => void;
}

export function LogPane({ query, isFollowing, setFollowing }: Props) {
  const pane = useRef<HTMLDivElement>(null);
  const fromEnd = useRef(0);
  const log = useLog(query, () => isFollowing && !hasSelectionIn(pane.current));
  const { pages, loadOlder } = log;

  // Older entries come in above, and what the user reads is to stay put.
  useLayoutEffect(() => {
    if (isFollowing) fromEnd.current = 0;
    const box = pane.current;
    box?.scrollTo({ top: box.scrollHeight - box.clientHeight - fromEnd.current });
  }, [pages, isFollowing]);

  function onScroll({ currentTarget: box }: { currentTarget: Element }) {
    fromEnd.current = box.scrollHeight - box.clientHeight - box.scrollTop;
    if (fromEnd.current > NEAR_END) setFollowing(false);
  }
  function onLoadOlder() {
    setFollowing(false);
    loadOlder?.();
  }

  const isEmpty = pages?.every(({ entries }) => entries.length === 0);
  return (
    <>
      <Refusal error={log.error} />
      {log.problems.map((problem) => (
        <Notice key={problem}>{problem}</Notice>
      ))}
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard scrolls it. */}
      <div ref={pane} class="log" role="log" aria-label="Entries" aria-live="off" tabIndex={0} onScroll={onScroll}>
        {loadOlder && (
          <button type="button" aria-busy={log.isLoadingOlder} onClick={onLoadOlder}>
            Load older
          </button>
        )}
        {!pages && !log.error && <Empty>Loading…</Empty>}
        {isEmpty && <Empty>{loadOlder ? "No recent entry matches." : "No entry matches."}</Empty>}
        {pages?.map(({ serial, entries }) => (
          <div key={serial}>
            {entries.map((entry, place) => (
              <Line key={place} entry={entry} search={query.search} />
            ))}
          </div>
        ))}
      </div>
    </>
  );
}
