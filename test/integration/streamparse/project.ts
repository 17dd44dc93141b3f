import { execFileSync } from "node:child_process";
import { symlinkSync } from "node:fs";
import { delimiter, join } from "node:path";
import { COMMAND, start } from "../../cli/shamal.ts";
import { scratchFolder } from "../../support/scratch-folder.ts";
import { streamparseVenvDir } from "../support/tools.ts";

/** A shell whose PATH has the venv, `shamal`'s few system tools and a folder for stand-ins, but no java. */
export function shellWithoutJava() {
  const bin = scratchFolder();
  for (const tool of ["sh", "mkfifo", "sleep", "rm"]) {
    symlinkSync(execFileSync("which", [tool], { encoding: "utf8" }).trim(), join(bin, tool));
  }
  const PATH = [bin, join(streamparseVenvDir, "bin")].join(delimiter);
  const run = (words, cwd) => start(["env", `PATH=${PATH}`, "LEIN_ROOT=1", ...words], cwd);
  return { bin, run, shamal: (args, cwd) => run([...COMMAND, ...args.split(" ")], cwd) };
}

const COMPONENTS = `
from streamparse import BatchingBolt, Bolt, ReliableSpout, Stream, TicklessBatchingBolt

class Numbers(ReliableSpout):
    outputs = ["n"]
    sent = 0
    def next_tuple(self):
        if self.sent < 100:
            self.sent += 1
            self.emit([self.sent], tup_id=self.sent)

class Router(Bolt):
    outputs = [Stream(["n"], "odd"), Stream(["n"], "even", direct=True)]
    def initialize(self, conf, context):
        self.last = max(int(task) for task, name in context["task->component"].items() if name == "evens")
        self.log("conf " + " ".join(str(conf[key]) for key in ("a", "b", "c", "d")))
    def process(self, tup):
        if tup.values.n % 2: self.emit(tup.values, stream="odd")
        else: self.emit(tup.values, stream="even", direct_task=self.last)

class Summing:
    total = 0
    def process_batch(self, key, tups):
        self.total += sum(tup.values.n for tup in tups)
        self.log(f"sum {self.total}")

class Odds(Summing, BatchingBolt):
    config = {"topology.tick.tuple.freq.secs": 1}
    ticks_between_batches = 0

class Evens(Summing, TicklessBatchingBolt):
    secs_between_batches = 0.1
`;

/** Odd numbers go by a named stream to a bolt that batches on ticks, and even ones directly to one task of two. */
export const PROJECT = {
  "config.json": JSON.stringify({
    serializer: "json",
    topology_specs: "topologies/",
    envs: { prod: { virtualenv_root: "", options: { a: "env", b: "env", c: "env", d: "env" } } },
  }),
  "src/parts.py": COMPONENTS,
  "topologies/sums.py": `
from streamparse import Grouping, Topology
from parts import Evens, Numbers, Odds, Router

class Sums(Topology):
    config = {"b": "topology", "c": "topology", "d": "topology"}
    numbers = Numbers.spec()
    router = Router.spec(inputs=[numbers], config={"d": "component"})
    odds = Odds.spec(inputs={router["odd"]: Grouping.GLOBAL})
    evens = Evens.spec(inputs={router["even"]: Grouping.DIRECT}, par={"prod": 2})
`,
};

/** What a run of that project logs, with c set on the command line. */
export const RESULTS = [
  /\[router:\d+\] conf env topology given component/,
  /\[odds:\d+\] sum 2500/,
  /\[evens:3\] sum 2550/,
];
