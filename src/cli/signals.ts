import process from "node:process";
import { problemOfThrown } from "../topology/thrown.ts";
import { EXIT } from "./exit-status.ts";

/** npm passes on to its child the Ctrl-C that the terminal has already sent to both, so one press arrives twice. */
const ECHO_MS = process.env.npm_command === undefined ? 0 : 100;

/** The first Ctrl-C or SIGTERM asks for a drain. The second exits at once; the reaper then ends the children. */
export function onStopSignals(handlers: { drain(): void; quit(): void }): void {
  let firstMs: number | undefined;
  const listen = (signal: NodeJS.Signals, status: number) =>
    process.on(signal, () => {
      if (firstMs === undefined) {
        handlers.drain();
        firstMs = performance.now();
      } else if (performance.now() - firstMs >= ECHO_MS) {
        handlers.quit();
        process.exit(status);
      }
    });
  listen("SIGINT", EXIT.interrupted);
  listen("SIGTERM", EXIT.terminated);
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
