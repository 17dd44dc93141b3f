import { Buffer } from "node:buffer";
import { request as plainRequest, type RequestOptions } from "node:http";
import { request as secureRequest } from "node:https";

const EXCERPT_BYTES = 300;

export interface Answer {
  readonly status: number;
  readonly location: string | undefined;
  readonly retryAfter: string | undefined;
  /** How its body begins, on one line. */
  readonly excerpt: string;
}

export function isSuccess(status: number): boolean {
  return status >= 200 && status < 300;
}

const SUCCESS: Answer = { status: 200, location: undefined, retryAfter: undefined, excerpt: "" };

/** One request. It settles once its connection is free, and rejects if no status came in time. */
export function exchange(options: RequestOptions, body: string | Buffer, timeoutMs: number): Promise<Answer> {
  return new Promise((resolve, reject) => {
    let settle: (error: unknown) => void = reject;
    const end = (error?: unknown) => {
      clearTimeout(timer);
      settle(error);
    };
    const request = (options.protocol === "https:" ? secureRequest : plainRequest)(options, (response) => {
      const status = response.statusCode ?? 0;
      // The status is the verdict, even if the body after it is cut off.
      response.on("end", end).on("error", end);
      if (isSuccess(status)) {
        settle = () => resolve(SUCCESS);
        response.resume();
        return;
      }
      let start = Buffer.alloc(0);
      response.on("data", (chunk: Buffer) => {
        if (start.length <= EXCERPT_BYTES) start = Buffer.concat([start, chunk]);
      });
      const { location, "retry-after": retryAfter } = response.headers;
      settle = () => resolve({ status, location, retryAfter, excerpt: excerptOf(start) });
    });
    const timer = setTimeout(() => {
      end(new Error(`no answer came within ${timeoutMs} ms`));
      request.destroy();
    }, timeoutMs);
    request.on("error", end).end(body);
  });
}

/** The dots let a secret that is cut in two be masked. */
function excerptOf(body: Buffer): string {
  const text = body.toString("utf8", 0, EXCERPT_BYTES).replace(/[\s\p{Cc}]+/gu, " ");
  return text.trim() + (body.length > EXCERPT_BYTES ? "..." : "");
}
