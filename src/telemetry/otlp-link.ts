import { hostname } from "node:os";
import process from "node:process";
import type { ReadableSpan } from "@opentelemetry/sdk-trace";
import { loadPeer } from "../connectors/shared/peer.ts";

const PACKAGES = ["@opentelemetry/exporter-trace-otlp-proto", "@opentelemetry/resources"] as const;
/** The SDK retries for this long, and its timers keep a process alive. Its own default is 10 s. */
const TIMEOUT_MS = 3000;

/** The OpenTelemetry SDK's exporter, which reads the `OTEL_*` variables. */
export interface OtlpLink {
  /** Without credentials. */
  readonly address: string;
  readonly resource: ReadableSpan["resource"];
  /** Resolves with the failure, if there is one. */
  send(spans: ReadableSpan[]): Promise<Error | undefined>;
  close(): void;
}

export async function openOtlpLink(endpoint: string, topology: string): Promise<OtlpLink> {
  const [{ OTLPTraceExporter }, { detectResources, envDetector, resourceFromAttributes }] = await Promise.all([
    loadPeer(PACKAGES[0], () => import("@opentelemetry/exporter-trace-otlp-proto"), PACKAGES),
    loadPeer(PACKAGES[1], () => import("@opentelemetry/resources"), PACKAGES),
  ]);
  const url = new URL(endpoint);
  if (url.pathname === "/") url.pathname = "/v1/traces";
  const hasTimeout = process.env.OTEL_EXPORTER_OTLP_TIMEOUT || process.env.OTEL_EXPORTER_OTLP_TRACES_TIMEOUT;
  const exporter = new OTLPTraceExporter({ url: url.href, ...(!hasTimeout && { timeoutMillis: TIMEOUT_MS }) });
  const own = { "service.name": topology, "host.name": hostname(), "process.pid": process.pid };
  return {
    address: url.origin + url.pathname,
    resource: resourceFromAttributes(own).merge(detectResources({ detectors: [envDetector] })),
    send: (spans) => new Promise((resolve) => exporter.export(spans, ({ error }) => resolve(error))),
    close: () => void exporter.shutdown().catch(() => {}),
  };
}
