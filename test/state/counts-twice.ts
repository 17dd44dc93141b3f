import { expect } from "vitest";
import { shamal } from "../cli/shamal.ts";
import { blocks } from "../docs/blocks.ts";
import { scratchFolder } from "../support/scratch-folder.ts";

/** Runs the docs' topology twice, with their counter in another language. */
export async function countsTwice(language, file, definition) {
  const own = definition.startsWith("command") ? "command: python3 count.py" : /command: python3 count.py.*\]/;
  const folder = scratchFolder({
    "topology.yaml": blocks("keyed-state", "yaml")[0].replace(own, definition),
    [file]: blocks("keyed-state", language)[0],
    "words.txt": "a\nb\na\n",
  });
  for (const _ of [1, 2]) expect(await shamal("run topology.yaml", folder)).toMatchObject({ status: 0 });
  expect((await shamal("state dump", folder)).stdout).toContain('"key":"a","value":4');
}
