import { spawn } from "node:child_process";
import { expect, onTestFinished, test } from "vitest";
import { shellBolt, topology } from "../../src/index.ts";
import { launchOf } from "../../src/multilang/launch.ts";
import { testTopology } from "../../src/testing/index.ts";
import { settingsOf } from "../../src/topology/settings.ts";
import { numbers, Rig } from "../support/child-rig.ts";
import { listSpout } from "../support/simulation.ts";

/** Feeds the numbers from 0 to a child, and gives what it reported. */
export async function metricsOfChild(child, count, config = {}) {
  const rig = new Rig();
  const built = topology("t")
    .spout("source", listSpout([]))
    .bolt("child", { from: "source" }, shellBolt(child(rig)));
  const run = await testTopology(built, { resources: rig.folder, config: { "shamal.strict": true, ...config } });
  onTestFinished(() => run.stop());
  await run.feed("source", numbers(count));
  await run.stop();
  const complaints = run.logs.filter(({ level }) => ["warn", "error"].includes(level)).map(({ message }) => message);
  return { metrics: run.metrics("child"), complaints: complaints.filter((text) => !text.includes("still starting")) };
}

/**
 * For each number, the child counts "seen", adds the number to "sum", sets "last" to it, notes its half in the
 * histogram "half", and adds "x" to "seen".
 */
export function metricsContract(language, child, count = 5000) {
  test.each([true, false])(`${language} reports metrics, where batching is %s`, async (batching) => {
    const sum = (count * (count - 1)) / 2;
    expect(await metricsOfChild(child, count, { "shamal.multilang.batching": batching })).toEqual({
      metrics: { seen: count, sum, last: count - 1, half: { count, sum: sum / 2 } },
      complaints: [expect.stringContaining('the counter "seen" was given "x". It takes a finite number')],
    });
  });

  test(`${language} sends no metric to Storm`, async () => {
    const rig = new Rig();
    const { command, cwd, env } = launchOf({ env: {}, ...child(rig) }, rig.folder, settingsOf({}));
    const { stdin, stdout } = spawn(command[0], command.slice(1), { cwd, env });
    const context = { taskid: 2, "source->stream->fields": { source: { default: ["value"] } } };
    const tuple = { id: "1", comp: "source", stream: "default", task: 1, tuple: [4] };
    stdin.write([{ conf: {}, context, pidDir: cwd }, tuple].map((each) => `${JSON.stringify(each)}\nend\n`).join(""));
    let said = "";
    for await (const chunk of stdout) {
      said += chunk;
      if (said.includes('"ack"')) stdin.end();
    }
    expect(said).toContain('"ack"');
    expect(said).not.toContain('"command":"metrics"');
  });
}
