import type { Fields } from "../../topology/component.ts";
import type { Exact } from "../../values/value.ts";
import type { Reject } from "./rejects.ts";

/** A record on its way through the topology. It is its own message id. */
export class Delivery<Receipt> {
  /** A tuple of the stream `default`, or what goes to `errors` in its place. */
  content: readonly Exact[] | Reject;
  readonly receipt: Receipt;
  failures = 0;

  constructor(content: readonly Exact[] | Reject, receipt: Receipt) {
    this.content = content;
    this.receipt = receipt;
  }
}

/** Where a `SourceSpout` gets its records. A rejection restarts the task, so wait out an outage with `retrying`. */
export interface Source<Receipt> {
  /** About `wanted` records, or none; undefined once the input has ended. It may wait for them. Calls never overlap. */
  read(wanted: number): Promise<readonly Delivery<Receipt>[] | undefined>;
  positionOf(receipt: Receipt): Fields;
  /** `isRejected`: what was acked is its tuple on the stream `errors`. */
  acked?(receipt: Receipt, isRejected: boolean): void;
  /** Asked before each emit. True if the server is to deliver the record again, so that this copy is forgotten. */
  takesBack?(delivery: Delivery<Receipt>): boolean;
  /** Asked at each failure. True says that its sender will repeat the record, so the spout forgets it. */
  handBack?(receipt: Receipt, failures: number): boolean;
  /** It starts inactive. Verdicts still come while it is, and replays wait. */
  setActive?(isActive: boolean): void;
  /** Makes the acks so far durable. It is called often, and once more before `close`. Calls never overlap. */
  commit?(): Promise<void>;
  /** A `read` may be under way. How that ends is ignored. */
  close(): void | Promise<void>;
}
