import { skip } from "./skip.ts";
import type { Type, ValueOf } from "./types.ts";
import { TAG, ThriftError } from "./wire.ts";

export interface Field<T = unknown, Required extends boolean = boolean> {
  readonly id: number;
  readonly type: Type<T>;
  readonly required: Required;
}

export type Fields = Readonly<Record<string, Field>>;

export interface Struct<T> extends Type<T> {
  readonly name: string;
}

export type StructValue<F extends Fields> = {
  readonly [Key in keyof F as F[Key]["required"] extends true ? Key : never]: ValueOf<F[Key]["type"]>;
} & {
  readonly [Key in keyof F as F[Key]["required"] extends true ? never : Key]?: ValueOf<F[Key]["type"]>;
};

type UnionValue<F extends Fields> = {
  [Key in keyof F]: { readonly [Set in Key]: ValueOf<F[Key]["type"]> } & {
    readonly [Unset in Exclude<keyof F, Key>]?: undefined;
  };
}[keyof F];

export function required<T>(id: number, type: Type<T>): Field<T, true> {
  return { id, type, required: true };
}

export function optional<T>(id: number, type: Type<T>): Field<T, false> {
  return { id, type, required: false };
}

/** As Thrift's own readers do, it skips a field whose id is unknown or whose type is not the declared one. */
export function struct<F extends Fields>(name: string, fields: F): Struct<StructValue<F>> {
  const needed = Object.entries(fields).filter(([, field]) => field.required);
  return checkedStruct(name, fields, (value) => {
    const missing = needed.find(([key]) => value[key] === undefined);
    if (missing) throw new ThriftError(`${name} lacks its required field ${missing[0]}`);
  });
}

/** A struct with exactly one field set. */
export function union<F extends Readonly<Record<string, Field<unknown, false>>>>(
  name: string,
  fields: F,
): Struct<UnionValue<F>> {
  return checkedStruct(name, fields, (value) => {
    const count = Object.keys(fields).filter((key) => value[key] !== undefined).length;
    if (count !== 1) throw new ThriftError(`${name} must have one known field set, and has ${count}`);
  });
}

type Loose = Record<string, unknown>;

function checkedStruct<T>(name: string, fields: Fields, check: (value: Loose) => void): Struct<T> {
  const byId = new Map(Object.entries(fields).map(([key, { id, type }]) => [id, { key, type }]));
  return {
    name,
    tag: TAG.struct,
    read(reader) {
      const value: Loose = {};
      for (let tag = reader.int(1); tag !== TAG.stop; tag = reader.int(1)) {
        const field = byId.get(reader.int(2));
        if (field?.type.tag === tag) value[field.key] = field.type.read(reader);
        else skip(reader, tag);
      }
      check(value);
      return value as T;
    },
    write(writer, value) {
      check(value as Loose);
      for (const [id, { key, type }] of byId) {
        const member = (value as Loose)[key];
        if (member === undefined) continue;
        writer.int(1, type.tag);
        writer.int(2, id);
        type.write(writer, member);
      }
      writer.int(1, TAG.stop);
    },
  };
}
