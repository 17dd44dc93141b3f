import { setTimeout as delay } from "node:timers/promises";
import type { LogSink } from "../../engine/log.ts";
import { Link } from "../../storm/nimbus/link.ts";
import type { Address } from "../../thrift/address.ts";
import { formatAddress } from "../../thrift/address.ts";
import type { ConfigSpec } from "../../topology/spec.ts";
import type { Access } from "../../transport/access.ts";
import { ConfigReader } from "../config-reader.ts";
import type { ClusterState } from "../state/cluster-state.ts";
import type { StormRecord } from "../state/records.ts";
import { type CodeStore, UNUSED_LIFE_MS } from "./code-store.ts";
import { replicationOf } from "./replication.ts";

/** How long a submission waits for more copies than it asks for. sparse gives a call 7 s. */
const COURTESY_MS = 3000;

export interface ReplicatorParts {
  readonly self: Address;
  readonly state: ClusterState;
  readonly code: CodeStore;
  readonly access: Access;
  readonly log: LogSink;
  readonly signal: AbortSignal;
}

/** Keeps every topology's code on every Nimbus. */
export class Replicator {
  readonly #parts: ReplicatorParts;
  /** So that each is logged once. */
  readonly #missing = new Set<string>();

  constructor(parts: ReplicatorParts) {
    this.#parts = parts;
  }

  /** Has the standbys copy a new jar. As in Storm, too few copies delay a submission, and do not fail it. */
  async spread(checksum: string, config: ConfigSpec): Promise<void> {
    const { access, log, signal } = this.#parts;
    const { wanted, waitMs } = replicationOf(new ConfigReader({ config, locations: new Map() }));
    const timeoutMs = Math.min(waitMs, UNUSED_LIFE_MS / 2);
    let haveEnough = () => {};
    const enough = new Promise<void>((resolve) => {
      haveEnough = resolve;
    });
    let copies = 0;
    const count = () => ++copies >= wanted && haveEnough();
    count();
    const copying = (await this.#peers()).map(async (peer) => {
      const link = new Link(peer, { timeoutMs, maxCallBytes: 1024, access }, signal);
      try {
        // The first call has a short time for its answer, which a large jar would overrun.
        await link.call("shamalChallenge", {});
        await link.call("shamalCopyCode", { checksum });
        count();
      } catch (error) {
        log({ level: "warn", message: `a standby has not copied a jar: ${(error as Error).message}` });
      } finally {
        link.close();
      }
    });
    await Promise.race([Promise.all(copying), Promise.all([enough, delay(COURTESY_MS, undefined, { ref: false })])]);
    if (copies >= wanted) return;
    log({
      level: "warn",
      message: `topology.min.replication.count is ${wanted}, and the jar has only ${copies} so far`,
    });
  }

  async obtain(checksum: string): Promise<void> {
    await this.#parts.code.obtain(checksum, await this.#peers(), this.#parts.signal);
  }

  /** Copies what the records name and this Nimbus lacks, and removes what they no longer name. */
  async catchUp(): Promise<void> {
    const { state, code, log, signal } = this.#parts;
    const used = new Set([...(await state.storms.all()).values()].flatMap(checksumsOf));
    for (const checksum of used) {
      if (code.has(checksum)) continue;
      await this.obtain(checksum).catch(({ message }) => {
        if (!this.#missing.has(checksum) && !signal.aborted) log({ level: "warn", message });
        this.#missing.add(checksum);
      });
    }
    await code.sweep(used);
  }

  async #peers(): Promise<Address[]> {
    const { state, self } = this.#parts;
    return [...(await state.nimbuses.all()).values()].filter((peer) => formatAddress(peer) !== formatAddress(self));
  }
}

function checksumsOf({ release, pending, staged }: StormRecord): string[] {
  const releases = [release, staged?.release, pending?.action === "rebalance" ? pending.release : undefined];
  return releases.flatMap((each) => (each ? [each.checksum] : []));
}
