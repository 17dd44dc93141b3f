import { Buffer, isUtf8 } from "node:buffer";
import type { HostContext } from "../../engine/hosting.ts";
import { appendDeadLetter } from "../../multilang/dead-letter.ts";
import { mask } from "../../secrets/mask.ts";
import type { Fields, SpoutOutput } from "../../topology/component.ts";
import { field } from "../../topology/definition.ts";
import { preview } from "../../values/json-encode.ts";
import type { Value } from "../../values/value.ts";
import { reasonOf } from "./retry.ts";

export const ERRORS = "errors";

/** For a spout's `streams`. */
export const ERROR_STREAMS = { [ERRORS]: { record: field(), error: field<string>(), position: field<Fields>() } };

/** What a spout emits on the stream `errors`. */
export type ErrorFields = { readonly record: Value; readonly error: string; readonly position: Fields };

/** A record that cannot be emitted as it should be. */
export class Reject {
  readonly values: readonly [record: Value, error: string, position: Fields];
  #isOnFile = false;

  /** `position` finds the record again, as `{ file, line }` does. */
  constructor(record: Value, error: unknown, position: Fields) {
    this.values = [record instanceof Uint8Array ? readable(record) : record, mask(reasonOf(error)), position];
  }

  /**
   * Sends it to the stream `errors`, tracked by `id`, and to the dead-letter file. If it has neither a reader nor a file,
   * it goes to the log. Call it again to replay it.
   */
  emit(out: Pick<SpoutOutput, "emit">, id: unknown, context: HostContext): void {
    const [record, error, position] = this.values;
    if (!this.#isOnFile) {
      const letter = { component: context.componentId, stream: ERRORS, fields: ["record", "position"] };
      this.#isOnFile = appendDeadLetter({ ...letter, values: [record, position] }, error, context);
    }
    if (out.emit(this.values, { stream: ERRORS, id }).length > 0 || this.#isOnFile) return;
    context.log.warnOnce(ERRORS, `to keep bad records, read the stream "${ERRORS}" or set shamal.dead.letter.file`);
    const place = Object.entries(position).map(([key, value]) => `${key} ${preview(value)}`);
    context.log.warn(`passed over the record at ${place.join(", ")}: ${error}. It is ${preview(record, 2000)}`);
  }
}

/** Never bytes, which a child that speaks JSON could not be given. */
export function readable(bytes: Uint8Array): Value {
  return isUtf8(bytes) ? Buffer.from(bytes).toString() : { base64: Buffer.from(bytes).toString("base64") };
}
