import { delegate } from "../../engine/delegate.ts";
import type { HostBoltOutput, HostContext, HostedBolt } from "../../engine/hosting.ts";
import { Queue } from "../../engine/queue.ts";
import type { EngineTuple } from "../../engine/tuple.ts";
import type { AnyTuple } from "../../topology/component.ts";
import type { ShellBolt } from "../shell-bolt.ts";
import { type Swappable, Understudy, until } from "./understudy.ts";

/** The old code may be stuck on the very bug that was just mended. What it has not settled is passed on anyway. */
const CATCH_UP_MS = 3000;

/** A shell bolt whose child can be replaced with no tuple lost, and none out of order. */
export class SwappableBolt implements HostedBolt, Swappable {
  readonly #context: HostContext;
  readonly #create: (context: HostContext) => ShellBolt;
  #current: ShellBolt;
  #understudy: ShellBolt | undefined;
  #out!: HostBoltOutput;
  /** What the last child held without a verdict. */
  readonly #inherited = new Queue<EngineTuple>();
  #hasRoom = true;
  #held = false;

  constructor(context: HostContext, create: (context: HostContext) => ShellBolt) {
    this.#context = context;
    this.#create = create;
    this.#current = create(context);
  }

  prepare(out: HostBoltOutput): Promise<void> {
    this.#out = out;
    return this.#current.prepare(this.#outFor(this.#current));
  }

  execute(tuple: AnyTuple): void {
    // Only a tick can arrive while input is held, and another will follow it.
    if (!this.#held) this.#current.execute(tuple);
  }

  flush(): void {
    this.#current.flush();
  }

  unbegun(): Iterable<EngineTuple> {
    return this.#current.unbegun();
  }

  caughtUp(): boolean {
    return !this.#held && this.#inherited.size === 0 && this.#current.caughtUp();
  }

  async cleanup(): Promise<void> {
    this.#failInherited();
    await Promise.all([this.#current.cleanup(), this.#understudy?.cleanup()]);
  }

  async swap(outdated: AbortSignal): Promise<void> {
    const { clock, signal } = this.#context;
    const understudy = new Understudy(this.#context, this.#create);
    const next = understudy.instance;
    this.#understudy = next;
    await understudy.audition(next.prepare(this.#outFor(next)), outdated, () => next.cleanup());
    this.#held = true;
    this.#out.accept(false);
    const deadlineMs = clock.now() + CATCH_UP_MS;
    await until(clock, () => signal.aborted || this.#current.caughtUp() || clock.now() > deadlineMs);
    if (signal.aborted) return;
    const unsettled = await this.#current.retire();
    const older = Array.from({ length: this.#inherited.size }, () => this.#inherited.shift() as EngineTuple);
    for (const tuple of [...unsettled, ...older]) this.#inherited.push(tuple);
    if (signal.aborted) return this.#failInherited();
    this.#current = next;
    this.#understudy = undefined;
    this.#hasRoom = true;
    this.#held = false;
    understudy.promote();
    next.takeOver();
    this.#regulate();
    next.flush();
  }

  #outFor(bolt: ShellBolt): HostBoltOutput {
    const accept = (accepting: boolean) => {
      if (bolt !== this.#current) return;
      this.#hasRoom = accepting;
      this.#regulate();
    };
    return delegate(this.#out, { accept });
  }

  #regulate(): void {
    if (this.#context.signal.aborted) return;
    const waiting = this.#inherited.size;
    while (this.#hasRoom && !this.#held && this.#inherited.size > 0)
      this.#current.execute(this.#inherited.shift() as EngineTuple);
    // The engine flushes only after its own calls.
    if (this.#inherited.size < waiting) this.#current.flush();
    this.#out.accept(this.#hasRoom && !this.#held);
  }

  #failInherited(): void {
    while (this.#inherited.size > 0) this.#out.settle(this.#inherited.shift() as EngineTuple, "faulted");
  }
}
