import { Buffer } from "node:buffer";
import type { OutgoingHttpHeaders, ServerResponse } from "node:http";

const HEADERS_BY_STATUS: Readonly<Record<number, OutgoingHttpHeaders>> = {
  401: { "www-authenticate": 'Basic realm="shamal"' },
  405: { allow: "POST, PUT" },
  503: { "retry-after": "1" },
};

/** An answer other than 200. Its message says what the sender can do. */
export class Refusal extends Error {
  readonly status: number;

  constructor(status: number, message: string) {
    super(message);
    this.status = status;
  }
}

/** The status that clients and proxies take as a reason to try again. */
export function tryAgain(reason: string): Refusal {
  return new Refusal(503, `${reason}. Send it again`);
}

/** There is always a body: Flume's sink trips over an error that has none. */
export function reply(response: ServerResponse, status: number, body: object): void {
  const text = `${JSON.stringify(body)}\n`;
  const headers = { "content-type": "application/json", "content-length": Buffer.byteLength(text) };
  response.writeHead(status, status in HEADERS_BY_STATUS ? { ...headers, ...HEADERS_BY_STATUS[status] } : headers);
  if (response.req.complete) return void response.end(text);
  // Ending it may close the connection, and a sender that writes all before it reads would see only a broken pipe.
  response.write(text);
  response.req.once("end", () => response.end()).resume();
}

export function refuse(response: ServerResponse, { status, message }: Refusal): void {
  reply(response, status, { error: message });
}
