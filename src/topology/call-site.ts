import type { Location } from "./problem.ts";

/** The folder of this package's code: `src/` or `dist/`. */
const OWN_CODE = decodeURIComponent(new URL("..", import.meta.url).pathname);

const FRAME = /^\s+at (?:async )?(?:[^/]*? \()?(?:file:\/\/(\/.*)|(\/.*)):(\d+):\d+\)?$/;

/** Where `callee` was called from. */
export function callSite(callee: (...args: never[]) => unknown): Location | undefined {
  const trace: { stack?: string } = {};
  Error.captureStackTrace(trace, callee);
  return framesOf(trace.stack)[0];
}

/** The innermost place in the user's own code that an error came through. */
export function throwSite(error: unknown): Location | undefined {
  const frames = framesOf(error instanceof Error ? error.stack : undefined);
  return frames.find(({ file }) => !file.startsWith(OWN_CODE) && !file.includes("/node_modules/"));
}

function framesOf(stack = ""): Location[] {
  return stack.split("\n").flatMap((frame) => {
    const [, url, path, line] = FRAME.exec(frame) ?? [];
    const file = url === undefined ? path : decodeURIComponent(url);
    // Loading TypeScript keeps line numbers but moves columns.
    return file === undefined ? [] : [{ file, line: Number(line) }];
  });
}
