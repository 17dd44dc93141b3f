import { windowed } from "shamal/windowing";
import { Engine } from "../../src/engine/engine.ts";
import { Random } from "../../src/engine/random.ts";
import { basicBolt, spout, topology } from "../../src/index.ts";
import { MemoryStore } from "../../src/state/memory-store.ts";
import { partitionsOwnedBy } from "../../src/values/partition.ts";
import { loadTopology } from "../../src/worker/load.ts";
import { SimulatedClock } from "../support/simulation.ts";

export function newTable() {
  return new MemoryStore().open({ topology: "t", table: "w" });
}

export async function rowsIn(table) {
  const rows = [];
  for await (const chunk of table.scan(partitionsOwnedBy(0, 1))) rows.push(...chunk);
  return rows;
}

export const objectOf = ({ fields, values }) => Object.fromEntries(fields.map((name, at) => [name, values[at]]));

/**
 * Runs objects through a window in simulated time. An object's `on` names its stream. With `drains`, the run is drained
 * after the last one, and otherwise the input ends.
 */
export async function runWindow(options, events, setup = {}) {
  const { tasks = 1, drains = false, tracked = true, seed = 1, config, receiver, wrap = (same) => same } = setup;
  const { table = await newTable(), fields = ["key", "time", "value"], streams = ["default"] } = setup;
  const seen = { results: [], late: [], rejected: [], acked: new Set() };
  const source = spout({
    streams: Object.fromEntries(streams.map((stream) => [stream, fields])),
    create() {
      let id = 0;
      return {
        next(out) {
          if (id === events.length) return drains ? engine.drain() : out.finish();
          const { on: stream, ...values } = events[id];
          out.emit(values, tracked ? { id, stream } : { stream });
          id++;
        },
        ack: (acked) => void seen.acked.add(acked),
      };
    },
  });
  const into = (list) => basicBolt({ create: () => ({ execute: (tuple) => void list.push(objectOf(tuple)) }) });
  const grouping = options.key ? { fields: [[options.key].flat()[0]] } : "shuffle";
  const inputs = streams.map((stream) => ({ from: "events", stream, grouping }));
  const graph = topology("t", { config })
    .spout("events", source)
    .bolt("w", inputs, windowed(options), { parallelism: tasks })
    .bolt("results", { from: "w" }, receiver ?? into(seen.results))
    .bolt("late", { from: "w", stream: "late" }, into(seen.late))
    .bolt("rejected", { from: "w", stream: "rejected" }, into(seen.rejected));
  const { spec, natives: code, groupings } = (await loadTopology(graph)).blueprint;
  const [clock, logs] = [new SimulatedClock(seed), []];
  const engine = new Engine({
    ...{ spec, code, groupings, resources: "/", clock, timeline: clock, random: new Random([seed]) },
    log: ({ message }) => logs.push(message),
    services: { openTable: async () => wrap(table, engine) },
  });
  const summary = await clock.drive(engine.run());
  return { ...summary, ...seen, table, log: logs.join("\n") };
}
