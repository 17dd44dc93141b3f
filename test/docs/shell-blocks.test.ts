// What can be checked of every shell block, those too that need root or another machine.
import { spawnSync } from "node:child_process";
import { expect, test } from "vitest";
import { shamal } from "../cli/shamal.ts";
import { blocks, PAGES } from "./blocks.ts";

const SCRIPTS = PAGES.flatMap((page) => blocks(page, "sh"));
const UNITS = PAGES.flatMap((page) => blocks(page, "ini"));
/** A command of ours, and its words up to what belongs to the shell or to a child. */
const CALL = /(?:^|[(=]|npx |env |\| )shamal ((?:state )?[a-z][\w-]*)(.*?)(?= -- |[|)>#]|$)/gm;

test("each is valid bash", () => {
  expect(SCRIPTS.filter((input) => spawnSync("bash", ["-n"], { input }).status !== 0)).toEqual([]);
});

test("each command and flag is in the help", async () => {
  const flags = new Map();
  for (const [, command, words] of [...SCRIPTS, ...UNITS].join("").matchAll(CALL)) {
    flags.set(command, [...(flags.get(command) ?? []), ...(words.match(/(?<= )--?[a-z][\w-]*/g) ?? [])]);
  }
  expect(flags.get("ui")).toContain("--print-token");
  for (const [command, used] of flags) {
    const { stdout } = await shamal(`${command} --help`);
    expect(stdout).toContain(`Usage: shamal ${command}`);
    for (const flag of used) expect(stdout, command).toMatch(new RegExp(` ${flag}[ ,\\n]`));
  }
});
