import { extname, join, parse } from "node:path";
import { quoteWord } from "../../multilang/diagnosis.ts";
import { textOf } from "../../multilang/sources.ts";
import { RESOURCES } from "./unpack-jar.ts";

export const FLUX_CLASS = "org.apache.storm.flux.Flux";

const INTERPRETERS: Readonly<Record<string, string>> = {
  ".py": "python3",
  ".rb": "ruby",
  ".js": "node",
  ".sh": "bash",
  ".pl": "perl",
  ".php": "php",
};
const STOCK_CLIENT = /(^|\/)storm\.\w+$/;
const MAX_SHOWN = 30;

interface Script {
  readonly name: string;
  readonly command: string;
  /** Undefined for one that seems to be a library. */
  readonly role: "spout" | "bolt" | undefined;
}

/** The way forward for a jar whose topology is wired in Java: its scripts, and a YAML file that would wire them. */
export function adviceFor(jar: string, names: readonly string[], folder: string): string {
  const scripts = names.flatMap((name) => scriptOf(name, folder) ?? []);
  if (scripts.length === 0) {
    return "Its resources/ folder holds no script. Rewrite the components in TypeScript, or run the jar on Storm.";
  }
  const likely = scripts.filter(({ role }) => role !== undefined);
  const shown = [...likely, ...scripts.filter(({ role }) => role === undefined)].slice(0, MAX_SHOWN);
  const more = scripts.length > shown.length ? `, and ${scripts.length - shown.length} more` : "";
  return [
    `Its scripts can: ${shown.map(({ name }) => name).join(", ")}${more}.`,
    "Save this as topology.yaml, and correct its outputs and streams from the Java source:",
    "",
    ...wiringOf((likely.length > 0 ? likely : scripts).slice(0, MAX_SHOWN)),
    "",
    `Then run: shamal jar ${quoteWord(jar)} ${FLUX_CLASS} topology.yaml`,
  ].join("\n");
}

function scriptOf(entry: string, folder: string): Script | undefined {
  if (!entry.startsWith(`${RESOURCES}/`) || STOCK_CLIENT.test(entry)) return undefined;
  const name = entry.slice(RESOURCES.length + 1);
  const interpreter = INTERPRETERS[extname(name).toLowerCase()];
  const text = interpreter || extname(name) === "" ? textOf(join(folder, entry)) : "";
  if (!interpreter && !text.startsWith("#!")) return undefined;
  const command = interpreter ? `${interpreter} ${quoteWord(name)}` : quoteWord(`./${name}`);
  const isSpout = /\bSpout\b|next_?tuple/i.test(text);
  return { name, command, role: isSpout ? "spout" : /Bolt\b/.test(text) ? "bolt" : undefined };
}

/** A chain, from a built-in spout if the jar's own is Java. */
function wiringOf(scripts: readonly Script[]): string[] {
  const stem = ({ name }: Script) => parse(name).name;
  const idOf = (script: Script) =>
    JSON.stringify(
      scripts.some((other) => other !== script && stem(other) === stem(script)) ? script.name : stem(script),
    );
  const line = (script: Script) =>
    `  - { id: ${idOf(script)}, command: ${JSON.stringify(script.command)}, outputs: [value] }`;
  const spouts = scripts.filter(({ role }) => role === "spout");
  const bolts = scripts.filter(({ role }) => role !== "spout");
  const [first = '"_log"', ...rest] = [...bolts.map(idOf), '"_log"'];
  const sources = spouts.length > 0 ? spouts.map(idOf) : ['"_words"'];
  const edges = [...sources.map((from) => [from, first]), ...rest.map((to, index) => [rest[index - 1] ?? first, to])];
  return [
    "spouts:",
    ...(spouts.length > 0 ? spouts.map(line) : ['  - { id: "_words", builtin: test-words }']),
    "bolts:",
    ...bolts.map(line),
    '  - { id: "_log", builtin: log }',
    "streams:",
    ...edges.map(([from, to]) => `  - { from: ${from}, to: ${to} }`),
  ];
}
