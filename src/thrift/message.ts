import { optional, struct } from "./struct.ts";
import { i32, string, type Type } from "./types.ts";
import { Reader, ThriftError, Writer } from "./wire.ts";

const KINDS = ["call", "reply", "exception", "oneway"] as const;
const VERSION_1 = 0x8001_0000 | 0;

export interface Header {
  readonly method: string;
  readonly kind: (typeof KINDS)[number];
  /** A reply repeats its call's. */
  readonly sequence: number;
}

/** The body of an "exception" message: a failure that the method does not declare. */
export const ApplicationException = struct("TApplicationException", {
  message: optional(1, string),
  type: optional(2, i32),
});

/** Each is a `type` of `ApplicationException`. */
export const [UNKNOWN_METHOD, INTERNAL_ERROR] = [1, 6];

export function encodeMessage<T>(header: Header, type: Type<T>, body: NoInfer<T>): Uint8Array {
  const writer = new Writer();
  writer.int(4, VERSION_1 | (KINDS.indexOf(header.kind) + 1));
  string.write(writer, header.method);
  writer.int(4, header.sequence);
  type.write(writer, body);
  return writer.finish();
}

/** The body stays as bytes, since its type depends on the header. */
export function decodeMessage(bytes: Uint8Array): Header & { readonly body: Uint8Array } {
  const reader = new Reader(bytes);
  const first = reader.int(4);
  // The older form of header has no version: it begins with the method's name, and the kind follows.
  const versioned = first < 0;
  if (versioned && (first & ~0xffff) !== VERSION_1) throw new ThriftError("a message is not in the binary protocol");
  const method = versioned ? string.read(reader) : reader.take(first).toString();
  const number = versioned ? first & 0xff : reader.int(1);
  const kind = KINDS[number - 1];
  if (kind === undefined) throw new ThriftError(`there is no kind of message ${number}`);
  return { method, kind, sequence: reader.int(4), body: reader.take(reader.remaining) };
}
