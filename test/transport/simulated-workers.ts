import { Conductor } from "../../src/engine/conductor.ts";
import { together } from "../../src/engine/directive.ts";
import { Ending } from "../../src/engine/ending.ts";
import { Engine } from "../../src/engine/engine.ts";
import { Tracer } from "../../src/engine/insight/tracer.ts";
import { Random } from "../../src/engine/random.ts";
import { divide, executorsOf } from "../../src/placement/divide.ts";
import { StateHost } from "../../src/state/state-host.ts";
import { Member, reception } from "../../src/transport/member.ts";
import { Mesh } from "../../src/transport/mesh.ts";
import { loadTopology } from "../../src/worker/load.ts";
import { SimulatedClock } from "../support/simulation.ts";

/** Real engines and meshes, on a network whose delays and faults follow a seed. `build` is given each process. */
export class SimulatedWorkers {
  logs = [];
  /** By port, including those that have been replaced. */
  processes = [];
  connections = new Set();
  maxDelayMs = 2;
  #build;
  #config;
  #conductor = { isAlive: true, isCutOff: false };

  constructor(seed, workers, build, config = {}) {
    this.clock = new SimulatedClock(seed);
    this.random = new Random([seed, 11]);
    this.#build = build;
    this.#config = { ...config, "topology.workers": workers };
  }

  async run(during = () => {}, limits = {}) {
    const { spec } = await this.#load({ clock: this.clock });
    const shares = divide(executorsOf(spec), this.#config["topology.workers"]);
    this.seats = shares.map((share) => ({ tasks: share.flatMap(({ tasks }) => tasks), epoch: 0 }));
    for (const seat of this.seats.keys()) await this.start(seat);
    const shared = { spec, run: "run", clock: this.clock, dial: this.#dialFrom(this.#conductor) };
    const members = this.seats.map((_, seat) => new Member({ ...shared, address: () => this.seats[seat].address }));
    this.members = members;
    this.ending = new Ending();
    const conductor = new Conductor(spec, together(members.map(({ follow }) => follow)), this.clock, this.ending);
    await this.clock.drive(Promise.all([conductor.run(limits), during(this)]));
    return members.flatMap(({ report }) => report?.losses ?? ["no report"]);
  }

  /** Gives the seat to a new process. Each other worker hears of it in its own time. */
  async start(seat) {
    const process = { seat, isAlive: true, isCutOff: false };
    const whileAlive = (callback) => () => process.isAlive && callback();
    process.clock = {
      now: () => this.clock.now(),
      defer: (callback) => this.clock.defer(whileAlive(callback)),
      after: (ms, callback) => this.clock.after(ms, whileAlive(callback)),
    };
    const { spec, natives: code, groupings } = await this.#load(process);
    const port = this.processes.push(process) - 1;
    this.seats = this.seats.with(seat, { ...this.seats[seat], address: { host: "", port }, epoch: port });
    const { clock } = process;
    const [roster, log] = [{ run: "run", seats: this.seats }, (record) => this.logs.push(record.message)];
    const shared = { spec, clock, log, random: this.random };
    process.mesh = new Mesh({ ...shared, roster, seat, dial: this.#dialFrom(process) });
    process.engine = new Engine({
      ...shared,
      code,
      groupings,
      resources: "/",
      timeline: clock,
      peers: process.mesh,
      tracer: new Tracer(() => this.clock.now(), new Random([port, 3])),
      services: new StateHost(spec.name),
    });
    process.accept = reception("run", process.mesh, process.engine);
    this.members?.[seat].broke();
    for (const other of this.processes.filter(({ isCutOff }) => !isCutOff)) {
      other.clock.after(this.random.below(20), () => other.mesh.follow({ run: "run", seats: this.seats }));
    }
  }

  at(seat) {
    return this.processes[this.seats[seat].address.port];
  }

  kill(process) {
    process.isAlive = false;
    for (const connection of this.connections) if (connection.ends.includes(process)) connection.sever();
  }

  async #load(process) {
    return (await loadTopology(this.#build(process), { config: this.#config })).blueprint;
  }

  #dialFrom(from) {
    return ({ port }, listener) => {
      const ends = [from, this.processes[port]];
      const [listeners, queues] = [[listener], [[], []]];
      const pump = (to) => {
        const isHeld = ends.some(({ isCutOff }) => isCutOff);
        const deliver = isHeld ? () => {} : queues[to].shift();
        if (ends[to].isAlive && listeners[to]) deliver(listeners[to]);
        if (queues[to].length > 0) this.clock.after(isHeld ? 50 : delay() / 4, () => pump(to));
      };
      const delay = () => (this.random.below(100) * this.maxDelayMs) / 100;
      const post = (to, deliver) => queues[to].push(deliver) === 1 && this.clock.after(delay(), () => pump(to));
      const end = (to) =>
        post(to, (heard) => {
          listeners[to] = undefined;
          heard.broke("severed");
        });
      const connection = {
        ends,
        /** What was on its way is lost from some point on. */
        sever: () => {
          if (!this.connections.delete(connection)) return;
          for (const queue of queues) queue.fill(() => {}, this.random.below(queue.length + 1));
          for (const to of [0, 1]) end(to);
        },
      };
      const channelOf = (side) => ({
        send: (message) => {
          const copy = structuredClone(message);
          if (this.connections.has(connection)) post(1 - side, (heard) => heard.hear(copy));
        },
        close: () => {
          listeners[side] = undefined;
          if (this.connections.delete(connection)) end(1 - side);
        },
      });
      this.connections.add(connection);
      if (ends[1].isAlive) listeners[1] = ends[1].accept(channelOf(1));
      else connection.sever();
      return channelOf(0);
    };
  }
}
