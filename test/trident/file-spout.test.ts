import { appendFileSync, cpSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { fileBatchSpout } from "../../src/connectors/index.ts";
import { trident } from "../../src/trident/index.ts";
import { type Files, scratchFolder } from "../support/scratch-folder.ts";
import { runToEnd, stateFolder } from "./support.ts";

class Reader {
  readonly folder: string;
  readonly stateDir = stateFolder();
  /** By txid, since a run that stops during a commit leaves that batch to be replayed. */
  readonly #committed = new Map();
  /** May throw, while a batch commits. */
  onCommit = (_rows) => {};

  constructor(files: Files) {
    this.folder = scratchFolder(files);
  }

  get batches() {
    return [...this.#committed.values()];
  }

  get rows() {
    return this.batches.flat();
  }

  run(options = {}, signal?: AbortSignal, more = {}) {
    const built = trident("files");
    let txid = 0;
    const begin = (batch) => {
      txid = batch.txid;
      this.#committed.delete(txid);
    };
    const update = (_state, rows) => {
      this.onCommit(rows);
      this.#committed.set(
        txid,
        rows.map((row) => Object.values(row).join("|")),
      );
    };
    built
      .newStream("lines", fileBatchSpout({ path: this.folder, ...options }))
      .partitionPersist("rows", { kind: "opaque", open: () => ({ begin }) }, { update });
    return runToEnd(built, { stateDir: this.stateDir, signal, ...more });
  }
}

const LONG = Array.from({ length: 30_000 }, (_, index) => `línea ${index} ${"x".repeat(index % 23)}`);

test.for([
  ["plain", `${LONG.join("\n")}\n`],
  ["with a BOM, CRLF, blank lines and no last line end", `\uFEFF${LONG.join("\r\n\r\n")}`],
  ["gzip", gzipSync(LONG.join("\n"))],
])("a file is read once and in order, through replays: %s", async ([, content]) => {
  const reader = new Reader({ "in put": content });
  let commits = 0;
  reader.onCommit = () => {
    if (++commits % 4 === 0) throw new Error("replay it");
  };
  await reader.run({ batchSize: 4001 });
  expect(reader.batches.map(({ length }) => length)).toEqual([...Array(7).fill(4001), 1993]);
  expect(reader.rows.join("\n")).toBe(LONG.join("\n"));
});

test("CSV keeps its header across batches and runs, and files share a batch", async () => {
  const reader = new Reader({ "1.csv": 'a,b\n1,"two\nlines"\n3,4\n5,6\n', "2.csv": "b,a\n8,7\n", "3.csv": "" });
  const options = { format: "csv", fields: ["a", "b"], batchSize: 2 };
  await reader.run(options);
  appendFileSync(join(reader.folder, "2.csv"), "10,9\n");
  await reader.run(options);
  await reader.run(options);
  expect(reader.batches).toEqual([["1|two\nlines", "3|4"], ["5|6", "7|8"], ["9|10"]]);
});

test("follow waits for a line's end, and finds new files", async () => {
  const [reader, stop] = [new Reader({ a: "one\ntw" }), new AbortController()];
  const running = reader.run({ follow: true }, stop.signal);
  await expect.poll(() => reader.rows).toEqual(["one"]);
  appendFileSync(join(reader.folder, "a"), "o\n");
  writeFileSync(join(reader.folder, "b"), "three\n");
  await expect.poll(() => reader.rows).toEqual(["one", "two", "three"]);
  stop.abort();
  expect((await running).logs).toEqual([]);
});

test("a bad record stops the run at its line, and nothing is lost once it is mended or skipped", async () => {
  const reader = new Reader({ a: "1\n2\n{\n4\n{\n6\n" });
  await expect(reader.run({ format: "json" })).rejects.toThrow(/a has a bad record at line 3: it is not JSON/);
  writeFileSync(join(reader.folder, "a"), "1\n2\n33\n4\n{\n6\n");
  const { logs } = await reader.run({ format: "json", skipBad: true });
  expect([reader.rows, logs]).toEqual([["1", "2", "33", "4", "6"], [expect.stringContaining("passed over line 5 of")]]);
});

test.for([
  ["another file", "uno\ndos\ntres\n", "is not the file of which 2 lines have been read"],
  ["an empty one", "", "is not the file of which 2 lines have been read"],
])("a file that was replaced by %s is refused", async ([, content, message]) => {
  const reader = new Reader({ a: "one\ntwo\n" });
  await reader.run();
  writeFileSync(join(reader.folder, "a"), content);
  await expect(reader.run()).rejects.toThrow(message);
});

test.for([
  ["plain", (text) => text],
  ["gzip", gzipSync],
] as const)("a file may grow at its end, and is refused if it grew in the middle: %s", async ([, pack]) => {
  const reader = new Reader({});
  const save = (lines) => writeFileSync(join(reader.folder, "a"), pack(`${lines.join("\n")}\n`));
  for (const count of [3, 500, 501]) {
    save(LONG.slice(0, count));
    await reader.run({ batchSize: 200 });
  }
  save(LONG.slice(0, 501).toSpliced(250, 0, "a line that was put in"));
  await expect(reader.run()).rejects.toThrow("501 lines have been read: those lines have changed");
  expect(reader.rows).toEqual(LONG.slice(0, 501));
});

test("a file that is renamed or moved goes on where it was, also under a name that it had before", async () => {
  const reader = new Reader({ "old/a": "one\n" });
  const at = (path) => join(reader.folder, path);
  const run = () => reader.run({ path: at("*/*") });
  await run();
  for (const [from, to, file, added] of [
    ["old", "new", "new/a", ""],
    ["new/a", "new/b", "new/b", "two\n"],
    ["new", "old", "old/b", "three\n"],
    ["old/b", "old/a", "old/a", "four\n"],
  ]) {
    renameSync(at(from), at(to));
    appendFileSync(at(file), added);
    expect((await run()).logs).toEqual([]);
  }
  expect(reader.rows).toEqual(["one", "two", "three", "four"]);
});

test("the stop at a rotated log leaves nothing to be read twice", async () => {
  const reader = new Reader({ log: "one\n" });
  const at = (path) => join(reader.folder, path);
  await reader.run();
  renameSync(at("log"), at("archive"));
  appendFileSync(at("archive"), "two\n");
  writeFileSync(at("log"), "three\n");
  await expect(reader.run()).rejects.toThrow("Give new input a new name");
  renameSync(at("log"), at("new"));
  await reader.run();
  expect(reader.rows).toEqual(["one", "two", "three"]);
});

test("a copy in place of a file that was read is new input, with a warning", async () => {
  const reader = new Reader({ "old/a": "one\n", "other/a": "two\n" });
  const at = (path) => join(reader.folder, path);
  await reader.run({ path: at("old") });
  cpSync(at("old"), at("new"), { recursive: true });
  expect((await reader.run({ path: at("new") })).logs).toEqual([expect.stringMatching(/new.a .* begins like .*old.a/)]);
  expect((await reader.run({ path: at("other") })).logs).toEqual([]);
  expect(reader.rows).toEqual(["one", "one", "two"]);
});

test("a file that changes under a replay stops a transactional spout, and an opaque one reads it afresh", async () => {
  const logs = [];
  const log = ({ message }) => void logs.push(message);
  function run(kind) {
    const reader = new Reader({ a: "one\ntwo\n" });
    reader.onCommit = ([{ line }]) => {
      if (line !== "one") return;
      writeFileSync(join(reader.folder, "a"), "uno\ndos\n");
      throw new Error("replay it");
    };
    return reader.run({ kind }, undefined, { log }).then(() => reader.rows);
  }
  await expect(run("transactional")).rejects.toThrow("has changed in lines 1 to 2");
  expect(logs).toContainEqual(expect.stringMatching(/^failed batch .*\/a has changed/));
  expect(await run("opaque")).toEqual(["uno", "dos"]);
});

test("an absent file and UTF-16 are named, and an empty folder just ends", async () => {
  await expect(new Reader({}).run({ path: "absent.txt" })).rejects.toThrow('there is no file "absent.txt"');
  await expect(new Reader({ a: Buffer.from("\uFEFFone\n", "utf16le") }).run()).rejects.toThrow("is UTF-16");
  expect((await new Reader({}).run()).summary.clean).toBe(true);
});
