import type { Buffer } from "node:buffer";
import type { HostContext } from "../../engine/hosting.ts";
import type { Fields } from "../../topology/component.ts";
import type { Exact } from "../../values/value.ts";
import { decoderFor } from "./decode.ts";
import type { Link } from "./link.ts";
import { contentOf } from "./message.ts";
import type { InSession } from "./session.ts";
import { clientOf } from "./session-link.ts";
import { Delivery, type Source } from "./source.ts";

/** A message that a broker has lent to one connection, and takes back when that ends. */
export interface Loan extends InSession {
  readonly position: Fields;
  ack(isRejected: boolean): void;
  /** Requeues it, if it should be by now. */
  givesBack?(delivery: Delivery<unknown>): boolean;
}

export interface Subscriber extends InSession {
  goodbye(): Promise<unknown>;
}

/** `rest` is the fields after `value`. */
export type Receive = (body: Buffer, loan: Loan, ...rest: Exact[]) => void;

/** Reads from a broker that pushes. Its prefetch bounds what waits here, which is the back pressure. */
export async function subscribedSource(
  format: Parameters<typeof decoderFor>[0],
  context: HostContext,
  subscribe: (receive: Receive) => Promise<Link<Subscriber>>,
): Promise<Source<Loan>> {
  const decode = decoderFor(format, context.settings["shamal.value.max.depth"]);
  const waiting: Delivery<Loan>[] = [];
  let wake = () => {};
  let isClosing = false;
  const link = await subscribe((body, loan, ...rest) => {
    waiting.push(new Delivery(contentOf(body, decode, loan.position, ...rest), loan));
    wake();
  });
  let subscriber = await clientOf(link, context);

  return {
    async read() {
      if (subscriber.session.failure && !isClosing) subscriber = await clientOf(link, context, subscriber);
      if (waiting.length === 0) await subscriber.session.expect((resolve) => (wake = resolve)).catch(() => {});
      return waiting.splice(0);
    },
    positionOf: (loan) => loan.position,
    acked(loan, isRejected) {
      // On another connection, its number would name another message.
      if (!loan.session.failure) loan.ack(isRejected);
    },
    takesBack: (delivery) => !!(delivery.receipt.session.failure ?? delivery.receipt.givesBack?.(delivery)),
    async close() {
      isClosing = true;
      await subscriber.session.leave(() => subscriber.goodbye());
      link.close();
    },
  };
}
