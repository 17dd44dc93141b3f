import {
  appendFileSync,
  closeSync,
  copyFileSync,
  openSync,
  readFileSync,
  renameSync,
  rmSync,
  symlinkSync,
  truncateSync,
  utimesSync,
  writeFileSync,
  writeSync,
} from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { describe, expect, onTestFinished, test } from "vitest";
import { fileSpout, folderSpout, tailSpout } from "../../src/connectors/index.ts";
import { scratchFolder } from "../support/scratch-folder.ts";
import { eventually, reading } from "./support.ts";

const HOLDING = { "topology.enable.message.timeouts": false, "topology.message.timeout.secs": 0.05 };

/** A folder, and a way to run a spout on it again and again with the same state. */
function place(make, files = {}) {
  const [folder, stateDir] = [scratchFolder(files), scratchFolder()];
  const at = (name) => join(folder, name);
  return { at, start: (options = {}) => reading(make(at), { stateDir, ...options }) };
}

describe("file", () => {
  const FILES = {
    "part-10.log": "c\n",
    "part-2.log": "b\n",
    "a [1].log": "a\n",
    "deep/d.log": "d\n",
    ".hidden": "x\n",
  };

  test.each([
    ["a [1].log", "a"],
    [".", "abc"],
    ["**/*.log", "adbc"],
    ["{deep/d,part-2}.log", "db"],
  ])("reads %s", async (path, letters) => {
    const run = place((at) => fileSpout({ path: [at(path), at(path)] }), FILES).start();
    expect(await run.ended).toMatchObject({ clean: true });
    expect(run.rows.join("")).toBe(letters);
  });

  test("shares files among its tasks, and says when there is none", async () => {
    const run = place((at) => fileSpout({ path: at("**") }), FILES).start({ parallelism: 3 });
    await run.ended;
    expect(run.rows.flat().sort().join("")).toBe("abcd");
    await expect(place((at) => fileSpout({ path: at("*.csv") }), FILES).start().ended).rejects.toThrow(
      /there is no file ".*\.csv"/,
    );
  });

  test("replays what fails, and past retry.limit sends it to errors", async () => {
    const attempts = [];
    const spoutOf = (at) => fileSpout({ path: at("in"), retry: { delay: "1ms", limit: 2 } });
    const verdictOf = ([line]) => (attempts.push(line) && line === "bad" ? "fail" : "ack");
    const run = place(spoutOf, { in: "bad\ngood\n" }).start({ verdictOf });
    expect(await run.ended).toMatchObject({ clean: true });
    expect(attempts).toEqual(["bad", "good", "bad", "bad"]);
    expect(run.errors).toMatchObject([[["bad"], "it failed 3 times, which is past retry.limit", { line: 1 }]]);
  });

  test("with resume, it goes on from the first row that was not acked, in gzipped CSV too", async () => {
    const spoutOf = (at) => fileSpout({ path: at("*"), resume: true, format: "csv", fields: ["n"], position: true });
    const { at, start } = place(spoutOf, { "a.csv": "n\n0\n", "b.gz": gzipSync("m,n\n,1\n,2\n,3\n") });
    const first = start({ config: HOLDING, verdictOf: ([n]) => (n === "2" ? "hold" : "ack") });
    await first.sees(["0", "1", "2", "3"]);
    await first.stop();
    const rowsOfRun = async (run) => (await run.ended) && run.rows.map(([n, , line]) => [n, line]);
    expect(await rowsOfRun(start())).toEqual([
      ["2", 3],
      ["3", 4],
    ]);
    expect(await rowsOfRun(start())).toEqual([]);
    writeFileSync(at("a.csv"), "n\nchanged\n");
    expect(await rowsOfRun(start())).toEqual([["changed", 2]]);
  });
});

test("folder: each file is read once, across runs, and one that cannot be read goes to errors", async () => {
  const { at, start } = place((at) => folderSpout({ path: at("."), poll: "5ms", settle: "20ms" }), { one: "1" });
  const first = start();
  await first.sees(["1"]);
  writeFileSync(at("broken"), gzipSync("x").subarray(0, 10));
  writeFileSync(at("two"), "2\n");
  await first.sees(["1", "2"]);
  await eventually(() =>
    expect(first.errors).toMatchObject([[null, expect.stringContaining("unfinished gzip"), { file: at("broken") }]]),
  );
  await first.stop();
  rmSync(at("one"));
  writeFileSync(at("zero"), "0\n");
  const second = start();
  await second.sees(["0"]);
  expect(second.errors).toMatchObject([[null, expect.any(String), { file: at("broken") }]]);
});

test.each([{ delimiter: "," }, { skipLines: 1 }])("folder: a file is read once %j is corrected", async (mistake) => {
  const right = { poll: "5ms", settle: "5ms", format: "csv", fields: ["n"], delimiter: ";" } as const;
  let options = { ...right, ...mistake };
  const { start } = place((at) => folderSpout({ path: at("."), ...options }), { "in.csv": "m;n\n0;1\n" });
  const first = start();
  await eventually(() => expect(first.errors).toHaveLength(1));
  await first.stop();
  options = right;
  await start().sees(["1"]);
});

