/** The request that a run end, and the error that is to blame if there is one. */
export class Ending {
  error: Error | undefined;
  readonly #stop = new AbortController();
  /** Aborted once the run has been asked to end. */
  readonly stopping: AbortSignal = this.#stop.signal;

  /** Stops the spouts, and ends the run once what they emitted is processed. */
  drain(): void {
    this.#stop.abort();
  }

  /** Ends the run without draining. The first error stands. */
  abort(error: Error): void {
    this.error ??= error;
    this.#stop.abort();
  }
}
