import { mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { InvalidTopologyError, NimbusError, submit, topology } from "shamal";
import { expect, test } from "vitest";
import { shamal, start } from "../cli/shamal.ts";
import { blocks } from "../docs/blocks.ts";
import { deadEnd, mockNimbus } from "../support/mock-nimbus.ts";
import { scratchFolder } from "../support/scratch-folder.ts";
import { unzipped } from "../support/zip.ts";

const accepting = () =>
  mockNimbus({
    isTopologyNameAllowed: () => ({ success: true }),
    beginFileUpload: () => ({ success: "/inbox/1.jar" }),
    uploadChunk: () => ({}),
    finishFileUpload: () => ({}),
    submitTopologyWithOpts: () => ({}),
  });

const yaml = (grouping = "global", config = "{}") => `
name: t
config: ${config}
spouts: [{ id: s, command: python3 s.py, outputs: [a, b] }]
bolts: [{ id: log, builtin: log, parallelism: 2, numTasks: 4 }]
streams: [{ from: s, to: log, grouping: ${grouping} }]`;

test("sends the jar, the graph and the config, and nothing of storm.yaml", async () => {
  const nimbus = await accepting();
  const folder = scratchFolder({
    "app/t.yaml": yaml("global", "{ rate: 1.0, topology.multilang.serializer: json, topology.environment: { N: 1 } }"),
    "storm.yaml": `nimbus.host: ${nimbus.host}\nnimbus.thrift.port: ${nimbus.port}\npassword: secret`,
  });
  const result = await shamal(
    "submit app/t.yaml --config storm.yaml -c x=2 -c storm.thrift.socket.timeout.ms=9000 --name other --inactive",
    folder,
  );
  expect(result).toEqual({ status: 0, stdout: `Submitted topology: other, to ${nimbus.address}\n`, stderr: "" });

  const { name, jsonConf, topology: sent, options } = nimbus.calls.at(-1);
  expect([name, options.initial_status]).toEqual(["other", "INACTIVE"]);
  expect(jsonConf).toBe('{"rate":1.0,"topology.environment":{"N":"1"},"x":2}');
  const { common, bolt_object } = sent.bolts.get("log");
  expect([...common.inputs]).toEqual([[{ componentId: "s", streamId: "default" }, { fields: [] }]]);
  expect(common).toMatchObject({ parallelism_hint: 2, json_conf: '{"topology.tasks":4}' });
  writeFileSync(join(folder, "sent.jar"), Buffer.concat(nimbus.calls.flatMap(({ chunk }) => chunk ?? [])));
  expect(unzipped(join(folder, "sent.jar"))[`resources/${bolt_object.shell.script}`]).toContain("--serve log");
});

test.each([
  [yaml("direct"), /t.yaml:6:\d+: error: bolt "log" reads stream "default" of "s" directly/],
  [yaml("{ module: g.ts }"), /bolt "log" reads .* by a custom grouping in TypeScript/],
  [yaml("{ partialKey: [b] }"), "Storm takes from the first field alone"],
  [
    yaml("all", "{ topology.tick.tuple.freq.secs: 0.5 }"),
    /t.yaml:3:\d+: error: .* is 0.5, and Storm counts whole seconds/,
  ],
  [yaml("all", "{ topology.multilang.serializer: msgpack }"), "Storm has no msgpack serializer"],
  [yaml("all", "{ shamal.dead.letter.file: x }"), "Storm sets no poison tuple aside"],
  [yaml("all", "{ shamal.placement.tags: [web] }"), "Storm's scheduler pins nothing"],
  [yaml().replace("name: t", "name: a.b"), 'Storm refuses the name "a.b"'],
])("what Storm cannot run is refused before anything is uploaded: %#", async (text, message) => {
  const nimbus = await accepting();
  const files = { "t.yaml": text, "g.ts": "export default () => () => [];" };
  const { status, stderr } = await shamal(`submit t.yaml --nimbus ${nimbus.address}`, files);
  expect([status, stderr, nimbus.calls]).toEqual([1, expect.stringMatching(message), [{ method: "getLeader" }]]);
});

test("it names the files that it leaves out", async () => {
  const { address } = await accepting();
  const { stderr } = await shamal(`submit t.yaml --nimbus ${address}`, {
    "t.yaml": yaml(),
    "ca.pem": "",
    ".git/x": "",
  });
  expect(stderr).toBe("warning: these files are left out of the jar: ca.pem\n");
});

test("package warns of that, and its jar runs here with its custom grouping", async () => {
  const folder = scratchFolder({
    "t.yaml": yaml("{ module: g.ts }").replace("python3 s.py", "echo x, lines: text").replace("[a, b]", "[a]"),
    "g.ts": "export default ({ tasks }) => () => tasks.slice(-2);",
  });
  expect((await shamal("package t.yaml", folder)).stderr).toContain("warning: this jar will run on Shamal only");
  expect((await shamal("run t.jar", folder)).stderr.match(/\[log:\d\]/g).sort()).toEqual(["[log:4]", "[log:5]"]);
});

test("submit() reports progress, and rejects with errors that can be told apart", async () => {
  const [nimbus, nobody, progress] = [await accepting(), await deadEnd(), []];
  const file = join(scratchFolder({ "t.yaml": yaml() }), "t.yaml");
  const onProgress = (sent, total) => progress.push(sent / total);
  expect(await submit(file, { nimbus: nimbus.address, onProgress })).toEqual({ name: "t", nimbus: nimbus.address });
  expect([progress[0], progress.at(-1)]).toEqual([0, 1]);
  await expect(submit(file, { nimbus: nobody.address })).rejects.toThrow(NimbusError);
  await expect(submit(topology("t"), { nimbus: nobody.address })).rejects.toThrow(InvalidTopologyError);
});

test("the page's program submits, with the page's config", async () => {
  const nimbus = await accepting();
  const folder = scratchFolder({
    "topology.yaml": `${yaml().replace("config: {}", "")}\n${blocks("deploying", "yaml")[0].replace(/.*gemfile.*/, "")}`,
    "requirements.txt": "six",
    "submit.mjs": blocks("deploying", "js")[0],
  });
  mkdirSync(join(folder, "node_modules"));
  symlinkSync(join(import.meta.dirname, "../.."), join(folder, "node_modules/shamal"));
  expect((await start(["node", "submit.mjs", nimbus.address], folder).ended).stdout).toContain(
    `t runs on ${nimbus.address}`,
  );
});

test("it warns of a misspelt key in storm.yaml", async () => {
  const { address } = await accepting();
  const files = { "app/t.yaml": yaml(), "storm.yaml": "nimbus.seed: [prod]" };
  const { stderr } = await shamal(`submit app/t.yaml --config storm.yaml --nimbus ${address}`, files);
  expect(stderr).toMatch(/^warning: storm.yaml:1:1: .* Did you mean "nimbus.seeds"\?\n$/);
});
