// values (TypeScript) → Python → Ruby → JavaScript → bash → compare (TypeScript)
import { inspect, isDeepStrictEqual } from "node:util";
import { basicBolt, field, iterableSpout, shellBolt, topology, type Value } from "shamal";

const AWKWARD: Record<string, Value> = {
  "2^53 + 1": 9007199254740993n,
  "forty digits": -1234567890123456789012345678901234567890n,
  "large float": 1e21,
  "least float": 5e-324,
  "negative zero": -0,
  "not finite": [Number.NaN, Number.POSITIVE_INFINITY, Number.NEGATIVE_INFINITY],
  "not ASCII": "é 😀 \u2028",
  "lone surrogate": "\ud800",
  NUL: "a\0b",
  "frame's end": "a\nend\nb",
  "shell syntax": "$(date) `date` \"'\\ *",
  empty: ["", [], {}, null],
  "a key named __proto__": JSON.parse('{"__proto__": {"polluted": true}}'),
  "150 deep": JSON.parse(`${"[".repeat(150)}${"]".repeat(150)}`),
};

const outputs = { name: field<string>(), value: field<Value>() };
const relay = (...command: [string, string]) => shellBolt({ command, outputs });

export default topology("polyglot")
  .spout("values", iterableSpout({ outputs, source: () => Object.entries(AWKWARD) }))
  .bolt("python", { from: "values" }, relay("python3", "relay.py"))
  .bolt("ruby", { from: "python" }, relay("ruby", "relay.rb"))
  .bolt("javascript", { from: "ruby" }, relay("node", "relay.cjs"))
  .bolt("bash", { from: "javascript" }, relay("bash", "relay.sh"))
  .bolt(
    "compare",
    { from: "bash" },
    basicBolt({
      create: () => ({
        execute(tuple) {
          const [name, value] = [tuple.get("name"), tuple.get("value")];
          const verdict = isDeepStrictEqual(value, AWKWARD[name]) ? "same" : "ALTERED";
          console.log(`${verdict}  ${name}: ${inspect(value)}`);
        },
      }),
    }),
  );
