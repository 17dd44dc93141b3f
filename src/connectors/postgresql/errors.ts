// What an error of PostgreSQL's means for whoever met it. The codes are SQLSTATEs.
import type { DatabaseError } from "pg";
import { ExplainedError } from "../../engine/errors.ts";
import { reasonOf } from "../shared/retry.ts";

/** Lost connections, rollbacks, a lack of resources, shutdowns and timeouts, I/O errors, a standby, a busy lock. */
const PASSING = /^(08(?!P01)|40|53|57|58|25006|25P03|55P03)/;
/** One key twice, bad data, a constraint, a view's check, a value that is too large for an index. */
const OF_THE_ROW = /^(21|22|23|44|54)/;
/** A trigger's RAISE has any code, and row-level security has that of a missing privilege. */
const ROW_CHECKERS = ["exec_stmt_raise", "exec_stmt_assert", "ExecWithCheckOptions"];
const SYNTAX_ERROR = "42601";
const CANCELLED = "57014";
/** The client's own words for a login that cannot work. */
const CANNOT_LOG_IN = /^SASL: |does not support SSL/;

/** The server's own error, also from behind the one that a link makes of it. */
export function serverError(error: unknown): DatabaseError | undefined {
  if (!(error instanceof Error)) return undefined;
  return "severity" in error ? (error as DatabaseError) : serverError(error.cause);
}

export function isTransient(error: unknown): boolean {
  const code = serverError(error)?.code;
  if (code !== undefined) return PASSING.test(code);
  return !(error instanceof ExplainedError) && !CANNOT_LOG_IN.test(reasonOf(error));
}

export function isTimeout(error: unknown): boolean {
  return serverError(error)?.code === CANCELLED;
}

/** Whether the values of a row are to blame, so that other rows may succeed. */
export function isRefusal(error: unknown): boolean {
  const { code = "", routine = "", position, internalQuery } = serverError(error) ?? {};
  // With no place in any SQL, it is in a value that has a syntax of its own, such as a tsquery.
  if (code === SYNTAX_ERROR) return position === undefined && internalQuery === undefined;
  return !PASSING.test(code) && (OF_THE_ROW.test(code) || ROW_CHECKERS.includes(routine));
}
