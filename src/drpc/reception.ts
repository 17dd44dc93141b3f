import type { Accept } from "../transport/channel.ts";
import type { Broker } from "./broker.ts";
import type { Taker } from "./desk.ts";
import { type DrpcMessage, PROTOCOL_VERSION } from "./messages.ts";

/** A server's side of its workers' connections. */
export function reception(broker: Broker): Accept<DrpcMessage> {
  return (channel) => {
    const takers = new Map<number, Taker>();
    const enrol = (offer: number, name: string, version: number) => {
      if (version !== PROTOCOL_VERSION) {
        const versions = `it speaks version ${PROTOCOL_VERSION} of the protocol, and this worker ${version}`;
        return channel.send(["refusal", `${versions}. Run the same Shamal on both`]);
      }
      takers.set(
        offer,
        broker.enrol(name, ({ id, args }) => channel.send(["request", offer, id, args])),
      );
      channel.send(["accepted", offer]);
    };
    return {
      hear(message) {
        if (message[0] === "answer") return broker.answer(message[1], message[2]);
        if (message[0] === "fail") return broker.fail(message[1], message[2]);
        if (message[0] === "offer") return enrol(message[1], message[2], message[3]);
        const taker = takers.get(message[1] as number);
        if (!taker) return;
        if (message[0] === "release") {
          broker.release(taker, message[2]);
        } else if (message[0] === "window") {
          taker.window = message[2];
          taker.desk.dispatch();
        } else if (message[0] === "withdraw") {
          takers.delete(message[1]);
          broker.dismiss(taker, "withdrawn");
        }
      },
      broke() {
        for (const taker of takers.values()) broker.dismiss(taker, "lost");
        takers.clear();
      },
    };
  };
}
