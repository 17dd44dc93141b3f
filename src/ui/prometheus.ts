import { addBuiltIns } from "./prometheus/built-in.ts";
import { Exposition } from "./prometheus/exposition.ts";
import { addUserMetrics } from "./prometheus/user-metrics.ts";
import type { Reading, Readings } from "./readings.ts";
import { type Site, SiteError } from "./site.ts";

export const METRICS_CONTENT_TYPE = "text/plain; version=0.0.4; charset=utf-8";

/** What Prometheus scrapes: the figures of every topology, as they are now. */
export async function metricsText(site: Site, readings: Readings): Promise<string> {
  const { topologies } = await site.overview();
  const read = (await Promise.all(topologies.map(({ id }) => readIfThere(readings, id)))).flat();
  const out = new Exposition();
  for (const reading of read) addBuiltIns(out, reading);
  addUserMetrics(out, read);
  return out.toString();
}

/** A topology may be gone by the time that it is asked. */
async function readIfThere(readings: Readings, id: string): Promise<Reading[]> {
  try {
    return [await readings.read(id)];
  } catch (error) {
    if (error instanceof SiteError && error.kind === "unknown") return [];
    throw error;
  }
}
