import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { start, startShamal } from "../../../cli/shamal.ts";
import { isActive, receiving, serving } from "../../../connectors/http/support.ts";
import { blocks } from "../../../docs/blocks.ts";
import { freePort } from "../../../support/free-port.ts";
import { cliPath, denoPath, flumeHome, projectDir } from "../../support/tools.ts";

test.each([
  ["Node", (args, files) => startShamal(args, files)],
  ["Deno", (args, files) => start([denoPath, "run", "-A", cliPath, ...args.split(" ")], files)],
])("the page's topology relays what its curl command posts, on %s", async (runtime, begin) => {
  if (runtime === "Deno") install("deno");
  const [port, { url, bodies }] = [await freePort(), await serving()];
  const run = begin(`run relay.yaml -c port=${port} -c to=${url}`, { "relay.yaml": blocks("http", "yaml")[0] });
  await isActive(`http://127.0.0.1:${port}`);
  const posted = await start(["sh", "-c", blocks("http", "sh")[0].replace("8080", port)]).ended;
  expect(posted.stdout).toBe('{"acked":2}\n');
  expect(bodies().flatMap((body) => JSON.parse(body))).toEqual([{ wind: 31 }, { wind: 47 }]);
  const bomb = await fetch(`http://127.0.0.1:${port}`, { method: "POST", body: gzipSync(Buffer.alloc(2 ** 24)) });
  expect(bomb.status).toBe(413);
  run.child.kill("SIGINT");
  expect(await run.ended).toMatchObject({ status: 0 });
});

test("curl posts files, packed files and pipes, and retries a failure", async () => {
  let failures = 1;
  const verdictOf = ([value]) => (value === "flaky" && failures-- > 0 ? "fail" : "ack");
  const { url, values } = await receiving({ token: "t0ken", replays: 0 }, { verdictOf });
  const long = "x".repeat(2 ** 21);
  const files = { "a.jsonl": '{"a":1}\n{"a":2}\n', "b.gz": gzipSync("b\n"), long };
  const script = `post() { curl -fsS -u :t0ken "$@" ${url}/in; }
    post --data-binary @a.jsonl; post --data-binary @b.gz; post -T long; echo piped | post -T -; post --retry 1 -d flaky`;
  expect(await start(["sh", "-ec", script], files).ended).toMatchObject({ status: 0 });
  expect(values()).toEqual([{ a: 1 }, { a: 2 }, "b", long, "piped", "flaky"]);
});

test("Python's urllib posts, and gets to read why a large body is refused", async () => {
  const { url, values } = await receiving({ maxBodyBytes: 1000 });
  const script = `
import gzip, json
from urllib.error import HTTPError
from urllib.request import Request, urlopen
urlopen("${url}", json.dumps({"é": 1}).encode())
urlopen(Request("${url}", gzip.compress(b"[2]"), {"Content-Type": "application/json", "Content-Encoding": "gzip"}))
urlopen("${url}", iter([b"a\\nb", b"c"]))
try: urlopen("${url}", b"x" * 20_000_000)
except HTTPError as error: print(error.code, json.load(error)["error"])`;
  const { stdout, stderr } = await start(["python3", "-c", script]).ended;
  expect(stdout, stderr).toMatch(/^413 the body is larger than 1000 bytes/);
  expect(values()).toEqual([{ é: 1 }, 2, "a", "bc"]);
});

test("Flume, set up as the page says, delivers each event once, through a failure and past a bad one", async () => {
  install("flume");
  let failures = 1;
  const verdictOf = ([{ n }]) => (n === 50 && failures-- > 0 ? "fail" : "ack");
  const options = { token: "TOKEN", split: false, format: "json", replays: 0 };
  const { url, sees, errors } = await receiving(options, { verdictOf });
  const events = Array.from({ length: 200 }, (_, n) => ({ n, text: "é" }));
  const lines = events.map((event) => JSON.stringify(event)).toSpliced(100, 0, "{torn");
  const properties = `
agent.sources = spool
agent.channels = memory
agent.sinks = shamal
agent.sources.spool.type = spooldir
agent.sources.spool.spoolDir = spool
agent.sources.spool.channels = memory
agent.channels.memory.type = memory
agent.channels.memory.capacity = 1000
agent.sinks.shamal.channel = memory
${blocks("http", "properties")[0].replace("http://127.0.0.1:8080", url)}`;
  const agent = "org.apache.flume.node.Application -n agent -f flume.conf".split(" ");
  const files = { "flume.conf": properties, "spool/events": `${lines.join("\n")}\n` };
  const { output } = start(["java", "-cp", join(flumeHome, "lib/*"), ...agent], files);
  await expect.poll(() => output.stderr, { timeout: 120_000 }).toContain("Got status code 503");
  await sees(events);
  expect(errors.map(([record]) => record)).toEqual(["{torn"]);
});

/** Here and not with the area's tools, since most runs leave these tests out. */
function install(tool: string): void {
  execFileSync(join(projectDir, "scripts/install-tools.sh"), [tool], { stdio: "inherit" });
}
