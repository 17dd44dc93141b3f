import { basicBolt, run, shellBolt, shellSpout, spout, topology } from "shamal";
import { scratchFolder } from "../support/scratch-folder.ts";

/** Strict, so that anything that Storm would not survive is an error here. */
export async function runStrictly(graph, resources = scratchFolder()) {
  const logs = [];
  const summary = await run(graph, { resources, config: { "shamal.strict": true }, log: (each) => logs.push(each) });
  return { summary, logs, messages: logs.map(({ message }) => message) };
}

const command = (script, main) => ["bash", "-c", `set -euo pipefail\nsource storm.sh\n${script}\n${main}`];

export const bashBolt = (script, { main = "storm_run_bolt", ...options } = {}) =>
  shellBolt({ command: command(script, main), outputs: ["value"], ...options });

export const bashSpout = (script, options = {}) =>
  shellSpout({ command: command(script, "storm_run_spout"), outputs: ["value"], ...options });

/** Emits each tuple once, tracked by its index, and fills `verdicts`. */
const sourceOf = (tuples, verdicts = []) =>
  spout({
    outputs: tuples[0].map((_, index) => `field${index}`),
    create: () => ({
      next(out) {
        for (const [id, values] of tuples.entries()) out.emit(values, { id });
        out.finish();
      },
      ack: (id) => void verdicts.splice(id, 1, "ack"),
      fail: (id) => void verdicts.splice(id, 1, "fail"),
    }),
  });

/** Fills `received`, and fails a tuple that holds the text "refuse". */
export const sinkInto = (received) =>
  basicBolt({
    create: () => ({
      execute({ values }) {
        received.push(values);
        if (values.includes("refuse")) throw new Error("refused");
      },
    }),
  });

/** source → the bolt → sink */
export async function through(definition, tuples, { input = {}, sinks = 1, resources = undefined } = {}) {
  const received = [];
  const verdicts = tuples.map(() => "none");
  const graph = topology("shell")
    .spout("source", sourceOf(tuples, verdicts))
    .bolt("bash", { from: "source" }, definition)
    .bolt("sink", { from: "bash", ...input }, sinkInto(received), { parallelism: sinks });
  return { ...(await runStrictly(graph, resources)), received, verdicts };
}
