import { join } from "node:path";
import { expect, test } from "vitest";
import { basicBolt, InvalidTopologyError, iterableSpout, RunError, run, spout, topology } from "../../src/index.ts";
import { scratchFolder } from "../support/scratch-folder.ts";

const log = () => {};

function into(seen, source) {
  const execute = (tuple) => void seen.push(tuple.get("n"));
  return topology("t")
    .spout("source", source)
    .bolt("sink", { from: "source" }, basicBolt({ create: () => ({ execute }) }));
}

test("runs a function of config on a ReadableStream, and resolves with the summary", async () => {
  const seen = [];
  const streamOf = (items) =>
    new Blob([items])
      .stream()
      .pipeThrough(new TextDecoderStream())
      .pipeThrough(new TransformStream({ transform: (n, out) => out.enqueue({ n }) }));
  const build = (config) => into(seen, iterableSpout({ outputs: ["n"], source: () => streamOf(config.text) }));
  const summary = await run(build, { config: { text: "é" }, log });
  expect(seen).toEqual(["é"]);
  expect(summary).toMatchObject({
    clean: true,
    losses: [],
    components: [
      { id: "source", acked: 1 },
      { id: "sink", executed: 1 },
    ],
  });
});

test("runs a file", async () => {
  const folder = scratchFolder({ "t.yaml": "spouts: [{ id: words, builtin: test-words }]" });
  expect((await run(join(folder, "t.yaml"), { durationSecs: 0.1, log })).components[0].emitted).toBeGreaterThan(0);
});

test("an aborted signal drains the run", async () => {
  const [seen, stop] = [[], new AbortController()];
  const done = run(into(seen, spout({ outputs: ["n"], create: () => ({ next: (out) => void out.emit([1]) }) })), {
    signal: stop.signal,
    log,
  });
  await expect.poll(() => seen.length).toBeGreaterThan(0);
  stop.abort();
  expect(await done).toMatchObject({ clean: true, components: [{ emitted: seen.length }, {}] });
});

test("rejects an invalid topology before anything starts", async () => {
  await expect(run(topology("empty"), { log })).rejects.toThrow(InvalidTopologyError);
});

test("rejects with the error that stopped the run, and the summary", async () => {
  const cause = new Error("no such table");
  const failing = spout({ outputs: ["n"], create: (context) => ({ next: () => context.abort(cause) }) });
  const error = await run(into([], failing), { log }).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(RunError);
  expect(error).toMatchObject({ cause, summary: { clean: false } });
});
