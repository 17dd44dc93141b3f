// A worker's side of its port, and a conductor's way to it.

import { type Clock, within } from "../engine/clock.ts";
import { type Directive, type Survey, UNKNOWN } from "../engine/directive.ts";
import type { Engine } from "../engine/engine.ts";
import type { RunSummary } from "../engine/summary.ts";
import { mask } from "../secrets/mask.ts";
import { configOf, settingsOf } from "../topology/settings.ts";
import type { TopologySpec } from "../topology/spec.ts";
import type { Accept, Address, Channel, Dial, Listener } from "./channel.ts";
import type { Mesh } from "./mesh.ts";

/** A worker that is slower than this to answer is passed over for the round. */
const ANSWER_MS = 2000;
const CLOSING_MARGIN_MS = 15_000;

export interface Report extends Pick<RunSummary, "components" | "losses"> {
  readonly survey: Survey;
  readonly error?: string | undefined;
}

/** Gives each connection to the mesh, to the engine or to `respond`, by its first message. */
export function reception(
  run: string,
  mesh: Mesh,
  engine: Engine,
  respond?: (question: never) => Promise<unknown>,
): Accept {
  return (channel) => {
    let peer: Listener | undefined;
    const answer = (survey: Survey) => {
      const { components, losses, error } = engine.summary();
      channel.send([
        "report",
        JSON.stringify({ survey, components, losses, error: error && mask(error.message) } satisfies Report),
      ]);
    };
    return {
      hear(message) {
        if (peer) return peer.hear(message);
        if (message[0] === "directive" && message[1] === run)
          return void engine.follow(JSON.parse(message[2])).then(answer);
        if (message[0] === "inquiry" && message[1] === run && respond) {
          return void respond(JSON.parse(message[3]) as never).then(
            (answer) => channel.send(["finding", message[2], JSON.stringify(answer)]),
            (error) => channel.send(["finding", message[2], "", mask(error.message)]),
          );
        }
        const outcome = message[0] === "hello" ? mesh.welcome(channel, message) : "another worker has that address";
        if (typeof outcome === "string") channel.send(["refusal", outcome]);
        else peer = outcome;
      },
      broke: (reason) => peer?.broke(reason),
    };
  };
}

export interface MemberOptions {
  readonly spec: TopologySpec;
  readonly run: string;
  readonly clock: Clock;
  readonly dial: Dial;
  address(): Address | undefined;
}

/** One worker, as a conductor sees it. One that is out of reach is never idle, and keeps no other from being directed. */
export class Member implements Listener {
  report: Report | undefined;
  readonly #options: MemberOptions;
  /** How long it may take to close a component. */
  readonly #closingMs: number;
  #hasLeft = false;
  #channel: Channel | undefined;
  /** The answer that is awaited. Only one directive is under way at a time. */
  #pending: { readonly answered: Promise<void>; done(): void } | undefined;
  #isFresh = false;
  #isSilent = false;

  constructor(options: MemberOptions) {
    const { spec } = options;
    this.#options = options;
    const secs = spec.components.map((component) => {
      const settings = settingsOf(configOf(spec, component));
      return settings["topology.message.timeout.secs"] + settings["shamal.subprocess.stop.timeout.secs"];
    });
    this.#closingMs = 1000 * Math.max(...secs) + CLOSING_MARGIN_MS;
  }

  readonly follow = async (directive: Directive): Promise<Survey> => {
    const { clock } = this.#options;
    const closingMs = this.#closingMs;
    const patienceMs = this.#isSilent ? 0 : directive.closed ? closingMs : ANSWER_MS;
    if (this.#pending) await within(clock, patienceMs, this.#pending.answered);
    this.#isFresh = false;
    const asked = this.#pending ? undefined : this.#ask(directive);
    if (asked) this.#isSilent = !(await within(clock, directive.closed && this.report ? closingMs : ANSWER_MS, asked));
    const { emitted = 0, progress = 0 } = this.report?.survey ?? {};
    return asked && this.#isFresh && this.report ? this.report.survey : { ...UNKNOWN, emitted, progress };
  };

  hear([kind, content]: Parameters<Listener["hear"]>[0]): void {
    if (kind !== "report") throw new RangeError(`a ${kind} in place of a report`);
    this.report = JSON.parse(content);
    this.#isFresh = true;
    this.#finish();
  }

  broke(): void {
    this.#channel?.close();
    this.#channel = undefined;
    this.#finish();
  }

  leave(): void {
    this.#hasLeft = true;
    this.broke();
  }

  #ask(directive: Directive): Promise<void> | undefined {
    const { run, dial, address } = this.#options;
    const to = address();
    if (!to || this.#hasLeft) return undefined;
    this.#channel ??= dial(to, this);
    this.#channel.send(["directive", run, JSON.stringify(directive)]);
    let done = () => {};
    const answered = new Promise<void>((resolve) => {
      done = resolve;
    });
    this.#pending = { answered, done };
    return answered;
  }

  #finish(): void {
    this.#isSilent = false;
    this.#pending?.done();
    this.#pending = undefined;
  }
}
