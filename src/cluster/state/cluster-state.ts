import type { StateHome } from "../../placement/state-homes.ts";
import { campaign, LEADER_LOCK, leaderData } from "../store/election.ts";
import type { Step, Store } from "../store/store.ts";
import { decodeRecord, encodeRecord } from "./codec.ts";
import type {
  Assignment,
  ErrorRecord,
  NimbusRecord,
  PreparationReport,
  StormRecord,
  SupervisorRecord,
  WorkerBeat,
} from "./records.ts";
import { Table } from "./table.ts";

/** The key in `errors` for what befalls a whole worker. It is Storm's id for a worker's own component. */
export const SYSTEM_COMPONENT = "__system";

/** The cluster's records, laid out as Storm lays out its own. Nimbus writes `storms` and `assignments`. */
export class ClusterState {
  readonly store: Store;
  readonly supervisors: Table<SupervisorRecord>;
  readonly nimbuses: Table<NimbusRecord>;
  /** By topology id, as `assignments` is. */
  readonly storms: Table<StormRecord>;
  readonly assignments: Table<Assignment>;
  /** By topology name, since state outlives a topology. Nimbus writes it with each assignment. */
  readonly stateHomes: Table<readonly StateHome[]>;
  readonly #reports: Readonly<Record<"workerbeats" | "errors" | "preparations", Table<never>>>;

  constructor(store: Store) {
    this.store = store;
    this.supervisors = new Table(store, "/supervisors");
    this.nimbuses = new Table(store, "/nimbuses");
    this.storms = new Table(store, "/storms");
    this.assignments = new Table(store, "/assignments");
    this.stateHomes = new Table(store, "/statehomes");
    this.#reports = {
      workerbeats: new Table(store, "/workerbeats"),
      errors: new Table(store, "/errors"),
      preparations: new Table(store, "/preparations"),
    };
  }

  workerbeats(topologyId: string): Table<WorkerBeat> {
    return this.#reports.workerbeats.below(topologyId);
  }

  /** By component: its latest errors, oldest first. */
  errors(topologyId: string): Table<readonly ErrorRecord[]> {
    return this.#reports.errors.below(topologyId);
  }

  /** By supervisor id. */
  preparations(topologyId: string): Table<PreparationReport> {
    return this.#reports.preparations.below(topologyId);
  }

  async commit(steps: readonly (Step | Promise<Step>)[]): Promise<void> {
    await this.store.commit(await Promise.all(steps));
  }

  /** Removes what supervisors reported on topologies that are gone. One may report late, so call it now and then. */
  async sweep(): Promise<void> {
    for (const table of Object.values(this.#reports)) {
      const reported = await table.keys();
      const live = new Set(await this.storms.keys());
      await Promise.all(reported.filter((id) => !live.has(id)).map((id) => table.remove(id)));
    }
  }

  async leader(): Promise<NimbusRecord | undefined> {
    const data = await leaderData(this.store);
    return data && decodeRecord(data, LEADER_LOCK);
  }

  /** See `campaign`. Writes through the state that `lead` is given are fenced. */
  campaign(
    self: NimbusRecord,
    lead: (state: ClusterState, term: AbortSignal) => Promise<void>,
    signal: AbortSignal,
  ): Promise<void> {
    return campaign(this.store, encodeRecord(self), (term) => lead(new ClusterState(term.store), term.signal), signal);
  }
}
