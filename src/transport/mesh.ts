import { type Cancel, type Clock, every } from "../engine/clock.ts";
import { plural } from "../engine/errors.ts";
import type { Receiver } from "../engine/inbox.ts";
import type { Locate } from "../engine/insight/search.ts";
import type { LogSink } from "../engine/log.ts";
import type { LocalTasks, Peers } from "../engine/peers.ts";
import type { Random } from "../engine/random.ts";
import type { Scheduler } from "../engine/scheduler.ts";
import { configOf, type Settings, settingsOf } from "../topology/settings.ts";
import type { TopologySpec } from "../topology/spec.ts";
import { Arrivals } from "./arrivals.ts";
import type { Channel, Dial, Listener, Message } from "./channel.ts";
import { Forwarder } from "./forwarder.ts";
import { Link } from "./link.ts";
import { Origins } from "./origins.ts";
import { type Roster, type Seat, workerName } from "./roster.ts";

const PULSE_MS = 200;
const PULSES_PER_SWEEP = 5;
/** A spout lets its trees off while a task is loading, so they can be older than the timeout. */
const TIMEOUTS_PER_LIFETIME = 2;

export interface MeshOptions {
  readonly spec: TopologySpec;
  readonly roster: Roster;
  readonly seat: number;
  readonly clock: Clock;
  readonly random: Random;
  readonly log: LogSink;
  readonly dial: Dial;
}

type Hello = Extract<Message, readonly ["hello", ...unknown[]]>;

/** One worker's connections to the others of its run. */
export class Mesh implements Peers {
  readonly #options: MeshOptions;
  readonly #origins: Origins;
  readonly #seatOfTask: ReadonlyMap<number, number>;
  /** The one that this process was started with, whatever later rosters say. */
  readonly #epoch: number;
  readonly #links = new Map<number, Link>();
  readonly #arrivals = new Map<number, { readonly epoch: number; readonly arrivals: Arrivals }>();
  #roster: Roster;
  #local!: LocalTasks;
  #cancelPulse: Cancel | undefined;
  #saidLoading = true;
  #batchesTaken = 0;

  constructor(options: MeshOptions) {
    const { spec, roster, seat } = options;
    this.#options = options;
    this.#origins = new Origins(spec);
    this.#roster = roster;
    this.#epoch = (roster.seats[seat] as Seat).epoch;
    this.#seatOfTask = new Map(roster.seats.flatMap(({ tasks }, index) => tasks.map((task) => [task, index])));
  }

