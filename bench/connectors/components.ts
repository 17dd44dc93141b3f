// The other end of a topology that measures a connector.
import { basicBolt, spout, type Tuple } from "shamal";
import { type Meter, recordOf } from "./meter.ts";

/** Emits the fields of `recordOf`. A record is done when it is acked. */
export function recordSpout(meter: Meter) {
  return spout({
    outputs: ["id", "user", "text"],
    create() {
      let next = 0;
      return {
        next(out) {
          for (let credit = out.credit; credit > 0 && next < meter.records; credit--, next++) {
            const { id, user, text } = recordOf(next);
            out.emit([id, user, text], { id });
          }
        },
        ack: (id) => meter.done(id as number),
        fail(id) {
          throw new Error(`the record ${id} failed`);
        },
      };
    },
  });
}

/** A record is done when it arrives here. By default its field `value` is a `recordOf`. */
export function tallyBolt(meter: Meter, idOf = (tuple: Tuple) => (tuple.get("value") as { id: number }).id) {
  return basicBolt({ create: () => ({ execute: (tuple) => meter.done(idOf(tuple)) }) });
}
