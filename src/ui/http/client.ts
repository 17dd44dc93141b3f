import type { Views } from "../views.ts";
import { type ClientOptions, callerAt } from "./caller.ts";

/** The views of the UI at `url`. They reject with a `SiteError`. */
export function viewsAt(url: string, token?: string, options?: ClientOptions): Views {
  const call = callerAt(url, token, options);
  const get =
    (name: keyof Views) =>
    <T>(query: object) =>
      call<T>(`${name}?${searchOf(query)}`);
  return {
    overview: get("overview"),
    topology: get("topology"),
    component: get("component"),
    failures: get("failures"),
    traces: get("traces"),
    trace: get("trace"),
    tap: get("tap"),
    logs: get("logs"),
    act: (query) => call("act", JSON.stringify(query)),
  };
}

function searchOf(query: object): URLSearchParams {
  const given = Object.entries(query).filter(([, value]) => value !== undefined);
  return new URLSearchParams(given.map(([key, value]): [string, string] => [key, String(value)]));
}
