import { ValueError } from "../values/value.ts";

/** An error whose message already says what happened, where, and what to do. It is shown without a stack. */
export class ExplainedError extends Error {}

/** An emit that does not fit the topology. */
export class EmitError extends Error {
  override name = "EmitError";
}

/** A task that could not start, for a reason that trying again will not cure. */
export class StartError extends ExplainedError {
  override name = "StartError";
}

/** What stopped a run. The `cause` is the error that a component gave. */
export class TaskError extends ExplainedError {
  override name = "TaskError";
}

const OWN_FOLDER = new URL("..", import.meta.url);
const FOREIGN_FRAME = [
  OWN_FOLDER.href,
  decodeURIComponent(OWN_FOLDER.pathname),
  "node:",
  "ext:",
  "(<anonymous>)",
  "/node_modules/commander/",
  "/node_modules/jiti/",
];

/** An error as the user needs it: its message, and only the stack frames of their own code. */
export function describeError(error: unknown): string {
  if (!(error instanceof Error)) return String(error);
  if (error instanceof ExplainedError) return error.message;
  const frames = (error.stack ?? "")
    .split("\n")
    .filter((line) => /^\s+at /.test(line) && !FOREIGN_FRAME.some((part) => line.includes(part)));
  const ours = error instanceof EmitError || error instanceof ValueError;
  const cause = error.cause === undefined ? [] : [`caused by ${String(error.cause)}`];
  return [ours ? error.message : String(error), ...frames, ...cause].join("\n");
}

export function plural(count: number, noun: string): string {
  return `${count.toLocaleString("en-US")} ${noun}${count === 1 ? "" : "s"}`;
}
