import { once } from "node:events";
import { readFileSync } from "node:fs";
import http, { type IncomingMessage } from "node:http";
import https from "node:https";
import { bodyOf } from "../../http/message.ts";
import { SiteError } from "../site.ts";

const MAX_ANSWER_BYTES = 64 * 2 ** 20;

export interface ClientOptions {
  /** The path of a PEM file, for an `https` address. */
  readonly ca?: string | undefined;
  readonly timeoutMs?: number | undefined;
}

/** A GET of a path below `/api/shamal/`, or a POST if there is a body. Rejects with a `SiteError`. */
export type Caller = <T>(path: string, body?: string) => Promise<T>;

export function callerAt(url: string, token?: string, { ca, timeoutMs = 60_000 }: ClientOptions = {}): Caller {
  const exchange = async (path: string, body?: string) => {
    const target = new URL(`${url.replace(/\/+$/, "")}/api/shamal/${path}`);
    const request = (target.protocol === "https:" ? https : http).request(target, {
      method: body === undefined ? "GET" : "POST",
      headers: { "content-type": "application/json", ...(token && { authorization: `Bearer ${token}` }) },
      signal: AbortSignal.timeout(timeoutMs),
      agent: false,
      ...(ca && { ca: readFileSync(ca) }),
    });
    const [response] = (await once(request.on("error", () => {}).end(body), "response")) as [IncomingMessage];
    const answer = await bodyOf(response, MAX_ANSWER_BYTES);
    request.destroy();
    return { status: response.statusCode ?? 0, text: answer?.toString() ?? "" };
  };
  return async <T>(path: string, body?: string): Promise<T> => {
    const { status, text } = await exchange(path, body).catch(({ code, message }) => {
      const reason = code === "ABORT_ERR" ? `not within ${timeoutMs / 1000} s` : (code ?? message);
      throw new SiteError("unreachable", `${url} does not answer (${reason}).`);
    });
    return answerOf(url, status, text) as T;
  };
}

function answerOf(url: string, status: number, text: string): object {
  const answer = objectIn(text);
  if (status === 200 && answer) return answer;
  if (answer && "errorMessage" in answer && typeof answer.errorMessage === "string") {
    throw new SiteError(status === 404 ? "unknown" : status >= 500 ? "unreachable" : "refused", answer.errorMessage);
  }
  throw new SiteError("unreachable", `what answers at ${url} is not Shamal (status ${status}). Check the port.`);
}

function objectIn(text: string): object | undefined {
  try {
    const value: unknown = JSON.parse(text);
    return typeof value === "object" && value !== null ? value : undefined;
  } catch {
    return undefined;
  }
}
