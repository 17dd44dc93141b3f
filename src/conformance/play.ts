import { existsSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { type Clock, sleep } from "../engine/clock.ts";
import type { Launch } from "../multilang/launch.ts";
import type { Nursery } from "../multilang/nursery.ts";
import { Breach } from "./breach.ts";
import { HostFrames, handshakeFrame, handshakeOf } from "./host-frames.ts";
import { Listener } from "./listener.ts";
import { type Pattern, patternOf } from "./patterns.ts";
import { roleOf, type Scenario, type Step, type Suite } from "./scenario.ts";
import { type Frame, Session } from "./session.ts";

const PID_FILE_POLL_MS = 5;

/** What every scenario of a run is played with. */
export interface Stage {
  readonly suite: Suite;
  readonly launch: Launch;
  readonly nursery: Nursery;
  readonly clock: Clock;
  /** How long the child has for each message. */
  readonly timeoutMs: number;
}

export interface Failure {
  readonly outcome: "failed";
  /** Completes "The child ...". */
  readonly problem: string;
  readonly cause: string;
  readonly frames: readonly Frame[];
  readonly stderr: readonly string[];
}

export type Verdict =
  | Failure
  | { readonly outcome: "passed"; readonly frames: readonly Frame[] }
  | { readonly outcome: "skipped"; readonly reason: string };

/** Plays the host for one scenario, against a child of its own. The child is gone when this resolves. */
export async function play(scenario: Scenario, stage: Stage): Promise<Verdict> {
  const { suite, launch, nursery, clock, timeoutMs } = stage;
  const handshake = handshakeOf(scenario, suite);
  const session = new Session(scenario, handshake.shamal, clock);
  // A bolt may send a sync at any time.
  const ignored = [...(scenario.ignore ?? []), ...(roleOf(scenario) === "bolt" ? ["sync"] : [])];
  const listener = new Listener(session, clock, timeoutMs, ignored);
  try {
    const command = [...launch.command, scenario.component];
    const folder = await session.start({ ...launch, command, env: { ...launch.env, ...scenario.env } }, nursery);
    const pidDir = join(folder, "pid files");
    mkdirSync(pidDir);
    session.write([handshakeFrame(handshake, pidDir)]);
    const { pid } = await listener.pid();
    if (scenario.dialect === "batched" && !session.referee.batched) {
      return { outcome: "skipped", reason: `the ${roleOf(scenario)} does not accept the batched dialect` };
    }
    if (scenario.needs.includes("state/accept") && !session.referee.hasState) {
      return { outcome: "skipped", reason: "the bolt does not accept state" };
    }
    const host = new HostFrames(scenario);
    for (const step of scenario.steps) {
      for (const { frames, patterns } of host.exchanges(step)) {
        if (step.trickle) await session.trickle(frames);
        else session.write(frames);
        if (step.close) session.closeInput();
        await hearAnswer(scenario, step, patterns.map(patternOf), listener);
      }
      if (step.pidFile) await awaitPidFile(join(pidDir, String(pid)), stage);
    }
    return { outcome: "passed", frames: session.transcript };
  } catch (error) {
    if (!(error instanceof Breach)) throw error;
    const cause = error.likelyCause ?? scenario.cause;
    return { outcome: "failed", problem: error.message, cause, frames: session.transcript, stderr: session.stderr };
  } finally {
    await session.end();
  }
}

async function hearAnswer(scenario: Scenario, step: Step, patterns: Pattern[], listener: Listener): Promise<void> {
  const { several, either, heard } = step;
  if (several) await listener.several(patternOf(several.like), several.atMost, patterns.shift() as Pattern);
  await (roleOf(scenario) === "bolt" ? listener.inAnyOrder(patterns) : listener.inOrder(patterns));
  if (either) await listener.oneOf(either.map(patternOf));
  if (heard) listener.checkHeard(patternOf(heard));
}

/** Stock clients make the file just after they answer. */
async function awaitPidFile(path: string, { clock, timeoutMs }: Stage): Promise<void> {
  const deadlineMs = clock.now() + timeoutMs;
  while (!existsSync(path)) {
    if (clock.now() > deadlineMs) throw new Breach(`did not create ${path} in ${timeoutMs / 1000} s`);
    await sleep(clock, PID_FILE_POLL_MS);
  }
}
