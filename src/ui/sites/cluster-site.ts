import { ConfigReader } from "../../cluster/config-reader.ts";
import type { ClusterLayout } from "../../cluster/nimbus/layout.ts";
import type { AnswerOf, QueryOf, Topic } from "../../observe/inquiry.ts";
import type { LogPage, LogQuery } from "../../observe/log-query.ts";
import { type Nimbus, type NimbusOptions, withNimbus } from "../../storm/nimbus/client.ts";
import type { TopologySummary } from "../../storm/nimbus/cluster-structs.ts";
import { NimbusError } from "../../storm/nimbus/errors.ts";
import { formatAddress } from "../../thrift/address.ts";
import { ApplicationError } from "../../thrift/client.ts";
import { DeclaredException } from "../../thrift/service.ts";
import type { ConfigSpec } from "../../topology/spec.ts";
import { decodeSpec } from "../../topology/spec-text.ts";
import { Inquirer } from "../../transport/inquirer.ts";
import { workerName } from "../../transport/roster.ts";
import { tcpDial } from "../../transport/tcp.ts";
import { systemClock } from "../../worker/system-clock.ts";
import { ClusterLogs } from "../logs/cluster-logs.ts";
import { LogviewerLinks } from "../logs/logviewer-links.ts";
import { type Layout, type Reply, type Site, SiteError } from "../site.ts";
import type { Action, Overview, TopologyBrief } from "../views.ts";
import { replyOf } from "./replies.ts";

/** A page should soon say that Nimbus hangs, although Storm allows a call ten minutes. */
const PATIENCE = { "storm.thrift.socket.timeout.ms": 15_000 };

/** Learns from Nimbus where the workers are, and then asks them, so that no figure or tuple passes through ZooKeeper. */
export class ClusterSite implements Site {
  readonly config: ConfigSpec;
  readonly #options: NimbusOptions;
  readonly #inquirer: Inquirer;
  readonly #logs: ClusterLogs;

  constructor(options: NimbusOptions) {
    this.config = options.config ?? {};
    this.#options = { ...options, config: { ...PATIENCE, ...this.config } };
    const { access = {} } = options;
    this.#inquirer = new Inquirer(tcpDial(access), systemClock);
    const links = new LogviewerLinks(new ConfigReader({ config: this.config, locations: new Map() }), access);
    this.#logs = new ClusterLogs(this, links, access);
  }

  async overview(): Promise<Overview> {
    const { nimbuses, supervisors, topologies } = await this.#call((nimbus) => nimbus.cluster());
    return {
      kind: "cluster",
      nimbuses: nimbuses.map(({ host, port, isLeader, version, uptime_secs }) => ({
        ...{ host, port, isLeader, version },
        uptimeSecs: uptime_secs,
      })),
      supervisors: supervisors.map((each) => ({
        ...{ id: each.supervisor_id, host: each.host, uptimeSecs: each.uptime_secs },
        ...{ slots: each.num_workers, usedSlots: each.num_used_workers },
      })),
      topologies: topologies.map(briefOf),
    };
  }

  async layout(reference: string): Promise<Layout> {
    const text = await this.#call((nimbus) => nimbus.layout(reference));
    const { summary, spec, seats, ...rest }: ClusterLayout = JSON.parse(text);
    const places = seats.map(({ tasks, address, supervisor }, seat) => ({
      name: workerName(seat),
      tasks,
      address,
      supervisor,
    }));
    return { ...briefOf(summary), ...rest, spec: decodeSpec(spec), places };
  }

  ask<T extends Topic>({ run, places }: Layout, topic: T, query: QueryOf<T>): Promise<Reply<AnswerOf<T>>[]> {
    return Promise.all(
      places.map(({ address }) =>
        address
          ? replyOf(this.#inquirer.ask<AnswerOf<T>>(address, run, [topic, query]))
          : { trouble: "it has no slot" },
      ),
    );
  }

  logs(layout: Layout, query: LogQuery): Promise<LogPage> {
    return this.#logs.page(layout, query);
  }

  actionsOf({ status }: TopologyBrief): Action["action"][] {
    if (status === "KILLED" || status === "REBALANCING") return ["kill"];
    return [status === "ACTIVE" ? "deactivate" : "activate", "rebalance", "kill"];
  }

  act({ name }: Layout, action: Action): Promise<void> {
    return this.#call((nimbus) => {
      if (action.action === "kill") return nimbus.kill(name, action.waitSecs);
      if (action.action !== "rebalance") return nimbus[action.action](name);
      const { waitSecs, workers, executors } = action;
      const num_executors = executors && new Map(Object.entries(executors));
      return nimbus.rebalance(name, { wait_secs: waitSecs, num_workers: workers, num_executors });
    });
  }

  close(): void {
    this.#inquirer.close();
  }

  async #call<T>(use: (nimbus: Nimbus) => Promise<T>): Promise<T> {
    try {
      return await withNimbus(this.#options, (nimbus) => {
        if (nimbus.isShamal) return use(nimbus);
        const at = formatAddress(nimbus.address);
        throw new SiteError(
          "refused",
          `Nimbus at ${at} is Apache Storm's, whose workers only Storm's own UI can see into.`,
        );
      });
    } catch (error) {
      if (!(error instanceof NimbusError)) throw error;
      const hasAnswered = error.cause instanceof DeclaredException || error.cause instanceof ApplicationError;
      const kind = error.exception === "NotAliveException" ? "unknown" : hasAnswered ? "refused" : "unreachable";
      throw new SiteError(kind, error.message);
    }
  }
}

function briefOf(summary: TopologySummary): TopologyBrief {
  const { id, name, status, owner = "" } = summary;
  return {
    ...{ id, name, owner, status: status as TopologyBrief["status"], uptimeSecs: summary.uptime_secs },
    ...{ workerCount: summary.num_workers, executorCount: summary.num_executors, taskCount: summary.num_tasks },
  };
}
