import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync, gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { fileSink } from "../../src/connectors/index.ts";
import { batchedSink } from "../../src/connectors/shared/batched-sink.ts";
import { signalChild } from "../../src/worker/signals.ts";
import { shamal, startShamal } from "../cli/shamal.ts";
import { scratchFolder } from "../support/scratch-folder.ts";
import { eventually, feeding } from "./support.ts";

const numbers = (count) => Array.from({ length: count }, (_, n) => [n]);

async function written(options, fields, rows, files = {}, more = {}) {
  const folder = scratchFolder(files);
  const run = feeding(fileSink({ path: join(folder, "new/out.txt"), ...options }), fields, rows, more);
  expect(await run.ended, run.logs.join("\n")).toMatchObject({ clean: true });
  const contentOf = (name) =>
    (name.endsWith(".gz") ? gunzipSync : String)(readFileSync(join(folder, "new", name))).toString();
  return Object.fromEntries(readdirSync(join(folder, "new")).map((name) => [name, contentOf(name)]));
}

test.each([
  [{}, '{"a":"=1+1\\n\\"x\\"\\t","b":100000000000000000000}\n{"a":"-5","b":{"base64":"AQ=="}}\n{"a":null,"b":[1,2]}\n'],
  [{ format: "text" }, '=1+1\\n"x"\\t\t100000000000000000000\n-5\t{"base64":"AQ=="}\nnull\t[1,2]\n'],
  [{ format: "csv" }, 'a,b\n"\'=1+1\n""x""\t",100000000000000000000\n-5,"{""base64"":""AQ==""}"\n,"[1,2]"\n'],
  [{ format: "csv", fields: ["a"], header: false, escapeFormulas: false }, '"=1+1\n""x""\t"\n-5\n\n'],
])("a value stays one value in %j", async (options, text) => {
  const rows = [
    ['=1+1\n"x"\t', 10n ** 20n],
    ["-5", new Uint8Array([1])],
    [null, [1, 2]],
  ];
  expect(await written(options, ["a", "b"], rows)).toEqual({ "out.txt": text });
});

test("it appends, after ending a torn line, and each of several tasks has a file", async () => {
  expect(await written({ format: "csv" }, ["n"], [[2]], { "new/out.txt": "n\n1" })).toEqual({ "out.txt": "n\n1\n2\n" });
  expect(Object.keys(await written({}, ["n"], numbers(2), {}, { parallelism: 2 }))).toEqual(["out-0.txt", "out-1.txt"]);
});

test("CSV is appended only under its own header", async () => {
  const append = (text) => written({ format: "csv" }, ["a", "b"], [[1, 2]], { "new/out.txt": text });
  expect(await append("\uFEFFa,b\r\n")).toEqual({ "out.txt": "\uFEFFa,b\r\n1,2\n" });
  await expect(append("b,a\n")).rejects.toThrow('its header is "b,a", and these rows have "a,b"');
  await expect(append("a,b,c\n")).rejects.toThrow('its header is "a,b,c"');
});

test("files roll by size, each with its header, under names that sort in order", async () => {
  const files = await written({ format: "csv", roll: { bytes: 100, gzip: true }, sync: false }, ["n"], numbers(1000));
  const names = Object.keys(files).sort();
  expect(names.slice(0, -1)).toEqual(names.slice(1).map(() => expect.stringMatching(/^out-\d{8}T\d{9}Z\.txt\.gz$/)));
  expect(Math.max(...names.map((name) => files[name].length))).toBeLessThan(104);
  expect(names.map((name) => files[name].replace(/^n\n/, "")).join("")).toBe(`${numbers(1000).join("\n")}\n`);
});

test("a file rolls by time with no further tuple", async () => {
  const folder = scratchFolder();
  async function* source() {
    yield [1];
    await eventually(() => expect(readdirSync(folder)).toHaveLength(2));
  }
  const run = feeding(fileSink({ path: join(folder, "out"), roll: { every: "50ms" } }), ["n"], source());
  expect(await run.ended).toMatchObject({ clean: true });
  expect(readdirSync(folder).map((name) => readFileSync(join(folder, name), "utf8"))).toEqual(["", '{"n":1}\n']);
});

test.each([
  ["/dev/full", "ENOSPC"],
  ["/dev/null/out", "cannot write to /dev/null/out"],
])("%s stops the run, and nothing is acked", async (path, message) => {
  const error = await feeding(fileSink({ path }), ["n"], [[1]]).ended.catch((thrown) => thrown);
  expect(error.message).toContain(message);
  expect(error.summary.components.map(({ acked }) => acked)).toEqual([0, 0]);
});

test("a batched sink acks after its write, fails a batch that was not written, and takes no more than two batches", async () => {
  const [batches, encoded] = [[], []];
  let finishFirst = (_error) => {};
  const open = async () => ({
    encode: ({ values }) => encoded.push(values[0]) && values[0],
    write: (items) =>
      batches.push(items) === 1 ? new Promise((_, reject) => (finishFirst = reject)) : Promise.resolve(),
    close() {},
  });
  const run = feeding(batchedSink({ batchSize: 10, open }), ["n"], numbers(100));
  await eventually(() => expect(encoded).toHaveLength(batches[0].length + 10));
  finishFirst(new Error("lost"));
  expect(await run.ended).toMatchObject({ clean: true });
  expect(
    batches
      .slice(1)
      .flat()
      .sort((one, other) => one - other),
  ).toEqual(numbers(100).flat());
});

const PIPE = {
  "t.yaml": `
spouts: [{ id: in, builtin: stdin, options: { format: json, fields: [a] }, parallelism: 2 }]
bolts: [{ id: out, builtin: stdout, options: { format: csv } }]
streams: [{ from: in, to: out }]`,
};

test("stdin to stdout is a Unix filter", async () => {
  const run = startShamal("run t.yaml", PIPE);
  run.child.stdin.end(gzipSync('{"a":1.0}\n{"a":"x,y"}'));
  expect(await run.ended).toMatchObject({ status: 0, stdout: 'a\n1.0\n"x,y"\n' });
});

test("Ctrl-C ends a run whose stdin is open and silent", async () => {
  const run = startShamal("run t.yaml", PIPE);
  run.child.stdin.write('{"a":1}\n');
  await eventually(() => expect(run.output.stdout).toBe("a\n1\n"));
  signalChild(run.child, "SIGINT");
  expect(await run.ended).toMatchObject({ status: 0 });
});

test("a closed stdout ends the run, without a stack trace", async () => {
  const run = startShamal("run t.yaml", PIPE);
  run.child.stdout.destroy();
  run.child.stdin.write('{"a":1}\n');
  const { status, stderr } = await run.ended;
  expect(status).not.toBe(0);
  expect(stderr).not.toMatch(/^\s+at /m);
});

test("stdin is refused with several workers", async () => {
  expect(await shamal("run t.yaml --workers 2", PIPE)).toMatchObject({
    status: 1,
    stderr: expect.stringContaining("does not reach any of 2 workers"),
  });
});
