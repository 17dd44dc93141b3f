import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { basicBolt, topology } from "../../src/index.ts";
import { testTopology } from "../../src/testing/index.ts";
import { shamal, startShamal } from "../cli/shamal.ts";
import { numbers, Rig } from "../support/child-rig.ts";
import { freePort } from "../support/free-port.ts";
import { scratchFolder } from "../support/scratch-folder.ts";
import { listSpout } from "../support/simulation.ts";

const measuring = basicBolt({
  create: ({ metrics }) => ({
    execute({ values: [value] }) {
      metrics.count("seen");
      metrics.gauge("last", value);
      metrics.histogram("bytes", 3e6);
    },
  }),
});

function pipeline(options) {
  return topology("t", options)
    .spout("source", listSpout(numbers(3)))
    .bolt("work", { from: "source" }, measuring);
}

const valuesOf = ({ points }) => Object.fromEntries(points.map(({ name, value }) => [name, value]));
const commanded = (...command) => ({ config: { "shamal.metrics.consumers": [{ command, whitelist: ["seen"] }] } });

test("a function gets what came in each period, and the rest at the end", async () => {
  const reports = [];
  const running = await testTopology(pipeline({ hooks: [{ metrics: (report) => reports.push(report) }] }));
  await running.feed("source", numbers(3));
  await running.advance(60_000);
  await running.feed("source", [[7]]);
  await running.stop();
  const of = (id) => reports.filter(({ component }) => component === id);
  expect(of("work")[0]).toMatchObject({ topology: "t", task: 3, periodMs: 60_000 });
  expect(of("source").map(valuesOf)).toMatchObject([
    { "__emit-count": { default: 3 }, "__ack-count": 3, "__fail-count": 0 },
    { "__emit-count": { default: 1 }, "__ack-count": 1 },
  ]);
  expect(of("work").map(valuesOf)).toMatchObject([
    { "__execute-count": { "source:default": 3 }, seen: 3, last: 2, bytes: { count: 3, sum: 9e6, p50: 3.75e6 } },
    { "__execute-count": { "source:default": 1 }, seen: 1, last: 7, bytes: { count: 1, sum: 3e6 } },
  ]);
});

test("Storm's LoggingMetricsConsumer logs what its lists let through", async () => {
  const rig = new Rig();
  const logging = { class: "org.apache.storm.metric.LoggingMetricsConsumer", "parallelism.hint": 1, argument: null };
  const register = [{ ...logging, whitelist: ["-count$", "^seen"], blacklist: ["^__(?!ack)"] }, { class: "com.x.Y" }];
  await rig.run(pipeline({ config: { "topology.metrics.consumer.register": register } }));
  expect(rig.at("info")).toEqual(["metrics: __ack-count=3", "metrics: __ack-count=3 seen=3"]);
});

test("a command that ends is started again for the next period, and its failure stops nothing", async () => {
  const rig = new Rig();
  const options = commanded("sh", "-c", "head -1 >>got; echo gone >&2; exit 3");
  const running = await testTopology(pipeline(options), { resources: rig.folder });
  onTestFinished(() => running.stop());
  await running.feed("source", numbers(2));
  await running.advance(60_000);
  await running.until(() => running.logs.some(({ level }) => level === "warn"));
  await running.feed("source", numbers(1));
  await running.stop();
  expect(
    rig
      .read("got")
      .trim()
      .split("\n")
      .map((line) => valuesOf(JSON.parse(line))),
  ).toEqual([{ seen: 2 }, { seen: 1 }]);
  expect(running.logs.at(-1).message).toMatch(/^a metrics consumer exited with code 3\n.*its last output: gone/s);
});

test("a command that cannot start stops the run before its first tuple", async () => {
  const { error, components } = await new Rig().run(pipeline(commanded("no-such-program")));
  expect(error.message).toMatch(/^a metrics consumer cannot start: .*no-such-program/);
  expect(components.map(({ emitted }) => emitted)).toEqual([0, 0]);
});

