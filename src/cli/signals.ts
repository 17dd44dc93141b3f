import process from "node:process";
import { problemOfThrown } from "../topology/thrown.ts";
import { EXIT } from "./exit-status.ts";
import type { Output } from "./output.ts";

/** npm passes on to its child the Ctrl-C that the terminal has already sent to both, so one press arrives twice. */
const ECHO_MS = process.env.npm_command === undefined ? 0 : 100;

/**
 * Aborted by the first Ctrl-C or SIGTERM, when the user is told what is now being done.
 * The second exits at once; the reaper then ends the children.
 */
export function stopSignal(output: Output, doing: string | (() => string)): AbortSignal {
  const stop = new AbortController();
  const { closed } = output.terminal;
  // With its reader gone, as after `| head`, an endless run would otherwise go on unseen.
  if (closed.aborted) stop.abort();
  closed.addEventListener("abort", () => stop.abort());
  let firstMs: number | undefined;
  const listen = (signal: NodeJS.Signals, status: number) =>
    process.on(signal, () => {
      if (firstMs === undefined) {
        output.say("info", `${typeof doing === "string" ? doing : doing()}; press Ctrl-C again to exit at once`);
        stop.abort();
        firstMs = performance.now();
      } else if (performance.now() - firstMs >= ECHO_MS) {
        output.showProgress([]);
        output.error("interrupted before the drain was done; tuples in flight are lost");
        process.exit(status);
      }
    });
  listen("SIGINT", EXIT.interrupted);
  listen("SIGTERM", EXIT.terminated);
  return stop.signal;
}

/** Aborted, with the error, by an exception or a rejection that the user's code leaves uncaught. */
export function uncaughtErrors(): AbortSignal {
  const failure = new AbortController();
  const abort = (thrown: unknown) =>
    failure.abort(thrown instanceof Error ? thrown : new Error(problemOfThrown(thrown).message));
  process.on("uncaughtException", abort);
  process.on("unhandledRejection", abort);
  return failure.signal;
}
