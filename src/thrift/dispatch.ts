import { ExplainedError } from "../engine/errors.ts";
import { ApplicationException, decodeMessage, encodeMessage, INTERNAL_ERROR, UNKNOWN_METHOD } from "./message.ts";
import { type ArgsOf, DeclaredException, type Method, type ResultOf, type Service } from "./service.ts";
import { decode } from "./types.ts";
import { ThriftError } from "./wire.ts";

/** A handler fails by throwing a `DeclaredException`, or an `ExplainedError`, whose message the caller gets. */
export type Handlers<S extends Service> = {
  readonly [Name in keyof S]: (args: ArgsOf<S[Name]>) => ResultOf<S[Name]> | Promise<ResultOf<S[Name]>>;
};

/** The answer to one message. Throws a `ThriftError` if the message is no call. `onFault` gets a handler's bugs. */
export async function dispatch<S extends Service>(
  service: S,
  handlers: Handlers<S>,
  message: Uint8Array,
  onFault: (error: unknown) => void,
): Promise<Uint8Array> {
  const { body, ...call } = decodeMessage(message);
  if (call.kind !== "call") throw new ThriftError(`a call was expected, and this is a ${call.kind} message`);
  const failure = (type: number, message: string) =>
    encodeMessage({ ...call, kind: "exception" }, ApplicationException, { type, message });
  if (!Object.hasOwn(service, call.method)) return failure(UNKNOWN_METHOD, `there is no call ${call.method}`);
  const { args, reply, throws } = service[call.method] as Method;
  const handler = handlers[call.method] as (args: unknown) => unknown;
  try {
    return encodeMessage({ ...call, kind: "reply" }, reply, { success: await handler(decode(args, body)) });
  } catch (error) {
    if (error instanceof DeclaredException) {
      if (!throws.includes(error.name)) return failure(INTERNAL_ERROR, `${error.name}: ${JSON.stringify(error.value)}`);
      return encodeMessage({ ...call, kind: "reply" }, reply, { [error.name]: error.value });
    }
    if (error instanceof ExplainedError || error instanceof ThriftError) return failure(INTERNAL_ERROR, error.message);
    onFault(error);
    return failure(INTERNAL_ERROR, `Internal error processing ${call.method}`);
  }
}
