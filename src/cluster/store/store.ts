import { ExplainedError } from "../../engine/errors.ts";

/** ZooKeeper drops the connection on a request of more than 1 MiB, so we refuse it first. */
export const MAX_COMMIT_BYTES = 1_000_000;
const STEP_OVERHEAD_BYTES = 100;

export interface StoredNode {
  readonly data: Uint8Array;
  /** Starts at 0, and rises with each `set`. */
  readonly version: number;
}

/** A step without a `version` takes any. An ephemeral node ends with the session that made it. */
export type Step =
  | { readonly op: "create"; readonly path: string; readonly data?: Uint8Array; readonly ephemeral?: boolean }
  | { readonly op: "set"; readonly path: string; readonly data: Uint8Array; readonly version?: number }
  | { readonly op: "remove" | "check"; readonly path: string; readonly version?: number };

/**
 * One client's view of ZooKeeper, with paths such as `/storms/x` below the cluster's root. It reconnects by itself,
 * with a new session if need be. Meanwhile calls reject at once, with a `StoreError` whose code is `unreachable`.
 */
export interface Store {
  readonly connected: boolean;
  read(path: string): Promise<StoredNode | undefined>;
  /** Sorted names; none if the node is absent. */
  children(path: string): Promise<string[]>;
  /** Takes all the steps or none. After `unreachable`, which of the two is not known. */
  commit(steps: readonly Step[]): Promise<void>;
  /** Makes an ephemeral node, named `prefix` and ten digits that rise within its parent. Gives its path. */
  enqueue(prefix: string, data: Uint8Array): Promise<string>;
  /**
   * Calls `listener` once the watch is set, and then whenever the node or its list of children may have changed, or
   * `connected` has. The result ends the watch.
   */
  watch(path: string, listener: () => void): () => void;
  /** Ends the session, and so its ephemeral nodes. */
  close(): Promise<void>;
}

export type StoreFault =
  "unreachable" | "absent" | "exists" | "changed" | "not-empty" | "too-large" | "forbidden" | "deposed" | "unreadable";

export class StoreError extends ExplainedError {
  override name = "StoreError";
  readonly code: StoreFault;

  constructor(code: StoreFault, message: string) {
    super(message);
    this.code = code;
  }
}

export function isStoreFault(error: unknown, ...codes: StoreFault[]): error is StoreError {
  return error instanceof StoreError && codes.includes(error.code);
}

/** For `catch`: swallows these faults, and throws anything else. */
export function ignoring(...codes: StoreFault[]): (error: unknown) => undefined {
  return (error) => {
    if (!isStoreFault(error, ...codes)) throw error;
    return undefined;
  };
}

export function refuseOversized(steps: readonly Step[]): void {
  const sizeOf = (step: Step) => STEP_OVERHEAD_BYTES + step.path.length + (("data" in step && step.data?.length) || 0);
  const bytes = steps.reduce((sum, step) => sum + sizeOf(step), 0);
  if (bytes <= MAX_COMMIT_BYTES) return;
  throw new StoreError(
    "too-large",
    `${steps.at(-1)?.path} would take ${bytes} bytes, and ZooKeeper holds ${MAX_COMMIT_BYTES} at most. ` +
      "Move large values out of the config, into a file in resources/.",
  );
}
