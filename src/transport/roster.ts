/** One of a topology's workers. Its tasks stay the same for a whole run; its process and address may change. */
export interface Seat {
  readonly tasks: readonly number[];
  /** Absent while it has no place. */
  readonly address?: { readonly host: string; readonly port: number } | undefined;
  /** Rises each time that the seat moves. A process with a lower one has been replaced, and is refused. */
  readonly epoch: number;
}

/** The workers of one run of a topology. A rebalance or a replacement starts another run. */
export interface Roster {
  readonly run: string;
  readonly seats: readonly Seat[];
}

/** People count workers from 1. */
export function workerName(seat: number): string {
  return `worker ${seat + 1}`;
}
