import type { z } from "zod";
import type { Log } from "../topology/component.ts";
import type { StateStore } from "../topology/state-store.ts";

export interface ConnectedStore extends StateStore {
  /** Called once, after the worker's tasks have closed. */
  close?(): Promise<void>;
}

/** A store that config can name, such as `{ type: "redis", url: "..." }`. */
export interface StoreKind<Options = unknown> {
  /** A `z.strictObject` of what may stand beside `type`. Absent if nothing may. */
  readonly options?: z.ZodType<Options>;
  /** Whether a component must say beforehand that it uses this store, so that it can be kept on this machine. */
  readonly needsPin?: boolean | undefined;
  /** Called once in a worker for each set of options, which have been checked and have their secrets resolved. */
  connect(options: Options, log: Log): ConnectedStore | Promise<ConnectedStore>;
}

/** By `type`. A kind is loaded only when a topology names it. */
export type StoreKinds = Readonly<Record<string, () => StoreKind | Promise<StoreKind>>>;
