import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { type LogRecord, type RunOptions, run, type Value, type Values } from "../../src/index.ts";
import { type Batch, type BatchSpout, END, type MapState, type StateDefinition } from "../../src/trident/index.ts";

export function stateFolder(): string {
  const folder = mkdtempSync(join(tmpdir(), "shamal-trident-"));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** Runs a topology to its end, and gives the log's warnings and errors with the summary. */
export async function runToEnd(topology: Parameters<typeof run>[0], options: RunOptions = {}) {
  const logs: string[] = [];
  const log = ({ level, message }: LogRecord) => void ((level === "warn" || level === "error") && logs.push(message));
  const config = { "shamal.restart.backoff.ms": 1, "shamal.restart.backoff.max.ms": 4, ...options.config };
  const summary = await run(topology, { log, ...options, stateDir: options.stateDir ?? stateFolder(), config });
  return { summary, logs };
}

/** A plan is the index of a batch, whose rows are dealt out among the tasks. */
export function listSpout<F = Record<string, Value>>(
  fields: readonly string[],
  batches: readonly (readonly Values[])[],
  kind: BatchSpout["kind"] = "transactional",
): BatchSpout<F, number> {
  return {
    kind,
    fields,
    coordinator: () => ({ plan: (previous = -1) => (previous + 1 < batches.length ? previous + 1 : END) }),
    emitter: ({ taskIndex, taskCount }) => ({
      emit(index, out) {
        for (const [at, row] of (batches[index] ?? []).entries()) if (at % taskCount === taskIndex) out.emit(row);
      },
    }),
  };
}

/** An opaque state in this process, which outlives a run. `beforeCommit` may throw, after the writes. */
export class PlainState implements StateDefinition<MapState> {
  readonly kind = "opaque";
  readonly values = new Map<string, Value>();
  readonly commits: Batch[] = [];
  beforeCommit: (batch: Batch) => unknown = () => {};
  readonly #undo = new Map<number, { txid: number; before: Map<string, Value | undefined> }>();

  open({ taskIndex }: { taskIndex: number }): MapState {
    const { values } = this;
    return {
      begin: ({ txid }) => {
        const last = this.#undo.get(taskIndex);
        for (const [key, value] of last?.txid === txid ? last.before : []) {
          if (value === undefined) values.delete(key);
          else values.set(key, value);
        }
        this.#undo.set(taskIndex, { txid, before: new Map() });
      },
      multiGet: (keys) => keys.map((key) => values.get(String(key))),
      multiUpdate: (keys, update) =>
        keys.map(String).map((key, index) => {
          this.#undo.get(taskIndex)?.before.set(key, values.get(key));
          return values.set(key, update(values.get(key), index)).get(key) as Value;
        }),
      commit: async (batch) => {
        await this.beforeCommit(batch);
        this.commits.push(batch);
      },
    };
  }

  get object(): Record<string, Value> {
    return Object.fromEntries(this.values);
  }
}
