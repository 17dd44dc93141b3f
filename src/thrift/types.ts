import { Buffer } from "node:buffer";
import { Reader, TAG, ThriftError, Writer } from "./wire.ts";

/** A Thrift type whose values are `T`. */
export interface Type<T> {
  readonly tag: number;
  read(reader: Reader): T;
  write(writer: Writer, value: T): void;
}

export type ValueOf<Declared> = Declared extends Type<infer T> ? T : never;

export function encode<T>(type: Type<T>, value: NoInfer<T>): Uint8Array {
  const writer = new Writer();
  type.write(writer, value);
  return writer.finish();
}

export function decode<T>(type: Type<T>, bytes: Uint8Array): T {
  const reader = new Reader(bytes);
  const value = type.read(reader);
  if (reader.remaining > 0) throw new ThriftError(`${reader.remaining} bytes follow the end of the value`);
  return value;
}

export const bool: Type<boolean> = {
  tag: TAG.bool,
  read: (reader) => reader.int(1) === 1,
  write: (writer, value) => writer.int(1, value ? 1 : 0),
};

export const MAX_I32 = 2 ** 31 - 1;

export const i32: Type<number> = {
  tag: TAG.i32,
  read: (reader) => reader.int(4),
  write: (writer, value) => writer.int(4, value),
};

export const i64: Type<bigint> = {
  tag: TAG.i64,
  read: (reader) => reader.take(8).readBigInt64BE(),
  write(writer, value) {
    if (BigInt.asIntN(64, value) !== value) throw new ThriftError(`${value} is not a whole number of 64 bits`);
    writer.reserve(8).writeBigInt64BE(value);
  },
};

export const double: Type<number> = {
  tag: TAG.double,
  read: (reader) => reader.take(8).readDoubleBE(),
  write: (writer, value) => void writer.reserve(8).writeDoubleBE(value),
};

export const binary: Type<Uint8Array> = {
  tag: TAG.binary,
  read: (reader) => new Uint8Array(reader.take(reader.size())),
  write: (writer, value) => writer.sized(value),
};

export const string: Type<string> = {
  tag: TAG.binary,
  read: (reader) => reader.take(reader.size()).toString(),
  write: (writer, value) => writer.sized(Buffer.from(value)),
};

/** Its values are the members' names. */
export function enumeration<Name extends string>(name: string, members: Record<Name, number>): Type<Name> {
  const names = new Map((Object.keys(members) as Name[]).map((member) => [members[member], member]));
  return {
    tag: TAG.i32,
    read(reader) {
      const number = reader.int(4);
      const member = names.get(number);
      if (member === undefined) throw new ThriftError(`${name} has no member ${number}`);
      return member;
    },
    write: (writer, value) => writer.int(4, members[value]),
  };
}

export function list<T>(item: Type<T>): Type<readonly T[]> {
  return {
    tag: TAG.list,
    read: (reader) => Array.from({ length: readHead(reader, [item]) }, () => item.read(reader)),
    write(writer, values) {
      writeHead(writer, [item], values.length);
      for (const value of values) item.write(writer, value);
    },
  };
}

/** A key may be a struct. Such a map is for iterating over, since `get` compares objects by identity. */
export function map<K, V>(key: Type<K>, value: Type<V>): Type<ReadonlyMap<K, V>> {
  return {
    tag: TAG.map,
    read: (reader) =>
      new Map(Array.from({ length: readHead(reader, [key, value]) }, () => [key.read(reader), value.read(reader)])),
    write(writer, entries) {
      writeHead(writer, [key, value], entries.size);
      for (const entry of entries) {
        key.write(writer, entry[0]);
        value.write(writer, entry[1]);
      }
    },
  };
}

/** A container begins with the tags of what it holds, and its size. Returns the size. */
function readHead(reader: Reader, types: readonly Type<unknown>[]): number {
  const found = types.map(() => reader.int(1)).join(" and ");
  const declared = types.map(({ tag }) => tag).join(" and ");
  const size = reader.size();
  if (size > 0 && found !== declared) throw new ThriftError(`a container holds type ${found}, not type ${declared}`);
  return size;
}

function writeHead(writer: Writer, types: readonly Type<unknown>[], size: number): void {
  for (const { tag } of types) writer.int(1, tag);
  writer.int(4, size);
}
