import type { ServerResponse } from "node:http";
import type { Cancel } from "../../../engine/clock.ts";
import type { BodyRecord } from "./records.ts";
import { type Refusal, refuse, reply } from "./reply.ts";

/** One request, from its arrival to its answer. It is answered once, whatever is said of it later. */
export class Post {
  readonly path: string;
  readonly sender: string;
  /** What it counts for against the task's memory. */
  bytes = 0;
  isOver = false;
  /** Whether a tuple of it has failed, and may be waiting for its replay. */
  hasFailed = false;
  cancelTimeout: Cancel | undefined;
  readonly #response: ServerResponse;
  readonly #onOver: (post: Post) => void;
  #records: Iterator<BodyRecord> | undefined;
  #upcoming: BodyRecord | undefined;
  #taken = 0;
  #acked = 0;
  #rejected = 0;
  #firstError: string | undefined;

  constructor(path: string, response: ServerResponse, onOver: (post: Post) => void) {
    this.path = path;
    this.sender = response.req.socket.remoteAddress ?? "";
    this.#response = response;
    this.#onOver = onOver;
  }

  get isAllTaken(): boolean {
    return this.#records !== undefined && this.#upcoming === undefined;
  }

  fill(records: Iterable<BodyRecord>): void {
    this.#records = records[Symbol.iterator]();
    this.#upcoming = this.#records.next().value;
    this.#answerIfDone();
  }

  take(): BodyRecord | undefined {
    const record = this.#upcoming;
    if (record === undefined) return undefined;
    this.#upcoming = this.#records?.next().value;
    this.#taken++;
    return record;
  }

  noteRejected(error: string): void {
    this.#rejected++;
    this.#firstError ??= error;
  }

  ack(): void {
    this.#acked++;
    this.#answerIfDone();
  }

  refuse(refusal: Refusal): void {
    if (this.end()) refuse(this.#response, refusal);
  }

  /** False if it was over already. */
  end(): boolean {
    if (this.isOver) return false;
    this.isOver = true;
    this.#records = this.#upcoming = undefined;
    this.cancelTimeout?.();
    this.#onOver(this);
    return true;
  }

  #answerIfDone(): void {
    if (this.#acked < this.#taken || !this.isAllTaken || !this.end()) return;
    const [acked, rejected] = [this.#acked - this.#rejected, this.#rejected];
    // A sender that is refused may send it all again, so one that has had any record taken is not.
    if (rejected === 0) reply(this.#response, 200, { acked });
    else reply(this.#response, acked === 0 ? 400 : 200, { acked, rejected, error: this.#firstError });
  }
}
