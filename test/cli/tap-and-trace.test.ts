import { expect, onTestFinished, test, vi } from "vitest";
import { viewsAt } from "../../src/ui/http/client.ts";
import { signalChild } from "../../src/worker/signals.ts";
import { freePort } from "../support/free-port.ts";
import { scratchFolder } from "../support/scratch-folder.ts";
import { shamal, startShamal } from "./shamal.ts";

const WAIT = { timeout: 30_000, interval: 200 };
const SECRET = "Zq7-a-planted-secret";

const FILES = {
  "t.yaml": `
config: { topology.message.timeout.secs: 2, topology.max.spout.pending: 8, shamal.trace.per.sec: 20, key: "secret:env:KEY" }
spouts: [{ id: numbers, command: python3 numbers_.py, outputs: [n] }]
bolts:
  - { id: slow, command: python3 slow.py, outputs: [n, exact, key] }
  - { id: last, command: python3 last.py }
streams: [{ from: numbers, to: slow }, { from: slow, to: last }]
`,
  "numbers_.py": `
import storm
class Numbers(storm.Spout):
    n = 0
    def nextTuple(self):
        self.n += 1
        storm.emit([self.n], id=self.n)
Numbers().run()
`,
  "slow.py": `
import os, time, storm
@storm.bolt
def slow(n):
    time.sleep(0.03)
    yield n, 10**30, os.environ["KEY"] + "\\x1b[2J"
slow.run()
`,
  "last.py": `
import storm
class Last(storm.Bolt):
    def process(self, tup):
        if tup.values[0] == 3: storm.fail(tup)
        elif tup.values[0] != 5: storm.ack(tup)
Last().run()
`,
};

function project(more = {}) {
  const cwd = scratchFolder({ ...FILES, ...more });
  vi.stubEnv("XDG_CACHE_HOME", cwd);
  vi.stubEnv("KEY", SECRET);
  onTestFinished(() => void vi.unstubAllEnvs());
  return cwd;
}

async function serving(command, cwd) {
  const started = startShamal(`${command} -c ui.port=0`, cwd);
  await expect.poll(() => started.output.stderr, WAIT).toContain("the UI is at");
  const [, url] = /the UI is at (\S+)/.exec(started.output.stderr);
  return { ...started, url, views: viewsAt(url) };
}

