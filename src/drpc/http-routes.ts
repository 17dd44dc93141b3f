// Storm's routes: GET /drpc/FUNCTION/ARGS, GET /drpc/FUNCTION, and POST /drpc/FUNCTION with the arguments as its body.
import { Buffer, isUtf8 } from "node:buffer";
import type { IncomingMessage, RequestListener, ServerResponse } from "node:http";
import { bearerOf, bodyOf, senderStanding } from "../http/message.ts";
import { type Access, isProof, proofOf } from "../transport/access.ts";
import type { Broker } from "./broker.ts";
import { DrpcError, type DrpcErrorType } from "./error.ts";

const ROUTE = /^\/drpc\/([^/?]+)(?:\/([^?]*))?(?:\?|$)/;
const USAGE = "Use GET /drpc/FUNCTION/ARGS, or POST /drpc/FUNCTION with the arguments as the body.";

const STATUS: Readonly<Record<DrpcErrorType, number>> = {
  ...{ FAILED_REQUEST: 400, NOT_AUTHORIZED: 403, UNKNOWN_FUNCTION: 404, TOO_LARGE: 413, INTERNAL_ERROR: 500 },
  ...{ UNREACHABLE: 502, SERVER_SHUTDOWN: 503, QUEUE_FULL: 503, SERVER_TIMEOUT: 504 },
};

/** What an HTTP client shows. The secret itself, which lets its holder run code, never travels. */
export function tokenOf(secret: string): string {
  return Buffer.from(proofOf(secret, "http client of drpc", new Uint8Array())).toString("hex");
}

export function httpRoutes(broker: Broker, access: Access): RequestListener {
  const token = Buffer.from(tokenOf(access.secret ?? ""));
  const serve = async (request: IncomingMessage, response: ServerResponse) => {
    authorize(request, access, token);
    const [, name, inPath = ""] = ROUTE.exec(request.url ?? "") ?? [];
    if (name === undefined) return refuse(response, 404, "NOT_FOUND", `there is nothing at this path. ${USAGE}`);
    const allowed = inPath === "" ? ["GET", "POST"] : ["GET"];
    if (!allowed.includes(request.method ?? "")) {
      response.setHeader("allow", allowed.join(", "));
      return refuse(response, 405, "METHOD_NOT_ALLOWED", `${request.method} does not go with this path. ${USAGE}`);
    }
    const args = request.method === "GET" ? decoded(inPath) : await textOf(request, broker);
    const result = await broker.execute(decoded(name), args, (leave) => response.once("close", leave));
    reply(response, 200, "text/plain; charset=utf-8", result);
  };
  return (request, response) =>
    void serve(request, response).catch((error) => {
      const { type, message } = error instanceof DrpcError ? error : new DrpcError("INTERNAL_ERROR", String(error));
      refuse(response, STATUS[type], type, message);
    });
}

function authorize(request: IncomingMessage, access: Access, token: Buffer): void {
  const standing = senderStanding(request, access);
  if (standing === "trusted") return;
  if (standing === "lacks-tls") throw new DrpcError("NOT_AUTHORIZED", "it takes only HTTPS from other machines.");
  if (isProof(Buffer.from(bearerOf(request)), token)) return;
  const fix = 'Send "Authorization: Bearer TOKEN", with what "shamal drpc-client --print-token" prints.';
  throw new DrpcError("NOT_AUTHORIZED", `it needs the cluster's token from other machines. ${fix}`);
}

function decoded(part: string): string {
  try {
    return decodeURIComponent(part);
  } catch {
    throw new DrpcError("FAILED_REQUEST", "the path is not percent-encoded UTF-8. Write % as %25, or use POST.");
  }
}

async function textOf(request: IncomingMessage, broker: Broker): Promise<string> {
  const body = await bodyOf(request, broker.limits["drpc.max_buffer_size"]);
  if (body === undefined) throw broker.tooLarge();
  if (!isUtf8(body)) throw new DrpcError("FAILED_REQUEST", "the body is not UTF-8. Send text, such as base64.");
  return body.toString();
}

function refuse(response: ServerResponse, status: number, error: string, errorMessage: string): void {
  reply(response, status, "application/json", JSON.stringify({ error, errorMessage }));
}

function reply(response: ServerResponse, status: number, type: string, body: string): void {
  const headers = { "content-type": type, "content-length": Buffer.byteLength(body) };
  response.writeHead(status, { ...headers, "x-content-type-options": "nosniff", "cache-control": "no-store" });
  response.end(body);
}
