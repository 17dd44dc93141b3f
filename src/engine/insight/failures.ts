import { admit } from "../../values/admit.ts";
import { preview, shorten } from "../../values/json-encode.ts";
import { DEFAULT_MAX_DEPTH } from "../../values/value.ts";
import { Queue } from "../queue.ts";
import type { Failure, FailureCount } from "./findings.ts";

const KEPT = 1000;
const MAX_ID_LENGTH = 200;

/** The latest failures of one spout task, and the count of them all by cause. */
export class Failures {
  readonly #recent = new Queue<Failure>();
  readonly #counts = new Map<string, { -readonly [Key in keyof FailureCount]: FailureCount[Key] }>();

  add(failure: Failure): void {
    this.#recent.push(failure);
    if (this.#recent.size > KEPT) this.#recent.shift();
    const { spoutTask, isTimeout, blames } = failure;
    const blame = blames[0] && { task: blames[0].task, role: blames[0].role };
    const key = `${blame?.task} ${blame?.role}`;
    const entry = this.#counts.get(key) ?? { spoutTask, isTimeout, blame, count: 0 };
    entry.count++;
    this.#counts.set(key, entry);
  }

  get counts(): FailureCount[] {
    return [...this.#counts.values()];
  }

  /** Oldest first. */
  get recent(): Failure[] {
    const failures: Failure[] = [];
    this.#recent.forEach((failure) => void failures.push(failure));
    return failures;
  }
}

/** A message id is whatever a spout likes, and need not be a value that a tuple could hold. */
export function describeMessageId(id: unknown): string {
  if (typeof id !== "object") return shorten(String(id), MAX_ID_LENGTH);
  try {
    return preview(admit([id], DEFAULT_MAX_DEPTH)[0] ?? null, MAX_ID_LENGTH);
  } catch {
    return "(an object)";
  }
}
