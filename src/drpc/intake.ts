import type { HostContext } from "../engine/hosting.ts";
import { Queue } from "../engine/queue.ts";
import type { Config, SpoutOutput, TaskContext } from "../topology/component.ts";
import type { DrpcExchange, DrpcOffer, DrpcRequest } from "../topology/drpc-exchange.ts";

/** Stands in for an unset `topology.max.spout.pending`. The rest wait at the server, where any task can take them. */
const DEFAULT_WINDOW = 256;

/** The config by which a spout says what it serves. */
export function servingConfig(name: string): Config {
  return { "shamal.drpc.function": name };
}

export function exchangeOf(context: TaskContext): Promise<DrpcExchange> {
  return (context as HostContext).openDrpc();
}

/**
 * The part of a spout that takes requests. The spout passes on its calls of these methods, and ends each request with
 * `release` or `fail`.
 */
export class Intake {
  readonly #context: HostContext;
  readonly #start: (request: DrpcRequest) => void;
  /** Pushed while the topology had no room. */
  readonly #waiting = new Queue<DrpcRequest>();
  #open: { readonly exchange: DrpcExchange; readonly offer: DrpcOffer } | undefined;

  /** `start` emits a request. It is called as the request arrives, and not only within `next`. */
  constructor(context: TaskContext, start: (request: DrpcRequest) => void) {
    this.#context = context as HostContext;
    this.#start = start;
  }

  async open(out: Pick<SpoutOutput, "credit">): Promise<void> {
    const exchange = await exchangeOf(this.#context);
    const offer = await exchange.offer(this.#context.settings["shamal.drpc.function"] as string, (request) => {
      this.#waiting.push(request);
      this.next(out);
    });
    this.#open = { exchange, offer };
    if (this.#context.signal.aborted) this.close();
  }

  activate(): void {
    this.#open?.offer.setWindow(this.#context.settings["topology.max.spout.pending"] || DEFAULT_WINDOW);
  }

  next(out: Pick<SpoutOutput, "credit">): void {
    while (this.#waiting.size > 0 && out.credit > 0) this.#startNext();
  }

  /** What it has taken is still answered. */
  deactivate(): void {
    this.#open?.offer.setWindow(0);
    while (this.#waiting.size > 0) this.#startNext();
  }

  close(): void {
    this.#open?.offer.withdraw();
    this.#open = undefined;
  }

  release(returnInfo: string): void {
    this.#open?.offer.release(returnInfo);
  }

  fail(returnInfo: string, reason = this.#treeFailure): void {
    this.#open?.exchange.fail(returnInfo, reason);
    this.release(returnInfo);
  }

  get #treeFailure(): string {
    const topology = `the topology "${this.#context.config["topology.name"]}"`;
    return `a bolt of ${topology} failed it, crashed, or was not done within topology.message.timeout.secs. See its log`;
  }

  #startNext(): void {
    try {
      this.#start(this.#waiting.shift() as DrpcRequest);
    } catch (error) {
      // A push has no task above it to catch this.
      this.#context.crash(error);
    }
  }
}
