const FIRST_MS = 500;
const MAX_MS = 30_000;

/** The pause after the nth failure in a row. The first is retried at once. */
export function backoffMs(failures: number): number {
  return failures <= 1 ? 0 : Math.min(FIRST_MS * 2 ** (failures - 2), MAX_MS);
}
