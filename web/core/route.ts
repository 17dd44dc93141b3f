import { Store } from "./store.ts";

export interface Route {
  readonly topology?: string | undefined;
  readonly section?: string | undefined;
  /** A component's id or a trace's. */
  readonly item?: string | undefined;
  readonly query: URLSearchParams;
}

export function queryString(query: object): string {
  const given = Object.entries(query).filter(([, value]) => value !== undefined && value !== "");
  return given.length === 0 ? "" : `?${new URLSearchParams(given)}`;
}

const link = (parts: readonly string[], query = {}) =>
  `#/topology/${parts.map(encodeURIComponent).join("/")}${queryString(query)}`;

export const linkTo = {
  overview: "#/",
  topology: (topology: string) => link([topology]),
  component: (topology: string, component: string, task?: number) => link([topology, "component", component], { task }),
  failures: (topology: string) => link([topology, "failures"]),
  traces: (topology: string) => link([topology, "traces"]),
  trace: (topology: string, trace: string) => link([topology, "traces", trace]),
  logs: (topology: string, filter: object = {}) => link([topology, "logs"], filter),
  samePage: (topology: string, { section, item, query }: Route) =>
    link([topology, section ?? [], item ?? []].flat(), Object.fromEntries(query)),
};

function decode(part: string): string {
  try {
    return decodeURIComponent(part);
  } catch {
    return part;
  }
}

function currentRoute(): Route {
  const [path = "", ...query] = location.hash.split("?");
  const [, , topology, section, item] = path.split("/").map((part) => decode(part) || undefined);
  return { topology, section, item, query: new URLSearchParams(query.join("?")) };
}

export const route = new Store(currentRoute());
addEventListener("hashchange", () => route.set(currentRoute()));

/** Changes the address with no new entry in the history. */
export function replaceRoute(hash: string): void {
  history.replaceState(null, "", hash);
  route.set(currentRoute());
}

export function taskIn(query: URLSearchParams): number | undefined {
  const text = query.get("task") ?? "";
  return /^\d+$/.test(text) ? Number(text) : undefined;
}
