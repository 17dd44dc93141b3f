import type { Clock } from "../engine/clock.ts";
import { ExplainedError } from "../engine/errors.ts";
import type { LogSink } from "../engine/log.ts";
import { describe } from "../topology/describe.ts";
import type { DrpcExchange, DrpcOffer, DrpcRequest } from "../topology/drpc-exchange.ts";
import type { Route } from "./messages.ts";
import { ServerLink } from "./server-link.ts";

/** One worker's links to its servers, which its tasks share. */
export class Exchange implements DrpcExchange {
  readonly #links: readonly ServerLink[];
  #offerCount = 0;

  constructor(routes: readonly Route[], clock: Clock, log: LogSink) {
    this.#links = routes.map((route) => new ServerLink(route, clock, log));
  }

  async offer(name: string, take: (request: DrpcRequest) => void): Promise<DrpcOffer> {
    const [number, offer] = [++this.#offerCount, { name, take, window: 0 }];
    await Promise.all(this.#links.map((link) => link.add(number, offer)));
    return {
      setWindow: (requests) => {
        offer.window = requests;
        for (const link of this.#links) link.tell(["window", number, requests]);
      },
      release: (returnInfo) => {
        const { link, id } = this.#trace(returnInfo);
        link.tell(["release", number, id]);
      },
      withdraw: () => {
        for (const link of this.#links) link.remove(number);
      },
    };
  }

  answer(returnInfo: string, result: string): void {
    const { link, id } = this.#trace(returnInfo);
    link.send(["answer", id, result]);
  }

  fail(returnInfo: string, reason: string): void {
    const { link, id } = this.#trace(returnInfo);
    link.send(["fail", id, reason]);
  }

  close(): void {
    for (const link of this.#links) link.close();
  }

  /** The text has been through users' code, so it only chooses among the known servers, and is never dialled. */
  #trace(returnInfo: string): { link: ServerLink; id: string } {
    const { id, host, port } = parsed(returnInfo) ?? {};
    const link = this.#links.find(({ route }) => route.host === host && route.port === port);
    if (link && typeof id === "string") return { link, id };
    throw new ExplainedError(
      `${describe(returnInfo)} names no DRPC request. Pass on, unchanged, the value that the DRPC spout emitted.`,
    );
  }
}

function parsed(text: string): Readonly<Record<string, unknown>> | undefined {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
