import { execFileSync } from "node:child_process";
import { mkdirSync, readdirSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { jsonLine } from "../../../src/observe/log-format.ts";
import { MemoryLog } from "../../../src/observe/logs/memory-log.ts";
import { rollIfFull } from "../../../src/observe/logs/roll.ts";
import { latest } from "../../../src/ui/logs/follow.ts";
import { logFolder, messagesOf } from "./support.ts";

test("pages, followed forwards or backwards, give each line once and in order, through any rolls", async () => {
  const step = fc.tuple(fc.constantFrom("write", "write", "write", "roll", "follow"), fc.integer({ min: 1, max: 3 }));
  const property = fc.asyncProperty(fc.array(step, { minLength: 20, maxLength: 40 }), async (steps) => {
    const logs = logFolder();
    for (const port of [1, 2, 3]) logs.append(port, "");
    const [written, followed]: string[][] = [[], []];
    let page = await logs.page();
    const follow = async (limit: number) => {
      page = await logs.page({ after: page.newer, limit });
      followed.push(...messagesOf(page));
    };
    for (const [action, n] of steps) {
      if (action === "write") logs.write(n, written[written.push(`é${written.length}`) - 1]);
      if (action === "roll") rollIfFull({ file: logs.fileOf(n), maxBytes: 1, keptFiles: 100 });
      if (action === "follow") await follow(n);
    }
    do await follow(4);
    while (page.hasNewer);
    expect(followed).toEqual(written);
    expect(messagesOf(await latest((query) => logs.page({ ...query, limit: 3 }), 1000))).toEqual(written);
  });
  await fc.assert(property, { numRuns: 4 });
});

test("filters by component, task, least level and text", async () => {
  const { write, page } = logFolder();
  write(1, "Alpha", { component: "a", task: 1 });
  write(2, "beta", { component: "a", task: 2, level: "error" });
  write(1, 'ALPHA "b"', { component: "b", task: 3, level: "warn" });
  const found = async (query) => messagesOf(await page(query));
  expect(await found({ component: "a" })).toEqual(["Alpha", "beta"]);
  expect(await found({ level: "warn" })).toEqual(["beta", 'ALPHA "b"']);
  expect(await found({ search: 'pha "' })).toEqual(['ALPHA "b"']);
  expect((await page({ task: 2 })).entries).toMatchObject([{ worker: "node:2", component: "a", level: "error" }]);
});

test("a search reads only so much at once, and keeps the order between logs", async () => {
  const { write, append, lineOf, page } = logFolder();
  write(2, "needle 1");
  write(1, "needle 2");
  append(1, Array.from({ length: 5000 }, () => lineOf("hay".repeat(400))).join(""));
  const first = await page({ search: "needle" });
  expect(first.entries).toEqual([]);
  const second = await page({ search: "needle", before: first.older });
  expect([messagesOf(second), second.older]).toEqual([["needle 1", "needle 2"], undefined]);
});

test("other lines are shown as printed text, a long one is cut, and an unfinished one waits", async () => {
  const { write, append, page } = logFolder();
  write(1, "x".repeat(300_000));
  write(1, "last words");
  append(1, 'FATAL ERROR: heap\n\n{"level":"info"}\nhalf');
  const { entries, newer } = await page();
  expect(entries).toMatchObject([
    { message: expect.stringMatching(/^x{32000}\.\.\. \(300000 characters\)$/) },
    { message: "last words" },
    { message: "FATAL ERROR: heap", source: "stderr", timeMs: entries[1].timeMs },
    { message: '{"level":"info"}' },
  ]);
  append(1, " a line\n");
  expect(messagesOf(await page({ after: newer }))).toEqual(["half a line"]);
});

test("a follower is told of lines that were dropped before it came", async () => {
  const { write, fileOf, page } = logFolder();
  write(1, "seen");
  const { newer } = await page();
  for (const message of ["dropped", "kept", "kept too"]) {
    write(1, message);
    rollIfFull({ file: fileOf(1), maxBytes: 1, keptFiles: 2 });
  }
  expect(readdirSync(dirname(fileOf(1))).sort()).toEqual(["worker.log", "worker.log.1", "worker.log.2"]);
  const next = await page({ after: newer });
  expect([messagesOf(next), next.problems]).toEqual([["kept", "kept too"], [expect.stringContaining("dropped")]]);
});

test("a log that appears later is followed from the time of the first page", async () => {
  const { write, append, page } = logFolder();
  const { newer } = await page();
  write(1, "long ago");
  append(1, jsonLine({ level: "info", message: "since" }, new Date()));
  expect(messagesOf(await page({ after: newer }))).toEqual(["since"]);
});

test("links and FIFOs are not read", async () => {
  const [{ folder, fileOf, write, page }, outside] = [logFolder(), logFolder()];
  outside.write(1, "outside");
  write(1, "inside");
  symlinkSync(outside.fileOf(1), `${fileOf(1)}.1`);
  symlinkSync(dirname(outside.fileOf(1)), join(folder, "2"));
  mkdirSync(join(folder, "3"));
  execFileSync("mkfifo", [fileOf(3)]);
  expect(await page()).toMatchObject({ entries: [{ message: "inside" }], problems: [] });
});

test("a cursor that is not one is refused", async () => {
  const { page } = logFolder();
  await expect(page({ after: "abc" })).rejects.toThrow("not a place in the logs");
  await expect(page({ after: "a", before: "b" })).rejects.toThrow("not both");
});

test("a log in memory keeps the latest records", async () => {
  const log = new MemoryLog();
  const { newer } = await log.page({});
  for (let n = 0; n < 10_005; n++) log.add({ level: "info", message: String(n) });
  const last = await log.page({ limit: 2 });
  expect(messagesOf(last)).toEqual(["10003", "10004"]);
  expect(messagesOf(await log.page({ before: last.older, limit: 1 }))).toEqual(["10002"]);
  expect(await log.page({ after: newer, limit: 1 })).toMatchObject({
    entries: [{ message: "5" }],
    problems: [expect.stringContaining("dropped")],
  });
});
