import { describeError } from "../../engine/errors.ts";
import type { LogSink } from "../../engine/log.ts";
import { decodeSpec } from "../../topology/spec-text.ts";
import type { Access } from "../../transport/access.ts";
import { drainWorkers } from "../../worker/drain-workers.ts";
import type { Topology } from "./snapshot.ts";

interface Drain {
  readonly roster: string;
  readonly stop: AbortController;
  isDone: boolean;
}

/** The drains that this leader conducts. They are not recorded, since the next leader can begin them again. */
export class Drains {
  readonly #access: Access;
  readonly #log: LogSink;
  readonly #onDone: () => void;
  readonly #drains = new Map<string, Drain>();

  constructor(access: Access, log: LogSink, onDone: () => void) {
    this.#access = access;
    this.#log = log;
    this.#onDone = onDone;
  }

  /** Whether what is pending need wait no longer. The first call begins the drain, and so does one after a seat has moved. */
  isOver({ id, storm, assignment }: Topology, deadlineMs: number): boolean {
    if (!assignment?.seats.some(({ address }) => address) || Date.now() >= deadlineMs) return true;
    const roster = [assignment.run, ...assignment.seats.map(({ epoch }) => epoch)].join();
    const known = this.#drains.get(id);
    if (known?.isDone || known?.roster === roster) return known.isDone;
    this.end(id);
    const drain = { roster, stop: new AbortController(), isDone: false };
    const { signal } = drain.stop;
    this.#drains.set(id, drain);
    drainWorkers({ spec: decodeSpec(assignment.release.spec), roster: assignment, access: this.#access, signal }).then(
      () => {
        drain.isDone = true;
        this.#onDone();
      },
      (error) =>
        signal.aborted ||
        this.#log({ level: "warn", message: `${storm.name} cannot be drained: ${describeError(error)}` }),
    );
    return false;
  }

  end(id: string): void {
    this.#drains.get(id)?.stop.abort();
    this.#drains.delete(id);
  }

  endAll(): void {
    for (const id of this.#drains.keys()) this.end(id);
  }
}
