// What every reliable spout must do, shown through the command, with real processes and a real source.
import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { plural } from "../../engine/errors.ts";
import { type ContractCheck, mustEqual } from "./check.ts";
import { killAll } from "./command-run.ts";
import { FILES, type SpoutEntry } from "./spout-topology.ts";
import { range, SpoutTrial } from "./spout-trial.ts";

const COUNT = 10_000;
const BAD_RECORD = "{not json";
const KEEP_UNTIL_ACKED = "A source must keep a record until its tuple is acked, and give it again after a restart";

/** A spout under test, and the way to its source. */
export interface SpoutRig {
  /** It must decode each record as JSON into the field `value`, and send what is not JSON to the stream `errors`. */
  readonly spout: SpoutEntry;
  /** Resolves once the source has these records for good. It must not wait for them to be read. */
  send(records: readonly string[]): unknown;
  /** Ends the server and starts it again on its data, or does what is nearest to that. */
  restart?(): unknown;
  /** Called last, whether the check passes or not. */
  close?(): unknown;
}

/**
 * The checks that a reliable spout must pass.
 * `setUp` gets the run's working directory, which is new, and is removed afterwards. A check fails once nothing has
 * moved for `patienceMs`: 60,000 by default. It takes about half a minute, and needs `ps`.
 */
export function spoutContract(
  setUp: (folder: string) => Promise<SpoutRig> | SpoutRig,
  { patienceMs = 60_000 }: { readonly patienceMs?: number } = {},
): ContractCheck[] {
  async function run(): Promise<void> {
    // The name has the characters that break careless path handling.
    const folder = realpathSync(mkdtempSync(join(tmpdir(), "shamal (été) ")));
    let [rig, trial]: [SpoutRig?, SpoutTrial?] = [];
    try {
      rig = await setUp(folder);
      trial = new SpoutTrial(rig.spout, folder, patienceMs);
      await outlastsFaults(trial, rig);
      await setsBadRecordsAside(trial, rig);
      await stopsCleanly(trial, rig);
    } finally {
      await trial?.run.kill();
      await rig?.close?.();
      rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
    }
  }
  return [{ name: "none of 10,000 records is lost to failures, kills and a restart of the source", run }];
}

async function outlastsFaults(trial: SpoutTrial, rig: SpoutRig): Promise<void> {
  const faults = {
    "its workers were killed"() {
      const workers = trial.run.workerPids();
      mustEqual(workers.length, 2, "the run must have its two workers");
      killAll(workers);
    },
    "its source was restarted": () => rig.restart?.(),
    async "the whole run was killed"() {
      await trial.run.kill();
      trial.start();
    },
  };
  let why = "though nothing was killed. A spout must emit every record, and again when its tuple fails";
  for (const [index, [what, strike]] of Object.entries(faults).entries()) {
    // One record is pending behind many that are acked, and more are on their way, when the fault strikes.
    const [from, held] = [index * 3000, index * 3000 + 100];
    trial.hold(held);
    await rig.send(recordsOf(from, from + 1500, held));
    await trial.until(() => {
      const awaited = trial.missingBelow(from + 1500).filter((n) => n !== held || !trial.hasHeld(held));
      return lossOf(awaited, why);
    });
    await rig.send(recordsOf(from + 1500, from + 2500));
    await strike();
    why = `after ${what}. ${KEEP_UNTIL_ACKED}`;
    trial.hold(undefined);
    await rig.send(recordsOf(from + 2500, from + 3000));
  }
  await trial.until(() => lossOf(trial.missingBelow(9000), why));
}

async function setsBadRecordsAside(trial: SpoutTrial, rig: SpoutRig): Promise<void> {
  await rig.send([BAD_RECORD]);
  await rig.send(recordsOf(9000, COUNT));
  await trial.until(() => lossOf(trial.missingBelow(COUNT), "after a bad record, which must not stop a spout"));
  const rule = `a record that is not JSON must go to the stream "errors"`;
  await trial.until(() => (trial.linesOf(FILES.errors).length > 0 ? undefined : rule));
  const { record, error, position } = JSON.parse(trial.linesOf(FILES.errors)[0] as string);
  mustEqual(record, BAD_RECORD, `${rule} as its text`);
  if (!String(error).includes("not JSON"))
    trial.fail(`${rule} with an error that says "not JSON", but it is: ${error}`);
  if (Object.keys(position ?? {}).length === 0) trial.fail(`${rule} with a position that is not empty`);
}

async function stopsCleanly(trial: SpoutTrial, rig: SpoutRig): Promise<void> {
  const interrupt = () => {
    trial.run.interrupt();
    return trial.ended("the run does not end on Ctrl-C. A source's close must not wait for a read");
  };
  await interrupt();
  // Records that were repeated may still be on their way, so one run works them off.
  trial.start("--exit-when-idle", "1");
  await trial.ended("the spout never falls idle. A source must not give a record again once it is acked");
  const before = trial.linesOf(FILES.arrived).length;
  await rig.send(recordsOf(COUNT, COUNT + 10));
  trial.start();
  await trial.until(() => lossOf(trial.missingBelow(COUNT + 10), "of those that were sent between two runs"));
  await interrupt();
  if (trial.run.status !== 0) trial.fail(`on Ctrl-C the run must end with the status 0, and not ${trial.run.status}`);
  const arrived = trial.linesOf(FILES.arrived).length - before;
  mustEqual(arrived, 10, "after a clean stop, only the records that are new must be emitted");
}

function recordsOf(from: number, to: number, held?: number): string[] {
  return range(from, to).map((n) => JSON.stringify({ n, mayHold: n === held }));
}

function lossOf(missing: readonly number[], why: string): string | undefined {
  if (missing.length === 0) return undefined;
  return `${plural(missing.length, "record")} never arrived, from number ${missing[0]} on, ${why}`;
}
