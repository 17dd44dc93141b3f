import { spawnSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import manifest from "../../../package.json";
import { scratchFolder } from "../../support/scratch-folder.ts";
import { projectDir } from "../support/tools.ts";

const adapter = join(projectDir, "adapters/python");
const adapterFiles = () => readdirSync(adapter, { recursive: true }).filter((file) => !file.includes("__pycache__"));

const SPLIT = `
import storm

@storm.bolt
def split(line):
    yield from line.split()

if __name__ == "__main__":
    split.run()
`;

const USE = `
import importlib.metadata, pathlib, storm
from split import split
print(list(split("a b")), importlib.metadata.version("shamal"))
print(*pathlib.Path(storm.__file__).parent.glob("py.typed"))
`;

test("pip installs the Python adapter from its folder, and leaves nothing there", () => {
  const cwd = scratchFolder({ "split.py": SPLIT });
  const succeed = (program, ...args) => {
    const { status, stdout, stderr } = spawnSync(program, args, { cwd, encoding: "utf8" });
    expect(status, stdout + stderr).toBe(0);
    return stdout;
  };
  const before = adapterFiles();
  succeed("python3", "-m", "venv", "venv");
  succeed("venv/bin/python", "-m", "pip", "install", "--disable-pip-version-check", adapter);

  expect(succeed("venv/bin/python", "-c", USE).trimEnd().split("\n")).toEqual([
    `['a', 'b'] ${manifest.version}`,
    expect.stringMatching(/venv\/lib\/.*\/site-packages\/storm\/py\.typed$/),
  ]);
  expect(adapterFiles()).toEqual(before);
});