describe("tail", () => {
  const tailing = (files, options = {}, path = "app.log") =>
    place((at) => tailSpout({ path: at(path), poll: "5ms", linger: "300ms", ...options }), files);
  const compress = (path) => {
    writeFileSync(`${path}.gz`, gzipSync(readFileSync(path)));
    rmSync(path);
  };
  const ROTATIONS = {
    "is renamed": (log) => renameSync(log, `${log}.1`),
    "is given a date": (log) => renameSync(log, log.replace("app.log", "app-2030-01-31.log")),
    "is renamed and compressed": (log) => {
      renameSync(log, `${log}-20300131`);
      compress(`${log}-20300131`);
    },
    "is copied and truncated": (log) => {
      copyFileSync(log, `${log}.1`);
      truncateSync(log);
    },
  };

  describe.each([
    ["running", false],
    ["stopped", true],
  ])("while it is %s", (_when, stops) => {
    async function across(change, expected, path = "app.log") {
      const { at, start } = tailing({ "app.log": "first\n" }, {}, path);
      let run = start();
      await run.sees(["first"]);
      if (stops) await run.stop();
      change(at("app.log"));
      if (stops) run = start();
      await run.sees([...(stops ? [] : ["first"]), ...expected]);
      await run.stop();
      appendFileSync(at("app.log"), "end\n");
      await start().sees(["end"]);
      return run;
    }

    test.each(Object.entries(ROTATIONS))(
      "a log %s: its last lines come first, and none twice",
      async (_how, rotate) => {
        await across(
          (log) => {
            appendFileSync(log, "unread\n");
            rotate(log);
            appendFileSync(log, "a new line that is longer than the old file\n");
          },
          ["unread", "a new line that is longer than the old file"],
        );
      },
    );

    test("a log is rotated twice", async () => {
      await across(
        (log) => {
          renameSync(log, `${log}.2`);
          writeFileSync(`${log}.1`, "middle\n");
          writeFileSync(log, "new\n");
        },
        ["middle", "new"],
      );
    });

    test("a log is renamed to a name that is followed too", async () => {
      const change = (log) => {
        renameSync(log, `${log}.1`);
        writeFileSync(log, "new\n");
      };
      await across(change, ["new"], "app.log*");
    });

    test("a log is truncated with no copy, and that is said", async () => {
      const run = await across((log) => writeFileSync(log, "other and longer\n"), ["other and longer"]);
      expect(run.logs.join()).toContain(stops ? "which is gone" : "was truncated");
    });
  });

  test("a log that was empty at the stop is filled, copied and truncated", async () => {
    const { at, start } = tailing({ "app.log.1": "old\n", "app.log": "", "other.log": "other\n" }, {}, "*.log");
    utimesSync(at("app.log.1"), 1, 1);
    utimesSync(at("app.log"), 2, 2);
    const first = start();
    await first.sees(["other"]);
    await first.stop();
    renameSync(at("app.log.1"), at("app.log.2"));
    appendFileSync(at("app.log"), "unread\n");
    ROTATIONS["is copied and truncated"](at("app.log"));
    appendFileSync(at("app.log"), "new\n");
    await start().sees(["unread", "new"]);
  });

  test("a log that is named by a link is rotated beside its target", async () => {
    const { at, start } = tailing({ "pod/0.log": "first\n" });
    symlinkSync(at("pod/0.log"), at("app.log"));
    const first = start();
    await first.sees(["first"]);
    await first.stop();
    appendFileSync(at("pod/0.log"), "unread\n");
    renameSync(at("pod/0.log"), at("pod/0.log.20300131-120000"));
    writeFileSync(at("pod/0.log"), "new\n");
    await start().sees(["unread", "new"]);
  });

  test("a log is copied and truncated under a writer that does not append, as with `app > app.log`", async () => {
    const { at, start } = tailing({}, { maxRecordBytes: 10 });
    const writer = openSync(at("app.log"), "w");
    onTestFinished(() => closeSync(writer));
    writeSync(writer, "first\nsecond\n");
    const run = start();
    await run.sees(["first", "second"]);
    ROTATIONS["is copied and truncated"](at("app.log"));
    writeSync(writer, "third\n");
    await run.sees(["first", "second", "third"]);
    await run.stop();
    writeSync(writer, "fourth\n");
    await start().sees(["fourth"]);
  });

  test("a log that begins with a progress bar is not taken for one whose lines end in CR", async () => {
    const { at, start } = tailing({ "app.log": "1%\r50%", "other.log": "other\n" }, {}, "*.log");
    const run = start();
    await run.sees(["other"]);
    appendFileSync(at("app.log"), "\nready\n");
    await run.sees(["other", "1%\r50%", "ready"]);
  });

  test("it waits for a file, and for the end of a line; a writer may go on in a rotated file", async () => {
    const { at, start } = tailing({}, { linger: "1s" });
    const run = start();
    await run.hasLogged("Waiting for it");
    writeFileSync(at("app.log"), "whole\nha");
    await run.sees(["whole"]);
    renameSync(at("app.log"), at("elsewhere"));
    writeFileSync(at("app.log"), "new\n");
    await run.sees(["whole", "new"]);
    appendFileSync(at("elsewhere"), "lf\nunended");
    await run.sees(["whole", "new", "half", "unended"]);
  });

  test("CSV keeps its header across runs, and a line that was pending in a rotated file is read again", async () => {
    const { at, start } = tailing({ "app.log": "m,n\n,1\n,2\n" }, { format: "csv", fields: ["n"] });
    const first = start({ config: HOLDING, verdictOf: ([n]) => (n === "2" ? "hold" : "ack") });
    await first.sees(["1", "2"]);
    renameSync(at("app.log"), at("app.log.1"));
    writeFileSync(at("app.log"), "n\n3\n");
    await first.sees(["1", "2", "3"]);
    await first.stop();
    await start().sees(["2"]);
  });
});
