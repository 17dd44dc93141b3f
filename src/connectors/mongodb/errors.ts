// What an error of MongoDB's means for whoever met it.

/** Lost connections, shutdowns, elections, timeouts and conflicts: the codes that the driver retries, and a few more. */
const PASSING = new Set([
  6, 7, 24, 50, 64, 89, 91, 112, 134, 189, 262, 9001, 10107, 11600, 11601, 11602, 13435, 13436, 14031,
]);
/** The driver's own errors for a connection that has broken, or that another caller has hung up. */
const CUT_OFF =
  /^(Mongo)?(Network|ServerSelection|PoolClear|PoolClosed|WaitQueueTimeout|(Client|Server|Topology)Closed|NotConnected|ExpiredSession)/;

export function isPassingCode(code: unknown): boolean {
  return PASSING.has(Number(code));
}

export function isTransient(error: unknown): boolean {
  if (!(error instanceof Error)) return false;
  if (CUT_OFF.test(error.name) || "syscall" in error || isPassingCode(Reflect.get(error, "code"))) return true;
  // A bulk write wraps whatever stopped it.
  return isTransient(Reflect.get(error, "errorResponse") ?? error.cause);
}
