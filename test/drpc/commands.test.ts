import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import process from "node:process";
import { expect, onTestFinished, test } from "vitest";
import { obstaclesToStorm } from "../../src/storm/package/portability.ts";
import { signalChild } from "../../src/worker/signals.ts";
import { shamal, startShamal } from "../cli/shamal.ts";
import { blocks } from "../docs/blocks.ts";
import { freePort } from "../support/free-port.ts";
import { loadFiles } from "../support/load-files.ts";
import { example, get, portsIn } from "./support.ts";

const FREE_PORTS = "-c drpc.http.port=0 -c drpc.port=0";

async function launch(line, files) {
  const started = startShamal(line, files);
  onTestFinished(async () => void (started.child.kill() && (await started.ended)));
  return { ...started, ...(await portsIn(() => started.output.stderr)) };
}

test("a Python function answers curl and drpc-client, and the run ends cleanly", async () => {
  const { url, server, child, ended } = await launch(`run topology.yaml ${FREE_PORTS}`, example("drpc"));
  expect(await get(`${url}shout/hello`)).toEqual([200, "HELLO!"]);
  const client = (words) => shamal(`drpc-client --server ${server} ${words}`);
  expect(await Promise.all(["-f shout a b", "shout c shuot d shout e", "shout"].map(client))).toEqual([
    { status: 0, stdout: 'shout "a" => "A!"\nshout "b" => "B!"\n', stderr: "" },
    { status: 1, stdout: 'shout "c" => "C!"\n', stderr: expect.stringContaining('Did you mean "shout"?') },
    { status: 2, stdout: "", stderr: expect.stringContaining('"shout" has no argument after it') },
  ]);
  signalChild(child, "SIGINT");
  expect((await ended).status).toBe(0);
});

test("the page's TypeScript runs as it is written", async () => {
  const [lengths, words, client] = blocks("drpc", "ts");
  const [first, second] = await Promise.all([
    launch(`run t.ts ${FREE_PORTS}`, { "t.ts": lengths }),
    launch(`run t.ts ${FREE_PORTS}`, { "t.ts": words }),
  ]);
  expect(await get(`${second.url}distinct/to%20be%20or%20not%20to%20be`)).toEqual([200, "4"]);
  const { stdout } = await shamal("validate c.ts", { "c.ts": client.replace("127.0.0.1:3772", first.server) });
  expect(stdout).toBe("6\n");
});

const HELD = `
import { existsSync, writeFileSync } from "node:fs";
import { setTimeout } from "node:timers/promises";
import { basicBolt } from "shamal";
import { linearDrpc, requestBolt } from "shamal/drpc";
const hold = basicBolt({
  outputs: ["request", "n"],
  create: () => ({
    async execute({ values: [request, args] }, out) {
      out.emit([request, 1]);
      while (args === "hold" && !existsSync("go")) await setTimeout(10);
      out.emit([request, 1]);
    },
  }),
});
const count = requestBolt({
  outputs: ["request", "count"],
  create(request) {
    let count = 0;
    return {
      execute() {
        count++;
        // Once the ack has left, so that nothing is on its way to or from this worker.
        if (existsSync("armed") && !existsSync("go")) {
          setTimeout(200).then(() => { writeFileSync("died", ""); process.kill(process.pid, "SIGKILL"); });
        }
      },
      finish: (out) => void out.emit([request, count]),
    };
  },
});
export default linearDrpc("two").bolt("hold", hold).bolt("count", count).reply();
`;

test("a worker that dies with half a request gathered fails it, and the next is answered", async () => {
  const { url, cwd, output } = await launch(`run t.ts --workers 4 --log-level debug ${FREE_PORTS}`, { "t.ts": HELD });
  expect(await get(`${url}two/go`)).toEqual([200, "2"]);
  writeFileSync(join(cwd, "armed"), "");
  const held = get(`${url}two/hold`);
  await expect.poll(() => existsSync(join(cwd, "died")) && output.stderr.match(/ is process /g).length).toBe(5);
  writeFileSync(join(cwd, "go"), "");
  expect(await held).toEqual([400, expect.stringContaining("FAILED_REQUEST")]);
  await expect.poll(() => get(`${url}two/go`)).toEqual([200, "2"]);
});

const FLUX = `name: echo
spouts: [{ id: calls, className: org.apache.storm.drpc.DRPCSpout, constructorArgs: [echo] }]
bolts: [{ id: answer, className: org.apache.storm.drpc.ReturnResults }]
streams: [{ from: calls, to: answer, grouping: { type: SHUFFLE } }]
`;

test("dev-cluster serves a Flux topology's function, through a worker's death and until it is killed", async () => {
  const config = `nimbus.thrift.port: ${await freePort()}\nsupervisor.slots.ports: [${await freePort()}]\n`;
  const files = { "storm.yaml": config, "echo.yaml": FLUX };
  const { url, cwd, output } = await launch(`dev-cluster --config storm.yaml ${FREE_PORTS}`, files);
  await expect.poll(() => output.stderr).toContain("this Nimbus leads");
  expect(await get(`${url}echo/a`)).toEqual([404, expect.stringContaining("No topology offers")]);
  expect(await shamal("submit echo.yaml --config storm.yaml", cwd)).toMatchObject({ status: 0 });
  await expect.poll(() => get(`${url}echo/a`)).toEqual([200, "a"]);
  process.kill(Number(/started the worker .* process (\d+)/.exec(output.stderr)[1]), "SIGKILL");
  await expect.poll(() => output.stderr.match(/started the worker/g).length).toBe(2);
  expect(await get(`${url}echo/b`)).toEqual([200, "b"]);
  await shamal("kill echo -w 0 --config storm.yaml", cwd);
  await expect.poll(async () => (await get(`${url}echo/c`))[0]).toBe(404);
});

test("mistakes are named where they are made", async () => {
  const problemsOf = async (text) => (await loadFiles(text)).problems.join("\n");
  expect(await problemsOf(FLUX.replace("[echo]", "[]"))).toMatch(/^t.yaml:2:.*It takes \[function\]/);
  expect(await problemsOf(FLUX.replace(/className.*echo\]/, "builtin: drpc"))).toMatch(/"function" .* is missing/);
  expect(await problemsOf(`${FLUX}config: { drpc.http.port: 99999 }`)).toMatch(/^t.yaml:5:.*from -1 to 65535/);
  expect(await problemsOf(`${FLUX}config: { drpc.https.port: -1, drpc.worker.threads: 64 }`)).toBe("");
  const [daemon, open] = await Promise.all([shamal("drpc -c drpc.port=web"), shamal("drpc -c shamal.bind=0.0.0.0")]);
  expect([daemon.status, daemon.stderr]).toEqual([1, expect.stringContaining("drpc.port must be a whole number")]);
  expect([open.status, open.stderr]).toEqual([1, expect.stringContaining("Give the cluster a secret")]);
});

test("a DRPC spout is an obstacle to Apache Storm", async () => {
  const { blueprint } = await loadFiles(FLUX);
  expect(obstaclesToStorm(blueprint)).toMatchObject([
    { message: expect.stringContaining("needs Shamal's DRPC server") },
  ]);
});

test("drpc-client does not blame storm.yaml for a wrong -c", async () => {
  const files = { "storm.yaml": `drpc.port: ${await freePort()}` };
  const { stderr } = await shamal("drpc-client --config storm.yaml -c drpc.port=web shout a", files);
  expect(stderr).toMatch(/^error: drpc.port must be a whole number/);
});
