import { join } from "node:path";
import { bareVenvDir, bytewaxVenvDir, stockClientsDir, venvDir } from "../scripts/tools.ts";
import { type HostName, type Launch, workloadsDir } from "./hosts.ts";

/** One workload on one host. */
export interface Trial extends Pick<Launch, "topology" | "venv" | "config" | "isWatched" | "isPinned" | "isOnDeno"> {
  readonly name: string;
  readonly host: HostName;
  /** A folder whose files go beside the scripts, to supply the module `storm`. */
  readonly client?: string;
  /** What install-tools.sh must provide, besides Python and Storm. */
  readonly tools?: readonly string[];
  /** Its memory is that of the host and its children, less the files that they have mapped. */
  readonly weighsAll?: boolean;
}

const withStorm = { topology: join(workloadsDir, "with-storm.yaml"), venv: bareVenvDir, config: {} };
const stock = { ...withStorm, name: "stock storm.py", client: stockClientsDir };
const pystorm = { name: "pystorm", topology: join(workloadsDir, "with-pystorm.yaml"), venv: venvDir, config: {} };
const native = { name: "native", venv: bareVenvDir, config: {} };
const ruby = { ...withStorm, topology: join(workloadsDir, "with-ruby.yaml"), tools: ["ruby"] };
const javascript = { ...withStorm, topology: join(workloadsDir, "with-javascript.yaml") };
const withAdapters = { "shamal.use.adapters": "true" };
const paced = { "workload.rate": 200 };
/** Each goes on after its measured time, so that the one which started later never has the core to itself. */
const cooldown = { "workload.cooldown.secs": 3 };
const watched = { isPinned: true, isWatched: true, config: cooldown };
const untraced = { isPinned: true, config: { ...cooldown, "shamal.trace.per.sec": 0 } };
const nativeHere = { ...native, host: "Shamal", topology: join(workloadsDir, "native.ts") } as const;
const onDeno = { isOnDeno: true, tools: ["deno"] };
const python = { host: "Python", config: { "workload.rate": 0 } } as const;
const twoWorkers = { ...native, name: "native, two workers", config: { "topology.workers": 2 } };

/** Storm would start a batch every 500 ms, and one at a time. */
function trident(host: HostName, batchLines: number, store = "memory"): Trial {
  const topology = host === "Shamal" ? join(workloadsDir, "trident.ts") : "TridentWordCount";
  const pace = {
    "topology.trident.batch.emit.interval.millis": host === "Shamal" ? 0 : 1,
    "topology.max.spout.pending": 8,
    // Storm's tasks are threads, so one worker has both cores.
    ...(host === "Shamal" && { "topology.workers": 2 }),
  };
  const config = { ...pace, "workload.batch.lines": batchLines, "shamal.state.store": store };
  return { name: `Trident, batches of ${batchLines}, ${store}`, host, topology, venv: bareVenvDir, config };
}

function finite(lines: number): Trial {
  const topology = join(workloadsDir, "finite.ts");
  return { name: `${lines} lines`, host: "Shamal", topology, venv: bareVenvDir, config: { "workload.lines": lines } };
}

function manyKeys(keys: number): Trial {
  return { ...finite(keys), name: `${keys} keys`, topology: join(workloadsDir, "many-keys.ts"), weighsAll: true };
}

export const TRIALS = {
  shamalAdapter: { ...withStorm, name: "Python adapter", host: "Shamal" },
  shamalStock: { ...stock, host: "Shamal" },
  stormStock: { ...stock, host: "Storm" },
  shamalRuby: { ...ruby, name: "Ruby adapter", host: "Shamal" },
  stormRuby: { ...ruby, name: "stock storm.rb", host: "Storm", client: stockClientsDir },
  shamalJavaScript: { ...javascript, name: "JavaScript adapter", host: "Shamal" },
  stormJavaScript: { ...javascript, name: "stock storm.js", host: "Storm", client: stockClientsDir },
  shamalPystorm: { ...pystorm, host: "Shamal" },
  shamalPystormBatched: { ...pystorm, name: "pystorm, batched", host: "Shamal", config: withAdapters },
  stormPystorm: { ...pystorm, host: "Storm" },
  shamalNative: nativeHere,
  shamalNativeWatched: { ...nativeHere, name: "native, watched", ...watched },
  shamalNativeUntraced: { ...nativeHere, name: "native, untraced", ...untraced },
  shamalAdapterWatched: { ...withStorm, name: "Python adapter, watched", host: "Shamal", ...watched },
  shamalAdapterUntraced: { ...withStorm, name: "Python adapter, untraced", host: "Shamal", ...untraced },
  denoAdapter: { ...withStorm, name: "Python adapter, on Deno", host: "Shamal", ...onDeno },
  denoNative: { ...nativeHere, name: "native, on Deno", ...onDeno },
  bytewax: { ...python, name: "Bytewax", topology: "on_bytewax.py", venv: bytewaxVenvDir, tools: ["bytewax"] },
  plainLoop: { ...python, name: "a plain loop", topology: "plain_loop.py", venv: bareVenvDir },
  stormNative: { ...native, host: "Storm", topology: "NativeWordCount" },
  shamalWorkers: { ...twoWorkers, host: "Shamal", topology: join(workloadsDir, "native.ts") },
  stormWorkers: { ...twoWorkers, host: "Storm cluster", topology: "NativeWordCount" },
  shamalPaced: { ...withStorm, name: "Python adapter, paced", host: "Shamal", config: paced },
  stormPaced: { ...stock, name: "stock storm.py, paced", host: "Storm", config: paced },
  shamalTrident: trident("Shamal", 10_000),
  shamalTridentOnDisk: trident("Shamal", 10_000, "lmdb"),
  stormTrident: trident("Storm", 10_000),
  shamalTridentSmall: trident("Shamal", 1000),
  stormTridentSmall: trident("Storm", 1000),
  shamalOneTimes: finite(200_000),
  shamalTenTimes: finite(2_000_000),
  shamalState: { ...withStorm, name: "durable state", host: "Shamal", topology: join(workloadsDir, "with-state.yaml") },
  shamalFewKeys: manyKeys(500_000),
  shamalManyKeys: manyKeys(5_000_000),
} satisfies Record<string, Trial>;
