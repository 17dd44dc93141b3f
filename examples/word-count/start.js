// `npm start [-- FILE...]` is `shamal run topology.ts -c wordcount.files=[FILE...]`.
import { existsSync, statSync } from "node:fs";
import { resolve } from "node:path";
import { fileURLToPath } from "node:url";

// npm runs scripts in the package's folder, and keeps the user's in INIT_CWD.
const files = process.argv.slice(2).map((name) => resolve(process.env.INIT_CWD ?? ".", name));

for (const file of files) {
  if (existsSync(file) && !statSync(file).isDirectory()) continue;
  const problem = existsSync(file) ? "it is a folder" : "there is no such file";
  console.error(`Cannot count the words of ${file}: ${problem}. Name text files, or none to count a sample.`);
  process.exit(1);
}

const topology = fileURLToPath(new URL("topology.ts", import.meta.url));
process.argv.splice(2, Infinity, "run", topology, "-c", `wordcount.files=${JSON.stringify(files)}`);
await import("../../dist/cli/main.js");
