import { randomBytes } from "node:crypto";
import { mkdtempSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { Conductor, type RunLimits } from "../engine/conductor.ts";
import { together } from "../engine/directive.ts";
import { Ending } from "../engine/ending.ts";
import { ExplainedError, TaskError } from "../engine/errors.ts";
import { type ComponentStats, mergeStats, type RunStats, type RunSummary } from "../engine/summary.ts";
import { Reaper } from "../multilang/reaper.ts";
import { topologyIdOf } from "../multilang/shell-host.ts";
import type { Executor } from "../placement/divide.ts";
import type { TopologySpec } from "../topology/spec.ts";
import { encodeSpec } from "../topology/spec-text.ts";
import { Inquirer } from "../transport/inquirer.ts";
import { Member } from "../transport/member.ts";
import { workerName } from "../transport/roster.ts";
import { tcpDial } from "../transport/tcp.ts";
import { type DrpcOrders, type Orders, writeOrders } from "../worker/orders.ts";
import { prepareShells } from "../worker/prepare-shells.ts";
import { systemClock } from "../worker/system-clock.ts";
import { LOOPBACK, LocalSeat } from "./local-seat.ts";
import type { BlueprintRunOptions, LocalRun } from "./run-blueprint.ts";
import type { Onlooker, RunWindow } from "./run-window.ts";
import { stateFolderFor } from "./state-folder.ts";

/** A topology in several processes of this machine. This one runs no task: it starts, restarts and conducts them. */
export class WorkersRun implements LocalRun {
  readonly ending = new Ending();
  readonly topologyId: string;
  readonly #spec: TopologySpec;
  readonly #options: BlueprintRunOptions;
  readonly #startedMs = systemClock.now();
  readonly #folder = mkdtempSync(join(tmpdir(), "shamal-workers-"));
  readonly #shared: Omit<Orders, "roster" | "seat">;
  readonly #seats: readonly LocalSeat[];
  readonly #members: readonly Member[];
  readonly #inquirer: Inquirer;
  /** What workers that have died had last reported. */
  readonly #past: ComponentStats[] = [];
  readonly #pastLosses = new Set<string>();

  constructor(
    spec: TopologySpec,
    shares: readonly (readonly Executor[])[],
    options: BlueprintRunOptions,
    drpc?: DrpcOrders,
  ) {
    const { log, code, logLevel = "trace", record, watch } = options;
    this.#spec = spec;
    this.#options = options;
    const [topologyId, access] = [topologyIdOf(spec), { secret: randomBytes(32).toString("hex") }];
    this.#shared = {
      ...{ spec: encodeSpec(spec), resources: resolve(options.resources), code, topologyId, access, active: true },
      ...{ listen: { host: LOOPBACK, port: 0 }, logLevels: { ROOT: logLevel }, local: { record, watch } },
      drpc,
      state: stateFolderFor(spec),
    };
    this.#seats = shares.map(
      (executors, index) =>
        new LocalSeat({
          name: workerName(index),
          tasks: executors.flatMap(({ tasks }) => tasks).sort((a, b) => a - b),
          folder: join(this.#folder, String(index)),
          log,
          ending: this.ending,
          onChange: () => this.#publish(),
          onDeath: () => this.#mourn(index, executors),
        }),
    );
    const shared = { spec, run: topologyId, clock: systemClock, dial: tcpDial(access) };
    this.#members = this.#seats.map((each) => new Member({ ...shared, address: () => each.seat.address }));
    this.#inquirer = new Inquirer(shared.dial, systemClock);
    this.topologyId = topologyId;
  }

  async run(limits: RunLimits, closed: Onlooker["end"]): Promise<RunSummary> {
    const { ending } = this;
    const reaper = new Reaper(this.#folder);
    const options = { resources: this.#shared.resources, log: this.#options.log };
    await prepareShells(this.#spec, options, ending.stopping).catch((error) => ending.abort(error));
    if (!ending.stopping.aborted) await this.#conduct(limits);
    const stats = this.stats();
    await closed(this.#summaryOf(stats));
    this.#inquirer.close();
    for (const member of this.#members) member.leave();
    await Promise.all(this.#seats.map((seat) => seat.dismiss()));
    reaper.close();
    return this.#summaryOf(stats);
  }

  workers(): ReturnType<RunWindow["workers"]> {
    return this.#seats.map(({ seat: { tasks, address } }) => ({
      ...{ tasks, address },
      ask: async (...question) => {
        if (!address) throw new ExplainedError("it is starting");
        return this.#inquirer.ask(address, this.topologyId, question);
      },
    }));
  }

  stats(): RunStats {
    const all = [...this.#past, ...this.#members.flatMap(({ report }) => report?.components ?? [])];
    return { elapsedSecs: (systemClock.now() - this.#startedMs) / 1000, components: mergeStats(this.#spec, all) };
  }

  #summaryOf(stats: RunStats): RunSummary {
    const losses = [...this.#pastLosses, ...this.#members.flatMap(({ report }) => report?.losses ?? [])];
    const { error } = this.ending;
    return { ...stats, clean: !error && losses.length === 0, losses, ...(error && { error }) };
  }

  async #conduct(limits: RunLimits): Promise<void> {
    const crew = together(
      this.#members.map((member) => async (directive) => {
        const survey = await member.follow(directive);
        if (member.report?.error !== undefined) this.ending.abort(new TaskError(member.report.error));
        return survey;
      }),
    );
    this.#publish();
    for (const seat of this.#seats) void seat.keep();
    await new Conductor(this.#spec, crew, systemClock, this.ending).run(limits);
  }

  #publish(): void {
    const roster = { run: this.#shared.topologyId, seats: this.#seats.map(({ seat }) => seat) };
    for (const seat of roster.seats.keys())
      writeOrders(join(this.#folder, String(seat)), { ...this.#shared, roster, seat });
  }

  /** What a bolt held is replayed by its spout. What a spout had open, nothing here can replay. */
  #mourn(index: number, executors: readonly Executor[]): void {
    const member = this.#members[index] as Member;
    for (const { id, role, tasks, ...counts } of member.report?.components ?? []) {
      this.#past.push({
        id,
        role,
        ...counts,
        tasks: 0,
        pending: 0,
        restarts: counts.restarts + tasks,
        latencyMs: undefined,
      });
    }
    member.report = undefined;
    const spouts = this.#spec.components.filter(
      ({ id, role }) => role === "spout" && executors.some(({ component }) => component === id),
    );
    for (const { id } of spouts)
      this.#pastLosses.add(`${id}: ${workerName(index)} died with it, and with its open trees`);
  }
}
