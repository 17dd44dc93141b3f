/** Runs jobs that end when their signal aborts. The first to fail stops the rest, and its error is thrown. */
export async function together(
  signal: AbortSignal,
  jobs: readonly ((signal: AbortSignal) => Promise<void>)[],
): Promise<void> {
  const failure = new AbortController();
  const either = AbortSignal.any([signal, failure.signal]);
  await Promise.all(jobs.map((job) => job(either).catch((error) => failure.abort(error))));
  failure.signal.throwIfAborted();
}
