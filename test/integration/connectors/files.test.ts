import { appendFileSync, mkdirSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { spoutContract } from "./spout-contract.ts";

const linesOf = (records: readonly string[]) => `${records.join("\n")}\n`;

spoutContract("[ci] a followed log", (folder) => {
  const log = join(folder, "app.log");
  return {
    spout: { builtin: "tail", options: { path: "app.log", format: "json", linger: "200ms" }, parallelism: 2 },
    send: (records) => appendFileSync(log, linesOf(records)),
    restart: () => renameSync(log, `${log}.1`),
  };
});

spoutContract("a watched folder", (folder) => {
  let files = 0;
  mkdirSync(join(folder, "inbox"));
  return {
    spout: {
      builtin: "folder",
      options: { path: "inbox", format: "json", poll: "50ms", settle: "0s" },
      parallelism: 2,
    },
    send(records) {
      writeFileSync(join(folder, "inbox/.partial"), files % 2 ? gzipSync(linesOf(records)) : linesOf(records));
      renameSync(join(folder, "inbox/.partial"), join(folder, `inbox/part-${files++}`));
    },
    // Files have no server.
    restart() {},
  };
});
