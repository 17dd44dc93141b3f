// The metrics consumers that are declared in config.
import { isPlainObject } from "./describe.ts";
import type { MetricFilter } from "./hooks.ts";
import type { Settings } from "./settings.ts";

export const OWN_CONSUMERS = "shamal.metrics.consumers";
export const STORM_CONSUMERS = "topology.metrics.consumer.register";

/** One without a command is the log. */
export interface ConsumerSpec extends MetricFilter {
  readonly command?: readonly string[];
}

/** Storm's other consumers are Java. */
export function isLoggingConsumer(entry: unknown): boolean {
  return (
    isPlainObject(entry) && /^(org\.apache|backtype)\.storm\.metric\.LoggingMetricsConsumer$/.test(`${entry.class}`)
  );
}

export function consumersOf(settings: Settings): ConsumerSpec[] {
  const logging = (settings[STORM_CONSUMERS] ?? []).filter(isLoggingConsumer) as MetricFilter[];
  const filters = logging.map(({ whitelist = null, blacklist = null }) => ({ whitelist, blacklist }));
  return [...filters, ...((settings[OWN_CONSUMERS] ?? []) as readonly ConsumerSpec[])];
}
