import { execFileSync } from "node:child_process";
import { readdirSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, onTestFinished, test } from "vitest";
import { COMMAND, start } from "../../cli/shamal.ts";
import { asOnStorm, feedLauncher, logged, packaged } from "../../deploy/jar-support.ts";
import { scratchFolder } from "../../support/scratch-folder.ts";

const yaml = (config, command) => `
config: { ${config} }
spouts: [{ id: s, command: echo crème, lines: text, outputs: [line] }]
bolts: [{ id: b, command: ${command}, outputs: [line], parallelism: 2 }, { id: log, builtin: log }]
streams: [{ from: s, to: b }, { from: b, to: log }]`;

const PYTHON = {
  "t.yaml": yaml("shamal.python.requirements: requirements.txt", "python3 b.py"),
  "requirements.txt": "\uFEFF# ours\r\n\r\n-r more/base.txt\r\n",
  "more/base.txt": "text-unidecode  # folds accents\n-c pins.txt",
  "more/pins.txt": "text-unidecode==1.2",
  "resources/b.py": `import importlib.metadata, storm, text_unidecode
storm.bolt(lambda line: text_unidecode.unidecode(line) + importlib.metadata.version("text-unidecode")).run()`,
};
const OFFLINE = "PIP_NO_INDEX=1";

const run = (file, folder, ...variables) => start(["env", ...variables, ...COMMAND, "run", file], folder).ended;
const newCache = () => `SHAMAL_LIBRARIES=${scratchFolder()}`;

test("requirements are installed once, and again when an included file changes", async () => {
  const [project, cache] = [scratchFolder(PYTHON), newCache()];
  const first = await run("t.yaml", project, cache);
  expect([logged(first), first.stderr.match(/installing/g).length]).toEqual([['["creme1.2"]'], 1]);
  expect(logged(await run("t.yaml", project, cache, OFFLINE))).toEqual(['["creme1.2"]']);
  writeFileSync(join(project, "more/pins.txt"), "text-unidecode==1.3");
  const { status, stderr } = await run("t.yaml", project, cache, OFFLINE);
  expect([status, stderr]).toEqual([1, expect.stringMatching(/pip could not install.*text-unidecode/s)]);
  expect(logged(await run("t.yaml", project, cache))).toEqual(['["creme1.3"]']);
});

test("launchers that start together share one installation from the index", async () => {
  const [resources, cache] = [asOnStorm((await packaged(scratchFolder(PYTHON), "t.yaml")).jar), scratchFolder()];
  const results = await Promise.all(
    [1, 2, 3].map(() => feedLauncher(resources, "2-b", "é\n", [`SHAMAL_LIBRARIES=${cache}`])),
  );
  expect(results.map(({ stdout }) => stdout.split("\n")[0])).toEqual(Array(3).fill('emit ["e1.2"] from #1'));
  expect(results.filter(({ stderr }) => stderr.includes("installing"))).toHaveLength(1);
  expect(readdirSync(cache)).toHaveLength(2);
});

test("[ci] vendored wheels need no index", async () => {
  const { elsewhere } = await packaged(scratchFolder(PYTHON), "t.yaml", "--vendor");
  expect(logged(await run("app.jar", elsewhere, newCache(), OFFLINE))).toEqual(['["creme1.2"]']);
});

test.each([
  ["-e ./lib", "is a local path, which other machines lack"],
  ["-r requirements.txt", "Does one include itself?"],
  [Buffer.from("\uFEFFsix", "utf16le"), "is not UTF-8 text"],
])("the requirements %s are refused", async (text, message) => {
  expect((await run("t.yaml", { ...PYTHON, "requirements.txt": text }, newCache())).stderr).toContain(message);
});

/** A gem source on disk, with one gem. */
function gemSource() {
  const folder = scratchFolder({
    "lib/gust.rb": "module Gust; def self.blow(text) = text.upcase; end",
    "gust.gemspec":
      'Gem::Specification.new("gust", "1.0") { |s| s.summary = s.author = "test"; s.files = ["lib/gust.rb"] }',
    "gems/.keep": "",
  });
  execFileSync("gem", ["build", "gust.gemspec", "--output", "gems/gust-1.0.gem"], { cwd: folder, stdio: "pipe" });
  execFileSync("gem", ["generate_index", "--directory", "."], { cwd: folder, stdio: "pipe" });
  // Bundler does not decode a file URL, so its path must be plain.
  const link = join(tmpdir(), `shamal-gems-${process.pid}`);
  symlinkSync(folder, link);
  onTestFinished(() => rmSync(link));
  return link;
}

test("a Gemfile is installed from its source, or from the jar when that is gone", async () => {
  const source = gemSource();
  const project = scratchFolder({
    "t.yaml": yaml("shamal.ruby.gemfile: Gemfile", "ruby b.rb"),
    Gemfile: `source "${pathToFileURL(source)}"\ngem "gust"`,
    "b.rb": 'require "gust"\nrequire "bundler/setup"\nrequire "./storm"\nStorm.bolt { |line:| emit(Gust.blow(line)) }',
  });
  const first = await run("t.yaml", project, newCache());
  expect(logged(first), first.stderr).toEqual(['["CRÈME"]']);
  const [plain, vendored] = [await packaged(project, "t.yaml"), await packaged(project, "t.yaml", "--vendor")];
  rmSync(join(source, "gems"), { recursive: true });
  expect((await feedLauncher(asOnStorm(vendored.jar), "2-b", "a\n", [newCache()])).stdout).toContain('emit ["A"]');
  expect((await run("app.jar", plain.elsewhere, newCache())).stderr).toContain("bundler could not install");
});
