import { sleep } from "../../engine/clock.ts";
import type { HostedSpoutCode } from "../../engine/hosting.ts";
import { SpoutTask } from "../../engine/spout-task.ts";
import type { EngineTuple } from "../../engine/tuple.ts";
import type { Exact } from "../../values/value.ts";
import type { Message } from "../frames.ts";
import { type Declared, type Host, type Served, setupFor } from "./served.ts";

/** The spout runs ahead of the host's `next` by this many tuples. */
const MAX_READY = 64;
const POLL_MS = 1;

/** The host sees numbers for message ids, so the spout's own may be any object. */
export function serveSpout(definition: Declared, code: HostedSpoutCode, host: Host): Served {
  const ready: Exact[] = [];
  const pending = new Map<string, EngineTuple>();
  let ids = 0;
  let finishSent = false;
  const setup = setupFor(definition, host, (tuple, emit) => {
    const id = tuple.root && String(++ids);
    if (id) pending.set(id, tuple);
    if (ready.push(id ? { ...emit, id } : emit) === MAX_READY) task.block();
  });
  const task: SpoutTask = new SpoutTask(setup, code);

  async function obey({ command, id }: Message): Promise<void> {
    if (command === "ack" || command === "fail") {
      pending.get(String(id))?.settle(command === "ack" ? "acked" : "failed");
      pending.delete(String(id));
    } else {
      task.activate(command !== "deactivate");
    }
    // Lets the task run, so that what the command causes is part of its turn.
    await new Promise<void>((resolve) => host.clock.defer(resolve));
    while (!task.idle || (command !== "deactivate" && !task.proven)) await sleep(host.clock, POLL_MS);
    if (ready.length >= MAX_READY) task.unblock();
    for (const emit of ready.splice(0)) host.send(emit);
    if (task.finished && !finishSent && host.handshake.shamal) host.send({ command: "finish" });
    finishSent = task.finished;
    host.send({ command: "sync" });
  }

  let turns = Promise.resolve();
  return {
    start: () => task.start(),
    hear(message) {
      turns = turns.then(() => obey(message));
    },
    stop: () => task.stop(),
  };
}
