import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { shamal } from "../cli/shamal.ts";

/** A page's code blocks in one language, in order. */
function blocks(page, language) {
  const text = readFileSync(new URL(`../../docs/${page}.md`, import.meta.url), "utf8");
  return [...text.matchAll(new RegExp(`^\`\`\`${language}\\n(.*?)^\`\`\`$`, "gms"))].map(([, code]) => code);
}

test("the TypeScript page's topology runs, by the command and as a library", async () => {
  const [lengths, library] = blocks("typescript", "ts");
  expect(await shamal("run lengths.ts", { "lengths.ts": lengths })).toMatchObject({
    status: 0,
    stdout: "15 letters\n",
  });
  const { stdout } = await shamal("validate library.ts", { "lengths.ts": lengths, "library.ts": library });
  expect(stdout).toBe("15 letters\ntrue 3\n");
});

test("the Python page's topology runs", async () => {
  const [split, lines] = blocks("python-adapter", "python");
  const files = { "split.py": split, "lines.py": lines, "topology.yaml": blocks("python-adapter", "yaml")[0] };
  const { status, stderr } = await shamal("run topology.yaml", files);
  expect([status, stderr.match(/\[log:\d+\]/g)?.length]).toEqual([0, 6]);
});

test("the YAML page's first topology runs", async () => {
  const { status, stderr } = await shamal("run words.yaml --duration 0.3", { "words.yaml": blocks("yaml", "yaml")[0] });
  expect([status, stderr]).toEqual([0, expect.stringMatching(/\[log:3\] .*,1\]/)]);
});
