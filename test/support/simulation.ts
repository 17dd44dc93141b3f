import { setImmediate } from "node:timers/promises";
import { Engine } from "../../src/engine/engine.ts";
import { Tracer } from "../../src/engine/insight/tracer.ts";
import { Random } from "../../src/engine/random.ts";
import { spout } from "../../src/index.ts";
import { StateHost } from "../../src/state/state-host.ts";
import { loadTopology } from "../../src/worker/load.ts";

/** A clock on which nothing takes real time. Events that fall due together run in an order set by the seed. */
export class SimulatedClock {
  #now = 0;
  #events = [];
  #random;

  constructor(seed = 1) {
    this.#random = new Random([seed, 7]);
  }

  now() {
    return this.#now;
  }

  defer(callback) {
    this.after(this.#random.below(100) / 1000, callback);
  }

  after(ms, callback) {
    const event = { dueMs: this.#now + ms, callback };
    const index = this.#events.findLastIndex((other) => other.dueMs > event.dueMs);
    this.#events.splice(index + 1, 0, event);
    return () => {
      event.callback = undefined;
    };
  }

  sleep(ms) {
    return new Promise((resolve) => this.after(ms, resolve));
  }

  /** Passes time as code that blocks the loop would. */
  block(ms) {
    this.#now += ms;
  }

  async drive(promise, limitMs = 600_000) {
    let settled = false;
    const result = promise.finally(() => {
      settled = true;
    });
    for (await setImmediate(); !settled; await setImmediate()) {
      const event = this.#events.pop();
      if (!event || this.#now > limitMs) throw new Error(`the run had not ended after ${this.#now} simulated ms`);
      this.#now = Math.max(this.#now, event.dueMs);
      event.callback?.();
    }
    return result;
  }
}

/** Runs `build(clock)`, a topology of native components, in simulated time. */
export async function simulate(build, { seed = 1, config = {}, during = () => {}, ...limits } = {}) {
  const clock = new SimulatedClock(seed);
  const { blueprint } = await loadTopology(build(clock), { config });
  const { spec, natives: code, groupings } = blueprint;
  const logs = [];
  const log = (record) => logs.push(record);
  const engine = new Engine({
    spec,
    code,
    groupings,
    resources: "/",
    clock,
    timeline: clock,
    random: new Random([seed]),
    log,
    tracer: new Tracer(() => clock.now(), new Random([seed, 3])),
    services: new StateHost(spec.name),
  });
  during(engine, clock);
  const summary = await clock.drive(engine.run(limits));
  return { ...summary, logs, log: logs.map(({ message }) => message).join("\n"), clock, engine };
}

/** Emits each row once, with its index as its id, and records the verdicts. */
export function listSpout(rows, { outputs = ["value"], tracked = true, verdicts = [] } = {}) {
  return spout({
    outputs,
    create() {
      let index = 0;
      return {
        next(out) {
          if (index === rows.length) return out.finish();
          out.emit(rows[index], tracked ? { id: index } : {});
          index++;
        },
        ack: (id) => void verdicts.push(["ack", id]),
        fail: (id) => void verdicts.push(["fail", id]),
      };
    },
  });
}

export function numbers(count) {
  return Array.from({ length: count }, (_, index) => [index]);
}

export function statsOf(summary, id) {
  return summary.components.find((component) => component.id === id);
}