const PROJECT = {
  "t.yaml": `
name: t
config:
  topology.workers: 2
  topology.metrics.consumer.register: [{ class: com.example.Graphite }]
  shamal.metrics.consumers: [{ command: [python3, consume.py], whitelist: [seen] }]
hooks: [{ module: hooks.ts, export: audit }]
spouts: [{ id: source, command: [python3, source.py], outputs: [value] }]
bolts: [{ id: work, command: [python3, work.py], parallelism: 2 }]
streams: [{ from: source, to: work }]`,
  "source.py": "import storm\n@storm.spout\ndef source():\n    yield from range(50)\nsource.run()",
  "work.py": "import storm\n@storm.bolt\ndef work(value):\n    storm.metrics.count('seen')\nwork.run()",
  "consume.py":
    "import json, sys\nfor line in sys.stdin: print('consumed', json.loads(line)['points'][0]['value'], flush=True)",
  "hooks.ts": `
let executed = 0;
export const audit = { execute: () => executed++, shutdown: ({ log }) => log.info("hooked " + executed) };`,
};

function totalOf(word, log) {
  return [...log.matchAll(new RegExp(`${word} (\\d+)`, "g"))].reduce((sum, [, count]) => sum + Number(count), 0);
}

test.each(["t.yaml", "t.jar"])("hooks and a command run in each of two workers, from %s", async (file) => {
  const folder = scratchFolder(PROJECT);
  if (file === "t.jar") {
    expect((await shamal("package t.yaml -o t.jar", folder)).stderr).toContain("hooks are not portable");
    expect(readFileSync(join(folder, file)).includes("code.mjs")).toBe(true);
  }
  const { status, stderr } = await shamal(`run ${file}`, folder);
  expect([status, totalOf("consumed", stderr), totalOf("hooked", stderr)], stderr).toEqual([0, 50, 50]);
  expect(stderr).toContain("have no effect here: topology.metrics.consumer.register (com.example.Graphite)");
});

test("they run on a cluster too, until the topology is killed", async () => {
  const [nimbus, ...slots] = [await freePort(), await freePort(), await freePort()];
  const config = `drpc.port: 0\ndrpc.http.port: 0\nui.port: 0\nnimbus.thrift.port: ${nimbus}\nsupervisor.slots.ports: [${slots}]\n`;
  const { child, cwd, output, ended } = startShamal("dev-cluster --config c.yaml", { ...PROJECT, "c.yaml": config });
  onTestFinished(async () => void (child.kill() && (await ended)));
  await expect.poll(() => output.stderr).toContain("this Nimbus leads");
  const often = "-c topology.builtin.metrics.bucket.size.secs=0.1";
  expect(await shamal(`submit t.yaml --config c.yaml ${often}`, cwd)).toMatchObject({ status: 0 });
  const folder = join(cwd, "storm-local/logs");
  const files = () => readdirSync(folder, { recursive: true }).filter((path) => path.endsWith("worker.log"));
  const total = (word) =>
    totalOf(
      word,
      files()
        .map((path) => readFileSync(join(folder, path), "utf8"))
        .join(),
    );
  await expect.poll(() => total("consumed")).toBe(50);
  expect(await shamal("kill t -w 5 --config c.yaml", cwd)).toMatchObject({ status: 0 });
  await expect.poll(() => total("hooked")).toBe(50);
});

test("a mistake in the section hooks has its place", async () => {
  const yaml = PROJECT["t.yaml"].replace("hooks: [", "hooks: [missing.ts, { export: x }, bad.ts, ");
  const { status, stderr } = await shamal("validate t.yaml", {
    ...PROJECT,
    "t.yaml": yaml,
    "bad.ts": "export default 3",
  });
  expect(status).not.toBe(0);
  expect(stderr).toMatch(/t\.yaml:7:9: .*"missing\.ts".*t\.yaml:7:21: .*has no "module".*t\.yaml:7:36: .* is 3\./s);
});
