import { Buffer, isUtf8 } from "node:buffer";
import type { HostContext } from "../../engine/hosting.ts";
import { appendDeadLetter } from "../../multilang/dead-letter.ts";
import { mask } from "../../secrets/mask.ts";
import type { Fields, SpoutOutput } from "../../topology/component.ts";
import { field } from "../../topology/definition.ts";
import { preview } from "../../values/json-encode.ts";
import type { Value } from "../../values/value.ts";
import { reasonOf } from "./retry.ts";

const ERRORS = "errors";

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
    this.#isOnFile ||= this.#file(context);
    if (out.emit(this.values, { stream: ERRORS, id }).length > 0 || this.#isOnFile) return;
    const place = Object.entries(this.values[2]).map(([key, value]) => `${key} ${preview(value)}`);
    this.#log(place.join(", "), `read the stream "${ERRORS}" or set shamal.dead.letter.file`, context);
  }

  /** For a batch, which has no stream for errors: sends it to the dead-letter file, or else to the log. */
  setAside(place: string, context: HostContext): void {
    if (!this.#file(context)) this.#log(place, "set shamal.dead.letter.file", context);
  }

  #file(context: HostContext): boolean {
    const [record, error, position] = this.values;
    const letter = { component: context.componentId, stream: ERRORS, fields: ["record", "position"] };
    return appendDeadLetter({ ...letter, values: [record, position] }, error, context);
  }

  #log(place: string, fix: string, { log }: HostContext): void {
    const [record, error] = this.values;
    log.warnOnce(ERRORS, `to keep bad records, ${fix}`);
    log.warn(`passed over the record at ${place}: ${error}. It is ${preview(record, 2000)}`);
  }
}

/** Never bytes, which a child that speaks JSON could not be given. */
export function readable(bytes: Uint8Array): Value {
  const buffer = Buffer.isBuffer(bytes) ? bytes : Buffer.from(bytes);
  return isUtf8(buffer) ? buffer.toString() : { base64: buffer.toString("base64") };
}
