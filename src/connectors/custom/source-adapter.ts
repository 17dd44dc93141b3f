import { Buffer } from "node:buffer";
import { sleep } from "../../engine/clock.ts";
import type { HostContext } from "../../engine/hosting.ts";
import { describe, foreignPart, isPlainObject } from "../../topology/describe.ts";
import { admit } from "../../values/admit.ts";
import { type Exact, ValueError } from "../../values/value.ts";
import { AckedRun, type Link } from "../shared/acked-run.ts";
import { decoderFor } from "../shared/decode.ts";
import { Reject } from "../shared/rejects.ts";
import { Delivery, type Source } from "../shared/source.ts";
import { FatalInput } from "../shared/source-spout.ts";
import { withMethod } from "./checked.ts";
import type { RecordSource, SourceRecord } from "./reliable-spout.ts";

/** After a read that gave nothing, so that a source which cannot wait does not hammer its server. */
const IDLE_PAUSE_MS = 50;
const READ_RULE = "a list of records, each with data and a position that is a map, or undefined at the end";

interface Receipt<R> {
  readonly record: R;
  readonly place: Link<R | undefined>;
}

export function adaptSource<R extends SourceRecord>(
  given: RecordSource<R>,
  format: "text" | "json" | undefined,
  context: HostContext,
): Source<Receipt<R>> {
  const source = withMethod("read", given);
  const contentOf = contentReader(format, context.settings["shamal.value.max.depth"]);
  const [run, acked] = [new AckedRun<R | undefined>(undefined), [] as R[]];
  let advancedTo: R | undefined;
  return {
    async read(wanted) {
      const records = await source.read(wanted);
      if (records === undefined) return undefined;
      const misfits = Array.isArray(records) ? records.filter((each) => !isPlainObject(each?.position)) : [records];
      if (misfits.length > 0)
        throw new FatalInput(`its "read" gave ${describe(misfits[0])}. It must give ${READ_RULE}`);
      if (records.length === 0) await sleep(context.clock, IDLE_PAUSE_MS);
      return records.map((record) => new Delivery(contentOf(record), { record, place: run.add(record) }));
    },
    positionOf: ({ record }) => record.position,
    acked({ record, place }) {
      run.ack(place);
      if (source.ack) acked.push(record);
    },
    async commit() {
      const { mark } = run;
      if (acked.length > 0) await source.ack?.(acked.splice(0));
      if (mark !== advancedTo) await source.advance?.(mark as R);
      advancedTo = mark;
    },
    close: async () => void (await source.close?.()),
  };
}

function contentReader(format: "text" | "json" | undefined, maxDepth: number) {
  const decode = format && decoderFor(format, maxDepth);
  return ({ data, position }: SourceRecord): readonly Exact[] | Reject => {
    try {
      if (!decode) return admit([data, position], maxDepth);
      if (typeof data === "string" || data instanceof Uint8Array) return [decode(Buffer.from(data)), position];
      throw new ValueError(`it is neither text nor bytes, so it cannot be read as ${format}`);
    } catch (error) {
      return new Reject(data instanceof Uint8Array || !foreignPart(data) ? data : describe(data), error, position);
    }
  };
}
