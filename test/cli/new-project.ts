import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import process from "node:process";
import { expect } from "vitest";
import { COMMAND, start } from "./shamal.ts";

const RUNNER = "Deno" in globalThis ? [process.execPath, "task"] : ["npm"];

/** Makes a project, and sees it run, pass its test, and fail that test once its code is wrong. */
export async function checkNewProject(language) {
  const init = start([...COMMAND, "init", "my projet é", "--lang", language]);
  expect(await init.ended).toMatchObject({ status: 0, stdout: expect.stringContaining("cd 'my projet é'") });
  const folder = join(init.cwd, "my projet é");
  expect(await start([...RUNNER, "start"], folder).ended).toMatchObject({
    status: 0,
    stderr: expect.stringContaining('["the",2]'),
  });
  expect(await start([...RUNNER, "test"], folder).ended).toMatchObject({ status: 0 });
  const code = join(
    folder,
    readdirSync(folder).find((name) => /^split\.|^topology\.ts/.test(name)),
  );
  writeFileSync(
    code,
    readFileSync(code, "utf8")
      .replace("lower", "upper")
      .replace("LowerCase", "UpperCase")
      .replace("downcase", "upcase"),
  );
  expect((await start([...RUNNER, "test"], folder).ended).status).toBe(1);
}
