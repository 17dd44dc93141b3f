// The program of one worker among several. Its argument is the folder that holds its orders.
import process from "node:process";
import { describeError } from "../engine/errors.ts";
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
  const worker = new SeatedWorker(folder, orders, output.openLog("trace"));
  // On a cluster, stdout is the worker's log too.
  if (!orders.local) captureStdout(worker.log);
  const stop = new AbortController();
  process.on("SIGTERM", () => stop.abort());
  // The end of stdin means that `shamal run` has gone, however it went.
  if (orders.local) process.stdin.on("end", () => process.exit(EXIT.unclean)).resume();
  try {
    await worker.run(stop.signal, uncaughtErrors());
    return EXIT.clean;
  } catch (error) {
    const isExplained = error instanceof InvalidTopologyError || (error instanceof Error && "syscall" in error);
    worker.log({ level: "error", message: isExplained ? error.message : describeError(error) });
    worker.beat(true);
    return EXIT.unclean;
  }
}

void main(process.argv[2] ?? ".").then((status) => process.stdout.write("", () => process.exit(status)));
