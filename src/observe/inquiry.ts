// What a running worker can be asked. Questions and answers are JSON, and secrets in answers are masked.
import type { TaskFigures } from "../engine/insight/figures.ts";
import type { Span, Tapped } from "../engine/insight/findings.ts";
import type { FailuresFound, FailuresQuery } from "../engine/insight/insight.ts";
import type { TapQuery } from "../engine/insight/tap.ts";
import type { FolderScan } from "./logs/folder-scan.ts";
import type { Scanned } from "./logs/scan.ts";

export interface ProcessUsage {
  readonly pid: number;
  /** Since it started. */
  readonly cpuSecs: number;
  readonly rssBytes: number;
}

export interface WorkerFigures {
  /** Since 1970. It names the process, whose counters start at 0. */
  readonly startedMs: number;
  /** Steady, so that rates can be taken from it. */
  readonly uptimeMs: number;
  readonly process: ProcessUsage;
  readonly children: readonly ProcessUsage[];
  readonly tasks: readonly TaskFigures[];
}

export interface Inquiries {
  figures(query: object): WorkerFigures;
  /** One trace's spans, or else the spouts' span of every trace. */
  spans(query: { readonly trace?: string | undefined }): readonly Span[];
  failures(query: FailuresQuery): FailuresFound;
  tap(query: TapQuery): readonly Tapped[];
  logs(query: FolderScan): Scanned;
}

export type Topic = keyof Inquiries;
export type QueryOf<T extends Topic> = Parameters<Inquiries[T]>[0];
export type AnswerOf<T extends Topic> = ReturnType<Inquiries[T]>;
export type Ask = <T extends Topic>(topic: T, query: QueryOf<T>) => Promise<AnswerOf<T>>;
