import { createReadStream } from "node:fs";
import { stat } from "node:fs/promises";
import type { Address } from "../../thrift/address.ts";
import type { ArgsOf } from "../../thrift/service.ts";
import type { ValueOf } from "../../thrift/types.ts";
import type { ConfigSpec } from "../../topology/spec.ts";
import type { ClusterSummary, TopologyInfo, TopologySummary } from "./cluster-structs.ts";
import { findLeader, type LeaderOptions } from "./leader.ts";
import type { Link } from "./link.ts";
import type { LogLevelChanges, NIMBUS, Preparation, RebalanceOptions } from "./service.ts";
import { type ClientAccess, nimbusSettings } from "./settings.ts";
import type { StormTopology } from "./topology-structs.ts";

/** As Storm's own client sends, well within the frame that Nimbus accepts. */
const CHUNK_BYTES = 300 * 1024;

export interface NimbusOptions extends LeaderOptions {
  /** `HOST` or `HOST:PORT`, in place of the config's seeds. */
  readonly nimbus?: string;
  /** `storm.yaml` with `-c` over it, each under today's names. */
  readonly config?: ConfigSpec;
  /** For a Shamal cluster. */
  readonly access?: ClientAccess;
}

export interface Submission {
  readonly name: string;
  /** What `upload` returned. */
  readonly location: string;
  readonly jsonConf: string;
  readonly topology: StormTopology;
  readonly inactive?: boolean;
}

/** Connects to the leading Nimbus for as long as `use` takes. What goes wrong with Nimbus is a `NimbusError`. */
export async function withNimbus<T>(options: NimbusOptions, use: (nimbus: Nimbus) => Promise<T>): Promise<T> {
  const link = await findLeader(nimbusSettings(options.config ?? {}, options.nimbus, options.access), options);
  try {
    return await use(new Nimbus(link));
  } finally {
    link.close();
  }
}

export class Nimbus {
  readonly #link: Link;

  constructor(link: Link) {
    this.#link = link;
  }

  /** Where it was reached, which may not be the address that it advertises. */
  get address(): Address {
    return this.#link.address;
  }

  /** Whether it is Shamal's Nimbus, and not Apache Storm's. */
  get isShamal(): boolean {
    return this.#link.isShamal;
  }

  /** False for a name that is malformed, or in use. */
  isTopologyNameAllowed(name: string): Promise<boolean> {
    return this.#link.call("isTopologyNameAllowed", { name });
  }

  /** Returns the jar's location on Nimbus. */
  async upload(jarPath: string, onProgress?: (sentBytes: number, totalBytes: number) => void): Promise<string> {
    const { size } = await stat(jarPath);
    const location = await this.#link.call("beginFileUpload", {});
    let sentBytes = 0;
    onProgress?.(sentBytes, size);
    for await (const chunk of createReadStream(jarPath, { highWaterMark: CHUNK_BYTES })) {
      await this.#link.call("uploadChunk", { location, chunk });
      sentBytes += chunk.length;
      onProgress?.(sentBytes, size);
    }
    await this.#link.call("finishFileUpload", { location });
    return location;
  }

  submit({ name, location, jsonConf, topology, inactive }: Submission): Promise<void> {
    return this.#link.call("submitTopologyWithOpts", {
      name,
      uploadedJarLocation: location,
      jsonConf,
      topology,
      options: { initial_status: inactive ? "INACTIVE" : "ACTIVE" },
    });
  }

  /** Only to Shamal's Nimbus. Returns a ticket for `preparation`. */
  submitSpec(submission: ArgsOf<typeof NIMBUS.shamalSubmit>): Promise<string> {
    return this.#link.call("shamalSubmit", submission);
  }

  preparation(name: string, ticket: string): Promise<Preparation> {
    return this.#link.call("shamalGetPreparation", { name, ticket });
  }

  async setLogLevels(name: string, changes: LogLevelChanges): Promise<void> {
    const { id } = await this.#link.call("getTopologySummaryByName", { name });
    await this.#link.call("setLogConfig", { id, config: { named_logger_level: changes } });
  }

  list(): Promise<readonly TopologySummary[]> {
    return this.#link.call("getTopologySummaries", {});
  }

  cluster(): Promise<ValueOf<typeof ClusterSummary>> {
    return this.#link.call("getClusterInfo", {});
  }

  /** Only from Shamal's Nimbus. */
  layout(nameOrId: string): Promise<string> {
    return this.#link.call("shamalGetLayout", { name: nameOrId });
  }

  /** With the latest error of each component. */
  describe(name: string): Promise<TopologyInfo> {
    return this.#link.call("getTopologyInfoByNameWithOpts", { name, options: { num_err_choice: "ONE" } });
  }

  activate(name: string): Promise<void> {
    return this.#link.call("activate", { name });
  }

  deactivate(name: string): Promise<void> {
    return this.#link.call("deactivate", { name });
  }

  rebalance(name: string, options: RebalanceOptions): Promise<void> {
    return this.#link.call("rebalance", { name, options });
  }

  /** Returns at once. The workers end after `waitSecs`, or else after the topology's message timeout. */
  kill(name: string, waitSecs?: number): Promise<void> {
    return this.#link.call("killTopologyWithOpts", { name, options: { wait_secs: waitSecs } });
  }
}
