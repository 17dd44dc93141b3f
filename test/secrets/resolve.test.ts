import { join } from "node:path";
import { inspect } from "node:util";
import { afterEach, describe, expect, test, vi } from "vitest";
import { run, shellSpout, spout, topology } from "../../src/index.ts";
import { readSecret } from "../../src/secrets/read-secret.ts";
import { Resolver } from "../../src/secrets/resolve.ts";
import { loadTopology } from "../../src/worker/load.ts";
import { scratchFolder } from "../support/scratch-folder.ts";

afterEach(() => void vi.unstubAllEnvs());

describe("a file", () => {
  const read = (content) => readSecret({ file: join(scratchFolder({ key: content }), "key") });

  test.each([
    ["pass word\n", "pass word"],
    ["\ufeffpassé\r\n", "passé"],
    [" two\nlines \n\n", " two\nlines \n"],
  ])("of %j gives %j", (content, value) => {
    expect(read(content)).toEqual({ value });
  });

  test.each([
    ["is empty", "\n"],
    ["is not UTF-8", Buffer.from("\ufeffkey", "utf16le")],
    ["is over 64 KiB", "x".repeat(65537)],
  ])("that %s is refused", (fault, content) => {
    expect(read(content).fault).toContain(fault);
  });

  test("cannot be a folder", () => {
    expect(readSecret({ file: scratchFolder() }).fault).toContain("not a regular file");
  });
});

test("only the wanted components' secrets are read, and each that is missing is named", async () => {
  vi.stubEnv("EMPTY", "");
  const child = (env) => shellSpout({ command: ["true"], env });
  const built = topology("t", { config: { db: { keys: ["secret:env:EMPTY"] } } })
    .spout("here", child({ KEY: "secret:env:constructor" }))
    .spout("there", child({ KEY: "secret:file:/no/such/file" }));
  const secrets = new Resolver();
  secrets.spec((await loadTopology(built)).blueprint.spec, ({ id }) => id === "here");
  expect(secrets.error.message.split("\n")).toEqual([
    expect.stringContaining('config "db" at .keys[0] is secret:env:EMPTY, but that variable is empty'),
    expect.stringContaining('env "KEY" of spout "here" is secret:env:constructor, but that variable is not set'),
  ]);
});

test("a native component gets the value, and the caller's log and error do not", async () => {
  vi.stubEnv("TOKEN", "native-token");
  const [seen, records] = [[], []];
  const careless = spout({
    outputs: [],
    create({ config, log }) {
      seen.push(config.token);
      log.info(`using ${config.token}`);
      throw new Error(`refused ${config.token}`);
    },
  });
  const built = topology("t").spout("s", careless, { config: { token: "secret:env:TOKEN" } });
  const error = await run(built, { log: (record) => records.push(record) }).catch((thrown) => thrown);
  expect([seen[0], records[0].message, error.cause.message]).toEqual(["native-token", "using ***", "refused ***"]);
  expect(inspect([error, records], { depth: null })).not.toContain("native-token");
});

test.each([
  ["config: { a: 'secret:DB' }", 'config "a" is "secret:DB", which is no reference'],
  ["config: { a: [{ b: 'Secret:env:A' }] }", 'config "a" at [0].b is "Secret:env:A", which is no reference'],
  ["config: { a: 'secret:env:$A' }", "which is no reference"],
  ["config: { topology.environment: { A: 'secret:env:' } }", "at .A is"],
  ["config: { shamal.dead.letter.file: 'secret:env:A' }", "settings cannot be secrets"],
  [
    "spouts: [{ id: b, command: x, env: { A: 'secret:file:key' } }]",
    'env "A" of spout "b" is "secret:file:key", which',
  ],
  ["spouts: [{ id: b, command: x --key secret:env:A }]", 'Pass it in "env"'],
  ["config: { a: 'db://me:secret:env:A@host' }", "must be the whole value"],
])("%s is reported with its line", async (line, message) => {
  const first = line.startsWith("spouts") ? "name: t" : "spouts: [{ id: s, command: x }]";
  const file = join(scratchFolder({ "t.yaml": `${first}\n${line}` }), "t.yaml");
  const { problems = [], warnings } = await loadTopology(file).catch((error) => error);
  expect([...problems, ...warnings][0]).toMatchObject({
    message: expect.stringContaining(message),
    location: { file, line: 2 },
  });
});
