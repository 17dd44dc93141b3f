import { spawn } from "node:child_process";
import { once } from "node:events";
import { text } from "node:stream/consumers";
import { fileURLToPath } from "node:url";
import { launchOf } from "../../multilang/launch.ts";
import { InvalidTopologyError, type Location, type Problem } from "../../topology/problem.ts";
import { settingsOf } from "../../topology/settings.ts";
import type { ComponentSpec, StreamSpec } from "../../topology/spec.ts";
import type { Project } from "./project.ts";

const PROGRAM = fileURLToPath(new URL("../../../adapters/streamparse/describe_topology.py", import.meta.url));

export type ConfigEntries = readonly (readonly [key: string, json: string])[];

/** What describe_topology.py prints. */
export interface Description {
  readonly name: string;
  readonly config: ConfigEntries;
  /** The keys that the topology's class sets. The others come from config.json. */
  readonly ownKeys: readonly string[];
  readonly components: readonly DescribedComponent[];
}

export interface DescribedComponent extends Pick<ComponentSpec, "id" | "role"> {
  readonly location: Location;
  readonly shell: { readonly command: string; readonly script: string } | null;
  readonly javaClass: string | null;
  /** A number, or one for each environment. */
  readonly par: number | Readonly<Record<string, number>>;
  readonly config: ConfigEntries;
  readonly streams: readonly StreamSpec[];
  readonly inputs: readonly DescribedInput[];
}

export interface DescribedInput {
  readonly from: string;
  readonly stream: string;
  /** A member of Thrift's `Grouping`. */
  readonly kind: "fields" | "shuffle" | "all" | "none" | "direct" | "local_or_shuffle" | `custom_${string}`;
  readonly fields: readonly string[] | null;
  readonly javaClass: string | null;
}

/** Has the Python that the children will get import a topology, by its absolute path. */
export async function describeTopology(file: string, project: Project): Promise<Description> {
  const { cwd, env } = launchOf({ command: [], env: {} }, project.folder, settingsOf({}));
  const python = spawn("python3", ["-B", PROGRAM, file], { cwd, env, stdio: ["pipe", "pipe", "inherit"] });
  const refusal = (message: string) => new InvalidTopologyError([{ message, location: { file } }]);
  await once(python, "spawn").catch(({ code }) => {
    throw refusal(`python3 cannot be started to read this file (${code}). Activate a venv that has streamparse.`);
  });
  // A Python that leaves its input unread is reported below, by how it ended.
  python.stdin.on("error", () => {});
  python.stdin.end(`{"config": ${project.configText}, "environment": ${JSON.stringify(project.environment)}}`);
  const [output, [status, signal]] = await Promise.all([text(python.stdout), once(python, "close")]);
  const line = output.trimEnd().split("\n").at(-1) ?? "";
  if (status !== 0 || !line.startsWith("{")) {
    throw refusal(`python3 ended with ${signal ?? `code ${status}`} while it was importing this file.`);
  }
  const result: Description | { failure: Problem } = JSON.parse(line);
  if ("failure" in result) throw new InvalidTopologyError([result.failure]);
  return result;
}
