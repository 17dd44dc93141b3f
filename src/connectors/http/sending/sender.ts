import { setMaxListeners } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { ExplainedError } from "../../../engine/errors.ts";
import type { TaskContext } from "../../../topology/component.ts";
import { Link } from "../../shared/link.ts";
import { reasonOf } from "../../shared/retry.ts";
import { Client } from "./client.ts";
import { bodyOf, byRequest, type Item } from "./encode.ts";
import { isSuccess } from "./exchange.ts";
import type { SinkOptions } from "./options.ts";
import { BadAnswer, retryAfterMs } from "./statuses.ts";
import { hasFields, readUrl, type UrlTemplate } from "./url.ts";

/** Ends the retries of a request. */
class Final extends Error {
  /** Whether some of its tuples might be taken without the others. */
  readonly isDivisible: boolean;

  constructor(message: string, isDivisible = false) {
    super(message);
    this.isDivisible = isDivisible;
  }
}

/** Stops the run. */
class Misdirected extends Error {}

/** Sends tuples until each is taken or refused. */
export class Sender {
  readonly #options: SinkOptions;
  readonly #context: TaskContext;
  readonly #client: Client;
  readonly #link: Link<Client>;
  readonly #isPathFilled: boolean;
  #hasSucceeded = false;
  /** A server that asks for a pause gets it from all of the task's requests. */
  #pausedUntilMs = 0;

  private constructor(options: SinkOptions, context: TaskContext, client: Client, link: Link<Client>) {
    this.#options = options;
    this.#context = context;
    this.#client = client;
    this.#link = link;
    this.#isPathFilled = hasFields(readUrl(options.url) as UrlTemplate);
  }

  static async open(options: SinkOptions, context: TaskContext): Promise<Sender> {
    const { server } = readUrl(options.url) as UrlTemplate;
    const client = new Client(options, server);
    let isStarting = true;
    const dialer = {
      // The rest of a URL may be a secret.
      name: server.origin,
      connectTimeoutMs: options.connectTimeout,
      connect: async () => (isStarting ? client.reach().then(() => client) : client),
      // The client's pool replaces its own connections.
      isAlive: () => true,
      hangUp() {},
      isTransient: (error: unknown) => !(error instanceof Final || error instanceof Misdirected),
    };
    const link = await Link.open(dialer, context);
    isStarting = false;
    setMaxListeners(0, context.signal);
    return new Sender(options, context, client, link);
  }

  /** Gives each item's refusal, if there are any. */
  async write(items: readonly Item[]): Promise<unknown[] | undefined> {
    const refusals = new Map<Item, unknown>();
    for (const group of byRequest(items)) await this.#deliver(group, refusals);
    return refusals.size === 0 ? undefined : items.map((item) => refusals.get(item));
  }

  close(): void {
    this.#link.close();
    this.#client.close();
  }

  /** A status does not say which tuple is at fault, so a batch that is refused is sent again in halves. */
  async #deliver(items: readonly Item[], refusals: Map<Item, unknown>): Promise<void> {
    const [body, startMs] = [bodyOf(items, this.#options), performance.now()];
    const attempt = () => this.#attempt(items[0] as Item, body).catch((error) => this.#judge(error, startMs));
    try {
      await this.#link.run("send to", this.#context, attempt);
    } catch (error) {
      const cause = error instanceof ExplainedError ? error.cause : undefined;
      if (cause instanceof Misdirected) this.#context.abort(error);
      if (!(cause instanceof Final)) throw error;
      if (cause.isDivisible && items.length > 1) {
        await this.#deliver(items.slice(0, items.length >> 1), refusals);
        await this.#deliver(items.slice(items.length >> 1), refusals);
      } else for (const item of items) refusals.set(item, error);
    }
  }

  async #attempt(first: Item, body: ReturnType<typeof bodyOf>): Promise<void> {
    while (this.#pausedUntilMs > performance.now())
      await sleep(this.#pausedUntilMs - performance.now(), undefined, { signal: this.#context.signal });
    const answer = await this.#client.send(first, body);
    this.#hasSucceeded ||= isSuccess(answer.status);
    if (isSuccess(answer.status)) return;
    const error = new BadAnswer(answer, { isPathFilled: this.#isPathFilled, hasSucceeded: this.#hasSucceeded });
    if (error.meaning === "passing")
      this.#pausedUntilMs = Math.max(this.#pausedUntilMs, performance.now() + retryAfterMs(answer));
    throw error;
  }

  /** Throws the error as it is, if the request is to be tried again. */
  #judge(error: unknown, startMs: number): never {
    const answer = error instanceof BadAnswer ? error : undefined;
    if (answer?.meaning === "refused") throw new Final(answer.message, true);
    // Options that have worked are right, so later on it is the server that is out of order.
    if (answer?.meaning === "misdirected" && !this.#hasSucceeded) throw new Misdirected(answer.message);
    if (performance.now() - startMs < (this.#options.giveUpAfter ?? Number.POSITIVE_INFINITY)) throw error;
    // Servers answer 500 to input that trips them up.
    throw new Final(`${reasonOf(error)}, and giveUpAfter has passed`, answer?.status === 500);
  }
}
