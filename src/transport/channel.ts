import type { Blame, Span } from "../engine/insight/findings.ts";
import type { Seat } from "./roster.ts";
import type { Wire } from "./wire-values.ts";

export type Address = NonNullable<Seat["address"]>;

/**
 * The worker that sends tuples dials, and the answers come back on the same connection. A batch has four numbers for each
 * run of tuples: source task, stream, count, and 1 if it is tracked. Tracked runs are numbered from 0 on each connection.
 */
export type Message =
  | readonly [kind: "hello", run: string, seat: number, epoch: number, toSeat: number, toEpoch: number]
  | readonly [kind: "batch", task: number, runs: readonly number[], values: readonly Wire[], sampled?: Sampled]
  | readonly [kind: "loading", isLoading: boolean]
  /** `credits` has a task and the size of batch that it wants, for each batch that it has made room for. */
  | readonly [kind: "answers", acked: number[], failed: number[], faulted: number[], credits: number[], blames?: Blamed]
  /** Asks who holds these tracked runs. */
  | readonly [kind: "search", id: number, numbers: readonly number[]]
  | readonly [kind: "found", id: number, holders: Blamed]
  | readonly [kind: "refusal", reason: string]
  /** A conductor's connection carries these in turn, each as JSON. */
  | readonly [kind: "directive", run: string, json: string]
  | readonly [kind: "report", json: string]
  /** An onlooker's connection carries these, in any order. */
  | readonly [kind: "inquiry", run: string, id: number, json: string]
  | readonly [kind: "finding", id: number, json: string, error?: string];

/** The spans of a batch's sampled tuples, by their place in it. */
export type Sampled = [index: number, span: Span][];
/** By the number of a tracked run. */
export type Blamed = [number: number, blame: Blame][];

/** A connection that is reliable and ordered until it breaks. */
export interface Channel<M = Message> {
  send(message: M): void;
  /** Its own listener hears no more, not even of the end. */
  close(): void;
}

export interface Listener<M = Message> {
  /** A throw breaks the connection. */
  hear(message: M): void;
  broke(reason: string): void;
}

/** The listener is never called before this returns. What is sent before the connection stands waits for it. */
export type Dial<M = Message> = (address: Address, listener: Listener<M>) => Channel<M>;
export type Accept<M = Message> = (channel: Channel<M>) => Listener<M>;
