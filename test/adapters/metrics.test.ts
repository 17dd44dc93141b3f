import { expect, test } from "vitest";
import { COMMAND, shamal } from "../cli/shamal.ts";
import { Rig } from "../support/child-rig.ts";
import { metricsContract, metricsOfChild } from "./metrics-contract.ts";

const PYTHON = `
@storm.bolt
def measure(value):
    storm.metrics.count("seen")
    storm.metrics.count("sum", value)
    storm.metrics.gauge("last", value)
    storm.metrics.histogram("half", value / 2)
    storm.metrics.count("seen", "x")
measure.run()`;

const CALLS = `
  metrics.count("seen");
  metrics.count("sum", value);
  metrics.gauge("last", value);
  metrics.histogram("half", value / 2);
  metrics.count("seen", "x");`;

const SHELL = `
source storm.sh
process() {
  storm_count seen
  storm_count sum "  0$1"
  storm_gauge last "$1"
  storm_histogram half "$(($1 / 2)).$(($1 % 2 * 5))"
  storm_count seen x
}
storm_run_bolt`;

const JAVASCRIPT = `const { bolt, metrics } = require("./storm");\nbolt(({ value }) => {${CALLS}});`;

const SERVED = `
import { basicBolt } from "shamal";
export default basicBolt({ create: ({ metrics }) => ({ execute({ values: [value] }) {${CALLS}} }) });`;

metricsContract("Python", (rig) => rig.storm(PYTHON));
metricsContract("JavaScript", (rig) => rig.script("node", "js", JAVASCRIPT));
metricsContract("bash", (rig) => rig.script("bash", "sh", SHELL), 20);
metricsContract("shamal serve", (rig) => ({ command: [...COMMAND, "serve", rig.file("bolt.ts", SERVED)] }), 20);

test("Storm's form counts, and a stock client can send the other kinds in its params", async () => {
  const source = `
    handshake()
    for each in tuples():
        for params in (None, 2, 1.0): send(command="metrics", name="seen", params=params)
        send(command="metrics", name="level", params={"gauge": 10**20})
        send(command="metrics", name="size", params={"histogram": 1.5})
        send(command="metrics", name="odd", params={"timer": 1})
        ack(each)`;
  expect(await metricsOfChild((rig) => rig.plain(source), 2)).toEqual({
    metrics: { seen: 8, level: 1e20, size: { count: 2, sum: 3 } },
    complaints: [expect.stringContaining('the metric "odd" has the params {"timer":1}. Send null, a number')],
  });
});

test("metrics outlast the child that reported them", async () => {
  const rig = new Rig();
  const child = rig.storm(`
    storm.metrics.count("starts")
    @storm.bolt
    def crash(value):
        if os.path.exists("crashed"): return
        open("crashed", "w").close()
        storm.log("this takes what is pending with it")
        os._exit(1)
    crash.run()`);
  const config = { "shamal.metrics.consumers": [{ log: true, whitelist: ["^starts"] }] };
  await rig.bolt(child, [[1]], { replay: true, config });
  expect(rig.at("info")).toContain("metrics: starts=2");
});

test("feed ends with the child's metrics", async () => {
  const files = { "b.py": `import storm\n${PYTHON}`, "in.jsonl": "2\n4\n" };
  const { stderr } = await shamal("feed -i in.jsonl -- python3 b.py", files);
  expect(stderr).toMatch(/counter "sum": 6\n.*gauge "last": 4\n.*histogram "half": 2 values, with a sum of 3\n/);
});
