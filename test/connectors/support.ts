import { expect, onTestFinished, vi } from "vitest";
import { basicBolt, bolt, iterableSpout, run, topology } from "../../src/index.ts";

export const eventually = <T>(check: () => T | Promise<T>) => vi.waitFor(check, { timeout: 20_000, interval: 10 });

/** Runs a topology in this process, and keeps its log. */
export function running(built, config = {}, stateDir = undefined) {
  const [logs, stopping] = [[] as string[], new AbortController()];
  const log = ({ level, message }) => void logs.push(`${level}: ${message}`);
  const ended = run(built, { config, log, stateDir, signal: stopping.signal });
  ended.catch(() => {});
  const stop = () => {
    stopping.abort();
    return ended;
  };
  onTestFinished(() => stop().then(undefined, () => {}));
  const hasLogged = (text: string) => eventually(() => expect(logs.join("\n")).toContain(text));
  return { logs, ended, stop, hasLogged };
}

/** Collects what a spout emits. `verdictOf` may say "fail", or "hold" to give no verdict. */
export function reading(
  spout,
  { config = {}, parallelism = 1, stateDir = undefined, verdictOf = (_values): string => "ack" } = {},
) {
  const [rows, errors] = [[], []];
  const collect = bolt({
    create: () => ({
      execute(tuple, out) {
        const verdict = tuple.stream === "errors" ? "ack" : verdictOf(tuple.values);
        if (verdict === "fail") return out.fail(tuple);
        (tuple.stream === "errors" ? errors : rows).push([...tuple.values]);
        if (verdict === "ack") out.ack(tuple);
      },
    }),
  });
  const inputs = [{ from: "source" }, { from: "source", stream: "errors" }];
  const built = topology("t").spout("source", spout, { parallelism }).bolt("collect", inputs, collect);
  const sees = (expected) => eventually(() => expect(rows.map(([first]) => first)).toEqual(expected));
  return { rows, errors, sees, ...running(built, config, stateDir) };
}

/** Feeds a bolt, and collects what it emits. */
export function feeding(definition, outputs: string[], source, { config = {}, parallelism = 1 } = {}) {
  const rows = [];
  const built = topology("t")
    .spout("source", iterableSpout({ outputs, source: () => source }))
    .bolt("subject", { from: "source" }, definition, { parallelism });
  const collect = basicBolt({ create: () => ({ execute: (tuple) => void rows.push([...tuple.values]) }) });
  return {
    rows,
    ...running(definition.streams.length > 0 ? built.bolt("collect", { from: "subject" }, collect) : built, config),
  };
}

export const QUIET_TASK = {
  log: { trace() {}, debug() {}, info() {}, warn() {}, error() {} },
  signal: new AbortController().signal,
};

/** A store on a server, as a worker would connect it. */
export async function connected(kind, options, log = QUIET_TASK.log) {
  const store = await kind.connect(kind.options.parse(options), log);
  onTestFinished(() => store.close());
  return store;
}
