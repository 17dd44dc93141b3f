// Each fault is caused, lived through and repaired, so that the next finds a whole cluster.
import assert from "node:assert/strict";
import type { Cluster } from "./cluster.ts";
import type { Daemon, Machine } from "./machine.ts";
import type { Arrival } from "./sink.ts";

type Fault = (cluster: Cluster) => Promise<void>;

export const FAULTS = {
  "a child killed": (cluster) =>
    movingNothing(cluster, async () => {
      const { via, pid } = latest(cluster);
      await cluster.machine(via).host.signal(pid, "KILL");
      await cluster.flows();
    }),

  "a worker killed": async (cluster) => {
    const [workers, { seats }] = [cluster.workers(), await cluster.inspect()];
    const victim = workers.find(({ machine }) => machine !== latest(cluster).origin);
    assert(victim);
    await cluster.machine(victim.machine).host.signal(victim.pid, "KILL");
    await cluster.flows();
    const others = (all: typeof workers) => all.filter(({ seat }) => seat !== victim.seat);
    assert.deepEqual(others(cluster.workers()), others(workers));
    assert.deepEqual((await cluster.inspect()).seats, seats);
  },

  "a supervisor killed, then restarted": (cluster) => restartSupervisor(cluster, "KILL"),

  "a supervisor stopped by SIGTERM, then restarted": (cluster) => restartSupervisor(cluster, "TERM"),

  "the leading Nimbus killed": (cluster) =>
    movingNothing(cluster, async () => {
      const leader = await cluster.leader();
      await end(cluster, leader, "nimbus", "KILL");
      await commandsWork(cluster, leader);
      await leader.start("nimbus");
      await cluster.whole();
    }),

  "the leading Nimbus frozen and thawed": (cluster) =>
    movingNothing(cluster, async () => {
      const leader = await cluster.leader();
      await leader.signal("nimbus", "STOP");
      await commandsWork(cluster, leader);
      await leader.signal("nimbus", "CONT");
      await cluster.whole();
      await cluster.flows();
      assert.notEqual(await cluster.leader(), leader);
    }),

  "ZooKeeper's leader killed": (cluster) =>
    movingNothing(cluster, async () => {
      const modes = await Promise.all(cluster.machines.map((machine) => machine.zooKeeperMode()));
      const machine = cluster.machine(modes.indexOf("leader") + 1);
      await end(cluster, machine, "zookeeper", "KILL");
      await outlastSessions(cluster);
      assert.match(await cluster.shamal("list"), /^load +ACTIVE/m);
      await machine.start("zookeeper");
      await cluster.whole();
    }),

  "every ZooKeeper stopped for a while": (cluster) =>
    movingNothing(cluster, async () => {
      await Promise.all(cluster.machines.map((machine) => end(cluster, machine, "zookeeper", "KILL")));
      await outlastSessions(cluster);
      await Promise.all(cluster.machines.map((machine) => machine.start("zookeeper")));
      await cluster.whole();
      await outlastSessions(cluster);
    }),

  "every ZooKeeper frozen for a while": (cluster) =>
    movingNothing(cluster, async () => {
      await Promise.all(cluster.machines.map((machine) => machine.signal("zookeeper", "STOP")));
      await outlastSessions(cluster);
      await Promise.all(cluster.machines.map((machine) => machine.signal("zookeeper", "CONT")));
      await cluster.whole();
      await outlastSessions(cluster);
    }),

  "a whole node cut off silently": (cluster) =>
    losing(cluster, cluster.machine(latest(cluster).origin), async (machine) => {
      await cluster.network.cut(machine.number);
      await replaced(cluster, machine);
      await movingNothingElsewhere(cluster, machine, async () => {
        const mendedMs = Date.now();
        await cluster.network.mend(machine.number);
        await cluster.until("the cut-off workers' end", () => machine.workers().length === 0);
        await cluster.whole();
        await cluster.flows();
        const crossed = ({ timeMs, origin, via, sink }: Arrival) =>
          timeMs >= mendedMs && new Set([origin, via, sink].map((each) => each === machine.number)).size > 1;
        assert.deepEqual(cluster.sink.arrivals().filter(crossed), []);
      });
    }),

  "a whole node killed": (cluster) =>
    losing(cluster, cluster.machine(latest(cluster).origin), async (machine) => {
      // As in a power cut, no connection is closed.
      await cluster.network.cut(machine.number);
      await machine.host.halt();
      await replaced(cluster, machine);
      await movingNothingElsewhere(cluster, machine, async () => {
        await machine.boot(cluster.network);
        await cluster.whole();
      });
    }),
} satisfies Record<string, Fault>;

