import { execFileSync } from "node:child_process";
import { delimiter, dirname } from "node:path";
import process from "node:process";
import { fileURLToPath } from "node:url";
import { defineConfig } from "vitest/config";

const source = (path) => fileURLToPath(new URL(`src/${path}`, import.meta.url));

// Tests start thousands of children, and a version manager's shim takes ten times as long to start as Python does.
const python = execFileSync("python3", ["-c", "import sys; print(sys.executable)"], { encoding: "utf8" }).trim();
const folders = process.env.PATH.split(delimiter);
const PATH = (folders.includes(dirname(python)) ? folders : [dirname(python), ...folders]).join(delimiter);

export default defineConfig({
  resolve: {
    alias: {
      "shamal/connectors": source("connectors/index.ts"),
      "shamal/drpc": source("drpc/index.ts"),
      "shamal/trident": source("trident/index.ts"),
      "shamal/windowing": source("windowing/index.ts"),
      "shamal/testing": source("testing/index.ts"),
      shamal: source("index.ts"),
    },
  },
  test: {
    include: ["test/**/*.test.ts"],
    exclude: ["test/integration/**"],
    // Most tests wait on child processes, so even two cores keep three busy.
    maxWorkers: 3,
    // Extra certificates would double the time that Node takes to start, and these tests need no network.
    env: { PATH, NODE_EXTRA_CA_CERTS: "" },
    testTimeout: 60_000,
    expect: { poll: { timeout: 30_000, interval: 20 } },
  },
});
