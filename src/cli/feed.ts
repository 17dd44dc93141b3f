import process from "node:process";
import { isatty } from "node:tty";
import { plural } from "../engine/errors.ts";
import { isMessage } from "../multilang/frames.ts";
import { introducer } from "../multilang/handshake.ts";
import { parseJsonLine, valuesOf } from "../multilang/lines/format.ts";
import type { Header, TupleEntry } from "../multilang/solo/recording.ts";
import { runBoltAlone } from "../multilang/solo/solo-bolt.ts";
import { pullSpoutAlone } from "../multilang/solo/solo-spout.ts";
import { topology } from "../topology/builder.ts";
import { shellBolt, shellSpout, spout } from "../topology/definition.ts";
import { type ComponentSpec, type ConfigSpec, DEFAULT_STREAM, type LineFormat } from "../topology/spec.ts";
import { layOutTasks } from "../topology/task-layout.ts";
import { type Exact, entriesOf, OrderedObject, ValueError } from "../values/value.ts";
import { loadTopology } from "../worker/load.ts";
import { parsedLines, primed } from "./input-lines.ts";
import type { Output } from "./output.ts";
import { type SoloFlags, soloCommand } from "./solo.ts";

export interface FeedFlags extends SoloFlags {
  readonly conf?: ConfigSpec;
  readonly input?: string;
  readonly format?: LineFormat;
  readonly fields?: readonly string[];
  readonly outputs?: readonly string[];
  readonly spout?: boolean;
  readonly count?: number;
  readonly debug?: boolean;
  readonly strict?: boolean;
}

const SOURCE = "input";
/** After the acker and `bolt`, in Storm's numbering. */
const SOURCE_TASK = 3;

/** `shamal feed`. Returns the exit status. */
export function feedCommand(command: readonly string[], flags: FeedFlags, output: Output): Promise<number> {
  const overrides = { ...(flags.debug && { "shamal.debug": true }), ...(flags.strict && { "shamal.strict": true }) };
  return soloCommand(flags, output, async (surroundings) => {
    if (flags.spout) {
      const child = await childOf(command, flags, []);
      return pullSpoutAlone({ ...surroundings(), child, overrides }, flags.count ?? Number.POSITIVE_INFINITY);
    }
    if (flags.input === undefined && isatty(0)) output.say("info", "type one tuple on each line, and Ctrl-D to end");
    const reader = new TupleReader(flags);
    const entries = await primed(parsedLines(flags.input, (line) => reader.read(line)));
    const child = await childOf(command, flags, reader.fields ?? ["line"]);
    return runBoltAlone({ ...surroundings(), child, overrides }, entries);
  });
}

class TupleReader {
  /** Where they are not given, the first line decides. */
  fields: readonly string[] | undefined;
  readonly #format: LineFormat;

  constructor({ fields, format, input = "" }: FeedFlags) {
    this.fields = fields;
    this.#format = format ?? (/\.(jsonl?|ndjson)$/i.test(input) ? "json" : "text");
  }

  read(line: string): TupleEntry | undefined {
    const tuple = this.#format === "json" ? this.#readJson(line) : valuesOf(line, this.fields ?? ["line"], "text");
    return tuple && { comp: SOURCE, stream: DEFAULT_STREAM, task: SOURCE_TASK, tuple };
  }

  #readJson(line: string): readonly Exact[] | undefined {
    if (line.trim() === "") return undefined;
    const value = parseJsonLine(line);
    const keys = isMessage(value) || value instanceof OrderedObject ? entriesOf(value).map(([key]) => key) : undefined;
    this.fields ??=
      keys ?? (Array.isArray(value) && value.length !== 1 ? value.map((_, at) => `value${at + 1}`) : ["value"]);
    const missing = keys && this.fields.find((field) => !keys.includes(field));
    if (missing !== undefined)
      throw new ValueError(
        `this line has no "${missing}". Name the fields that every line has with --fields; ` +
          "to send an object as one value, put it in a list",
      );
    if (!Array.isArray(value)) return valuesOf(line, this.fields, "json");
    if (value.length === this.fields.length) return value;
    throw new ValueError(
      `this line has ${plural(value.length, "value")}, but the fields are [${this.fields.join(", ")}]`,
    );
  }
}

/** The child is told of a topology with a source in front of it and a subscriber behind it. */
async function childOf(command: readonly string[], flags: FeedFlags, fields: readonly string[]): Promise<Header> {
  const role = flags.spout ? "spout" : "bolt";
  const shell = { command, ...(flags.outputs && { outputs: flags.outputs }) };
  const source = spout({ outputs: fields, create: () => ({ next() {} }) });
  const built = flags.spout
    ? topology("feed").spout(role, shellSpout(shell))
    : topology("feed").spout(SOURCE, source).bolt(role, { from: SOURCE }, shellBolt(shell));
  const config = { ...flags.conf, "topology.tasks": 1, "topology.acker.executors": 1 };
  const { spec } = (await loadTopology(built, { config })).blueprint;
  const inputs = [{ from: role, stream: DEFAULT_STREAM, grouping: { type: "shuffle" } }] as const;
  const subscriber: ComponentSpec = { id: "output", role: "bolt", streams: [], inputs, parallelism: 1, config: {} };
  const components = [...spec.components, subscriber];
  const component = components.find(({ id }) => id === role) as ComponentSpec;
  const whole = { ...spec, components };
  const [task = 0] = layOutTasks(whole).get(role) ?? [];
  const { conf, context } = introducer(whole, component, "feed-1-0")(task);
  // An empty table would tell the child that it may emit nothing.
  const { "stream->outputfields": _, ...undeclared } = context as Readonly<Record<string, Exact>>;
  return { role, command, env: {}, cwd: process.cwd(), conf, context: flags.outputs ? context : undeclared };
}
