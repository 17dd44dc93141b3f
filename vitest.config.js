import { fileURLToPath } from "node:url";
import { defineConfig } from "vitest/config";

const source = (path) => fileURLToPath(new URL(`src/${path}`, import.meta.url));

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
    // Most tests wait on child processes, so even two cores keep four busy.
    maxWorkers: 4,
    testTimeout: 60_000,
    expect: { poll: { timeout: 30_000, interval: 20 } },
  },
});
