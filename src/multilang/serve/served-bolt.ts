import { BoltTask } from "../../engine/bolt-task.ts";
import { Checksum } from "../../engine/checksum.ts";
import { sleep } from "../../engine/clock.ts";
import type { HostedBoltCode } from "../../engine/hosting.ts";
import type { Root } from "../../engine/ledger.ts";
import { EngineTuple, TICK_ORIGIN } from "../../engine/tuple.ts";
import { admit, weigh } from "../../values/admit.ts";
import { DEFAULT_MAX_DEPTH, type Exact } from "../../values/value.ts";
import { placeIn } from "../handshake.ts";
import { type Declared, type Host, type Served, setupFor } from "./served.ts";

const POLL_MS = 1;

/** Each input is the root of a tree, so an emit's roots are its anchors, and the tree's verdict is the input's. */
export function serveBolt(definition: Declared, code: HostedBoltCode, host: Host): Served {
  const ids = new WeakMap<Root, Exact>();
  const { fieldsOf } = placeIn(host.handshake.context);
  const setup = setupFor(definition, host, (tuple, emit) => {
    host.send({ ...emit, anchors: tuple.roots().flatMap((root) => (root.verdict ? [] : [ids.get(root) ?? null])) });
    tuple.settle("acked");
  });
  const task = new BoltTask(setup, code);
  let queued = 0;

  /** An answered heartbeat tells the host that all before it has been worked through. */
  async function answerHeartbeat(): Promise<void> {
    const before = queued;
    while (task.state !== "running" || queued - task.inbox.size < before || (queued === before && !task.idle)) {
      await sleep(host.clock, POLL_MS);
    }
    host.send({ command: "sync" });
  }

  function take(id: Exact, tuple: EngineTuple): void {
    const root = new Checksum((verdict) => host.send({ command: verdict === "acked" ? "ack" : "fail", id }));
    ids.set(root, id);
    if (tuple.isTick) root.settle("acked");
    else tuple.plant(root, setup.random);
    queued++;
    task.inbox.push(tuple);
  }

  return {
    start: () => task.start(),
    hear({ id = null, comp, stream, task: source, tuple }) {
      if (stream === "__heartbeat") return void answerHeartbeat();
      const [component, values] = [String(comp), admit(tuple as Exact[], DEFAULT_MAX_DEPTH)];
      const origin = {
        component,
        stream: String(stream),
        task: Number(source),
        fields: fieldsOf(component, String(stream)),
      };
      take(id, new EngineTuple(stream === TICK_ORIGIN.stream ? TICK_ORIGIN : origin, values, weigh(values)));
    },
    stop: () => task.stop(),
  };
}
