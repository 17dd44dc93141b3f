// The same Flux file on real Storm and on Shamal: a child must not be able to tell them apart.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { runUntil } from "./run-until.ts";

const TASKS = 10;
const VERDICTS = 7;
const TUPLES = { Relay: 6, "by-key": 6, everyone: 2, ticking: 6 };

const isTuple = (frame) => frame.task > 0;
const on = (stream) => (frame) => frame.stream === stream;
const framesOf = (tasks, component) => tasks.filter((task) => task.component === component).flatMap((t) => t.frames);
const sorted = (items) => items.toSorted((a, b) => canonical(a).localeCompare(canonical(b)));
const distinct = (items) => sorted([...new Map(items.map((item) => [canonical(item), item])).values()]);
const canonical = (item) => JSON.stringify(Object.entries(item).sort());

/** Delivery ids are arbitrary, bar their form. */
const shape = (frame) => ({ ...frame, id: typeof frame.id === "string" && /^-?\d+$/.test(frame.id) });

function readTask(file) {
  // Long integers are tagged, since JSON.parse would round them on both sides alike.
  const text = readFileSync(file, "utf8").replace(/"id": ?(\d{16,})/g, '"id":{"integer":"$1"}');
  const [handshake, ...frames] = text
    .split("\n")
    .slice(0, -1)
    .map((line) => JSON.parse(line));
  return handshake && { id: handshake.context.taskid, component: handshake.context.componentid, handshake, frames };
}

function completeRecord(out) {
  const tasks = readdirSync(out).flatMap((name) => readTask(join(out, name)) ?? []);
  const complete =
    tasks.length === TASKS &&
    tasks.every(({ component, frames }) => component === "source" || frames.some(on("__heartbeat"))) &&
    tasks.every(({ component, frames }) => component !== "ticking" || frames.some(on("__tick"))) &&
    framesOf(tasks, "source").filter(({ command }) => command === "ack" || command === "fail").length >= VERDICTS &&
    framesOf(tasks, "Relay").filter(Array.isArray).length >= 2 * TUPLES.Relay &&
    Object.entries(TUPLES).every(([component, count]) => framesOf(tasks, component).filter(isTuple).length >= count);
  return complete ? tasks.sort((a, b) => a.id - b.id) : undefined;
}

let storm = [];
let shamal = [];

beforeAll(async () => {
  const record = (host) => runUntil(host, "recorded.yaml", join(import.meta.dirname, "resources"), completeRecord);
  shamal = await record("Shamal");
  storm = await record("Storm");
});

const eachTask = (view) => (tasks) => Object.fromEntries(tasks.map((task) => [task.id, view(task)]));
const componentOf = (tasks, id) => tasks.find((task) => task.id === id).component;

/** Which task of a shuffle or fields grouping takes a tuple is the host's choice, so only its component counts. */
const tuples = (tasks, frames) =>
  sorted(frames.filter(isTuple).map((frame) => ({ ...shape(frame), task: componentOf(tasks, frame.task) })));

const CONF_KEYS = [
  "topology.name",
  "topology.workers",
  "topology.debug",
  "topology.message.timeout.secs",
  "topology.max.spout.pending",
  "custom.setting",
];

test.each(
  Object.entries({
    "task numbers": eachTask(({ component }) => component),
    "handshake context": eachTask(({ handshake: { context } }) => ({
      ...context,
      streams: context.streams.toSorted(),
    })),
    "handshake keys, besides the offer of the dialect": eachTask(({ handshake: { shamal: _offer, ...rest } }) =>
      Object.keys(rest).sort(),
    ),
    config: eachTask(({ handshake }) => CONF_KEYS.map((key) => [key, handshake.conf[key]])),
    "tick period in a bolt's config": eachTask(
      ({ component, handshake }) => component !== "source" && handshake.conf["topology.tick.tuple.freq.secs"],
    ),
    "tuples of each component": (tasks) => Object.keys(TUPLES).map((id) => tuples(tasks, framesOf(tasks, id))),
    "tuples of each task behind an all or global grouping": (tasks) =>
      eachTask(({ component, frames }) => /everyone|ticking/.test(component) && tuples(tasks, frames))(tasks),
    "number of tasks that each key reaches": (tasks) => {
      const keyed = tasks.filter(({ component }) => component === "by-key");
      const keys = keyed.flatMap(({ frames }) => [...new Set(frames.filter(isTuple).map(({ tuple }) => tuple[0]))]);
      return keys.sort();
    },
    heartbeats: eachTask(({ frames }) => distinct(frames.filter(on("__heartbeat")).map(shape))),
    ticks: eachTask(({ frames }) => distinct(frames.filter(on("__tick")).map(shape))),
    "first spout command": (tasks) => framesOf(tasks, "source")[0],
    "spout commands": (tasks) => distinct(framesOf(tasks, "source").filter((frame) => frame.command)),
    "task-id replies": (tasks) =>
      ["source", "Relay"].map((id) =>
        sorted(
          framesOf(tasks, id)
            .filter(Array.isArray)
            .map((reply) => reply.map((task) => componentOf(tasks, task))),
        ),
      ),
  }),
)("the same %s", (_name, view) => {
  expect(view(shamal)).toEqual(view(storm));
});
