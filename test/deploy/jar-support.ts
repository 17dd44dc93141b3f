import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { expect } from "vitest";
import { COMMAND, start } from "../cli/shamal.ts";
import { scratchFolder } from "../support/scratch-folder.ts";

export const logged = ({ stderr }) => stderr.match(/(?<=stream: default, ).*/g);

/** Packages a project, and returns a folder that holds only app.jar. */
export async function packaged(project, ...args) {
  const elsewhere = scratchFolder();
  const result = await start([...COMMAND, "package", "-o", join(elsewhere, "app.jar"), ...args], project).ended;
  expect(result.status, result.stderr).toBe(0);
  return Object.assign(result, { elsewhere, jar: join(elsewhere, "app.jar") });
}

/** `resources/` as Storm leaves it: with no mode bits. */
export function asOnStorm(jar) {
  const folder = scratchFolder();
  execFileSync("python3", ["-m", "zipfile", "-e", jar, folder]);
  return join(folder, "resources");
}

/** Feeds lines to a launcher, in an environment that has none of what Shamal gives a child. */
export function feedLauncher(resources, launcher, input, variables = []) {
  const bare = [
    "env",
    "-u",
    "PYTHONPATH",
    "-u",
    "RUBYOPT",
    "-u",
    "NODE_OPTIONS",
    `PATH=${process.env.PATH}`,
    ...variables,
  ];
  const feed = start([...COMMAND, "feed", "--", ...bare, "sh", `_shamal/launch/${launcher}.sh`], resources);
  feed.child.stdin.end(input);
  return feed.ended;
}
