import { execFile, execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { open } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { afterAll, expect, onTestFinished, test } from "vitest";
import { sampleLines } from "../../examples/word-count/sample-lines.ts";

const project = join(import.meta.dirname, "../..");
const folder = mkdtempSync(join(tmpdir(), "shamal-example-"));
afterAll(() => rmSync(folder, { recursive: true }));

const execute = promisify(execFile);
const npmStart = (...files) =>
  execute("npm", ["--silent", "--prefix", project, "start", "--", ...files], { cwd: folder });

function countAll(options = [], env = {}) {
  const args = ["run", "examples/word-count/topology.ts", "-c", "wordcount.top=100000", "--log-format", "json"];
  const running = execute("node", ["dist/cli/main.js", ...args, ...options], {
    cwd: project,
    env: { ...process.env, ...env },
  });
  onTestFinished(() => void running.child.kill("SIGKILL"));
  return running;
}

/** Rows of the chart or of `uniq -c`. */
const countsIn = (rows) =>
  new Map([...rows.matchAll(/^ *(\d+) [ #]*(\S+)$/gm)].map(([, n, word]) => [word, Number(n)]));

function countsByUnixTools(lines) {
  const pipeline = "tr -cs A-Za-z '\\n' | tr A-Z a-z | sort | uniq -c";
  const env = { ...process.env, LC_ALL: "C" };
  return countsIn(execFileSync("sh", ["-c", pipeline], { input: lines.join("\n"), env, encoding: "utf8" }));
}

function statsOf(stderr) {
  const { summary } = JSON.parse(stderr.trimEnd().split("\n").at(-1));
  return Object.fromEntries(summary.components.map((component) => [component.id, component]));
}

test("every count of the sample equals that of tr | sort | uniq -c", async () => {
  const lines = [...sampleLines()];
  const { stdout, stderr } = await countAll();
  const expected = countsByUnixTools(lines);
  expect(expected.size).toBeGreaterThan(3000);
  expect(countsIn(stdout)).toEqual(expected);
  expect(statsOf(stderr).lines).toMatchObject({ acked: lines.length, failed: 0, pending: 0 });
});

test("with the Python bolt killed mid-run, every line is still acked", async () => {
  const lines = [...sampleLines(20_000)];
  const fifo = join(folder, "fifo");
  execFileSync("mkfifo", [fifo]);
  const pidFile = join(folder, "pid");
  writeFileSync(
    join(folder, "sitecustomize.py"),
    `import os; print(os.getpid(), file=open("${pidFile}", "w"), flush=True)`,
  );
  const running = countAll(["-c", `wordcount.files=${fifo}`], { PYTHONPATH: folder });

  // The write ends only when the spout has read nearly all of it, and the run cannot end while the pipe is open.
  const input = await open(fifo, "w");
  await input.writeFile(`${lines.slice(0, 10_000).join("\n")}\n`);
  process.kill(Number.parseInt(readFileSync(pidFile, "utf8"), 10), "SIGKILL");
  await input.writeFile(lines.slice(10_000).join("\n"));
  await input.close();

  const { stdout, stderr } = await running;
  expect(statsOf(stderr)).toMatchObject({ lines: { acked: lines.length, pending: 0 }, split: { restarts: 1 } });
  // A replayed line may be counted twice, but none is left out.
  const counts = countsIn(stdout);
  expect([...countsByUnixTools(lines)].filter(([word, count]) => !(counts.get(word) >= count))).toEqual([]);
});

test("npm start takes files from where it was invoked, with a BOM, CRLF or nothing in them", async () => {
  writeFileSync(join(folder, "mon été.txt"), "\ufeffÉté, été!\r\n\r\nhiver\r\n");
  writeFileSync(join(folder, "empty.txt"), "");
  writeFileSync(join(folder, "1"), "été hiver 雪");
  const { stdout } = await npmStart("mon été.txt", "empty.txt", "1");
  expect([...countsIn(stdout)]).toEqual(Object.entries({ été: 3, hiver: 2, 雪: 1 }));
});

test.each([
  ["missing.txt", "missing.txt: there is no such file"],
  [".", "it is a folder"],
])("npm start refuses %s", async (file, message) => {
  await expect(npmStart(file)).rejects.toMatchObject({ code: 1, stdout: "", stderr: expect.stringContaining(message) });
});

test("combining marks belong to their words", async () => {
  writeFileSync(join(folder, "marks.txt"), "हिन्दी caf\u00e9 cafe\u0301");
  expect(countsIn((await npmStart("marks.txt")).stdout)).toEqual(
    new Map([
      ["caf\u00e9", 2],
      ["हिन्दी", 1],
    ]),
  );
});

test.each(["latin1", "utf16le"])("a file in %s is refused", async (encoding) => {
  writeFileSync(join(folder, "other.txt"), "café au lait", encoding);
  await expect(npmStart("other.txt")).rejects.toThrow("other.txt is not UTF-8 text");
});
