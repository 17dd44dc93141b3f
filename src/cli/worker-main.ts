// The program of one worker among several. Its argument is the folder that holds its orders.
import process from "node:process";
import type { ZooKeeperConfig } from "../cluster/daemon-config.ts";
import { describeError } from "../engine/errors.ts";
import type { LogSink } from "../engine/log.ts";
import { roller } from "../observe/logs/roll.ts";
import type { StoreKinds } from "../state/store-kind.ts";
import { InvalidTopologyError } from "../topology/problem.ts";
import { readOrders } from "../worker/orders.ts";
import { SeatedWorker } from "../worker/seated-worker.ts";
import { EXIT } from "./exit-status.ts";
import { boundHeapGrowth } from "./heap.ts";
import { captureStdout, Output } from "./output.ts";
import { uncaughtErrors } from "./signals.ts";

async function main(folder: string): Promise<number> {
  boundHeapGrowth();
  const output = new Output("json");
  const orders = readOrders(folder);
  if (!orders) {
    output.error(`${folder} holds no orders of this version of Shamal.`);
    return EXIT.usage;
  }
  const roll = roller(() => worker.orders.log);
  const worker: SeatedWorker = new SeatedWorker(folder, orders, output.openLog("trace", roll));
  // On a cluster, stdout is the worker's log too.
  if (!orders.local) captureStdout(worker.log);
  const stop = new AbortController();
  process.on("SIGTERM", () => stop.abort());
  // The end of stdin means that `shamal run` has gone, however it went.
  if (orders.local) process.stdin.on("end", () => process.exit(EXIT.unclean)).resume();
  const zookeeper = orders.zookeeper as ZooKeeperConfig | undefined;
  try {
    await worker.run(stop.signal, uncaughtErrors(), zookeeper && storesOn(zookeeper, worker.log));
    return EXIT.clean;
  } catch (error) {
    const isExplained = error instanceof InvalidTopologyError || (error instanceof Error && "syscall" in error);
    worker.log({ level: "error", message: isExplained ? error.message : describeError(error) });
    worker.beat(true);
    return EXIT.unclean;
  }
}

/** A worker connects to ZooKeeper only if one of its tasks needs it. */
function storesOn(config: ZooKeeperConfig, log: LogSink): StoreKinds {
  const connect = async () => {
    const { SharedStore } = await import("../cluster/state/shared-store.ts");
    const { ZooKeeperStore } = await import("../cluster/store/zookeeper.ts");
    return new SharedStore(new ZooKeeperStore(config, log));
  };
  return { coordination: () => ({ connect }) };
}

void main(process.argv[2] ?? ".").then((status) => process.stdout.write("", () => process.exit(status)));