/** Causes a fault, and checks that the load goes on with nothing lost. Gives the longest pause that the sink saw. */
export async function suffer(cluster: Cluster, name: keyof typeof FAULTS): Promise<number> {
  const fromMs = Date.now();
  await FAULTS[name](cluster);
  await cluster.flows();
  assert.deepEqual(cluster.sink.lost(), []);
  return cluster.sink.longestPauseMs(fromMs);
}

function latest(cluster: Cluster): Arrival {
  return cluster.sink.arrivals().at(-1) as Arrival;
}

async function end(cluster: Cluster, machine: Machine, daemon: Daemon, signal: string): Promise<void> {
  await machine.signal(daemon, signal);
  await cluster.until(`the end of ${daemon}`, async () => !(await machine.runs(daemon)));
}

/** Long enough for a session to expire and for Nimbus to act on that, if either were going to happen. */
function outlastSessions(cluster: Cluster): Promise<void> {
  return cluster.flows(1.5 * cluster.sessionTimeoutMs);
}

function restartSupervisor(cluster: Cluster, signal: string): Promise<void> {
  return movingNothing(cluster, async () => {
    const machine = cluster.machine(latest(cluster).origin);
    await end(cluster, machine, "supervisor", signal);
    const { length } = machine.log("supervisor");
    await machine.start("supervisor");
    await outlastSessions(cluster);
    const adopted = [
      ...machine
        .log("supervisor")
        .slice(length)
        .matchAll(/adopted .* process (\d+)/g),
    ];
    assert.deepEqual(
      adopted.map(([, pid]) => Number(pid)),
      machine.workers().map(({ pid }) => pid),
    );
  });
}

/** `activate` is a write, which only a leader can make, and changes nothing here. */
async function commandsWork(cluster: Cluster, formerLeader: Machine): Promise<void> {
  await cluster.until("another leader", async () => (await cluster.leader()) !== formerLeader);
  await cluster.until("a command's success", async () => (await cluster.tryShamal("activate", "load")).status === 0);
  assert.match(await cluster.shamal("list"), /^load +ACTIVE/m);
}

async function replaced(cluster: Cluster, lost: Machine): Promise<void> {
  const running = () =>
    cluster.workers().filter(({ machine, state }) => machine !== lost.number && state === "running");
  await cluster.until("the workers' successors", () => running().length === 3);
  await cluster.flows();
}

function movingNothing(cluster: Cluster, work: () => Promise<void>): Promise<void> {
  return movingNothingElsewhere(cluster, undefined, work);
}

/** Checks that the assignment stays as it is, and the workers stay the same processes, but for those on `lost`. */
async function movingNothingElsewhere(
  cluster: Cluster,
  lost: Machine | undefined,
  work: () => Promise<void>,
): Promise<void> {
  const look = async () => ({
    seats: (await cluster.inspect()).seats,
    workers: cluster.workers().filter(({ machine }) => machine !== lost?.number),
  });
  const before = await look();
  await work();
  assert.deepEqual(await look(), before);
}

/** Checks that the workers on the other machines live through it. */
async function losing(cluster: Cluster, lost: Machine, work: (lost: Machine) => Promise<void>): Promise<void> {
  const bystanders = cluster.workers().filter(({ machine }) => machine !== lost.number);
  await work(lost);
  const seats = bystanders.map(({ seat }) => seat);
  assert.deepEqual(
    cluster.workers().filter(({ seat }) => seats.includes(seat)),
    bystanders,
  );
}