  /** Every worker that this one sends to is there, with its tasks started. */
  get isReady(): boolean {
    return [...this.#links.values()].every((link) => link.isOpen && !link.isLoading);
  }

  get idle(): boolean {
    return [...this.#links.values()].every((link) => link.idle);
  }

  get progress(): number {
    return [...this.#links.values()].reduce((sum, link) => sum + link.batches, this.#batchesTaken);
  }

  get loading(): boolean {
    return [...this.#links.values()].some((link) => link.isLoading);
  }

  isLocal(taskId: number): boolean {
    return this.#seatOfTask.get(taskId) === this.#options.seat;
  }

  receiverFor(taskId: number, settings: Settings, scheduler: Scheduler): Receiver {
    const link = this.#linkTo(this.#seatOfTask.get(taskId) as number);
    const forwarder = new Forwarder(taskId, settings, link, this.#origins, scheduler);
    link.forwarders.set(taskId, forwarder);
    return forwarder.inbox;
  }

  attach(local: LocalTasks): void {
    const { spec, clock } = this.#options;
    const settings = settingsOf(configOf(spec));
    const lifetimeMs = settings["topology.enable.message.timeouts"]
      ? TIMEOUTS_PER_LIFETIME * 1000 * settings["topology.message.timeout.secs"]
      : Number.POSITIVE_INFINITY;
    let pulses = 0;
    this.#local = local;
    this.#cancelPulse = every(clock, PULSE_MS, () => {
      this.#sayLoading();
      if (++pulses % PULSES_PER_SWEEP !== 0) return;
      for (const link of this.#links.values()) link.sweep();
      for (const { arrivals } of this.#arrivals.values()) arrivals.sweep(lifetimeMs);
    });
    this.follow(this.#roster);
  }

  /** Takes in new addresses and epochs. */
  follow(roster: Roster): void {
    this.#roster = roster;
    for (const [seat, link] of this.#links) link.leadTo(roster.seats[seat] as Seat);
    for (const [seat, { epoch }] of this.#arrivals) if (epoch < this.#epochOf(seat)) this.#dismiss(seat);
  }

  /** For a connection whose first message was this. */
  welcome(channel: Channel, hello: Hello): Listener | string {
    const [, run, seat, epoch, toSeat, toEpoch] = hello;
    if (run !== this.#roster.run || toSeat !== this.#options.seat) return "another worker has that address";
    if (toEpoch > this.#epoch) return "the worker there has been replaced";
    if (epoch < Math.max(this.#epochOf(seat), this.#arrivals.get(seat)?.epoch ?? 0))
      return "this worker has been replaced";
    // What the old connection still holds would arrive after newer tuples.
    this.#dismiss(seat);
    const arrivals = new Arrivals(channel, this.#local, this.#origins, this.#options.random);
    this.#arrivals.set(seat, { epoch, arrivals });
    this.#sayLoading();
    arrivals.sayLoading(this.#saidLoading);
    return {
      hear: (message) => {
        if (message[0] === "search") return void arrivals.search(message[1], message[2]);
        if (message[0] !== "batch") throw new RangeError(`a ${message[0]} among batches`);
        this.#batchesTaken++;
        arrivals.take(message[1], message[2], message[3], message[4]);
      },
      broke: () => this.#dismiss(seat),
    };
  }

  holdUps(): string[] {
    return [...this.#links.values()].flatMap((link) => {
      if (!link.isOpen) return [`${link.name} is out of reach (${link.trouble})`];
      const names = [...link.forwarders.keys()].slice(0, 5).map((task) => this.#origins.nameOf(task));
      return link.unsettled === 0
        ? []
        : [`${link.name}, with ${names.join(", ")}, has ${link.unsettled} without a verdict`];
    });
  }

  readonly locate: Locate = async (search) => {
    await Promise.all([...this.#links.values()].map((link) => link.locate(search)));
  };

  losses(): string[] {
    return [...this.#links.values()].flatMap(({ name, leaks, forwarders }) => {
      const unsent = [...forwarders.values()].reduce((sum, { inbox }) => sum + inbox.size, 0);
      return [
        ...(leaks > 0
          ? [`${name}: untracked tuples may have been lost, since its link broke ${plural(leaks, "time")}`]
          : []),
        ...(unsent > 0 ? [`${name}: ${plural(unsent, "tuple")} had not been sent to it when the run ended`] : []),
      ];
    });
  }

  close(): void {
    this.#cancelPulse?.();
    for (const link of this.#links.values()) link.close();
    for (const seat of this.#arrivals.keys()) this.#dismiss(seat);
  }

  #epochOf(seat: number): number {
    return (this.#roster.seats[seat] as Seat).epoch;
  }

  #sayLoading(): void {
    const isLoading = this.#local.isLoading();
    if (isLoading === this.#saidLoading) return;
    this.#saidLoading = isLoading;
    for (const { arrivals } of this.#arrivals.values()) arrivals.sayLoading(isLoading);
  }

  #dismiss(seat: number): void {
    this.#arrivals.get(seat)?.arrivals.close();
    this.#arrivals.delete(seat);
  }

  #linkTo(seat: number): Link {
    const { clock, log, dial, seat: own } = this.#options;
    const hello = ({ epoch }: Seat): Hello => ["hello", this.#roster.run, own, this.#epoch, seat, epoch];
    const link = this.#links.get(seat) ?? new Link({ name: workerName(seat), clock, log, dial, hello });
    this.#links.set(seat, link);
    return link;
  }
}
