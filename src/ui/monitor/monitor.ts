import { every } from "../../engine/clock.ts";
import type { LogSink } from "../../engine/log.ts";
import { systemClock } from "../../worker/system-clock.ts";
import type { Reading, Readings } from "../readings.ts";
import { type Site, SiteError } from "../site.ts";
import { History } from "./history.ts";
import type { Stretch } from "./pulse.ts";

const POLL_MS = 2000;

/** Reads the figures of a site's topologies, and remembers them, since workers keep only totals. */
export class Monitor implements Readings {
  readonly #site: Site;
  /** By topology id. */
  readonly #histories = new Map<string, History>();
  readonly #historyOfReading = new WeakMap<Reading, History>();

  constructor(site: Site) {
    this.#site = site;
  }

  async read(reference: string): Promise<Reading> {
    const layout = await this.#site.layout(reference);
    const workers = await this.#site.ask(layout, "figures", {});
    const known = this.#histories.get(layout.id);
    const history = known?.run === layout.run ? known : new History(layout.run);
    this.#histories.set(layout.id, history);
    const reading = history.add(layout, workers, performance.timeOrigin + performance.now());
    this.#historyOfReading.set(reading, history);
    return reading;
  }

  over(reading: Reading, secs: number): Stretch {
    return this.historyOf(reading).over(reading, secs);
  }

  historyOf(reading: Reading): History {
    return this.#historyOfReading.get(reading) as History;
  }

  /** Reads every topology now and then, so that a chart has a past when it is opened. Returns the way to stop. */
  watch(log: LogSink): () => void {
    const underWay = new Set<string | undefined>();
    /** By topology id, and undefined for the list. Each is told once, until it changes or passes. */
    const troubles = new Map<string | undefined, string>();
    const alone = async (key: string | undefined, work: () => Promise<unknown>) => {
      if (underWay.has(key)) return;
      underWay.add(key);
      try {
        await work();
        troubles.delete(key);
      } catch (error) {
        // A topology may be killed between the list and its reading.
        if (error instanceof SiteError && error.kind === "unknown") return;
        const { message } = error as Error;
        if (![...troubles.values()].includes(message)) log({ level: "warn", message });
        troubles.set(key, message);
      } finally {
        underWay.delete(key);
      }
    };
    const round = async () => {
      const ids = new Set((await this.#site.overview()).topologies.map(({ id }) => id));
      for (const id of this.#histories.keys()) if (!ids.has(id)) this.#histories.delete(id);
      for (const id of troubles.keys()) if (id !== undefined && !ids.has(id)) troubles.delete(id);
      for (const id of ids) void alone(id, () => this.read(id));
    };
    const poll = () => void alone(undefined, round);
    poll();
    return every(systemClock, POLL_MS, poll);
  }
}
