import type { Figures } from "./measure.ts";
import { TRIALS, type Trial } from "./trials.ts";

/** One figure of two trials, compared. Rows that name the same trial share its runs. */
export interface Row {
  readonly title: string;
  readonly figure: keyof Figures;
  readonly subject: Trial;
  readonly baseline: Trial;
  /** The two run at once, on one core. Only so does a difference of a few percent stand out from drift. */
  readonly isSideBySide?: true;
  /** How many times better the subject should be, or how many times the baseline it may be. */
  readonly target?: { readonly timesBetter: number } | { readonly atMostTimes: number };
}

export const ROWS = {
  adapter: {
    title: "Python adapter against stock storm.py, lines/s",
    figure: "linesPerSec",
    subject: TRIALS.shamalAdapter,
    baseline: TRIALS.stormStock,
    target: { timesBetter: 30 },
  },
  ruby: {
    title: "Ruby adapter against stock storm.rb, lines/s",
    figure: "linesPerSec",
    subject: TRIALS.shamalRuby,
    baseline: TRIALS.stormRuby,
    target: { timesBetter: 10 },
  },
  javascript: {
    title: "JavaScript adapter against stock storm.js, lines/s",
    figure: "linesPerSec",
    subject: TRIALS.shamalJavaScript,
    baseline: TRIALS.stormJavaScript,
    target: { timesBetter: 10 },
  },
  native: {
    title: "TypeScript against Java components, lines/s",
    figure: "linesPerSec",
    subject: TRIALS.shamalNative,
    baseline: TRIALS.stormNative,
    target: { timesBetter: 2.5 },
  },
  workers: {
    title: "TypeScript against Java components over two workers, lines/s",
    figure: "linesPerSec",
    subject: TRIALS.shamalWorkers,
    baseline: TRIALS.stormWorkers,
    target: { timesBetter: 2 },
  },
  bytewax: {
    title: "Python adapter against Bytewax, lines/s",
    figure: "linesPerSec",
    subject: TRIALS.shamalAdapter,
    baseline: TRIALS.bytewax,
    target: { timesBetter: 1 },
  },
  loop: {
    title: "Python adapter against a plain Python loop, lines/s",
    figure: "linesPerSec",
    subject: TRIALS.shamalAdapter,
    baseline: TRIALS.plainLoop,
  },
  deno: {
    title: "Python adapter on Deno against Node, lines/s",
    figure: "linesPerSec",
    subject: TRIALS.denoAdapter,
    baseline: TRIALS.shamalAdapter,
  },
  "deno-native": {
    title: "TypeScript on Deno against Node, lines/s",
    figure: "linesPerSec",
    subject: TRIALS.denoNative,
    baseline: TRIALS.shamalNative,
  },
  trident: {
    title: "Trident in batches of 10,000, with counts in memory, lines/s",
    figure: "linesPerSec",
    subject: TRIALS.shamalTrident,
    baseline: TRIALS.stormTrident,
    target: { timesBetter: 2 },
  },
  "trident-small": {
    title: "The same in batches of 1,000, lines/s",
    figure: "linesPerSec",
    subject: TRIALS.shamalTridentSmall,
    baseline: TRIALS.stormTridentSmall,
    target: { timesBetter: 2 },
  },
  "trident-disk": {
    title: "Trident in batches of 10,000, our counts on disk and Storm's in memory, lines/s",
    figure: "linesPerSec",
    subject: TRIALS.shamalTridentOnDisk,
    baseline: TRIALS.stormTrident,
    target: { timesBetter: 1 },
  },
  pystorm: {
    title: "pystorm on both, lines/s",
    figure: "linesPerSec",
    subject: TRIALS.shamalPystorm,
    baseline: TRIALS.stormPystorm,
    target: { timesBetter: 2 },
  },
  "pystorm-batched": {
    title: "pystorm under --use-adapters against pystorm, lines/s",
    figure: "linesPerSec",
    subject: TRIALS.shamalPystormBatched,
    baseline: TRIALS.stormPystorm,
    target: { timesBetter: 5 },
  },
  stock: {
    title: "Stock storm.py on both, lines/s",
    figure: "linesPerSec",
    subject: TRIALS.shamalStock,
    baseline: TRIALS.stormStock,
    target: { timesBetter: 1.1 },
  },
  latency: {
    title: "99th-percentile latency at 200 lines/s, ms",
    figure: "p99Ms",
    subject: TRIALS.shamalPaced,
    baseline: TRIALS.stormPaced,
    target: { timesBetter: 4 },
  },
  // From the paced runs, where the first line does not queue behind a thousand others.
  startup: {
    title: "Start to first ack, s",
    figure: "firstAckSecs",
    subject: TRIALS.shamalPaced,
    baseline: TRIALS.stormPaced,
    target: { timesBetter: 15 },
  },
  memory: {
    title: "Host's peak memory flat out, MB",
    figure: "peakMegabytes",
    subject: TRIALS.shamalAdapter,
    baseline: TRIALS.stormStock,
    target: { timesBetter: 2 },
  },
  growth: {
    title: "Shamal's peak memory at ten times the input against one times, MB",
    figure: "peakMegabytes",
    subject: TRIALS.shamalTenTimes,
    baseline: TRIALS.shamalOneTimes,
    target: { atMostTimes: 1.2 },
  },
  state: {
    title: "Python word count with durable state against without, lines/s",
    figure: "linesPerSec",
    subject: TRIALS.shamalState,
    baseline: TRIALS.shamalAdapter,
    target: { timesBetter: 0.5 },
  },
  keys: {
    title: "Peak memory with 5,000,000 keys of state against 500,000, MB",
    figure: "peakMegabytes",
    subject: TRIALS.shamalManyKeys,
    baseline: TRIALS.shamalFewKeys,
    target: { atMostTimes: 1.2 },
  },
  watched: {
    title: "Python adapter with the UI, scrapes and default sampling against none, lines/s",
    figure: "linesPerSec",
    subject: TRIALS.shamalAdapterWatched,
    baseline: TRIALS.shamalAdapterUntraced,
    isSideBySide: true,
    target: { timesBetter: 0.95 },
  },
  "watched-native": {
    title: "The same with TypeScript components, lines/s",
    figure: "linesPerSec",
    subject: TRIALS.shamalNativeWatched,
    baseline: TRIALS.shamalNativeUntraced,
    isSideBySide: true,
    target: { timesBetter: 0.95 },
  },
} satisfies Record<string, Row>;

export type RowName = keyof typeof ROWS;
