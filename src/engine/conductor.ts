import { configOf, settingsOf, subprocessTimeoutSecs } from "../topology/settings.ts";
import type { TopologySpec } from "../topology/spec.ts";
import { type Clock, sleep } from "./clock.ts";
import type { Crew, Directive, Survey } from "./directive.ts";
import type { Ending } from "./ending.ts";
import { Lull } from "./lull.ts";

const QUICK_POLL_MS = 2;
const SLOW_POLL_MS = 50;
/** Lets the trees that time out as the wait for them ends be failed to their spouts. */
const TIMEOUT_MARGIN_MS = 500;

export interface RunLimits {
  /** Counted from when every task has started. */
  readonly durationSecs?: number | undefined;
  readonly exitWhenIdleSecs?: number | undefined;
  /** While `inactive`, every task runs and no spout is active. The run follows a change. */
  readonly spouts?: { readonly inactive: boolean } | undefined;
}

type Condition = (survey: Survey) => boolean;

/** Takes a topology's tasks from start to end, in one engine or in many, and loses nothing that can still be processed. */
export class Conductor {
  readonly #crew: Crew;
  readonly #clock: Clock;
  readonly #ending: Ending;
  readonly #componentCount: number;
  readonly #timeoutMs: number;
  /** A hung child is replaced within its own timeout. Only after that is stillness a hang in native code. */
  readonly #stallMs: number;
  #stillMs = 0;

  constructor(spec: TopologySpec, crew: Crew, clock: Clock, ending: Ending) {
    this.#crew = crew;
    this.#clock = clock;
    this.#ending = ending;
    this.#componentCount = spec.components.length;
    const settings = spec.components.map((component) => settingsOf(configOf(spec, component)));
    this.#timeoutMs = 1000 * Math.max(...settings.map((each) => each["topology.message.timeout.secs"]));
    this.#stallMs = Math.max(this.#timeoutMs, 1000 * Math.max(...settings.map(subprocessTimeoutSecs))) + 2000;
  }

  async run({ spouts, ...limits }: RunLimits): Promise<void> {
    const { stopping } = this.#ending;
    // Spouts wait for every bolt, so that none reads input that a bolt which cannot start would lose.
    await this.#waitUntil(
      () => ({ stage: "starting" }),
      QUICK_POLL_MS,
      ({ started }) => started,
    );
    if (!stopping.aborted) {
      const running = (): Directive => ({ stage: "running", inactive: spouts?.inactive });
      await this.#waitUntil(running, QUICK_POLL_MS, ({ proven }) => spouts?.inactive || proven);
      const limitReached = this.#watchLimits(limits);
      await this.#waitUntil(running, SLOW_POLL_MS, (now) => now.finished || limitReached(now));
      if (!stopping.aborted) await this.#runOut(limitReached);
    }
    await this.stop(!stopping.aborted);
  }

  /** Drains, and closes the components in graph order. After an error it only closes them. */
  async stop(inputEnded = false): Promise<void> {
    // Replays, cycles and ticks could go on for ever, so they get one message timeout.
    const cutOffMs = this.#clock.now() + this.#timeoutMs + TIMEOUT_MARGIN_MS;
    const done: Condition = ({ idle, settled, lingering }) => idle && settled && !lingering;
    const last = await this.#whileMoving({ stage: "retiring" }, (now) => done(now) || this.#clock.now() >= cutOffMs);
    for (let closed = done(last) ? 1 : 0; closed <= this.#componentCount; closed++) {
      if (inputEnded && closed > 0) {
        // What a bolt gives up at the end of its input is worked through before it closes, however long that takes.
        const directive: Directive = { stage: "cut-off", closed: closed - 1, exhausted: closed, inputEnded };
        await this.#whileMoving(directive, ({ idle }) => idle);
      }
      await this.#whileMoving({ stage: "cut-off", closed, inputEnded }, ({ idle }) => idle);
    }
  }

  /** After the spouts have finished: waits for all the work that they caused, however long. */
  async #runOut(interrupted: Condition): Promise<void> {
    const done: Condition = (now) => interrupted(now) || (now.boundedSettled && now.idle);
    let last = await this.#whileMoving({ stage: "running-out" }, done);
    while (!this.#ending.error && !done(last) && last.awaiting) {
      this.#stillMs = 0;
      last = await this.#whileMoving({ stage: "running-out", overdue: true }, done);
    }
  }

  async #waitUntil(directive: () => Directive, pollMs: number, condition: Condition): Promise<void> {
    const { stopping } = this.#ending;
    const lull = new Lull(this.#clock);
    for (let waitedMs = 0; !stopping.aborted; waitedMs += pollMs) {
      const survey = await this.#crew(directive());
      if (condition(survey)) return;
      await sleep(this.#clock, waitedMs < 1000 ? pollMs : lull.msToNextCheck(survey.progress));
    }
  }

  /** Gives up once nothing has moved for long. Returns the last survey. */
  async #whileMoving(directive: Directive, condition: Condition): Promise<Survey> {
    let survey = await this.#crew(directive);
    while (!this.#ending.error && !condition(survey) && this.#stillMs < this.#stallMs) {
      const [beforeMs, { progress }] = [this.#clock.now(), survey];
      await sleep(this.#clock, this.#stillMs > 1000 ? 10 * QUICK_POLL_MS : QUICK_POLL_MS);
      survey = await this.#crew(directive);
      if (survey.progress !== progress) this.#stillMs = 0;
      else if (!survey.loading) this.#stillMs += this.#clock.now() - beforeMs;
    }
    return survey;
  }

  #watchLimits({ durationSecs = Number.POSITIVE_INFINITY, exitWhenIdleSecs }: RunLimits): Condition {
    const endMs = this.#clock.now() + durationSecs * 1000;
    let busyMs = this.#clock.now();
    let emittedBefore = 0;
    return ({ emitted, resting }) => {
      const now = this.#clock.now();
      if (!resting || emitted !== emittedBefore) busyMs = now;
      emittedBefore = emitted;
      const idleEnough = exitWhenIdleSecs !== undefined && busyMs < now && now - busyMs >= exitWhenIdleSecs * 1000;
      // An idle topology may still have untracked work queued, which the drain waits for.
      if (now >= endMs || idleEnough) this.#ending.drain();
      return this.#ending.stopping.aborted;
    };
  }
}
