import { reasonOf } from "../../shared/retry.ts";
import type { Client } from "./client.ts";

const TLS_CODE = /CERT|^ERR_TLS_|^ERR_SSL_|^ERR_OSSL_|^UNABLE_TO_/;

/** Where Kafka's own words would mislead. */
const PLAINER: Readonly<Record<string, string>> = {
  UNKNOWN_MEMBER_ID: 'other consumers have joined that group. Stop them, or set another "group"',
  SASL_AUTHENTICATION_FAILED: 'the broker refused the credentials. Check "sasl"',
  ILLEGAL_SASL_STATE: 'the broker expects no SASL on that port. Remove "sasl", or use another port',
  UNSUPPORTED_SASL_MECHANISM: 'the broker does not offer that mechanism. Check "sasl.mechanism"',
};

/** Something that went wrong in talking to Kafka. */
export class KafkaFault extends Error {
  /** Whether trying again may help. */
  readonly isTransient: boolean;
  /** Kafka's name for it, if a broker reported it. */
  readonly id: string | undefined;

  constructor(message: string, isTransient: boolean, id?: string) {
    super(message);
    this.isTransient = isTransient;
    this.id = id;
  }
}

export function isTransient(error: unknown): boolean {
  return error instanceof KafkaFault && error.isTransient;
}

/** For an error code in a response. `subject` is the topic, partition or group that it came with. */
export function faultOfCode(client: Client, code: number, subject: string, detail?: string | null): KafkaFault {
  const id = client.protocolErrorsCodesById[code] ?? `error ${code}`;
  const { message = "the broker refused", canRetry = false } = client.protocolErrors[id] ?? {};
  return new KafkaFault(`${subject}: ${PLAINER[id] ?? reasonOf(detail || message)} (${id})`, canRetry, id);
}

/** For what the library throws, whose innermost cause is the one that says something. */
export function faultOfError(client: Client, error: unknown, subject: string): KafkaFault {
  if (error instanceof KafkaFault) return error;
  const { cause, errors, code, apiCode, reason } = error as Error & Record<string, unknown>;
  const inner = cause ?? (Array.isArray(errors) ? errors[0] : undefined);
  if (inner) return faultOfError(client, inner, subject);
  if (typeof apiCode === "number") return faultOfCode(client, apiCode, subject);
  if (TLS_CODE.test(String(code))) {
    return new KafkaFault(`${subject}: TLS failed: ${reasonOf(reason ?? error)}. Check "tls"`, false);
  }
  return new KafkaFault(`${subject}: ${reasonOf(error)}`, !(error instanceof client.AuthenticationError));
}
