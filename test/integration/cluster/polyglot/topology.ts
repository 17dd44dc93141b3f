// TypeScript, Python with a library, Ruby, bash and awk. Each result and verdict is written to `test.out`.
import { appendFileSync } from "node:fs";
import { basicBolt, shellBolt, spout, topology } from "shamal";

const LINES = ["Crème brûlée", "North Wind", "crème fraîche", "wind"];

export default (config) => {
  const note = (text) => appendFileSync(config["test.out"], `${text}\n`);
  const create = () => {
    const left = [...LINES];
    return {
      next: (out) => void (left.length > 0 ? out.emit([left[0]], { id: left.shift() }) : out.finish()),
      ack: (id) => note(`acked ${id}`),
      fail: (id) => note(`failed ${id}`),
    };
  };
  const script = (command, outputs, more = {}) => shellBolt({ command, outputs, ...more });
  const record = ({ values }) => note(values.join(" "));
  return topology("polyglot", { config: { "shamal.python.requirements": "requirements.txt" } })
    .spout("lines", spout({ outputs: ["line"], create }))
    .bolt("fold", { from: "lines", grouping: "local-or-shuffle" }, script(["./fold.py"], ["word"]))
    .bolt("count", { from: "fold", grouping: { fields: ["word"] } }, script(["ruby", "count.rb"], ["word", "n"]), {
      parallelism: 2,
    })
    .bolt(
      "mark",
      { from: "count", grouping: { partialKey: ["word"] } },
      script(["bash", "mark.sh"], ["text"], { env: { MARK: "a 'b' $c" } }),
    )
    .bolt("upper", { from: "mark" }, script(["awk", "{ print toupper($0) }"], ["text"], { lines: "text" }))
    .bolt("record", { from: "upper", grouping: "global" }, basicBolt({ create: () => ({ execute: record }) }));
};
