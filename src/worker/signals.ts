import type { ChildProcess } from "node:child_process";
import process from "node:process";
import { describeError, TaskError } from "../engine/errors.ts";

/** Calls back at once if it is aborted already. Returns the way to undo that. */
export function whenAborted(signal: AbortSignal | undefined, callback: () => void): () => void {
  if (signal?.aborted) callback();
  signal?.addEventListener("abort", callback);
  return () => signal?.removeEventListener("abort", callback);
}

export function untilAborted(signal: AbortSignal): Promise<void> {
  return new Promise((resolve) => whenAborted(signal, resolve));
}

/** The error that ends a run, for a signal that was aborted with what the user's code left uncaught. */
export function uncaught({ reason }: AbortSignal): TaskError {
  return new TaskError(describeError(reason), { cause: reason });
}

/** Deno's `child.kill` closes the child's pipes, and reports it as killed however it then ends. */
export function signalChild({ pid, exitCode, signalCode }: ChildProcess, signal: NodeJS.Signals): void {
  if (pid === undefined || exitCode !== null || signalCode !== null) return;
  try {
    process.kill(pid, signal);
  } catch {
    // It has just ended.
  }
}
