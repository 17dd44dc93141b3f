import type { Message } from "../multilang/frames.ts";
import { encodeJson } from "../values/json-encode.ts";
import { parseJsonExactly } from "../values/json-parse.ts";
import type { Exact } from "../values/value.ts";
import { itemsOf, listOf, roleOf, type Scenario, type Step, type Suite } from "./scenario.ts";

const ORIGIN = '"comp":"source","stream":"default","task":2';
/** Several times what a pipe holds. */
const LONG_TEXT = "x".repeat(256 * 1024);

/** What the host sends in one go, and the patterns of the answer. */
export interface Exchange {
  readonly frames: readonly string[];
  readonly patterns: readonly string[];
}

/** The handshake, less its `pidDir`. */
export function handshakeOf(scenario: Scenario, { handshakes }: Suite): Message {
  const [usual, own] = [handshakes[roleOf(scenario)], scenario.handshake ?? "{}"].map(parseMessage);
  const offer = scenario.dialect === "batched" ? { shamal: parseJsonExactly(handshakes.offer) } : {};
  const handshake: Message = { ...usual, ...offer, ...own };
  if (scenario.component !== "spout") return handshake;
  const script = (scenario.script ?? []).flatMap((entry) =>
    typeof entry === "string" ? [entry] : itemsOf(entry.for).map((value) => fill(entry.order, value, 0)),
  );
  const conf = { ...(handshake.conf as object), "conformance.script": parseJsonExactly(`[${script}]`) };
  return { ...handshake, conf };
}

export function handshakeFrame(handshake: Message, pidDir: string): string {
  // In ASCII, so that only the scenarios about encoding depend on the child's.
  return encodeJson({ ...handshake, pidDir } as Exact).replace(
    /[\u0080-\uffff]/g,
    (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}

export function parseMessage(text: string): Message {
  return parseJsonExactly(text) as Message;
}

/** Turns the steps of one scenario into frames, counting tuple ids from 1. */
export class HostFrames {
  readonly #scenario: Scenario;
  #lastId = 0;

  constructor(scenario: Scenario) {
    this.#scenario = scenario;
  }

  /** A bolt gets all the repetitions of a step at once, and a spout one by one. */
  exchanges(step: Step): Exchange[] {
    const items = itemsOf(step.for);
    const groups = roleOf(this.#scenario) === "bolt" ? [items] : items.map((item) => [item]);
    return groups.map((values) => this.#exchange(step, values));
  }

  #exchange(step: Step, values: readonly string[]): Exchange {
    const firstId = this.#lastId + 1;
    const filled = (texts: Step["send"]) =>
      values.flatMap((value, at) => listOf(texts).map((text) => fill(text, value, firstId + at)));
    const frames = [...this.#tuples(filled(step.tuple)), ...filled(step.send)];
    if (step.heartbeat)
      frames.push(`{"id":"${++this.#lastId}","comp":null,"stream":"__heartbeat","task":-1,"tuple":[]}`);
    if (step.command) frames.push(this.#command(step.command, filled(step.id)[0] ?? '""'));
    return { frames, patterns: filled(step.expect) };
  }

  #tuples(tuples: readonly string[]): string[] {
    const firstId = this.#lastId + 1;
    this.#lastId += tuples.length;
    if (this.#scenario.dialect === "batched" && tuples.length > 0) {
      return [`{"command":"tuples","id":${firstId},${ORIGIN},"tuples":[${tuples}]}`];
    }
    return tuples.map((tuple, at) => `{"id":"${firstId + at}",${ORIGIN},"tuple":${tuple}}`);
  }

  #command(command: string, id: string): string {
    if (this.#scenario.dialect !== "batched" || command.endsWith("activate")) {
      return `{"command":"${command}","id":${id}}`;
    }
    const [acks, fails] = ["ack", "fail"].map((verdict) => (command === verdict ? id : ""));
    return `{"command":"turn","acks":[${acks}],"fails":[${fails}],"credit":${command === "next" ? 1 : 0}}`;
  }
}

function fill(text: string, value: string, id: number): string {
  return text.replace(/\$(value|id|long)/g, (_, name) =>
    name === "value" ? value : name === "id" ? `${id}` : LONG_TEXT,
  );
}
