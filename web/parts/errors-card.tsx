import { useState } from "preact/hooks";
import type { ErrorView } from "../../src/ui/views.ts";
import { address, count, time } from "../core/format.ts";
import { Card } from "./card.tsx";
import { ComponentLink } from "./component-link.tsx";
import { Empty } from "./notice.tsx";
import { Steady } from "./steady.tsx";

/** A Python traceback ends with what went wrong; those of other languages start with it. */
export function gistOf(message: string): string {
  const lines = message.trim().split("\n");
  return (message.includes("Traceback (most recent call last)") ? lines.at(-1) : lines[0]) ?? "";
}

function groupAlike(errors: readonly ErrorView[]) {
  const groups = new Map<string, { newest: ErrorView; times: number }>();
  for (const error of errors) {
    const key = JSON.stringify([error.component, error.message]);
    const { newest = error, times = 0 } = groups.get(key) ?? {};
    groups.set(key, { newest, times: times + 1 });
  }
  return [...groups];
}

function ErrorItem(props: { topology: string; error: ErrorView; times: number; startsOpen: boolean }) {
  const { topology, error, times } = props;
  const [startsOpen] = useState(props.startsOpen);
  return (
    <details class="error" open={startsOpen}>
      <summary>
        <time class="muted">{time(error.timeMs)}</time>
        <strong>{error.component ?? "Worker"}</strong>
        <code class="bad clip">{gistOf(error.message)}</code>
        {times > 1 && <span class="badge">{count(times)} times</span>}
      </summary>
      <pre>{error.message}</pre>
      <ul class="facts">
        {error.component !== undefined && (
          <li>
            <ComponentLink topology={topology} component={error.component} task={error.task} />
          </li>
        )}
        {error.host && <li>{address(error)}</li>}
        <li>{new Date(error.timeMs).toLocaleString()}</li>
      </ul>
    </details>
  );
}

export function ErrorsCard({ topology, errors }: { topology: string; errors: readonly ErrorView[] }) {
  return (
    <Card title="Errors" note="The newest first">
      {errors.length === 0 && <Empty>No error has been reported.</Empty>}
      <Steady items={errors}>
        {(shown) =>
          groupAlike(shown).map(([key, { newest, times }], place) => (
            <ErrorItem key={key} topology={topology} error={newest} times={times} startsOpen={place === 0} />
          ))
        }
      </Steady>
    </Card>
  );
}
