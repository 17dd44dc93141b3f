import { once, type Row, type Step } from "./exchange.ts";
import type { Session } from "./session.ts";

/** It changes when the server restarts, fails over or recovers from a crash, after which an id may be given out again. */
const SERVER_LIFE = `(SELECT concat(extract(epoch FROM pg_postmaster_start_time()), ' ', extract(epoch FROM stats_reset))
  FROM pg_stat_bgwriter)`;
const IDENTIFY = `SELECT pg_current_xact_id(), ${SERVER_LIFE}`;
const STATUS = `SELECT CASE WHEN ${SERVER_LIFE} = $2 THEN pg_xact_status($1) END`;

/**
 * For a step that must not be done twice. Call the result until it succeeds. If the answer to a COMMIT was lost, the next
 * call asks the server what became of it, and does the step again unless that is known to have committed.
 */
export function committingOnce(step: Step): (session: Session) => Promise<void> {
  let inDoubt: Row | undefined;
  return async (session) => {
    const [[status] = []] = inDoubt ? await session.rows(once(STATUS, ...inDoubt)) : [];
    if (status === "committed") return;
    if (status === "in progress") throw new Error("the transaction of a lost connection has not ended yet");
    inDoubt = undefined;
    // COMMIT leaves only once the id is known. BEGIN takes in the statement before it, which shares its round trip.
    const hearEarly = ([identity]: readonly Row[]) => {
      inDoubt = identity;
    };
    await session.send({ ...once(IDENTIFY), hearEarly }, once("BEGIN"), step, once("COMMIT")).catch(async (error) => {
      await session.send(once("ROLLBACK")).catch(() => session.hangUp());
      throw error;
    });
  };
}
