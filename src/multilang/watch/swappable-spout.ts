import { delegate } from "../../engine/delegate.ts";
import { ExplainedError } from "../../engine/errors.ts";
import type { HostContext, HostedSpout, HostSpoutOutput } from "../../engine/hosting.ts";
import type { ShellSpout } from "../shell-spout.ts";
import { type Swappable, Understudy, until } from "./understudy.ts";

/** A shell spout whose child can be replaced. The old one hears all its verdicts before the new one is activated. */
export class SwappableSpout implements HostedSpout, Swappable {
  readonly #context: HostContext;
  readonly #create: (context: HostContext) => ShellSpout;
  #current: ShellSpout;
  #understudy: ShellSpout | undefined;
  #out!: HostSpoutOutput;
  #pending = 0;
  #wanted = false;
  #swapping = false;
  #finished = false;

  constructor(context: HostContext, create: (context: HostContext) => ShellSpout) {
    this.#context = context;
    this.#create = create;
    this.#current = create(context);
  }

  open(out: HostSpoutOutput): Promise<void> {
    const count = (id: unknown) => {
      if (id !== undefined && id !== null) this.#pending++;
    };
    this.#out = delegate(out, {
      send(values, stream, task, id) {
        const taskIds = out.send(values, stream, task, id);
        count(id);
        return taskIds;
      },
      refuse(id) {
        out.refuse(id);
        count(id);
      },
      finish: () => {
        this.#finished = true;
        out.finish();
      },
    });
    return this.#current.open(this.#out);
  }

  async activate(): Promise<void> {
    this.#wanted = true;
    if (!this.#swapping) await this.#current.activate();
  }

  deactivate(): void {
    this.#wanted = false;
    if (!this.#swapping) this.#current.deactivate();
  }

  next(): Promise<void> | undefined {
    return this.#swapping ? undefined : this.#current.next();
  }

  ack(id: unknown): void {
    this.#pending--;
    this.#current.ack(id);
  }

  fail(id: unknown): void {
    this.#pending--;
    this.#current.fail(id);
  }

  flush(): void {
    this.#current.flush();
  }

  nameOf(id: unknown): unknown {
    return this.#current.nameOf?.(id);
  }

  caughtUp(): boolean {
    return !this.#swapping && this.#current.caughtUp();
  }

  async close(): Promise<void> {
    await Promise.all([this.#current.close(), this.#understudy?.close()]);
  }

  async swap(outdated: AbortSignal): Promise<void> {
    if (this.#finished) throw new ExplainedError("the spout has finished, and is not started again");
    const { clock, signal } = this.#context;
    const understudy = new Understudy(this.#context, this.#create);
    const [old, next] = [this.#current, understudy.instance];
    this.#understudy = next;
    await understudy.audition(next.open(this.#out), outdated, () => next.close());
    if (signal.aborted) return;
    this.#swapping = true;
    if (this.#wanted) old.deactivate();
    old.flush();
    await until(clock, () => signal.aborted || (this.#pending === 0 && old.caughtUp()));
    await old.close();
    if (signal.aborted) return;
    this.#current = next;
    this.#understudy = undefined;
    understudy.promote();
    if (this.#wanted) await this.#activateBesideEngine(next);
    this.#swapping = false;
  }

  /** The engine flushes only after its own calls, and may deactivate the spout meanwhile. */
  async #activateBesideEngine(spout: ShellSpout): Promise<void> {
    let active = false;
    void spout.activate().then(() => {
      active = true;
    });
    spout.flush();
    await until(this.#context.clock, () => active || this.#context.signal.aborted);
    if (!this.#wanted) spout.deactivate();
    spout.flush();
  }
}
