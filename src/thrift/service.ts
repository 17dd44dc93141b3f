import { type Fields, optional, type Struct, type StructValue, struct } from "./struct.ts";
import type { Type } from "./types.ts";

/** One call of a service, for a client and a server alike. */
export interface Method<Args = unknown, Result = unknown> {
  readonly args: Type<Args>;
  /** Holds `success`, or an exception under its struct's name. It is empty when a void call succeeds. */
  readonly reply: Type<{ readonly success?: Result; readonly [exception: string]: unknown }>;
  readonly isVoid: boolean;
  /** The names of its exceptions. */
  readonly throws: readonly string[];
}

export type Service = Readonly<Record<string, Method>>;
export type ArgsOf<M> = M extends Method<infer Args, unknown> ? Args : never;
export type ResultOf<M> = M extends Method<unknown, infer Result> ? Result : never;

/** `throws` gives each exception by its field id. */
export function method<F extends Fields, Result = void>(declared: {
  readonly args: F;
  readonly returns?: Type<Result>;
  readonly throws: Readonly<Record<number, Struct<unknown>>>;
}): Method<StructValue<F>, NoInfer<Result>> {
  const { args, returns, throws } = declared;
  const exceptions = Object.entries(throws).map(([id, type]) => [type.name, optional(Number(id), type)]);
  const outcomes = { ...(returns && { success: optional(0, returns) }), ...Object.fromEntries(exceptions) };
  return {
    args: struct("a call", args),
    reply: struct("a reply", outcomes),
    isVoid: returns === undefined,
    throws: Object.values(throws).map(({ name }) => name),
  };
}

/** An exception that a method declares. */
export class DeclaredException extends Error {
  readonly value: unknown;

  constructor(name: string, value: unknown) {
    super(name);
    this.name = name;
    this.value = value;
  }
}
