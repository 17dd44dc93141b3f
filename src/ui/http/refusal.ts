import { STATUS_CODES } from "node:http";
import type { HttpBindings } from "@hono/node-server";
import type { ContentfulStatusCode } from "hono/utils/http-status";
import { ExplainedError } from "../../engine/errors.ts";
import { BadLogQuery } from "../../observe/logs/cursor.ts";
import { SiteError } from "../site.ts";

export type Env = { Bindings: HttpBindings };

const SITE_STATUS = { unknown: 404, refused: 409, unreachable: 503 } as const;

/** A request that is answered with `status`, and Storm's body for an error. */
export class Refusal extends ExplainedError {
  readonly status: ContentfulStatusCode;

  constructor(status: ContentfulStatusCode, message: string) {
    super(message);
    this.status = status;
  }

  get body(): { error: string; errorMessage: string } {
    return { error: `${this.status} ${STATUS_CODES[this.status]}`, errorMessage: this.message };
  }
}

/** Undefined for an error that is a fault of the server. */
export function refusalOf(error: unknown): Refusal | undefined {
  if (error instanceof SiteError) return new Refusal(SITE_STATUS[error.kind], error.message);
  if (error instanceof BadLogQuery) return new Refusal(400, error.message);
  return error instanceof Refusal ? error : undefined;
}