async function expectInsight(cwd, where) {
  const out = async (command) => (await shamal(`${command} ${where}`, cwd)).stdout;
  await expect.poll(() => out("trace t --failed"), WAIT).toMatch(/1 from numbers timed out: last \(task \d+\) held it/);
  expect(await out("trace t --message-id 3")).toMatch(
    /message 3 failed after .*\n {2}last \(task \d+\) failed it: \[3,10{30},"\*\*\*/,
  );

  const lines = (await out("tap t slow:default -n 3 --json")).trimEnd().split("\n");
  expect(lines).toEqual(
    Array(3).fill(expect.stringMatching(/"values":\{"n":\d+,"exact":10{30},"key":"\*\*\*\\u001b\[2J"\}\}$/)),
  );

  const { id } = JSON.parse(await out("trace t --json -n 200")).findLast(
    ({ outcome, messageId }) => outcome === "acked" && messageId > 1,
  );
  const { steps, gaps } = JSON.parse(await out(`trace t ${id.slice(0, 12)} --json`));
  expect([steps.map(({ component, depth }) => `${depth} ${component}`), gaps]).toEqual([
    ["0 numbers", "1 slow", "2 last"],
    [],
  ]);
  expect(await out(`trace t ${id}`)).toMatch(/^ {4}last:\d+ +worker \d .* acked {2}\[\d+,10{30},"\*\*\*/m);
  return steps;
}

test.each([1, 3])(
  "a run in %i processes is found by its name, seen into, held and killed",
  async (workers) => {
    const cwd = project();
    const { views, ended } = await serving(`run t.yaml --ui --workers ${workers}`, cwd);
    const steps = await expectInsight(cwd, "");
    expect(new Set(steps.map(({ worker }) => worker)).size).toBe(workers);

    const topology = "t";
    await expect.poll(async () => (await views.topology({ topology })).bottleneck?.component, WAIT).toBe("slow");
    const whole = await views.topology({ topology });
    expect(whole.workers.reduce((sum, { taskCount }) => sum + taskCount, 0)).toBe(3);
    expect(whole.now).toEqual(whole.components[0].now);
    const { now, tasks } = await views.component({ topology, component: "slow" });
    // Eight tuples are in its pipe at a time, and their wait there is not its latency.
    expect(now.latencyMs).toBeGreaterThan(20);
    expect(now.latencyMs * now.ackedRate).toBeLessThan(2000);
    expect(tasks[0].children).toEqual([
      expect.objectContaining({ pid: expect.any(Number), rssBytes: expect.any(Number) }),
    ]);

    await views.act({ topology, action: "deactivate" });
    await expect.poll(async () => (await views.topology({ topology })).components[0].now.backlog, WAIT).toBe(0);
    await expect(views.act({ topology, action: "rebalance" })).rejects.toThrow("another --workers");
    await views.act({ topology, action: "activate" });
    expect((await shamal("tap t numbers -n 1", cwd)).stdout).toMatch(/^[\d:.]+ \[numbers:\d+ default\] n=\d+\n$/);
    await views.act({ topology, action: "kill" });
    expect((await ended).stderr).toContain("ended with losses");
  },
  90_000,
);

test("a cluster's workers are asked directly, or through its UI", async () => {
  const ports = `nimbus.thrift.port: ${await freePort()}\nsupervisor.slots.ports: [${await freePort()}, ${await freePort()}]`;
  const cwd = project({ "storm.yaml": `drpc.port: 0\ndrpc.http.port: 0\n${ports}\n` });
  vi.stubEnv("SHAMAL_SECRET", "0123456789abcdef");
  const { views, url } = await serving("ui --config storm.yaml", cwd);
  await expect(views.overview({})).rejects.toThrow("cannot reach Nimbus");

  const cluster = startShamal("dev-cluster --config storm.yaml", cwd);
  onTestFinished(async () => void (cluster.child.kill() && (await cluster.ended)));
  await expect.poll(() => cluster.output.stderr, WAIT).toContain("this Nimbus leads");
  expect(await shamal("submit t.yaml -c topology.workers=2 --config storm.yaml", cwd)).toMatchObject({ status: 0 });
  await expectInsight(cwd, "--config storm.yaml");
  expect((await shamal(`tap t last -n 1 --ui ${url}`, cwd)).stdout).toContain("[slow:");

  const tap = startShamal("tap t numbers --config storm.yaml", cwd);
  await expect.poll(() => tap.output.stdout, WAIT).toMatch(/n=\d+/);
  await views.act({ topology: "t", action: "rebalance", waitSecs: 0, workers: 1 });
  await expect.poll(() => tap.output.stderr, WAIT).toContain("The tap waits");
  tap.output.stdout = "";
  await expect.poll(() => tap.output.stdout, WAIT).toMatch(/n=\d+/);
  const alive = async () => (await views.topology({ topology: "t" })).workers.map(({ trouble }) => trouble ?? "up");
  await expect.poll(alive, WAIT).toEqual(["up"]);
}, 120_000);

test("mistakes are named, and --stay keeps the figures of a run that has ended", async () => {
  const cwd = project();
  const { views, url, output, child, ended } = await serving("run t.yaml --stay --workers 2 --duration 0.1", cwd);
  await expect.poll(() => output.stderr, WAIT).toContain("its UI stays");
  expect(output.stderr).toMatch(/^slow +1 /m);
  const { status, components } = await views.topology({ topology: "t" });
  expect([status, components[1].totals.executed]).toEqual(["ENDED", components[0].totals.emitted]);
  expect(await shamal("tap t slow", cwd)).toEqual({ status: 0, stdout: "", stderr: "the run has ended\n" });
  for (const [command, message] of [
    ["tap t slwo", 'Did you mean "slow"?'],
    ["tap t slow:errors", 'slow has no stream "errors"'],
    ["trace t fffffffffffff", 'has no trace "fffffffffffff"'],
    [`trace other --ui ${url}`, 'no topology named "other" runs here'],
    [`trace other -c nimbus.thrift.port=${await freePort()}`, 'start it with "shamal run --ui"'],
    [`run t.yaml --ui -c ui.port=${new URL(url).port}`, "ui.port"],
    ["run t.yaml --ui -c ui.port=http -c ui_port=1", 'ui.port must be a whole number from 1 to 65535, and is "http"'],
    ["run t.yaml --ui -c shamal.ui.bind=0.0.0.0", "Set SHAMAL_SECRET"],
  ]) {
    const { status, stderr } = await shamal(command, cwd);
    expect([command, status, stderr, /^\s+at /m.test(stderr)]).toEqual([
      command,
      1,
      expect.stringContaining(message),
      false,
    ]);
  }
  signalChild(child, "SIGINT");
  const { stderr } = await ended;
  expect([stderr.match(/^slow +1 /gm).length, stderr]).toEqual([1, expect.stringContaining("closing the UI")]);
}, 90_000);

test("--stay says at once why a run could not start", async () => {
  const cwd = project();
  vi.stubEnv("KEY", "");
  const { output, child, ended } = await serving("run t.yaml --stay", cwd);
  await expect.poll(() => output.stderr, WAIT).toMatch(/secret:env:KEY.*its UI stays/s);
  signalChild(child, "SIGINT");
  expect((await ended).status).toBe(1);
}, 60_000);

test("a secret that only one worker knows is masked in what that worker tells the others", async () => {
  const cwd = project({
    "t.yaml": `
config: { topology.max.spout.pending: 1 }
spouts: [{ id: numbers, command: python3 numbers_.py, outputs: [n] }]
bolts: [{ id: last, command: python3 last.py, env: { OWN: "secret:env:KEY" } }]
streams: [{ from: numbers, to: last }]
`,
    "last.py": `
import os, storm
@storm.bolt
def last(n):
    storm.metrics.count("calls to " + os.environ["OWN"])
    if n == 1: raise Exception("refused " + os.environ["OWN"])
last.run()
`,
  });
  const { views, url, child, ended } = await serving("run t.yaml --ui --workers 2", cwd);
  const error = async () => (await views.failures({ topology: "t" })).recent[0]?.blames[0].error;
  await expect.poll(error, WAIT).toContain("refused ***");
  await expect.poll(async () => (await fetch(`${url}/metrics`)).text(), WAIT).toContain('name="calls to ***"');
  signalChild(child, "SIGINT");
  await ended;
}, 90_000);
