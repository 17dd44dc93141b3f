import { ExplainedError, StartError } from "../engine/errors.ts";
import { fixForOutput, quoteWord, type Trouble } from "./diagnosis.ts";
import type { Launch } from "./launch.ts";

/** Everything that is known about a child's end. */
export interface ChildEnd extends Trouble {
  readonly launch: Launch;
  /** Whether it had got through its start-up. */
  readonly started: boolean;
  /** Its last `error` message, unless it carried on after that. */
  readonly lastError: string | undefined;
  readonly tail: readonly string[];
}

export type Detail = readonly [label: string, text: string | undefined];

/** The one place where a child's end becomes an error for the user. `details` are what its role knows. */
export function childError(end: ChildEnd, details: readonly Detail[] = [], subject = "the child"): Error {
  const { launch, lastError, started } = end;
  const output = end.tail.join("\n");
  // One that has reported an error has said why, and knows how to answer the handshake.
  const fallback = lastError === undefined ? DEFAULT_FIX : undefined;
  const fix = end.fix ?? (started ? undefined : (fixForOutput(`${output}\n${lastError}`) ?? fallback));
  const rows: Detail[] = [
    ["command", launch.command.map(quoteWord).join(" ")],
    ["cwd", launch.cwd],
    ...details,
    ["its last error", lastError?.trimEnd()],
    ["its last output", output],
    ["fix", fix],
  ];
  const lines = rows.flatMap(([label, text]) => {
    if (!text) return [];
    return text.includes("\n") ? [`  ${label}:`, `    ${text.replaceAll("\n", "\n    ")}`] : [`  ${label}: ${text}`];
  });
  // That came from outside, and says nothing of whether the command can start.
  const isWorthRetrying = started || end.cause.startsWith("was killed by SIGKILL");
  return new (isWorthRetrying ? ExplainedError : StartError)([`${subject} ${end.cause}`, ...lines].join("\n"));
}

const DEFAULT_FIX =
  "run the command by hand in that folder to see why. A component must answer the handshake and keep running: " +
  "with the module storm, end the script with YourComponent().run()";
