import type { LogEntry } from "../../../src/observe/log-query.ts";
import { preciseTime } from "../../core/format.ts";

function highlighted(text: string, search: string | undefined) {
  if (!search) return text;
  const pattern = new RegExp(`(${search.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")})`, "i");
  return text.split(pattern).map((part, place) => (place % 2 === 1 ? <mark key={place}>{part}</mark> : part));
}

export function Line({ entry, search }: { entry: LogEntry; search: string | undefined }) {
  const { timeMs, level, component, task, source, worker, message } = entry;
  const origin = component === undefined ? worker : `${component}${task === undefined ? "" : `[${task}]`}`;
  return (
    <div class="log-line" data-level={level}>
      <time class="muted" title={new Date(timeMs).toLocaleString()}>
        {preciseTime(timeMs)}
      </time>
      <span class="level">{level}</span>
      <span class="muted clip" title={[origin, component && worker].filter(Boolean).join(" on ")}>
        {origin}
      </span>
      <span class="message">
        {source && <span class="muted">{source}: </span>}
        {highlighted(message, search)}
      </span>
    </div>
  );
}
