import type { AnyTuple } from "../topology/component.ts";
import { suggest } from "../topology/suggest.ts";
import type { Value, Values } from "../values/value.ts";
import type { Blame } from "./insight/findings.ts";
import type { Root, Verdict } from "./ledger.ts";
import type { Random } from "./random.ts";

/** One stream of one task. All its tuples share this object. */
export interface Origin {
  readonly component: string;
  readonly stream: string;
  readonly task: number;
  readonly fields: readonly string[];
}

export const TICK_ORIGIN: Origin = { component: "__system", stream: "__tick", task: -1, fields: ["rate_secs"] };

/** What a tuple's ack toggles in one tree: the edge that led to it, XORed with the edges that lead from it. */
interface Link {
  root: Root | undefined;
  high: number;
  low: number;
  next: Link | undefined;
}

/** One delivery of an emit. It is its own first link, so a tuple in a single tree is a single object. */
export class EngineTuple implements AnyTuple, Link {
  // Only declared: V8 would otherwise store each field twice, in a call that it does not inline.
  declare root: Root | undefined;
  declare high: number;
  declare low: number;
  declare next: Link | undefined;
  declare settled: boolean;
  /** Inherited through anchors. In a task's tuple it is the span of a sampled one; whoever makes others may use it. */
  declare context: unknown;
  declare readonly origin: Origin;
  declare readonly values: Values;
  declare readonly bytes: number;

  constructor(origin: Origin, values: Values, bytes: number) {
    this.origin = origin;
    this.values = values;
    this.bytes = bytes;
    this.root = undefined;
    this.high = 0;
    this.low = 0;
    this.next = undefined;
    this.settled = false;
    this.context = undefined;
  }

  get component(): string {
    return this.origin.component;
  }

  get stream(): string {
    return this.origin.stream;
  }

  get task(): number {
    return this.origin.task;
  }

  get fields(): readonly string[] {
    return this.origin.fields;
  }

  get isTick(): boolean {
    return this.origin === TICK_ORIGIN;
  }

  /** Whether a spout is still waiting on it. */
  get awaited(): boolean {
    for (let link: Link | undefined = this; link?.root; link = link.next) if (!link.root.verdict) return true;
    return false;
  }

  roots(): Root[] {
    const roots = [];
    for (let link: Link | undefined = this; link?.root; link = link.next) roots.push(link.root);
    return roots;
  }

  get(field: string): Value {
    const { fields } = this.origin;
    for (let index = 0; index < fields.length; index++) if (fields[index] === field) return this.values[index] as Value;
    const hint = this.isTick ? "It is a tick: check `isTick`, or add a `tick` method." : suggest(field, fields);
    throw new Error(`the tuple from ${this.component}:${this.stream} has no field "${field}". ${hint}`);
  }

  /** Makes this the start of `root`'s tree, or one of several starts. */
  plant(root: Root, random: Random): void {
    this.root = root;
    this.high = random.int32();
    this.low = random.int32();
    root.toggle(this.high, this.low);
  }

  anchorTo(anchor: EngineTuple, random: Random): void {
    if (anchor.next !== undefined) {
      this.anchorToAll([anchor], random);
      return;
    }
    this.context = anchor.context;
    if (anchor.root === undefined) return;
    this.root = anchor.root;
    this.high = random.int32();
    this.low = random.int32();
    anchor.high ^= this.high;
    anchor.low ^= this.low;
  }

  anchorToAll(anchors: readonly EngineTuple[], random: Random): void {
    const roots = new Set<Root>();
    for (const anchor of anchors) {
      this.context ??= anchor.context;
      // One edge a tree is enough: the tree cannot end before that anchor's ack has toggled the edge in.
      for (let link: Link | undefined = anchor; link?.root; link = link.next) {
        if (roots.has(link.root)) continue;
        roots.add(link.root);
        const own: Link = this.root ? { root: undefined, high: 0, low: 0, next: this.next } : this;
        if (own !== this) this.next = own;
        own.root = link.root;
        own.high = random.int32();
        own.low = random.int32();
        link.high ^= own.high;
        link.low ^= own.low;
      }
    }
  }

  settle(verdict: Verdict, blame?: Blame): void {
    this.settled = true;
    for (let link: Link | undefined = this; link?.root; link = link.next) {
      if (verdict === "acked") link.root.toggle(link.high, link.low);
      else link.root.settle(verdict, blame);
    }
  }
}
