import { EmitError } from "../../engine/errors.ts";
import { describe } from "../../topology/describe.ts";
import { weigh, weighScalars } from "../../values/admit.ts";
import { ownerOf, partitionOf } from "../../values/partition.ts";
import type { Values } from "../../values/value.ts";
import type { Routing } from "../graph.ts";
import type { Rows } from "../operators/operator.ts";

const CHUNK_ROWS = 1024;
const CHUNK_BYTES = 256 * 1024;

/** Where one batch's rows go from a step. */
export interface Link {
  push(rows: Rows): void;
  end(): void;
}

type Send = (taskIndex: number, rows: Rows, chunks: number | null) => void;

interface Outbox {
  rows: Values[];
  bytes: number;
  chunks: number;
}

/** Routes one batch's rows over a repartition, in chunks. Every task gets a last chunk, even an empty one. */
export class Sender implements Link {
  readonly #routing: Routing;
  readonly #outboxes: readonly Outbox[];
  readonly #send: Send;
  readonly #txid: number;
  #turn: number;

  constructor(routing: Routing, taskCount: number, txid: number, senderIndex: number, send: Send) {
    this.#routing = routing;
    this.#outboxes = Array.from({ length: taskCount }, () => ({ rows: [], bytes: 0, chunks: 0 }));
    this.#send = send;
    this.#txid = txid;
    this.#turn = (txid + senderIndex) % taskCount;
  }

  push(rows: Rows): void {
    const routing = this.#routing;
    const count = this.#outboxes.length;
    for (let index = 0; index < rows.length; index++) {
      const row = rows[index] as Values;
      if (routing.type === "custom") this.#addChosen(routing.choose(row, count), row);
      else if (count === 1 || routing.type === "global") this.#add(0, row);
      else if (routing.type === "key") this.#add(ownerOf(partitionOf(row, routing.indexes), count), row);
      else if (routing.type === "shuffle") this.#add(this.#turn++ % count, row);
      else if (routing.type === "batch-global") this.#add(taskOfBatch(this.#txid, count), row);
      else for (let task = 0; task < count; task++) this.#add(task, row);
    }
  }

  end(): void {
    for (const [task, { rows, chunks }] of this.#outboxes.entries()) this.#send(task, rows, chunks + 1);
  }

  #addChosen(chosen: number | readonly number[], row: Values): void {
    for (const task of [chosen].flat()) {
      if (!Number.isInteger(task) || this.#outboxes[task] === undefined) {
        const last = this.#outboxes.length - 1;
        throw new EmitError(`the function of partition() chose ${describe(task)}. It must be from 0 to ${last}`);
      }
      this.#add(task, row);
    }
  }

  #add(task: number, row: Values): void {
    const outbox = this.#outboxes[task] as Outbox;
    outbox.bytes += weighScalars(row) || weigh(row);
    if (outbox.rows.push(row) < CHUNK_ROWS && outbox.bytes < CHUNK_BYTES) return;
    this.#send(task, outbox.rows, null);
    outbox.rows = [];
    outbox.bytes = 0;
    outbox.chunks++;
  }
}

/** The index of the task that gets all of a batch. */
export function taskOfBatch(txid: number, taskCount: number): number {
  return txid % taskCount;
}
