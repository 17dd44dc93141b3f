// The contract is worth something only if it can fail.
import { mkdirSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { spoutContract } from "../../../src/testing/index.ts";
import { blocks } from "../../docs/blocks.ts";

/** Tries the guide's spout, with one line changed. */
function tryWith(line: string, replacement: string): Promise<void> {
  const setUp = (folder) => {
    const [module, spool] = [join(folder, "spool.ts"), join(folder, "spool")];
    writeFileSync(module, blocks("writing-a-connector", "ts")[0].replace(line, replacement));
    mkdirSync(spool);
    let count = 0;
    const put = (record) => {
      writeFileSync(join(spool, ".new"), record);
      renameSync(join(spool, ".new"), join(spool, String(count++)));
    };
    const spout = { module, export: "spoolSpout", config: { "spool.folder": spool } };
    return { spout, send: (records) => records.map(put) };
  };
  return spoutContract(setUp, { patienceMs: 20_000 })[0].run();
}

test("a spout that acks a record as it reads it is caught", async () => {
  const early = "const data = readFileSync(join(folder, name)); rmSync(join(folder, name)); return { data,";
  await expect(tryWith("return { data: readFileSync(join(folder, name)),", early)).rejects.toThrow(
    /never arrived, from number 100 on, after its workers were killed. A source must keep a record until its tuple is acked/,
  );
});

test("a spout that cannot start is reported at once, with the reason", async () => {
  await expect(tryWith('config["spool.folder"]', "7")).rejects.toThrow(/ended by itself.*set "spool.folder"/s);
});
