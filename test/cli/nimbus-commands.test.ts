// What a real cluster shows is in test/integration/cluster.
import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { deadEnd, mockNimbus } from "../support/mock-nimbus.ts";
import { scratchFolder } from "../support/scratch-folder.ts";
import { COMMAND, shamal, start } from "./shamal.ts";

/** Every command is given a mock's address, and a config file in place of the developer's own. */
function against({ address }, line, files = {}) {
  const [name, ...rest] = line.split(" ");
  return start([...COMMAND, name, "--config", "/dev/null", "--nimbus", address, ...rest], files).ended;
}

test("the seeds come from a config file, under -c", async () => {
  const { host, port } = await mockNimbus({ getTopologySummaries: () => ({ success: [] }) });
  const files = { "prod.yaml": `nimbus.host: ${host}\nnimbus.thrift.port: ${(await deadEnd()).port}\n` };
  const args = ["list", "--config", "prod.yaml", "-c", `nimbus.thrift.port=${port}`];
  const result = await start([...COMMAND, ...args], files).ended;
  expect(result).toEqual({ status: 0, stdout: "No topologies running.\n", stderr: "" });
});

test.each([
  ["list", /^error: cannot reach Nimbus at .*: nothing listens there\.\n.*--nimbus.*\n$/],
  ["list --config absent.yaml", /^absent\.yaml: error: this config file .*\n$/],
])("%s fails plainly with no Nimbus", async (line, message) => {
  expect(await against(await deadEnd(), line)).toEqual({
    status: 1,
    stdout: "",
    stderr: expect.stringMatching(message),
  });
});

test("list spells out a name's control characters", async () => {
  const numbers = { num_tasks: 1, num_executors: 1, num_workers: 1, uptime_secs: 1 };
  const topology = { ...numbers, id: "a-1", name: "a\x1b[2J", status: "ACTIVE" };
  const nimbus = await mockNimbus({ getTopologySummaries: () => ({ success: [topology] }) });
  expect((await against(nimbus, "list")).stdout).toMatch(/^a\\u001b\[2J +ACTIVE .* a-1 +null +$/m);
});

test("get-errors fails when permission is denied", async () => {
  const nimbus = await mockNimbus({ getTopologyInfoByNameWithOpts: () => ({ AuthorizationException: { msg: "no" } }) });
  expect(await against(nimbus, "get-errors a")).toMatchObject({ status: 1, stdout: "" });
});

test("rebalance sends every flag, but not the way to Nimbus", async () => {
  const nimbus = await mockNimbus({ rebalance: () => ({}) });
  const flags = '-w 0 -n 2 -e a=b=3 --executor c=4 -r {"c":{"cpu":5}} -t {"x":1.0,"y":1} -c y=2 -c nimbus.host=near';
  expect((await against(nimbus, `rebalance words ${flags}`)).status).toBe(0);
  expect(nimbus.calls.at(-1).options).toEqual({
    wait_secs: 0,
    num_workers: 2,
    num_executors: new Map(Object.entries({ "a=b": 3, c: 4 })),
    topology_resources_overrides: new Map([["c", new Map([["cpu", 5]])]]),
    topology_conf_overrides: '{"x":1.0,"y":2}',
  });
});

test.each([
  ["kill a -w 1.5", "whole number of seconds"],
  ["rebalance a -n 2147483648", "from 1 to 2147483647"],
  ["rebalance a -e split", "component=count"],
  ["rebalance a -e split=0", "The count must be"],
  ['rebalance a -r {"a":1}', "numbers by component"],
  ["rebalance a -t [1]", "a JSON object"],
  ["shell absent true", "no such folder"],
])("%s is a usage error", async (line, message) => {
  expect(await against(await deadEnd(), line)).toMatchObject({ status: 2, stderr: expect.stringContaining(message) });
});

describe("shell", () => {
  const files = { "resources/é/a.py": "pass", "submit.sh": 'echo "$@"; exit 3' };
  const accepting = () =>
    mockNimbus({
      beginFileUpload: () => ({ success: "/a.jar" }),
      uploadChunk: () => ({}),
      finishFileUpload: () => ({}),
    });

  test("adds three arguments to its command's, and passes on its status", async () => {
    const nimbus = await accepting();
    expect(await against(nimbus, "shell ./resources/ -- sh submit.sh -x $HOME", files)).toEqual({
      status: 3,
      stdout: `-x $HOME 127.0.0.1 ${nimbus.port} /a.jar\n`,
      stderr: "",
    });
    expect(Buffer.from(nimbus.calls.find(({ chunk }) => chunk).chunk).toString()).toContain("resources/é/a.py");
  });

  test("warns of a folder that workers would ignore, and names a command that does not start", async () => {
    const { status, stderr } = await against(await accepting(), "shell resources/é ./absent", files);
    expect(status).toBe(1);
    expect(stderr).toMatch(/^warning: workers unpack only .*\nerror: cannot start "\.\/absent" \(ENOENT\)\.\n$/);
  });

  test("names a file that cannot be packed", async () => {
    const folder = scratchFolder(files);
    symlinkSync("absent", join(folder, "resources/broken"));
    const { status, stderr } = await against(await accepting(), "shell resources true", folder);
    expect(status).toBe(1);
    expect(stderr).toMatch(/^error: cannot pack .*resources\/broken'\n$/);
  });
});

test("a storm.yaml that leads to a Shamal cluster does not keep a topology from running here", async () => {
  const { status, stderr } = await shamal("validate t.yaml --config storm.yaml", {
    "storm.yaml": "shamal.secret.file: secret\nshamal.tls.ca.file: ca.pem\nshamal.bind: 0.0.0.0",
    "t.yaml": "name: t\nspouts: [{ id: s, command: echo x, lines: text, outputs: [a] }]",
  });
  expect([status, stderr]).toEqual([0, expect.not.stringContaining("error")]);
});

test.each([
  "logs t -c shamal.tls.ca.file=absent.pem",
  "ui -c ui.port=0 -c shamal.tls.cert.file=text.pem -c shamal.tls.key.file=text.pem",
])("%s names the file that TLS cannot use", async (line) => {
  const { status, stderr } = await against(await deadEnd(), line, { "text.pem": "text" });
  expect([status, stderr]).toEqual([1, expect.stringMatching(/^error: cannot set up TLS from .+\.pem/)]);
});
