import { readFileSync } from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import { askBeanstalkd, putJobs, startBeanstalkd } from "../../../scripts/queues/beanstalkd.ts";
import { beanstalkdSpout } from "../../../src/connectors/index.ts";
import { COMMAND, start as startProcess } from "../../cli/shamal.ts";
import { eventually, reading } from "../../connectors/support.ts";
import { asOnStorm, packaged } from "../../deploy/jar-support.ts";
import { blocks } from "../../docs/blocks.ts";
import { scratchFolder } from "../../support/scratch-folder.ts";
import { expectRefusal, numbers, ODD, proxyTo, runExample } from "./queues/support.ts";
import { certificate } from "./servers.ts";
import { spoutContract } from "./spout-contract.ts";

async function start() {
  const server = await startBeanstalkd(scratchFolder());
  onTestFinished(server.kill);
  const stats = async (command: string) => {
    const lines = (await askBeanstalkd(server.url, command)).split("\n");
    return Object.fromEntries(lines.map((line) => line.split(": ")));
  };
  return { ...server, stats };
}

spoutContract("beanstalkd", async () => {
  const { url, restart } = await start();
  return {
    spout: {
      builtin: "beanstalkd",
      options: { url, tubes: ["t"], format: "json", retry: { maxDelay: "1s" } },
      parallelism: 2,
    },
    send: (records) => putJobs(url, "t", records),
    restart,
  };
});

test("[ci] a job is deleted when acked, buried when undecodable, and released when it keeps failing", async () => {
  const { url, stats } = await start();
  await putJobs(url, "t", [JSON.stringify(ODD), "{not json", '"bad"', "", '"last"']);
  await putJobs(url, "default", ['"unwatched"']);
  const retry = { delay: "1ms", maxDelay: "1m" };
  const spout = beanstalkdSpout({ url, tubes: ["t"], format: "json", prefetch: 1, retry });
  const run = reading(spout, { verdictOf: ([value]) => (value === "bad" ? "fail" : "ack") });
  await run.sees([ODD, "last"]);
  await run.stop();
  expect(run.errors).toMatchObject([
    ["{not json", expect.stringContaining("not JSON"), { job: "2" }],
    ["", expect.stringContaining("not JSON"), { job: "4" }],
  ]);
  expect(await askBeanstalkd(url, "peek 1", "peek 5")).toBe("NOT_FOUND\r\nNOT_FOUND\r\n");
  expect(await stats("stats-job 2")).toMatchObject({ state: "buried", pri: "7" });
  expect(await stats("stats-job 3")).toMatchObject({ state: "delayed", pri: "7", releases: "1", delay: "60" });
});

test("a job past retry.limit is buried, and a body arrives as it was put", async () => {
  const { url, stats } = await start();
  await putJobs(url, "default", ["bad", ODD, ODD.repeat(1000)]);
  const spout = beanstalkdSpout({ url, retry: { delay: "1ms", limit: 5 } });
  const run = reading(spout, { verdictOf: ([value]) => (value === "bad" ? "fail" : "ack") });
  await run.sees([ODD, ODD.repeat(1000)]);
  await eventually(async () => expect(await stats("stats-job 1")).toMatchObject({ state: "buried", releases: "0" }));
  expect(run.errors).toMatchObject([[["bad", "1"], expect.stringContaining("failed 6 times"), { job: "1" }]]);
});

test("no more than `prefetch` jobs are held, and they outlive their time-to-run", async () => {
  const { url, stats } = await start();
  await putJobs(url, "default", numbers(20), 1);
  const config = { "topology.message.timeout.secs": 8 };
  const run = reading(beanstalkdSpout({ url, prefetch: 5 }), { config, verdictOf: () => "hold" });
  await eventually(async () => expect(Number((await stats("stats"))["cmd-touch"])).toBeGreaterThan(40));
  expect(await stats("stats")).toMatchObject({ "job-timeouts": "0", "current-jobs-reserved": "5" });
  await run.sees(numbers(5));
});

test("through a proxy it speaks TLS with a certificate, and replaces a connection that falls silent", async () => {
  const [{ url, port }, { cert, key }] = [await start(), certificate()];
  const pems = { cert: readFileSync(cert), key: readFileSync(key), ca: readFileSync(cert) };
  const proxy = await proxyTo(port, { ...pems, requestCert: true });
  const secure = `beanstalks://127.0.0.1:${proxy.port}`;
  await expectRefusal(reading(beanstalkdSpout({ url: secure })), /cannot connect to beanstalkd at .*self.signed/);
  const run = reading(beanstalkdSpout({ url: secure, tls: { ca: cert, cert, key }, heartbeat: "1s" }));
  await putJobs(url, "default", ["before"]);
  await run.sees(["before"]);
  await eventually(async () => expect(await askBeanstalkd(url, "peek 1")).toContain("NOT_FOUND"));
  proxy.silence();
  await putJobs(url, "default", ["after"]);
  await run.sees(["before", "after"]);
  await run.hasLogged("it was silent for 3 s");
});

test("the page's topology runs, and a jar carries its client", async () => {
  const { url } = await start();
  const [yaml] = blocks("beanstalkd", "yaml");
  await putJobs(url, "mail", ['{"to": "ada"}']);
  await runExample(yaml, `server=${url}`, (stdout) => expect(stdout).toContain('{"to":"ada"}'));
  await putJobs(url, "mail", ['{"to": "bob"}']);
  const { jar } = await packaged({ "t.yaml": yaml }, "t.yaml", "-c", `server=${url}`);
  const spout = startProcess([...COMMAND, "feed", "--spout", "--", "sh", "_shamal/launch/1-jobs.sh"], asOnStorm(jar));
  await eventually(() => expect(spout.output.stdout, spout.output.stderr).toContain("bob"));
});
