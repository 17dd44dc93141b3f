import { fileURLToPath } from "node:url";
import { basicBolt, run, topology } from "shamal";
import { drpcResult, drpcSpout } from "shamal/drpc";
import { expect, onTestFinished } from "vitest";

export const example = (path: string) => fileURLToPath(new URL(`../../examples/${path}`, import.meta.url));

/** Answers with the arguments, but for those that ask for something else. */
export const echo = topology("echo")
  .spout("calls", drpcSpout({ function: "echo" }))
  .bolt(
    "work",
    { from: "calls" },
    basicBolt({
      outputs: ["result", "return-info"],
      create: () => ({
        execute(tuple, out) {
          if (tuple.get("args") === "throw") throw new Error("planted");
          if (tuple.get("args") !== "drop") out.emit(tuple.values);
        },
      }),
    }),
  )
  .bolt("answer", { from: "work" }, drpcResult({}));

/** The ports that a log names. */
export async function portsIn(log: () => string) {
  await expect.poll(log).toMatch(/DRPC takes HTTP.*DRPC takes Thrift|DRPC takes Thrift.*DRPC takes HTTP/s);
  return { url: /DRPC takes HTTP at (\S+)/.exec(log())[1], server: /DRPC takes Thrift at (\S+)/.exec(log())[1] };
}

/** Runs a topology in this process, on free ports. */
export async function serving(source, config = {}) {
  const [stop, lines] = [new AbortController(), []];
  const ended = run(source, {
    config: { "drpc.http.port": 0, "drpc.port": 0, ...config },
    signal: stop.signal,
    log: ({ message }) => lines.push(message),
  });
  const end = () => {
    stop.abort();
    return ended;
  };
  onTestFinished(async () => void (await end()));
  return { ...(await portsIn(() => lines.join("\n"))), end };
}

export async function get(url: string, init?: RequestInit): Promise<[number, string]> {
  const response = await fetch(url, init);
  return [response.status, await response.text()];
}
