import { hostname } from "node:os";
import type { ConfigReader } from "../../cluster/config-reader.ts";

export const HOST_NAMES_KEY = "shamal.ui.hosts";

/** The names, in lower case, by which this server may be called. Throws an `InvalidTopologyError`. */
export function hostNamesOf(reader: ConfigReader): ReadonlySet<string> {
  const added = reader.texts(HOST_NAMES_KEY, []);
  if (!added.every((name) => /^[\w.-]+$/.test(name))) {
    reader.wrong(HOST_NAMES_KEY, 'a list of host names with no scheme or port, such as ["storm.example.com"]');
  }
  const own = ["localhost", hostname(), reader.text("shamal.bind"), reader.text("storm.local.hostname")];
  return new Set([...own, ...added].flatMap((name) => name?.toLowerCase() ?? []));
}
