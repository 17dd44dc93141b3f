import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import process from "node:process";
import { fileURLToPath } from "node:url";
import { onTestFinished } from "vitest";
import { basicBolt, iterableSpout, run, shellBolt, shellSpout, topology } from "../../src/index.ts";
import { encodeJson } from "../../src/values/json-encode.ts";
import { scratchFolder } from "./scratch-folder.ts";
import { listSpout } from "./simulation.ts";

export { numbers, statsOf } from "./simulation.ts";

/** The interpreter itself: `python3` may be a version manager's slow wrapper. */
export const python = execFileSync("python3", ["-c", "import sys; print(sys.executable)"], { encoding: "utf8" }).trim();
const CHILDREN = fileURLToPath(new URL("children", import.meta.url));

function dedent(source) {
  const indent = /^ *(?=\S)/m.exec(source)?.[0] ?? "";
  return source.replaceAll(`\n${indent}`, "\n").trim().concat("\n");
}

/** A resources folder, with what a run in it logs and delivers. */
export class Rig {
  folder = scratchFolder();
  logs = [];
  /** The sink's tuples, as values and as exact JSON. */
  received = [];
  texts = [];
  verdicts = [];
  stats = { components: [] };
  #stop = new AbortController();
  #running;
  #scripts = 0;

  constructor() {
    onTestFinished(() => this.stop());
  }

  get log() {
    return this.logs.map(({ message }) => message).join("\n");
  }

  at(level) {
    return this.logs.filter((record) => record.level === level).map(({ message }) => message);
  }

  get complaints() {
    return [...this.at("warn"), ...this.at("error")];
  }

  file(name, text, mode = 0o644) {
    writeFileSync(join(this.folder, name), text, { mode });
    return name;
  }

  read(name) {
    return readFileSync(join(this.folder, name), "utf8");
  }

  script(interpreter, extension, source) {
    return { command: [interpreter, this.file(`child${++this.#scripts}.${extension}`, dedent(source))] };
  }

  /** A Python child on children/plain.py. */
  plain(source) {
    const prelude = "import json, os, signal, sys, time\nfrom plain import *\n";
    return { ...this.script(python, "py", prelude + dedent(source)), env: { PYTHONPATH: CHILDREN } };
  }

  /** A Python child on our adapter, or on whichever module `storm` it finds first. */
  storm(source, interpreter = python) {
    return this.script(interpreter, "py", `import json, os, signal, sys, time\nimport storm\n${dedent(source)}`);
  }

  get sink() {
    const execute = ({ values }) => {
      this.received.push(values);
      this.texts.push(encodeJson(values, (bytes) => `<${bytes}>`));
    };
    return basicBolt({ create: () => ({ execute }) });
  }

  /** Rows go from a native spout through the child to the sink. With `replay`, failed ones are sent again. */
  bolt(child, rows, { replay = false, tracked = true, ...options } = {}) {
    const source = replay
      ? iterableSpout({ outputs: ["value"], source: () => rows, replayDelayMs: 1, maxReplayDelayMs: 20 })
      : listSpout(rows, { tracked, verdicts: this.verdicts });
    const built = topology("rig")
      .spout("source", source)
      .bolt("child", { from: "source" }, shellBolt({ outputs: ["value"], ...child }))
      .bolt("sink", { from: "child" }, this.sink);
    return this.run(built, options);
  }

  spout(child, { sink = this.sink, ...options } = {}) {
    const source = shellSpout({ outputs: ["value"], ...child });
    return this.run(topology("rig").spout("child", source).bolt("sink", { from: "child" }, sink), options);
  }

  /** Resolves with the summary, also when an error stopped the run. */
  run(source, options = {}, start = run) {
    const log = (record) => this.logs.push(record);
    const onProgress = (stats) => Object.assign(this, { stats });
    this.#running = start(source, {
      resources: this.folder,
      log,
      onProgress,
      signal: this.#stop.signal,
      ...options,
    }).catch((error) => error.summary ?? Promise.reject(error));
    return this.#running;
  }

  stop() {
    this.#stop.abort();
    return this.#running;
  }

  /** The children that have answered a handshake, oldest first. */
  get children() {
    return this.logs.flatMap(({ component, task, message }) => {
      const pid = /^child (\d+) speaks/.exec(message)?.[1];
      return pid ? [{ component, task, pid: Number(pid) }] : [];
    });
  }

  pids(component = "child") {
    return this.children.filter((child) => child.component === component).map(({ pid }) => pid);
  }
}

export function isAlive(pid) {
  try {
    process.kill(pid, 0);
    // An orphan stays a zombie where no init process collects it.
    return !execFileSync("ps", ["-o", "stat=", "-p", String(pid)], { encoding: "utf8" }).startsWith("Z");
  } catch {
    return false;
  }
}

/** Values that tend to be altered in transit, as Python's json writes them. */
export const AWKWARD = [
  "9007199254740993",
  "18446744073709551616",
  "-1234567890123456789012345678901234567890",
  "1.0",
  "1e+21",
  "-0.0",
  '"\\ud83d\\ude00 \\u00e9"',
  '"\\u0000"',
  '"\\u2028"',
  '"\\ud800"',
  '"a\\nend\\nb"',
  '{"__proto__":{"x":1.0},"2":0,"1":0}',
];
