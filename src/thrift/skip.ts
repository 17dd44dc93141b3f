import { type Reader, TAG, ThriftError } from "./wire.ts";

/** No declared type can refer to itself, so only what is skipped could nest without end. */
const MAX_DEPTH = 64;

const WIDTHS = new Map<number, number>([
  [TAG.bool, 1],
  [TAG.i8, 1],
  [TAG.i16, 2],
  [TAG.i32, 4],
  [TAG.i64, 8],
  [TAG.double, 8],
  [TAG.uuid, 16],
]);

/** Reads past a value that no declaration covers. */
export function skip(reader: Reader, tag: number, depth = 1): void {
  if (depth > MAX_DEPTH) throw new ThriftError(`a value is nested more than ${MAX_DEPTH} deep`);
  if (tag === TAG.struct) {
    for (let field = reader.int(1); field !== TAG.stop; field = reader.int(1)) {
      reader.int(2);
      skip(reader, field, depth + 1);
    }
  } else if (tag === TAG.list || tag === TAG.set || tag === TAG.map) {
    const tags = tag === TAG.map ? [reader.int(1), reader.int(1)] : [reader.int(1)];
    for (let left = reader.size(); left > 0; left--) for (const item of tags) skip(reader, item, depth + 1);
  } else {
    const width = tag === TAG.binary ? reader.size() : WIDTHS.get(tag);
    if (width === undefined) throw new ThriftError(`there is no type ${tag}`);
    reader.take(width);
  }
}
