import type { Location } from "./problem.ts";

/** Where `callee` was called from. */
export function callSite(callee: (...args: never[]) => unknown): Location | undefined {
  const trace: { stack?: string } = {};
  Error.captureStackTrace(trace, callee);
  const frame = trace.stack?.split("\n")[1] ?? "";
  const [, url, path, line] = /(?:at |\()(?:file:\/\/(\/.*)|(\/.*)):(\d+):\d+\)?$/.exec(frame) ?? [];
  const file = url === undefined ? path : decodeURIComponent(url);
  // Loading TypeScript keeps line numbers but moves columns.
  return file === undefined ? undefined : { file, line: Number(line) };
}
