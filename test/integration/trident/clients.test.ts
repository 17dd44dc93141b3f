// The clients that people already have, as Trident functions.
import { cpSync } from "node:fs";
import { expect, test } from "vitest";
import { shellFunction } from "../../../src/trident/index.ts";
import { Rig } from "../../support/child-rig.ts";
import { LINES, through, WORDS } from "../../trident/through-child.ts";
import { bareVenvPython, stockClientsDir, venvPython } from "../support/tools.ts";

const SPLITTERS = {
  "storm.py": (rig: Rig) =>
    rig.storm(
      `
      class Split(storm.BasicBolt):
          def process(self, tup):
              for word in tup.values[0].split(): storm.emit([word])
      Split().run()`,
      bareVenvPython,
    ),
  pystorm: (rig: Rig) =>
    rig.script(
      venvPython,
      "py",
      `
      from pystorm import Bolt
      class Split(Bolt):
          def process(self, tup):
              for word in tup.values.line.split(): self.emit([word])
      Split().run()`,
    ),
  "storm.rb": (rig: Rig) =>
    rig.script(
      "ruby",
      "rb",
      `
      require "./storm"
      class Split < Storm::Bolt
        def process(tup)
          tup.values[0].split.each { |word| emit([word]) }
          ack(tup)
        end
      end
      Split.new.run`,
    ),
  "storm.js": (rig: Rig) =>
    rig.script(
      "node",
      "js",
      `
      const split = new (require("./storm").BasicBolt)();
      split.process = (tup, done) => {
        for (const word of tup.values[0].match(/\\S+/g) ?? []) split.emit({ tuple: [word], anchorTupleId: tup.id }, () => {});
        done();
      };
      split.run();`,
    ),
};

const CASES = Object.keys(SPLITTERS).flatMap((client) => [
  [client, "as it is", /speaks plain/],
  [client, "replaced by our adapter", /speaks .*batch/],
]);

test.for(CASES)("[ci] %s, %s, is a function and a filter", async ([client, how, speaks]) => {
  const rig = new Rig();
  cpSync(stockClientsDir, rig.folder, { recursive: true });
  const child = SPLITTERS[client](rig);
  const split = shellFunction({ ...child, outputs: ["word"] });
  const inputs = ["line"];
  const use = (lines) => {
    const filtered = lines.filter(shellFunction(child), { inputs });
    return filtered.each(split, { inputs }).merge(filtered.each(["word"], (_row, emit) => emit(["kept"])));
  };
  const rows = await through(rig, child, { use, config: { "shamal.use.adapters": how !== "as it is" } });
  const kept = LINES.filter(([, line]) => line !== "").map((row) => [...row, "kept"]);
  expect(rows.toSorted()).toEqual([...WORDS, ...kept].toSorted());
  expect([rig.log, rig.complaints]).toEqual([expect.stringMatching(speaks), []]);
});
