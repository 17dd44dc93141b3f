import { isLoggingConsumer, STORM_CONSUMERS } from "../topology/consumers.ts";
import { settingsOf } from "../topology/settings.ts";
import type { TopologySpec } from "../topology/spec.ts";

/** Storm's keys for the JVM, its serialization, its queues and its network layer, and those that name Java classes. */
const JVM_KEY = new RegExp(
  [
    String.raw`childopts$|\.classpath|^java\.|\bkryo\b|\.heap\.|heap\.memory\.mb$|\.profiler\.|java\.serialization$`,
    String.raw`^(storm\.messaging|zmq|storm\.local\.mode\.zmq|storm\.log4j2)\b`,
    String.raw`^topology\.(disruptor|transfer|receiver|producer|batch\.flush|backpressure|executor\.(send|overflow))\.`,
    String.raw`^topology\.((spout|bolt)\.wait\.|tuple\.serializer$|optimize$|shellbolt\.max\.pending$)`,
    String.raw`^topology\.(auto\.task\.hooks|metrics\.reporters|event\.logger\.register)$`,
  ].join("|"),
);

/** What to say, once, of the keys in a topology's config that only a JVM acts on. */
export function noticeOfJvmKeys({ config, components }: TopologySpec): string | undefined {
  const keys = [config, ...components.map((component) => component.config)].flatMap(Object.keys);
  const consumers = (settingsOf(config)[STORM_CONSUMERS] ?? []).filter((entry) => !isLoggingConsumer(entry));
  const classes = consumers.map((entry) => `${STORM_CONSUMERS} (${String(entry.class)})`);
  const idle = [...new Set([...keys.filter((key) => JVM_KEY.test(key)), ...classes])].sort();
  return idle.length === 0 ? undefined : `these keys are for Storm's JVM, and have no effect here: ${idle.join(", ")}`;
}
