import type { Action, Views } from "../../src/ui/views.ts";
import { queryString } from "./route.ts";
import { Store } from "./store.ts";

export interface LogviewerOverview {
  readonly kind: "logviewer";
  readonly host: string;
  readonly topologies: readonly { readonly id: string; readonly name: string }[];
}

export type ViewName = Exclude<keyof Views, "act">;
export type QueryOf<Name extends ViewName> = Parameters<Views[Name]>[0];
export type AnswerOf<Name extends ViewName> =
  Awaited<ReturnType<Views[Name]>> | (Name extends "overview" ? LogviewerOverview : never);

/** As the last request found it. */
export const connection = new Store<"open" | "lost" | "locked">("open");

const READ_TIMEOUT_MS = 15_000;

export class ApiError extends Error {
  /** Absent if the server did not answer. */
  readonly status: number | undefined;

  constructor(message: string, status?: number) {
    super(message);
    this.status = status;
  }
}

export function toApiError(error: unknown): ApiError {
  return error instanceof ApiError ? error : new ApiError("The server does not answer.");
}

async function request(path: string, init: RequestInit): Promise<unknown> {
  const response = await fetch(`api/shamal/${path}`, init).catch((error: unknown) => {
    connection.set("lost");
    throw toApiError(error);
  });
  const { ok, status } = response;
  if (status === 401) connection.set("locked");
  else if (ok || connection.value === "lost") connection.set("open");
  const text = await response.text();
  if (ok) return text === "" ? undefined : JSON.parse(text);
  throw new ApiError(messageIn(text) ?? `The server answered with status ${status}.`, status);
}

/** A proxy's refusal is not our JSON. */
function messageIn(body: string): string | undefined {
  try {
    return (JSON.parse(body) as { errorMessage?: string }).errorMessage;
  } catch {
    return undefined;
  }
}

async function post(path: string, body: object): Promise<void> {
  await request(path, { method: "POST", headers: { "content-type": "application/json" }, body: JSON.stringify(body) });
}

export function read<Name extends ViewName>(name: Name, query: QueryOf<Name>): Promise<AnswerOf<Name>> {
  const signal = AbortSignal.timeout(READ_TIMEOUT_MS);
  return request(name + queryString(query), { signal }) as Promise<AnswerOf<Name>>;
}

export function act(topology: string, action: Action): Promise<void> {
  return post("act", { topology, ...action });
}

export function signIn(token: string): Promise<void> {
  return post("login", { token });
}
